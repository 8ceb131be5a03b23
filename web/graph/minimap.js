// The whole scene in a corner, with the part that is on the screen. A long scene is squeezed.
import { clamp } from '../ui/clamp.js';
import { h } from '../ui/dom.js';
import { positionIn } from './gestures.js';
import { Raster } from './raster.js';
/** @import { View } from '../app/view.js' */
/** @import { Look } from './painter.js' */

const LONG_SIDE = 240;
const SHORT_SIDE = { least: 44, most: 140 };
const OVERSAMPLING = 2;
const LEAST_WINDOW = 5;

export class Minimap {
  #canvas = h('canvas');
  #window = h('div.minimap-window');
  element = h(
    'div.minimap.card',
    { hidden: true, 'aria-hidden': true },
    this.#canvas,
    this.#window,
  );
  #raster = new Raster();
  #size = { width: 1, height: 1 };
  /** @type {View | null} */
  #view = null;
  /** @type {unknown[]} what the picture was painted from */
  #sources = [];
  #timer = 0;

  constructor() {
    const { element } = this;
    element.addEventListener('pointerdown', (event) => {
      element.setPointerCapture(event.pointerId);
      this.#goTo(event);
    });
    element.addEventListener('pointermove', (event) => {
      if (element.hasPointerCapture(event.pointerId)) {
        this.#goTo(event);
      }
    });
  }

  /** @param {PointerEvent} event */
  #goTo(event) {
    if (this.#view) {
      const { camera, scene } = this.#view;
      const { x, y } = positionIn(this.#canvas, event);
      const across = clamp(x / this.#size.width, 0, 1) * scene.data.width;
      const down = clamp(y / this.#size.height, 0, 1) * scene.data.height;
      camera.jump(camera.centeredOn(across, down, camera.scale));
    }
  }

  /** @param {View} view @param {Look} look */
  #paint(view, look) {
    const { width, height } = view.scene.data;
    const scale = Math.min(
      LONG_SIDE / Math.max(width, height),
      SHORT_SIDE.most / Math.min(width, height),
    );
    const [across, down] = [width, height].map((side) =>
      Math.max(SHORT_SIDE.least, Math.round(side * scale)),
    );
    const plain = { ...look, selectedRoutes: null };
    const image = this.#raster.paint(
      view.scene,
      view.scene.whole,
      across * OVERSAMPLING,
      down * OVERSAMPLING,
      plain,
    );
    this.#size = { width: across, height: down };
    Object.assign(this.#canvas, { width: image.width, height: image.height });
    Object.assign(this.#canvas.style, { width: `${across}px`, height: `${down}px` });
    this.#canvas.getContext('2d')?.putImageData(image, 0, 0);
    this.#view = view;
    this.#place(view);
  }

  /** @param {View} view */
  #place({ camera, scene }) {
    const seen = camera.window;
    /** @param {number} start @param {number} length @param {number} whole @param {number} side */
    const span = (start, length, whole, side) => {
      const from = clamp((start / whole) * side, 0, side - LEAST_WINDOW);
      return [from, clamp(((start + length) / whole) * side, from + LEAST_WINDOW, side) - from];
    };
    const [x, width] = span(seen.x, seen.width, scene.data.width, this.#size.width);
    const [y, height] = span(seen.y, seen.height, scene.data.height, this.#size.height);
    Object.assign(this.#window.style, {
      translate: `${x}px ${y}px`,
      width: `${width}px`,
      height: `${height}px`,
    });
    this.element.hidden = camera.shows(scene.whole);
  }

  /** @param {View} view @param {Look} look */
  update(view, look) {
    const sources = [view.scene, look.colors, look.emphasis];
    if (sources.some((source, i) => source !== this.#sources[i])) {
      this.#sources = sources;
      // After the frame, which matters more.
      clearTimeout(this.#timer);
      this.#timer = window.setTimeout(() => this.#paint(view, look), 30);
    } else if (this.#view === view) {
      this.#place(view);
    }
  }
}
