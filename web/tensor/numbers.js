// Numbers for a glance. Exact values come from the server as text.

/** "0.0123", "1.5e-7", "255" @param {number} value @param {number} [digits] */
export function brief(value, digits = 4) {
  const size = Math.abs(value);
  if (!Number.isFinite(value)) {
    return Number.isNaN(value) ? 'NaN' : `${value < 0 ? '-' : ''}Inf`;
  }
  if (size < 1e6 && (size >= 10 ** digits || Number.isInteger(value))) {
    return String(Math.round(value));
  }
  return size >= 1e-3 && size < 1e6
    ? String(Number(value.toPrecision(digits)))
    : value.toExponential(digits - 2).replace(/\.?0*e\+?/, 'e');
}

/** Only none is "0%", and only all is "100%". @param {number} part @param {number} whole */
export function percent(part, whole) {
  const share = (100 * part) / whole;
  if (part === 0 || part === whole) {
    return part === 0 ? '0%' : '100%';
  }
  return share < 0.1 ? '<0.1%' : share > 99 ? '>99%' : `${Number(share.toPrecision(2))}%`;
}
