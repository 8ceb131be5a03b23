// Two axes of a tensor as a picture. Where there are more values than pixels, each pixel stands for
// a block, and a click zooms in.
import { clamp } from '../ui/clamp.js';
import { fill, h } from '../ui/dom.js';
import { grouped } from '../ui/format.js';
import { brief } from './numbers.js';
import { Palette, pictureOf } from './palette.js';
import { latestOnly, planeLabel } from './pane.js';
/** @import { Pane, PaneContext } from './pane.js' */

const CELL_PIXELS = 2;
const HEIGHTS = { least: 36, most: 240 };
const ZOOM = 8;

/** @typedef {{start: number[], counts: number[]}} Region rows, then columns */

/** @param {PaneContext} context @returns {Pane} */
export function heatMap({ data, cursor, showValue }) {
  const element = h('div.heat-map');
  /** @type {Region[]} */
  let zooms = [];
  let zoomedAxes = '';

  /** @param {Region} region @param {number[]} block @param {number[]} middle @param {number[]} room in cells */
  function zoomIn({ start, counts }, block, middle, room) {
    // The last step goes further, so that single values are large enough to point at.
    const narrowed = counts.map((count, side) =>
      block[side] > 2 * ZOOM ? Math.ceil(count / ZOOM) : block[side] > 1 ? room[side] >> 1 : count,
    );
    const corner = narrowed.map((count, side) => clamp(middle[side] - (count >> 1), start[side], start[side] + counts[side] - count));
    zooms.push({ start: corner, counts: narrowed });
    update();
  }

  function zoomOut() {
    zooms.pop();
    update();
  }

  /** @param {number[]} axes @param {number[]} start @param {number[]} counts */
  function rangeText(axes, start, counts) {
    const parts = cursor.at(axes, start).map((at, axis) => {
      const count = counts[axes.indexOf(axis)] ?? 1;
      return count === 1 ? at : count === data.size(axis) ? ':' : `${at}:${at + count}`;
    });
    return `[${parts.join(', ')}]`;
  }

  const update = latestOnly(element, async () => {
    // A vector lies on its side.
    const axes = cursor.plane[1] < 0 ? cursor.plane.reverse() : cursor.plane;
    zooms = zoomedAxes === axes.join() ? zooms : [];
    zoomedAxes = axes.join();
    const region = zooms.at(-1) ?? { start: [0, 0], counts: axes.map((axis) => data.size(axis)) };
    const { start, counts } = region;
    const width = Math.max(element.clientWidth, 100);
    const height = Math.round(clamp((width * counts[0]) / counts[1], HEIGHTS.least, HEIGHTS.most));
    const room = [height, width].map((pixels) => Math.floor(pixels / CELL_PIXELS));
    const block = counts.map((count, side) => Math.ceil(count / room[side]));
    const [rows, columns] = counts.map((count, side) => Math.ceil(count / block[side]));
    const isReduced = block[0] * block[1] > 1;

    const spans = axes.map((axis, side) => ({ axis, count: counts[side] }));
    const corner = cursor.at(axes, start);
    const { values, isSampled } = isReduced
      ? await data.blocks(corner, spans, block)
      : { ...(await data.numbers(corner, spans)), isSampled: false };

    const palette = new Palette(values, isReduced);
    const what = isReduced
      ? `Root mean square of ${isSampled ? 'a sample of ' : ''}each ${block.map(grouped).join('×')} block. Click to zoom in.`
      : 'Click a value to see it exactly.';
    const readout = h('span.grow');
    /** @param {number[]} cell */
    const positionOf = (cell) => cell.map((at, side) => start[side] + at * block[side]);
    /** @param {number[] | null} cell */
    const point = (cell) => {
      const from = cell ? positionOf(cell) : start;
      const extent = cell ? block.map((size, side) => Math.min(size, start[side] + counts[side] - from[side])) : counts;
      fill(readout, rangeText(axes, from, extent), cell && h('b', brief(values[cell[0] * columns + cell[1]])));
    };
    const canvas = pictureOf({
      rows,
      columns,
      color: (row, column) => palette.color([values[row * columns + column]]),
      point,
      pick: (cell) => (isReduced ? zoomIn(region, block, positionOf(cell), room) : showValue(cursor.at(axes, positionOf(cell)))),
    });
    canvas.style.height = `${height}px`;
    canvas.classList.toggle('zooms', isReduced);
    point(null);
    const back = zooms.length > 0 && h('button.link', { onclick: zoomOut }, 'Zoom out');
    fill(element, canvas, palette.legend(), h('div.readout', readout, back), h('p.hint', what));
  });

  return { element, update, followsPlane: true, roleOf: (axis) => ({ label: planeLabel(cursor, axis), isWhole: cursor.plane.includes(axis) }) };
}
