// Where in a tensor the user is: an index for every axis, and the two axes that are laid out.
import { clamp } from '../ui/clamp.js';
import { h } from '../ui/dom.js';
import { grouped } from '../ui/format.js';
/** @import { TensorData } from './data.js' */

export class Cursor {
  /** Called after each move. */
  onMove = () => {};

  /** @param {number[]} sizes */
  constructor(sizes) {
    this.sizes = sizes;
    this.index = sizes.map(() => 0);
    const longest = [...sizes.keys()].filter((axis) => sizes[axis] > 1).sort((a, b) => sizes[b] - sizes[a] || b - a);
    /** The axes that are laid out: at most two, the one that was chosen last at the end. */
    this.chosen = longest.slice(0, 2).reverse();
  }

  /** The axes of rows and of columns; -1 where there is none. */
  get plane() {
    const [rows = -1, columns = -1] = [...this.chosen].sort((a, b) => a - b);
    return [rows, columns];
  }

  /** The index with other positions along some axes. @param {number[]} axes @param {number[]} positions */
  at(axes, positions) {
    return this.index.map((at, axis) => clamp(positions[axes.indexOf(axis)] ?? at, 0, this.sizes[axis] - 1));
  }

  /** @param {number[]} index */
  moveTo(index) {
    this.index = index;
    this.onMove();
  }

  /** @param {number} axis */
  layOut(axis) {
    this.chosen = [...this.chosen.filter((other) => other !== axis), axis].slice(-2);
    this.onMove();
  }
}

/** "[3, 0, 17]" @param {number[]} index */
export function indexText(index) {
  return `[${index.join(', ')}]`;
}

/**
 * @typedef {object} AxisRole
 * @property {string} [label] what the axis is shown as
 * @property {boolean} [isWhole] all of it is in sight, so it needs no index
 */

/** A box for each axis, with its index. */
export class AxisControls {
  #cursor;
  #boxes;

  /** @param {TensorData} data @param {Cursor} cursor */
  constructor({ sizes }, cursor) {
    this.#cursor = cursor;
    const axes = [...sizes.keys()].filter((axis) => sizes[axis] > 1);
    this.#boxes = axes.map((axis) => {
      const oninput = () => input.value && cursor.moveTo(cursor.at([axis], [Math.trunc(input.valueAsNumber)]));
      const onchange = () => (input.valueAsNumber = cursor.index[axis]);
      /** @type {HTMLInputElement} */
      const input = h('input', { type: 'number', min: 0, max: sizes[axis] - 1, 'aria-label': `Index along axis ${axis}`, oninput, onchange });
      const button = h('button', { onclick: () => cursor.layOut(axis) });
      const whole = h('span', `all ${grouped(sizes[axis])}`);
      return { axis, input, button, whole, element: h('div.axis', button, input, whole) };
    });
    this.element = h('div.axes', this.#boxes.map(({ element }) => element));
  }

  /** @param {(axis: number) => AxisRole} roleOf @param {boolean} canChoose whether axes can be laid out by a click */
  update(roleOf, canChoose) {
    for (const { axis, input, button, whole, element } of this.#boxes) {
      const { label, isWhole = false } = roleOf(axis);
      button.textContent = label ?? `axis ${axis}`;
      button.disabled = !canChoose || this.#boxes.length <= 2;
      element.title = `Axis ${axis}, of size ${grouped(this.#cursor.sizes[axis])}`;
      button.title = button.disabled || label ? element.title : `Lay out axis ${axis}`;
      element.classList.toggle('laid-out', Boolean(label));
      input.hidden = isWhole;
      whole.hidden = !isWhole;
      if (input !== document.activeElement) {
        input.valueAsNumber = this.#cursor.index[axis];
      }
    }
    this.element.hidden = this.#boxes.length <= 2 && this.#boxes.every(({ input }) => input.hidden);
  }
}
