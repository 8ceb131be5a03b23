// Numbers, shapes and plain data as text, in the same forms as on the command line.
/** @import { Shape } from '../data/records.js' */

/** "25,636,712" @param {number | bigint} number */
export function grouped(number) {
  return String(number).replace(/\B(?=(\d{3})+$)/g, ',');
}

/** @param {number} number @param {string[]} units */
function scaled(number, units) {
  let unit = 0;
  let value = Number(number);
  for (; value >= 999.5 && unit + 1 < units.length; unit++) {
    value /= 1000;
  }
  return `${unit === 0 || value >= 999.5 ? Math.round(value) : value.toPrecision(3)} ${units[unit]}`.trim();
}

/** "25.6 M" @param {number} number */
export function rounded(number) {
  return scaled(number, ['', 'k', 'M', 'G', 'T', 'P']);
}

/** "102 MB" @param {number} bytes */
export function byteSize(bytes) {
  return scaled(bytes, ['B', 'kB', 'MB', 'GB', 'TB', 'PB']);
}

/** "1 node", "2,000 nodes" @param {number} count @param {string} noun */
export function counted(count, noun) {
  return `${grouped(count)} ${noun}${count === 1 ? '' : 's'}`;
}

/** "?×28×28×1" @param {Shape} shape */
export function shapeText(shape) {
  return shape ? shape.map((size) => size ?? '?').join('×') || 'scalar' : 'unknown';
}

/** `relu`, `[3, 3]`, `{seed: null}` @param {unknown} data @returns {string} */
export function dataText(data) {
  if (Array.isArray(data)) {
    return `[${data.map(dataText).join(', ')}]`;
  }
  if (data && typeof data === 'object') {
    return `{${Object.entries(data)
      .map(([name, item]) => `${name}: ${dataText(item)}`)
      .join(', ')}}`;
  }
  return data === '' ? '""' : String(data);
}

/** The last part of a path. @param {string} path */
export function baseName(path) {
  return path.split('/').findLast(Boolean) ?? path;
}
