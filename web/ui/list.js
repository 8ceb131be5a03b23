// A list that holds elements only for the rows in sight, however many rows it has.
import { clamp } from './clamp.js';
import { h } from './dom.js';

const ROW_HEIGHT = 26;
// Browsers cap an element's height. Past this, the scroll bar runs faster than the rows.
const MOST_HEIGHT = 8e6;

/**
 * @typedef {object} ListOptions
 * @property {string} label
 * @property {(index: number) => HTMLElement} row
 * @property {(index: number, isStep: boolean) => unknown} pick by a click, or a step with the keys
 */

export class List {
  #rows = h('div.list-rows');
  #spacer = h('div.list-spacer', this.#rows);
  #options;
  count = 0;
  /** The highlighted row, or -1. */
  current = -1;

  /** @param {ListOptions} options */
  constructor(options) {
    this.#options = options;
    this.element = h(
      'div.list',
      {
        tabindex: 0,
        role: 'listbox',
        'aria-label': options.label,
        onscroll: () => this.refresh(),
        onkeydown: (event) => this.onKey(event),
      },
      this.#spacer,
    );
    new ResizeObserver(() => this.refresh()).observe(this.element);
  }

  /** Pixels of rows for each pixel of scrolling. */
  get #gearing() {
    const room = this.element.clientHeight;
    return Math.max(1, (this.count * ROW_HEIGHT - room) / (MOST_HEIGHT - room));
  }

  /** @param {number} count */
  setCount(count) {
    this.count = count;
    this.#spacer.style.height = `${Math.min(count * ROW_HEIGHT, MOST_HEIGHT)}px`;
    this.refresh();
  }

  /** The first row in sight, and the one after the last. */
  get range() {
    const top = this.element.scrollTop * this.#gearing;
    const end = Math.ceil((top + this.element.clientHeight) / ROW_HEIGHT);
    return { first: Math.floor(top / ROW_HEIGHT), end: Math.min(this.count, end) };
  }

  /** Builds the rows in sight again. */
  refresh() {
    const { first, end } = this.range;
    const rows = [];
    for (let index = first; index < end; index++) {
      const row = this.#options.row(index);
      row.classList.add('list-row');
      row.setAttribute('role', 'option');
      row.setAttribute('aria-selected', String(index === this.current));
      row.addEventListener('click', () => this.pick(index, false));
      rows.push(row);
    }
    const offset = first * ROW_HEIGHT - this.element.scrollTop * (this.#gearing - 1);
    this.#rows.style.translate = `0 ${offset}px`;
    this.#rows.replaceChildren(...rows);
  }

  /** Highlights a row and scrolls to it; -1 highlights none. @param {number} index */
  show(index) {
    const { element } = this;
    const top = element.scrollTop * this.#gearing;
    const above = index * ROW_HEIGHT - top;
    const below = above + ROW_HEIGHT - element.clientHeight;
    if (index >= 0 && (above < 0 || below > 0)) {
      const isNear = Math.abs(index - this.current) === 1;
      const shift = isNear ? (above < 0 ? above : below) : (above + below) / 2;
      element.scrollTop = (top + shift) / this.#gearing;
    }
    this.current = index;
    this.refresh();
  }

  /** @param {number} index @param {boolean} isStep */
  pick(index, isStep) {
    this.show(index);
    this.#options.pick(index, isStep);
  }

  /** @param {KeyboardEvent} event */
  onKey(event) {
    const page = Math.floor(this.element.clientHeight / ROW_HEIGHT);
    /** @type {Record<string, number>} */
    const steps = {
      ArrowDown: 1,
      ArrowUp: -1,
      PageDown: page,
      PageUp: -page,
      End: Infinity,
      Home: -Infinity,
      Enter: 0,
    };
    if (event.key in steps && this.count > 0 && !event.ctrlKey) {
      event.preventDefault();
      this.pick(
        clamp(this.current + steps[event.key], 0, this.count - 1),
        event.key !== 'Enter',
      );
    }
  }
}
