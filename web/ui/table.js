// A List with columns that sort. Rows are numbers that the caller gives a meaning.
import { h } from './dom.js';
import { List } from './list.js';
/** @import { Child } from './dom.js' */

/**
 * @typedef {object} Column
 * @property {string} label
 * @property {string} width a track of a CSS grid
 * @property {boolean} [isNumber] it is set to the right, and sorts the largest first
 * @property {(row: number) => string | number | null} key null sorts last
 * @property {(row: number) => Child} [cell] if it is other than the key
 */

/** Sorts as people count: "layer_2" before "layer_10". @param {string} text */
function naturalKey(text) {
  return text
    .toLowerCase()
    .replace(/\d+/g, (digits) => String.fromCharCode(47 + digits.length) + digits);
}

export class Table {
  #columns;
  #headers;
  /** @type {number[]} as given */
  #given = [];
  /** @type {number[]} as shown */
  rows = [];
  /** @type {{column: number, sign: number} | null} */
  #order = null;
  #selected = -1;

  /**
   * @param {{label: string, columns: Column[], pick: (row: number, isStep: boolean) => unknown}} options
   */
  constructor({ label, columns, pick }) {
    this.#columns = columns;
    this.#headers = columns.map((column, index) =>
      h(
        column.isNumber ? 'button.number' : 'button',
        { onclick: () => this.#sortBy(index) },
        column.label,
      ),
    );
    this.list = new List({
      label,
      row: (index) => this.#row(this.rows[index]),
      pick: (index, isStep) => pick((this.#selected = this.rows[index]), isStep),
    });
    this.element = h('div.table', h('div.table-head', this.#headers), this.list.element);
    this.element.style.setProperty('--columns', columns.map(({ width }) => width).join(' '));
  }

  /** @param {number} row */
  #row(row) {
    const cells = this.#columns.map(({ key, cell = key, isNumber }) => {
      const element = h(isNumber ? 'span.number' : 'span', cell(row));
      element.title = element.textContent;
      return element;
    });
    return h('div', cells);
  }

  /** One way, the other way, and then as given. @param {number} column */
  #sortBy(column) {
    const first = this.#columns[column].isNumber ? -1 : 1;
    const before = this.#order?.column === column ? this.#order.sign : 0;
    this.#order = before === -first ? null : { column, sign: before ? -first : first };
    this.#headers.forEach((header, index) => {
      header.dataset.sort = index === this.#order?.column ? String(this.#order.sign) : '';
    });
    this.setRows(this.#given);
    this.list.element.scrollTop = 0;
  }

  /** @param {number[]} rows */
  setRows(rows) {
    this.#given = this.rows = rows;
    if (this.#order) {
      const { column, sign } = this.#order;
      const keys = rows.map((row) => this.#columns[column].key(row));
      const natural = keys.map((key) => (typeof key === 'string' ? naturalKey(key) : key));
      /** @param {number} a @param {number} b */
      const compare = (a, b) => {
        const [x, y] = [natural[a], natural[b]];
        return x === y ? 0 : x === null ? 1 : y === null ? -1 : x < y ? -sign : sign;
      };
      this.rows = [...rows.keys()].sort(compare).map((index) => rows[index]);
    }
    this.list.current = this.rows.indexOf(this.#selected);
    this.list.setCount(rows.length);
  }

  /** Highlights a row and scrolls to it; -1 highlights none. @param {number} row */
  show(row) {
    this.#selected = row;
    this.list.show(this.rows.indexOf(row));
  }
}
