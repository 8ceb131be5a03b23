// Which part of a scene is on the screen.
/** @import { Rect } from './scene.js' */
import { clamp } from '../ui/clamp.js';

const MAX_SCALE = 4;
const READABLE_SCALE = 0.7;
const MARGIN = 24;
const FLIGHT_MILLISECONDS = 220;

const stillness = matchMedia('(prefers-reduced-motion: reduce)');

/** @typedef {{x: number, y: number, scale: number}} Place */

export class Camera {
  // The point of the scene at the top left corner.
  x = 0;
  y = 0;
  scale = 1;
  /** @type {{from: Place, to: Place, start: number} | null} */
  #flight = null;
  #onMove;

  /** @param {{width: number, height: number}} screen @param {() => void} onMove */
  constructor(screen, onMove) {
    this.screen = screen;
    this.#onMove = onMove;
  }

  /** @returns {Rect} */
  get window() {
    const { x, y, scale, screen } = this;
    return { x, y, width: screen.width / scale, height: screen.height / scale };
  }

  get isFlying() {
    return this.#flight !== null;
  }

  /** @param {number} x @param {number} y on the screen */
  toScene(x, y) {
    return { x: this.x + x / this.scale, y: this.y + y / this.scale };
  }

  /** @param {Rect} rect @returns {Rect} */
  toScreen({ x, y, width, height }) {
    const { scale } = this;
    return {
      x: (x - this.x) * scale,
      y: (y - this.y) * scale,
      width: width * scale,
      height: height * scale,
    };
  }

  /** Whether all of the rectangle is on the screen. @param {Rect} rect */
  shows(rect) {
    const { x, y, width, height } = this.toScreen(rect);
    return x >= 0 && y >= 0 && x + width <= this.screen.width && y + height <= this.screen.height;
  }

  /** @param {Place} place */
  jump({ x, y, scale }) {
    Object.assign(this, { x, y, scale });
    this.#flight = null;
    this.#onMove();
  }

  /** A long way is jumped, since nothing could be followed on it. @param {Place} to */
  fly(to) {
    const far =
      (2 * Math.max(this.screen.width, this.screen.height)) / Math.min(this.scale, to.scale);
    if (stillness.matches || Math.hypot(to.x - this.x, to.y - this.y) > far) {
      this.jump(to);
      return;
    }
    this.#flight = {
      from: { x: this.x, y: this.y, scale: this.scale },
      to,
      start: performance.now(),
    };
    this.#onMove();
  }

  /** Moves a flight on to the present. */
  advance() {
    if (!this.#flight) {
      return;
    }
    const { from, to, start } = this.#flight;
    const left = Math.max(0, 1 - (performance.now() - start) / FLIGHT_MILLISECONDS) ** 3;
    this.x = to.x + (from.x - to.x) * left;
    this.y = to.y + (from.y - to.y) * left;
    this.scale = left > 0 ? 1 / (1 / to.scale + (1 / from.scale - 1 / to.scale) * left) : to.scale;
    this.#flight = left > 0 ? this.#flight : null;
  }

  /** Where it is, or is flying to. @returns {Place} */
  get target() {
    return this.#flight?.to ?? { x: this.x, y: this.y, scale: this.scale };
  }

  /** @param {number} x @param {number} y @param {number} scale @returns {Place} */
  centeredOn(x, y, scale) {
    return { x: x - this.screen.width / 2 / scale, y: y - this.screen.height / 2 / scale, scale };
  }

  /** @param {Rect} rect */
  fitting({ x, y, width, height }) {
    const across = Math.max(1, this.screen.width - 2 * MARGIN) / width;
    const down = Math.max(1, this.screen.height - 2 * MARGIN) / height;
    return this.centeredOn(x + width / 2, y + height / 2, Math.min(1, across, down));
  }

  /** The nearest place from which some of the scene is still in sight. @param {Place} place @param {Rect} whole */
  bounded({ x, y, scale }, whole) {
    const { width, height } = this.screen;
    const keptX = Math.min(width / 4 / scale, whole.width);
    const keptY = Math.min(height / 4 / scale, whole.height);
    return {
      x: clamp(x, keptX - width / scale, whole.width - keptX),
      y: clamp(y, keptY - height / scale, whole.height - keptY),
      scale,
    };
  }

  /** The nearest place that leaves no more of the screen empty than it must. @param {Place} place @param {Rect} whole */
  snug({ x, y, scale }, whole) {
    /** @param {number} start @param {number} room @param {number} size */
    const within = (start, room, size) =>
      size <= room ? (size - room) / 2 : clamp(start, 0, size - room);
    return {
      x: within(x, this.screen.width / scale, whole.width),
      y: within(y, this.screen.height / scale, whole.height),
      scale,
    };
  }

  /**
   * Zoomed about a point on the screen.
   * @param {number} factor @param {number} x @param {number} y @param {Rect} whole
   */
  zoomed(factor, x, y, whole) {
    const from = this.target;
    const scale = clamp(
      from.scale * factor,
      Math.min(from.scale, this.fitting(whole).scale * 0.8),
      MAX_SCALE,
    );
    const shift = 1 / from.scale - 1 / scale;
    return this.bounded({ x: from.x + x * shift, y: from.y + y * shift, scale }, whole);
  }

  /**
   * The first look at a scene: all of it if it can be read so, else its beginning.
   * @param {Rect} whole @param {Rect} first the box to begin at @param {boolean} horizontal
   */
  opening(whole, first, horizontal) {
    const fitted = this.fitting(whole);
    if (fitted.scale >= READABLE_SCALE) {
      return fitted;
    }
    const { width, height } = this.screen;
    const scale = clamp(
      horizontal ? height / whole.height : width / whole.width,
      READABLE_SCALE,
      1,
    );
    return this.snug(
      this.centeredOn(first.x + first.width / 2, first.y + first.height / 2, scale),
      whole,
    );
  }

  /** Brings a box into sight, large enough to read, with the least move unless it `centers`. @param {Rect} rect */
  reveal(rect, centers = false) {
    const scale = this.target.scale < READABLE_SCALE / 2 ? 1 : this.target.scale;
    // Of a frame that is larger than the screen, the corner with its title.
    const width = Math.min(rect.width, (this.screen.width * 0.8) / scale);
    const height = Math.min(rect.height, (this.screen.height * 0.8) / scale);
    const roomy = {
      x: rect.x - MARGIN,
      y: rect.y - MARGIN,
      width: width + 2 * MARGIN,
      height: height + 2 * MARGIN,
    };
    if (!centers && scale === this.scale && !this.isFlying && this.shows(roomy)) {
      return;
    }
    const centered = this.centeredOn(rect.x + width / 2, rect.y + height / 2, scale);
    const { x, y } = this.target;
    const isAcross = roomy.x >= x && roomy.x + roomy.width <= x + this.screen.width / scale;
    const isDown = roomy.y >= y && roomy.y + roomy.height <= y + this.screen.height / scale;
    const keeps = !centers && scale === this.target.scale;
    this.fly({ x: keeps && isAcross ? x : centered.x, y: keeps && isDown ? y : centered.y, scale });
  }
}
