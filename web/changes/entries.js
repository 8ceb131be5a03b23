// The differences between two models, put into words. docs/diff.md has the keys.
import { parseExactJson } from '../data/http.js';
import { typeText } from '../panel/parts.js';
import { dataText, grouped } from '../ui/format.js';
/** @import { View } from '../app/view.js' */
/** @import { Subject, TensorRecord } from '../data/records.js' */

/**
 * @typedef {{change: string, name: string, type: string, what?: string, before?: unknown,
 *   after?: unknown, place: Subject}} Change
 * @typedef {{result: string, renamed?: boolean, before: TensorRecord | null, after: TensorRecord | null,
 *   reason?: string, differing?: number, place: Subject} &
 *   Partial<Record<'max_difference' | 'relative_l2' | 'cosine', number | string | null>>} Pair
 *
 * @typedef {object} Entry
 * @property {'added' | 'removed' | 'changed'} tint
 * @property {string} name
 * @property {string} text
 * @property {[string, string | undefined][]} facts more about it
 * @property {number | null} distance relative L2
 * @property {Subject} place
 *
 * @typedef {{before: string, after: string, entries: Entry[]}} Differences
 */

/** @param {string} kind */
const tintOf = (kind) => (kind === 'added' || kind === 'removed' ? kind : 'changed');

/** @param {number | string | null | undefined} value @param {number} digits */
export function measureText(value, digits) {
  return typeof value === 'number'
    ? String(Number(value.toPrecision(digits)))
    : (value ?? undefined);
}

/** @param {Change} change @returns {Entry} */
function ofChange({ change, name, type, what, before, after, place }) {
  const tint = tintOf(change);
  const side = (/** @type {unknown} */ data) => (data === null ? 'none' : dataText(data));
  const subject = change === 'attribute' ? what : [change, what].filter(Boolean).join(' ');
  const text =
    tint === 'changed' ? `${subject}: ${side(before)} → ${side(after)}` : `${type} ${change}`;
  return { tint, name, text, facts: [], distance: null, place };
}

/** @param {Pair} pair */
function pairText({ result, before, after, renamed, reason }) {
  const [old, now] = [before, after].map((tensor) => tensor && typeText(tensor));
  const verdict = result === 'different' ? 'other values' : result;
  const types = old && now ? old !== now && `${old} → ${now}` : (old ?? now);
  return [verdict, types, renamed && `was ${before?.name}`, reason].filter(Boolean).join(', ');
}

/** @param {Pair} pair @returns {Entry} */
function ofPair(pair) {
  const { result, before, after, differing, max_difference, relative_l2, cosine, place } = pair;
  return {
    tint: tintOf(result),
    name: (after ?? before)?.name ?? '',
    text: pairText(pair),
    facts: [
      ['elements that differ', differing ? grouped(differing) : undefined],
      ['largest difference', measureText(max_difference, 4)],
      ['relative L2', measureText(relative_l2, 4)],
      ['cosine', measureText(cosine, 7)],
    ],
    distance: typeof relative_l2 === 'number' ? relative_l2 : null,
    place,
  };
}

/** @type {WeakMap<View, Promise<Differences>>} */
const known = new WeakMap();

/** @param {View} view @returns {Promise<Differences>} */
async function load(view) {
  /** @type {{before: string, after: string, changes: (Change | Pair)[]}} */
  const { before, after, changes } = parseExactJson(await view.source.bytes('changes'));
  return {
    before,
    after,
    entries: changes.map((one) => ('change' in one ? ofChange(one) : ofPair(one))),
  };
}

/** @param {View} view */
export function differencesOf(view) {
  const differences = known.get(view) ?? load(view);
  known.set(view, differences);
  return differences;
}
