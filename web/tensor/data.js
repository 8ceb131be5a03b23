// What the server tells of one tensor. src/server/route_tensor*.c answers.
/** @import { View } from '../app/view.js' */
/** @import { TensorRecord } from '../data/records.js' */

/**
 * @typedef {{low: number, high: number, counts: number[]}} Histogram
 * @typedef {{mean: number | null, std: number | null, min_text?: string, max_text?: string,
 *   nan: number, inf: number, zeros: number, first_nan?: number[], first_inf?: number[],
 *   histogram?: Histogram}} Profile
 * @typedef {{axis: number, count: number}} Span so many along an axis; -1 stands for a missing axis
 */

export class TensorData {
  #source;
  #signal;

  /** @param {View} view @param {number} tensor @param {TensorRecord} record @param {AbortSignal} signal */
  constructor(view, tensor, record, signal) {
    this.#source = view.source;
    this.#signal = signal;
    this.tensor = tensor;
    this.record = record;
    this.sizes = (record.shape ?? []).map(Number);
    this.strides = this.sizes.map((_, axis) => this.sizes.slice(axis + 1).reduce((a, b) => a * b, 1));
    this.count = this.sizes.reduce((a, b) => a * b, 1);
    this.isNumeric = record.dtype !== 'string';
  }

  get npyUrl() {
    return this.#source.url('npy', { tensor: this.tensor });
  }

  /** @param {number} axis */
  size(axis) {
    return this.sizes[axis] ?? 1;
  }

  /** @returns {Promise<Profile>} */
  profile() {
    return this.#source.json('profile', { tensor: this.tensor }, { signal: this.#signal });
  }

  /** @param {number[]} corner @param {Span[]} spans */
  #window(corner, spans) {
    return {
      tensor: this.tensor,
      first: corner.reduce((sum, at, axis) => sum + at * this.strides[axis], 0),
      sizes: spans.map(({ count }) => count).join(),
      strides: spans.map(({ axis }) => this.strides[axis] ?? 1).join(),
    };
  }

  /**
   * Exact values in row-major order; null for one that cannot be read.
   * @param {number[]} corner @param {Span[]} spans @returns {Promise<(string | null)[]>}
   */
  texts(corner, spans) {
    return this.#source.json('texts', this.#window(corner, spans), { signal: this.#signal });
  }

  /**
   * The values, and how far apart among them neighbours along each span are.
   * @param {number[]} corner @param {Span[]} spans
   */
  async numbers(corner, spans) {
    const stored = [...spans].sort((a, b) => a.axis - b.axis);
    const bytes = await this.#source.bytes('numbers', this.#window(corner, stored), { signal: this.#signal });
    const steps = spans.map((span) => stored.slice(stored.indexOf(span) + 1).reduce((step, { count }) => step * count, 1));
    return { values: new Float64Array(bytes), steps };
  }

  /**
   * The root mean square of each block, and whether only a part of each was read.
   * @param {number[]} corner @param {Span[]} spans @param {number[]} block its height and width
   */
  async blocks(corner, spans, [height, width]) {
    const query = { ...this.#window(corner, spans), height, width };
    const reply = new Float64Array(await this.#source.bytes('blocks', query, { signal: this.#signal }));
    return { values: reply.subarray(2), isSampled: reply[0] < height || reply[1] < width };
  }
}
