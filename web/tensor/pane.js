// What the ways of showing a tensor's values have in common.
import { isExpected } from '../data/http.js';
import { fill, h } from '../ui/dom.js';
import { messageOf } from '../ui/notices.js';
/** @import { AxisRole, Cursor } from './cursor.js' */
/** @import { TensorData } from './data.js' */

/**
 * @typedef {object} PaneContext
 * @property {TensorData} data
 * @property {Cursor} cursor
 * @property {(index: number[]) => void} showValue goes to the grid of exact values
 *
 * @typedef {object} Pane
 * @property {HTMLElement} element
 * @property {() => void} update after the cursor has moved or the width has changed
 * @property {(axis: number) => AxisRole} roleOf
 * @property {boolean} followsPlane whether it lays out the cursor's two axes
 */

/**
 * Runs `load` one call at a time: however many come while it is busy, it runs once more. So a slow
 * connection never builds up a queue. A failure is told in `place`.
 * @param {HTMLElement} place @param {() => Promise<void>} load
 */
export function latestOnly(place, load) {
  let isBusy = false;
  let isDue = false;
  return async () => {
    isDue = true;
    while (isDue && !isBusy) {
      [isDue, isBusy] = [false, true];
      await load().catch((error) => isExpected(error) || fill(place, h('p.error', messageOf(error))));
      isBusy = false;
    }
  };
}

/** @param {Cursor} cursor @param {number} axis @returns {string | undefined} */
export function planeLabel({ plane }, axis) {
  return ['rows', 'columns'][plane.indexOf(axis)];
}
