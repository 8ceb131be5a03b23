// A convolution's weights as one small picture for each filter.
import { fill, h } from '../ui/dom.js';
import { grouped } from '../ui/format.js';
import { indexText } from './cursor.js';
import { brief } from './numbers.js';
import { Palette, pictureOf } from './palette.js';
import { latestOnly } from './pane.js';
/** @import { Pane, PaneContext } from './pane.js' */

const PAGE = 64;
// Of a kernel in the likelier layout, and in one that is worth offering beside it.
const LONGEST_SIDES = [32, 11];
// Beside two axes of size 1, more than this is channels of a 1×1 convolution.
const USUAL_AREA = 49;
// Kernels are mostly square, so two equal sizes outweigh two unequal ones that are a little smaller.
const OBLONG_PENALTY = 8;

/** @typedef {{name: string, y: number, x: number, filter: number, channel: number}} KernelLayout axes */

/**
 * The layouts that a shape allows, the likelier first. Frameworks put height and width at one end
 * of the shape, and the filters at the other.
 * @param {number[]} sizes @returns {KernelLayout[]}
 */
export function kernelLayouts(sizes) {
  const last = sizes.length - 1;
  const long = [...sizes.keys()].filter((axis) => sizes[axis] > 1);
  const layouts = [
    { name: 'first', y: 0, x: 1, filter: long.at(-1) ?? 0, channel: last - 1 },
    { name: 'last', y: last - 1, x: last, filter: long[0] ?? 0, channel: 1 },
  ].map((layout) => ({ ...layout, filter: [layout.y, layout.x].includes(layout.filter) ? -1 : layout.filter }));
  /** @param {KernelLayout} layout */
  const area = ({ y, x }) => sizes[y] * sizes[x] * (sizes[y] === sizes[x] ? 1 : OBLONG_PENALTY);
  layouts.sort((a, b) => area(a) - area(b));
  const isPointwise = area(layouts[0]) === 1 && area(layouts[1]) > USUAL_AREA;
  return sizes.length < 4 || isPointwise
    ? []
    : layouts.filter((layout, rank) => area(layout) > 1 && Math.max(sizes[layout.y], sizes[layout.x]) <= LONGEST_SIDES[rank]);
}

/** @param {PaneContext} context @returns {Pane} */
export function kernelGrid({ data, cursor, showValue }) {
  const element = h('div.kernels');
  const layouts = kernelLayouts(data.sizes);
  let wantsColor = true;
  const hasColor = () => data.size(layouts[0].channel) === 3 && layouts[0].channel !== layouts[0].filter;
  const inColor = () => wantsColor && hasColor();

  /** @param {string} label @param {() => unknown} change */
  function link(label, change) {
    const onclick = () => {
      change();
      cursor.onMove();
    };
    return h('button.link', { onclick }, label);
  }

  /** @param {number} first @param {number} count */
  function options(first, count) {
    const { filter } = layouts[0];
    /** @param {number} position */
    const turnTo = (position) => () => (cursor.index = cursor.at([filter], [position]));
    return [
      first > 0 && link('Previous', turnTo(first - PAGE)),
      first + count < data.size(filter) && link('Next', turnTo(first + PAGE)),
      hasColor() && link(wantsColor ? 'One channel' : 'As RGB', () => (wantsColor = !wantsColor)),
      layouts.length > 1 && link(`Use the ${layouts[1].name} two axes`, () => layouts.reverse()),
    ];
  }

  const update = latestOnly(element, async () => {
    const { y, x, filter, channel } = layouts[0];
    const first = Math.floor((cursor.index[filter] ?? 0) / PAGE) * PAGE;
    const axes = [filter, y, x, inColor() ? channel : -1];
    const counts = [Math.min(PAGE, data.size(filter) - first), ...axes.slice(1).map((axis) => data.size(axis))];
    const spans = axes.map((axis, at) => ({ axis, count: counts[at] }));
    const { values, steps } = await data.numbers(cursor.at(axes, [first, 0, 0, 0]), spans);

    const palette = new Palette(values);
    const readout = h('span.grow');
    const page = `${y === 0 ? 'First' : 'Last'} two axes, filters ${first} to ${first + counts[0] - 1} of ${grouped(data.size(filter))}`;
    /** @param {number} tile @param {number} row @param {number} column */
    const valuesAt = (tile, row, column) =>
      Array.from({ length: counts[3] }, (_, c) => values[tile * steps[0] + row * steps[1] + column * steps[2] + c * steps[3]]);
    const tiles = Array.from({ length: counts[0] }, (_, tile) => {
      /** @param {number[]} cell */
      const indexOf = (cell) => cursor.at(axes, [first + tile, ...cell, 0]);
      /** @param {number[]} cell */
      const describe = (cell) => [indexText(indexOf(cell)), h('b', valuesAt(tile, cell[0], cell[1]).map((value) => brief(value, 3)).join(', '))];
      return pictureOf({
        rows: counts[1],
        columns: counts[2],
        color: (row, column) => palette.color(valuesAt(tile, row, column)),
        point: (cell) => fill(readout, cell ? describe(cell) : h('span.hint', page)),
        pick: (cell) => {
          cursor.chosen = [y, x].filter((axis) => data.size(axis) > 1);
          showValue(indexOf(cell));
        },
      });
    });
    fill(readout, h('span.hint', page));
    fill(element, h('div.tiles', tiles), palette.legend(counts[3] === 3), h('div.readout', readout), h('div.links', options(first, counts[0])));
  });

  /** @param {number} axis */
  function roleOf(axis) {
    const { y, x, filter, channel } = layouts[0];
    const label = ['height', 'width', 'filters', 'RGB'][[y, x, filter, inColor() ? channel : -1].indexOf(axis)];
    return { label, isWhole: Boolean(label) && (axis !== filter || data.size(filter) <= PAGE) };
  }

  return { element, update, roleOf, followsPlane: false };
}
