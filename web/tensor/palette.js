// Colours for values, and pictures made of them.
import { clamp } from '../ui/clamp.js';
import { h } from '../ui/dom.js';
import { isDark } from '../ui/theme.js';
import { brief } from './numbers.js';

// Zero is near the colour of the page, so that what is large stands out in either theme.
const RAMPS = {
  light: {
    signed: ['#1d3f96', '#6b9ae8', '#f5f5f3', '#f0945f', '#a82c12'],
    unsigned: ['#f5f5f3', '#a9dcd0', '#3fa7c0', '#2861b0', '#171f5c'],
  },
  dark: {
    signed: ['#a9d1ff', '#3a72d4', '#20232b', '#cc5c2e', '#ffcf9c'],
    unsigned: ['#20232b', '#2a4390', '#2a8cb5', '#62cdb4', '#f1fac4'],
  },
};
const NOT_FINITE = '#ff1fd2';
// Past this many times the 99th percentile, a few outliers would wash out all the rest.
const OUTLIER_RATIO = 2;

/** @param {string} color "#rrggbb" */
function channelsOf(color) {
  return [1, 3, 5].map((at) => parseInt(color.slice(at, at + 2), 16));
}

export class Palette {
  #stops;
  #colors;
  #isClipped;
  #hasNonFinite;

  /** @param {Float64Array} values @param {boolean} [fromZero] rather than from the least value */
  constructor(values, fromZero = false) {
    const finite = values.filter(Number.isFinite);
    const sizes = finite.map(Math.abs).sort();
    const largest = sizes.at(-1) ?? 0;
    const usual = sizes[Math.floor(0.99 * sizes.length)] ?? 0;
    const isSigned = finite.some((value) => value < 0);
    this.#isClipped = usual > sizes[0] && largest > OUTLIER_RATIO * usual;
    this.#hasNonFinite = finite.length < values.length;
    this.high = this.#isClipped ? OUTLIER_RATIO * usual : largest;
    this.low = isSigned ? -this.high : fromZero || sizes[0] === largest ? 0 : (sizes[0] ?? 0);
    this.#colors = RAMPS[isDark() ? 'dark' : 'light'][isSigned ? 'signed' : 'unsigned'];
    this.#stops = this.#colors.map(channelsOf);
  }

  /** From 0 to 1. @param {number} value */
  share(value) {
    return clamp((value / 2 - this.low / 2) / (this.high / 2 - this.low / 2) || 0, 0, 1);
  }

  /** One value by the ramp, or three as red, green and blue. @param {number[]} values */
  color(values) {
    if (!values.every(Number.isFinite)) {
      return channelsOf(NOT_FINITE);
    }
    if (values.length === 3) {
      return values.map((value) => 255 * this.share(value));
    }
    const at = this.share(values[0]) * (this.#stops.length - 1);
    const below = Math.min(Math.floor(at), this.#stops.length - 2);
    return this.#stops[below].map((from, channel) => from + (this.#stops[below + 1][channel] - from) * (at - below));
  }

  /** @param {boolean} [asChannels] whether values were shown three at a time */
  legend(asChannels = false) {
    const ramp = h('span.ramp');
    ramp.style.background = `linear-gradient(to right, ${asChannels ? '#000, #fff' : this.#colors.join()})`;
    const mark = h('span.swatch');
    mark.style.background = NOT_FINITE;
    return h(
      'div.color-key',
      `${this.#isClipped && this.low < 0 ? '≤ ' : ''}${brief(this.low, 3)}`,
      ramp,
      `${this.#isClipped ? '≥ ' : ''}${brief(this.high, 3)}`,
      this.#hasNonFinite && [mark, 'NaN, Inf'],
    );
  }
}

/**
 * @typedef {object} Picture
 * @property {number} rows
 * @property {number} columns
 * @property {(row: number, column: number) => number[]} color
 * @property {(cell: number[] | null) => unknown} point the row and column under the pointer
 * @property {(cell: number[]) => unknown} pick
 */

/** A canvas of one pixel a cell, for the style sheet to enlarge. @param {Picture} picture */
export function pictureOf({ rows, columns, color, point, pick }) {
  /** @param {MouseEvent} event */
  const cellAt = ({ offsetX, offsetY }) => [
    clamp(Math.floor((offsetY / canvas.clientHeight) * rows), 0, rows - 1),
    clamp(Math.floor((offsetX / canvas.clientWidth) * columns), 0, columns - 1),
  ];
  /** @type {HTMLCanvasElement} */
  const canvas = h('canvas.picture', {
    width: columns,
    height: rows,
    onpointermove: (event) => point(cellAt(event)),
    onpointerleave: () => point(null),
    onclick: (event) => pick(cellAt(event)),
  });
  const image = new ImageData(columns, rows);
  image.data.fill(255);
  for (let cell = 0; cell < rows * columns; cell++) {
    image.data.set(color(Math.floor(cell / columns), cell % columns), 4 * cell);
  }
  canvas.getContext('2d')?.putImageData(image, 0, 0);
  return canvas;
}
