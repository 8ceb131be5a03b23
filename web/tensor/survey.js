// The statistics of all of a model's tensors, gathered in the background, and the badges they give.
import { h } from '../ui/dom.js';
import { report } from '../ui/notices.js';
/** @import { Badge, View } from '../app/view.js' */

/**
 * @typedef {string | number[]} Figures Why there are none; or NaNs, infinities and zeros, and then,
 *   if any value is finite, the minimum, maximum, mean and standard deviation.
 */

// A larger model is read through only once the user opens the table.
const UNASKED_BYTES = 16e9;

/** @type {WeakMap<View, Survey>} */
const surveys = new WeakMap();

/** @param {number} nan @param {number} inf */
export function flawOf(nan, inf) {
  return nan > 0 ? 'NaN' : inf > 0 ? 'Inf' : '';
}

/** @param {string} flaw */
export function flawTag(flaw) {
  return flaw && h('span.flaw', flaw);
}

/** Sends "change" as figures come in. */
export class Survey extends EventTarget {
  /** @type {Figures[]} of the first tensors */
  figures = [];
  /** @type {number[]} the tensors with NaN or Inf */
  flawed = [];
  isRunning = false;
  /** @type {Badge[]} */
  #badges = [];
  #view;

  /** @param {View} view */
  static of(view) {
    const survey = surveys.get(view) ?? new Survey(view);
    surveys.set(view, survey);
    return survey;
  }

  /** @param {View} view */
  constructor(view) {
    super();
    this.#view = view;
  }

  /** @param {number} tensor */
  flaw(tensor) {
    const figures = this.figures[tensor];
    return Array.isArray(figures) ? flawOf(figures[0], figures[1]) : '';
  }

  async #takeBatch() {
    const { source, signal } = this.#view;
    const from = this.figures.length;
    /** @type {{figures: Figures[], uses: number[][]}} */
    const { figures, uses } = await source.json('survey', { from }, { signal, priority: 'low' });
    this.figures.push(...figures);
    const flawed = figures.map((_, at) => from + at).filter((tensor) => this.flaw(tensor));
    if (flawed.length > 0) {
      this.flawed.push(...flawed);
      // Where two fall on one box the later shows, and NaN is the worse.
      this.#badges = this.#badges
        .concat(uses.map(([graph, node, tensor]) => ({ graph, node, tensor, text: this.flaw(tensor) })))
        .sort((a, b) => a.text.localeCompare(b.text));
      this.#view.setBadges(this.#badges);
    }
  }

  async run() {
    if (this.isRunning) {
      return;
    }
    this.isRunning = true;
    try {
      while (this.figures.length < this.#view.summary.tensorCount) {
        await this.#takeBatch();
        this.dispatchEvent(new Event('change'));
      }
    } catch (error) {
      report(error);
    }
    this.isRunning = false;
    this.dispatchEvent(new Event('change'));
  }
}

/** @param {View} view */
export function startSurvey(view) {
  if (view.summary.tensorBytes <= UNASKED_BYTES) {
    Survey.of(view).run();
  }
}
