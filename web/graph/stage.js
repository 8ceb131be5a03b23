// The canvas: paints the current view when something has changed, and takes the pointer's input.
import { NONE } from '../data/records.js';
import { h } from '../ui/dom.js';
import { themeColor } from '../ui/theme.js';
import { watchGestures } from './gestures.js';
import { Minimap } from './minimap.js';
import { paintOverlay } from './overlay.js';
import { FACE_SCALE, paintScene } from './painter.js';
import { BOX, FRAME_TITLE_HEIGHT } from './scene.js';
/** @import { App } from '../app/app.js' */
/** @import { View } from '../app/view.js' */
/** @import { Place } from './camera.js' */

// While the camera moves, a frame that took longer than this is shifted instead of painted again.
const SLOW_FRAME_MILLISECONDS = 14;
const SETTLE_MILLISECONDS = 80;
const STALE_MILLISECONDS = 400;
const EDGE_REACH = 6;

export class Stage {
  #app;
  #canvas = h('canvas');
  #context = /** @type {CanvasRenderingContext2D} */ (
    this.#canvas.getContext('2d', { alpha: false })
  );
  #hover = h('div.hover-ring', { hidden: true });
  #caption = h('div.caption.card', { hidden: true });
  #minimap = new Minimap();
  surface = h(
    'div.surface',
    { tabindex: 0, role: 'application', 'aria-label': 'Graph. The arrow keys walk along it.' },
    this.#canvas,
    this.#hover,
  );
  element = h('div.stage', this.surface, this.#caption, this.#minimap.element);
  #isRequested = false;
  #hasChanged = true;
  /** @type {Place & {time: number, cost: number}} */
  #painted = { x: 0, y: 0, scale: 1, time: 0, cost: 0 };
  #settling = 0;
  /** @type {View | null} */
  #announced = null;

  /** @param {App} app */
  constructor(app) {
    this.#app = app;
    app.on(['view', 'scene', 'marks', 'theme'], () => this.#request(true));
    app.on(['view'], () => this.#measure());
    app.on(['camera'], () => this.#request(false));
    app.on(['view', 'scene', 'camera'], () => this.#hoverOver(NONE));
    new ResizeObserver(() => {
      if (this.#measure() && app.view) {
        this.#paint(app.view);
      }
    }).observe(this.element);
    watchGestures(this.surface, {
      pan: (dx, dy) => app.view?.pan(dx, dy),
      scroll: (dx, dy) => this.#scroll(dx, dy),
      zoom: (factor, x, y) =>
        app.view?.camera.jump(app.view.camera.zoomed(factor, x, y, app.view.scene.whole)),
      tap: (x, y) => app.view && this.#tap(app.view, x, y),
      hover: (x, y) => app.view && this.#point(app.view, x, y),
      leave: () => this.#hoverOver(NONE),
    });
  }

  /** Takes the element's size, and says whether it is new. The middle stays the middle. */
  #measure() {
    const { screen, view } = this.#app;
    const { width, height } = this.element.getBoundingClientRect();
    if (view && view === this.#announced) {
      view.camera.x += (screen.width - width) / 2 / view.camera.scale;
    }
    const isNew = width !== screen.width || height !== screen.height;
    Object.assign(screen, { width, height });
    return isNew;
  }

  /** A wheel has one axis, which should be the one that the scene is long in. @param {number} dx @param {number} dy */
  #scroll(dx, dy) {
    const { view, screen } = this.#app;
    const isFlat =
      view?.options.horizontal && view.scene.data.height * view.camera.scale <= screen.height;
    view?.pan(isFlat ? dx + dy : dx, isFlat ? 0 : dy);
  }

  /** @param {View} view @param {number} x @param {number} y */
  #pick({ camera, scene }, x, y) {
    const point = camera.toScene(x, y);
    const box = scene.boxAt(point.x, point.y);
    const isOnBox = box !== NONE && scene.data.boxKind[box] !== BOX.FRAME;
    // Edges cross the titles of frames, and there they must be hit more closely.
    const reach = (box === NONE ? EDGE_REACH : EDGE_REACH / 3) / camera.scale;
    const link = isOnBox ? NONE : scene.linkAt(point.x, point.y, reach);
    if (link !== NONE && scene.data.linkValue[link] !== NONE) {
      return { box: NONE, link, input: NONE };
    }
    return {
      box,
      link: NONE,
      input: isOnBox && camera.scale >= FACE_SCALE ? scene.inputAt(box, point.y) : NONE,
    };
  }

  /** @param {View} view @param {number} x @param {number} y */
  async #tap(view, x, y) {
    const { box, link, input } = this.#pick(view, x, y);
    const { boxItem, boxKind, linkGraph, linkValue } = view.scene.data;
    if (box === NONE) {
      view.select(link === NONE ? null : { graph: linkGraph[link], value: linkValue[link] });
      return;
    }
    view.select(view.subjectOfBox(box), { input, box });
    // The head and tail of an open loop are nodes that share the item of their frame.
    if (
      input === NONE &&
      boxKind[box] !== BOX.NODE &&
      boxItem[box] !== NONE &&
      view.outline.folds(boxItem[box])
    ) {
      await view.toggle(boxItem[box]);
    }
  }

  /** @param {View} view @param {number} x @param {number} y */
  #point(view, x, y) {
    const { box, link } = this.#pick(view, x, y);
    this.#hoverOver(box);
    this.surface.classList.toggle('pointing', box !== NONE || link !== NONE);
  }

  /** @param {number} box */
  #hoverOver(box) {
    const { view } = this.#app;
    const item = view && box !== NONE ? view.scene.data.boxItem[box] : NONE;
    this.#hover.hidden = box === NONE;
    this.#caption.hidden = item === NONE;
    if (!view || box === NONE) {
      return;
    }
    const rect = view.scene.rect(box);
    rect.height = view.scene.data.boxKind[box] === BOX.FRAME ? FRAME_TITLE_HEIGHT : rect.height;
    const { x, y, width, height } = view.camera.toScreen(rect);
    Object.assign(this.#hover.style, {
      translate: `${x}px ${y}px`,
      width: `${width}px`,
      height: `${height}px`,
      borderRadius: `${6 * view.camera.scale}px`,
    });
    this.#caption.textContent = item === NONE ? '' : view.outline.path(item);
  }

  /** @param {boolean} hasChanged more than the camera */
  #request(hasChanged) {
    this.#hasChanged ||= hasChanged;
    if (!this.#isRequested) {
      this.#isRequested = true;
      requestAnimationFrame(() => this.#frame());
    }
  }

  #frame() {
    const { view } = this.#app;
    this.#isRequested = false;
    this.element.classList.toggle('empty', !view);
    if (!view) {
      return;
    }
    view.camera.advance();
    const { time, cost } = this.#painted;
    if (
      this.#hasChanged ||
      cost < SLOW_FRAME_MILLISECONDS ||
      performance.now() - time > STALE_MILLISECONDS + 4 * cost
    ) {
      this.#paint(view);
    } else {
      this.#shift(view);
    }
    this.#app.emit('frame');
    if (view.camera.isFlying) {
      this.#request(false);
    }
  }

  /** @param {View} view */
  #look({ scene, emphasis, selectedRoutes }) {
    return {
      colors: this.#app.colorsOf(scene),
      accent: themeColor('accent'),
      emphasis,
      selectedRoutes,
    };
  }

  /** @param {View} view */
  #shift(view) {
    const { camera } = view;
    const { x, y, scale } = this.#painted;
    const [dx, dy] = [(x - camera.x) * camera.scale, (y - camera.y) * camera.scale];
    this.#canvas.style.transform = `translate(${dx}px, ${dy}px) scale(${camera.scale / scale})`;
    this.#minimap.update(view, this.#look(view));
    clearTimeout(this.#settling);
    this.#settling = window.setTimeout(() => this.#request(true), SETTLE_MILLISECONDS);
  }

  /** @param {View} view */
  #paint(view) {
    const start = performance.now();
    const { camera, scene } = view;
    const canvas = this.#canvas;
    const ratio = devicePixelRatio;
    const [width, height] = [camera.screen.width, camera.screen.height].map((side) =>
      Math.ceil(side * ratio),
    );
    if (canvas.width !== width || canvas.height !== height) {
      Object.assign(canvas, { width, height });
      Object.assign(canvas.style, { width: `${width / ratio}px`, height: `${height / ratio}px` });
    }
    const look = this.#look(view);
    clearTimeout(this.#settling);
    canvas.style.transform = '';
    paintScene(this.#context, scene, camera, look, ratio);
    paintOverlay(this.#context, view, look, ratio);
    const time = performance.now();
    this.#painted = { x: camera.x, y: camera.y, scale: camera.scale, time, cost: time - start };
    this.#hasChanged = false;
    this.#minimap.update(view, look);
    if (this.#announced !== view) {
      this.#announced = view;
      // A task that is queued during a frame runs once that frame has been painted.
      setTimeout(() => {
        performance.mark('graph-drawn');
        this.#app.emit('drawn');
      });
    }
  }
}
