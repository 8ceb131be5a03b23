// Every node of every graph, as one numbered list of rows.
/** @import { GraphEntry } from './records.js' */

const CELLS = 6;

export class Layers {
  #cells;
  #words;
  /** @type {number[]} the first row of each graph */
  #firstRows = [];

  /** @param {{cells: any[], words: string[]}} table @param {GraphEntry[]} graphs */
  constructor({ cells, words }, graphs) {
    this.#cells = cells;
    this.#words = words;
    this.count = 0;
    for (const graph of graphs) {
      this.#firstRows.push(this.count);
      this.count += graph.nodeCount;
    }
  }

  /** @param {number} row @returns {string} */
  name(row) {
    return this.#cells[row * CELLS];
  }

  /** @param {number} row */
  caption(row) {
    return this.#words[this.#cells[row * CELLS + 1]];
  }

  /** @param {number} row @returns {number} */
  category(row) {
    return this.#cells[row * CELLS + 2];
  }

  /** @param {number} row */
  shape(row) {
    return this.#words[this.#cells[row * CELLS + 3]];
  }

  /** @param {number} row @returns {number | null} null if unknown */
  parameters(row) {
    return this.#cells[row * CELLS + 4];
  }

  /** @param {number} row @returns {number | null} */
  macs(row) {
    return this.#cells[row * CELLS + 5];
  }

  /** @param {number} graph @param {number} node */
  rowOf(graph, node) {
    return this.#firstRows[graph] + node;
  }

  /** @param {number} row */
  nodeOf(row) {
    let graph = 0;
    for (let end = this.#firstRows.length; end - graph > 1;) {
      const middle = (graph + end) >> 1;
      if (this.#firstRows[middle] <= row) {
        graph = middle;
      } else {
        end = middle;
      }
    }
    return { graph, node: row - this.#firstRows[graph] };
  }
}
