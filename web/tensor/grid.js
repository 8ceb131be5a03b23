// Exact values in a grid that scrolls through any number of them. Only those in sight are asked for.
import { clamp } from '../ui/clamp.js';
import { fill, h } from '../ui/dom.js';
import { indexText } from './cursor.js';
import { latestOnly, planeLabel } from './pane.js';
/** @import { Pane, PaneContext } from './pane.js' */

const ROW_HEIGHT = 22;
const MOST_ROWS = 14;
const CHARACTER_WIDTH = 6.7;
const CELL_PADDING = 10;
// Browsers cap an element's size. Past this, the scroll bar runs faster than the cells.
const MOST_PIXELS = 4e6;
// Rows and columns that are fetched beyond each edge, so that a short scroll shows no gaps.
const MARGINS = [14, 3];

/** How long the text of a value of the type mostly is. The longest fit in smaller type. @param {PaneContext['data']['record']} record */
function charactersFor({ dtype, scale }) {
  const bits = Number(/^u?int(\d+)$/.exec(dtype)?.[1]);
  /** @type {Record<string, number>} */
  const others = { bool: 5, float64: 21, complex64: 26, complex128: 42, string: 21 };
  return scale !== undefined ? others.float64 : bits ? Math.ceil(bits * Math.log10(2)) + 1 : (others[dtype] ?? 13);
}

/** @param {string | null | undefined} text @param {boolean} isNumeric */
function toneOf(text, isNumeric) {
  if (text === null || (isNumeric && /nan|inf/.test(text ?? ''))) {
    return 'error';
  }
  return isNumeric && /^(-?0|false)$/.test(text ?? '') ? 'faint' : '';
}

/** @implements {Pane} */
export class ValueGrid {
  followsPlane = true;
  #data;
  #cursor;
  #table = h('table', { role: 'grid' });
  #spacer = h('div.grid-spacer', this.#table);
  #readout = h('div.exact');
  #scroller = h(
    'div.grid-scroller',
    {
      tabindex: 0,
      'aria-label': 'Values',
      onscroll: () => this.#onScroll(),
      onkeydown: (event) => this.#onKey(event),
    },
    this.#spacer,
  );
  element = h('div.value-grid', this.#scroller, this.#readout);

  // Each pair is of rows, then columns.
  #first = [0, 0];
  #shown = [1, 1];
  #cell = [ROW_HEIGHT, 0];
  #scrolled = [0, 0];
  /** @type {{slice: string, first: number[], counts: number[], texts: (string | null)[]}} */
  #held = { slice: '', first: [0, 0], counts: [0, 0], texts: [] };

  /** @param {PaneContext} context */
  constructor({ data, cursor }) {
    this.#data = data;
    this.#cursor = cursor;
    this.#table.classList.toggle('strings', !data.isNumeric);
    this.#scroller.addEventListener('wheel', (event) => this.#onWheel(event), { passive: false });
  }

  /** @param {number} axis */
  roleOf(axis) {
    return { label: planeLabel(this.#cursor, axis) };
  }

  get #sizes() {
    return this.#cursor.plane.map((axis) => this.#data.size(axis));
  }

  get #position() {
    return this.#cursor.plane.map((axis) => this.#cursor.index[axis] ?? 0);
  }

  /** Names the plane that is laid out. */
  get #slice() {
    const { plane } = this.#cursor;
    return `${plane} ${this.#cursor.at(plane, [0, 0])}`;
  }

  /** How many cells are out of sight. @param {number} side */
  #spare(side) {
    return this.#sizes[side] - this.#shown[side];
  }

  /** How far there is to scroll. @param {number} side */
  #travel(side) {
    return Math.min(this.#spare(side) * this.#cell[side], MOST_PIXELS);
  }

  update() {
    const [rows, columns] = this.#sizes;
    const labelWidth = Math.ceil(String(rows - 1).length * CHARACTER_WIDTH + CELL_PADDING);
    const characters = Math.max(charactersFor(this.#data.record), String(columns - 1).length);
    this.#shown[0] = Math.min(rows, MOST_ROWS);
    const height = (this.#shown[0] + (columns > 1 ? 1 : 0)) * ROW_HEIGHT;
    this.#scroller.style.overflowY = rows > MOST_ROWS ? 'scroll' : 'hidden';
    const width = this.#scroller.clientWidth;
    this.#cell[1] = Math.ceil(characters * CHARACTER_WIDTH + CELL_PADDING);
    this.#shown[1] = clamp(Math.floor((width - labelWidth) / this.#cell[1]), 1, columns);
    this.#scroller.style.overflowX = this.#spare(1) > 0 ? 'scroll' : 'hidden';
    this.#scroller.style.height = `${height + this.#scroller.offsetHeight - this.#scroller.clientHeight}px`;
    this.#spacer.style.height = `${height + this.#travel(0)}px`;
    this.#spacer.style.width = `${width + this.#travel(1)}px`;
    this.#table.style.width = `${width}px`;
    this.#table.style.setProperty('--label-width', `${labelWidth}px`);
    this.#scrollTo(
      this.#position.map((at, side) => {
        const nearest = clamp(this.#first[side], at - this.#shown[side] + 1, at);
        return Math.abs(nearest - this.#first[side]) > 1 ? at - (this.#shown[side] >> 1) : nearest;
      }),
    );
  }

  /** @param {number[]} first */
  #scrollTo(first) {
    this.#first = first.map((at, side) => clamp(at, 0, this.#spare(side)));
    const [top, left] = this.#first.map((at, side) => (at / this.#spare(side) || 0) * this.#travel(side));
    this.#scroller.scrollTo({ top, left });
    this.#scrolled = [this.#scroller.scrollTop, this.#scroller.scrollLeft];
    this.#draw();
  }

  /** A side that the user has not scrolled keeps its place, which may be finer than a pixel. */
  #onScroll() {
    const scrolled = [this.#scroller.scrollTop, this.#scroller.scrollLeft];
    this.#first = scrolled.map((pixels, side) =>
      pixels === this.#scrolled[side] ? this.#first[side] : Math.round(clamp(pixels / this.#travel(side) || 0, 0, 1) * this.#spare(side)),
    );
    this.#scrolled = scrolled;
    this.#draw();
  }

  /** The wheel moves by cells, even where the scroll bar moves by thousands. @param {WheelEvent} event */
  #onWheel(event) {
    const side = event.shiftKey || Math.abs(event.deltaX) > Math.abs(event.deltaY) ? 1 : 0;
    const pixels = side === 1 ? event.deltaX || event.deltaY : event.deltaY;
    if (this.#travel(side) === MOST_PIXELS && !event.ctrlKey) {
      event.preventDefault();
      const cells = Math.sign(pixels) * Math.ceil(Math.abs(pixels) / this.#cell[side]);
      this.#scrollTo(this.#first.map((at, other) => (other === side ? at + cells : at)));
    }
  }

  /** @param {KeyboardEvent} event */
  #onKey(event) {
    /** @type {Record<string, number[]>} */
    const steps = {
      ArrowUp: [-1, 0],
      ArrowDown: [1, 0],
      ArrowLeft: [0, -1],
      ArrowRight: [0, 1],
      PageUp: [-MOST_ROWS, 0],
      PageDown: [MOST_ROWS, 0],
      Home: [-Infinity, -Infinity],
      End: [Infinity, Infinity],
    };
    if (event.key in steps) {
      event.preventDefault();
      this.#pick(this.#position.map((at, side) => at + steps[event.key][side]));
    }
  }

  /** @param {number[]} position */
  #pick(position) {
    this.#cursor.moveTo(this.#cursor.at(this.#cursor.plane, position));
  }

  /** Undefined until it has come. @param {number[]} position */
  #textAt(position) {
    const { slice, first, counts, texts } = this.#held;
    const [row, column] = position.map((at, side) => at - first[side]);
    const isHeld = row >= 0 && row < counts[0] && column >= 0 && column < counts[1] && slice === this.#slice;
    return isHeld ? texts[row * counts[1] + column] : undefined;
  }

  get #isComplete() {
    const last = this.#first.map((at, side) => at + this.#shown[side] - 1);
    return this.#textAt(this.#first) !== undefined && this.#textAt(last) !== undefined;
  }

  #fetch = latestOnly(this.#readout, async () => {
    if (this.#isComplete) {
      return;
    }
    const { plane } = this.#cursor;
    const slice = this.#slice;
    const first = this.#first.map((at, side) => Math.max(0, at - MARGINS[side]));
    const counts = first.map((at, side) => Math.min(this.#shown[side] + 2 * MARGINS[side], this.#sizes[side] - at));
    const spans = plane.map((axis, side) => ({ axis, count: counts[side] }));
    this.#held = { slice, first, counts, texts: await this.#data.texts(this.#cursor.at(plane, first), spans) };
    this.#draw();
  });

  #draw() {
    const [rows, columns] = this.#first.map((first, side) => Array.from({ length: this.#shown[side] }, (_, at) => first + at));
    const current = this.#position;
    /** @param {number[]} position */
    const cell = (position) => {
      const text = this.#textAt(position);
      const isCurrent = position.join() === current.join();
      if (isCurrent) {
        fill(this.#readout, h('span.muted', indexText(this.#cursor.index)), h('span', text));
      }
      const props = { class: toneOf(text, this.#data.isNumeric), 'aria-selected': isCurrent, onclick: () => this.#pick(position) };
      const isLong = this.#data.isNumeric && (text?.length ?? 0) > charactersFor(this.#data.record);
      return h('td', props, text === null ? 'unreadable' : isLong ? h('small', text) : text);
    };
    fill(
      this.#table,
      this.#sizes[1] > 1 && h('tr', h('th'), columns.map((column) => h('th', { scope: 'col' }, column))),
      rows.map((row) => h('tr', h('th', { scope: 'row' }, row), columns.map((column) => cell([row, column])))),
    );
    if (!this.#isComplete) {
      this.#fetch();
    }
  }
}
