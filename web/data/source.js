// Where a model's data comes from: the server, or the inside of an exported page.
import { parseExactJson, parseJson, requestBytes, routeUrl, takeEnclosed } from './http.js';
import { searchDetails } from './query.js';
/** @import { Query } from './http.js' */
/** @import { Outline } from './outline.js' */
/** @import { Details, Options, Subject } from './records.js' */

/** @typedef {Uint8Array<ArrayBuffer>} OpenItems 1 for each item of an outline that is open */
/** @typedef {{outline: Outline, open: OpenItems, options: Options}} Arrangement */

export class ServedSource {
  /** @param {number} model the server's number for this reading of the file */
  constructor(model) {
    this.model = model;
  }

  /** For a link to a route that is about this model. @param {string} route @param {Query} query */
  url(route, query) {
    return routeUrl(route, { model: this.model, ...query });
  }

  /** @param {string} route @param {Query} [query] @param {RequestInit} [init] */
  bytes(route, query = {}, init = {}) {
    return requestBytes(route, { model: this.model, ...query }, init);
  }

  /** @param {string} route @param {Query} [query] @param {RequestInit} [init] */
  async json(route, query, init) {
    return parseJson(await this.bytes(route, query, init));
  }

  /** @param {Subject} subject a graph alone gives its inputs and outputs @returns {Promise<Details>} */
  async details({ tensor, graph, value, node }) {
    const query = { tensor, graph, value, node: value === undefined ? node : undefined };
    return parseExactJson(await this.bytes('details', query));
  }

  /** @param {string} query @param {AbortSignal} signal @returns {Promise<number[]>} rows of Layers */
  search(query, signal) {
    return this.json('search', { query }, { signal });
  }

  /** @param {Arrangement} arrangement */
  async layOut({ options, open }) {
    return { buffer: await this.bytes('scene', options, { method: 'POST', body: open }), open };
  }
}

/** An exported page has the scene that was exported and, if that has folds, the unfolded one. */
export class ExportSource extends ServedSource {
  /** @type {Map<string, Promise<ArrayBuffer>>} */
  #unpacked = new Map();
  /** @type {Promise<Details> | undefined} */
  #details;
  #isExpanded = false;

  /** @param {string} route */
  bytes(route) {
    let bytes = this.#unpacked.get(route);
    if (!bytes) {
      const packed = new Blob([takeEnclosed(route) ?? '']).stream();
      bytes = new Response(packed.pipeThrough(new DecompressionStream('deflate'))).arrayBuffer();
      this.#unpacked.set(route, bytes);
    }
    return bytes;
  }

  details() {
    return (this.#details ??= this.bytes('details').then(parseExactJson));
  }

  /** @param {string} query */
  async search(query) {
    return searchDetails(await this.details(), query);
  }

  /** @param {Arrangement} arrangement */
  async layOut({ outline, open: wanted }) {
    const first = outline.data.itemOpen;
    const all = first.map((_, item) => Number(outline.folds(item)));
    this.#isExpanded = this.#isExpanded
      ? all.every((folds, item) => !folds || wanted[item])
      : all.some((folds, item) => folds && wanted[item] && !first[item]);
    return this.#isExpanded
      ? { buffer: await this.bytes('expanded'), open: all }
      : { buffer: await this.bytes('scene'), open: first };
  }
}
