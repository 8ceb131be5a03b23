// A scene from far away, written straight into pixels. A canvas takes microseconds for each shape,
// which is too slow for a hundred thousand of them.
import { HIT_COLOR } from './emphasis.js';
import { STEP } from './scene.js';
import { clipLine, clipped } from './spatial.js';
/** @import { Look } from './painter.js' */
/** @import { Rect, Scene } from './scene.js' */

const DIMMED_WEIGHT = 0.2;

/** "#rrggbb" over another, as a pixel. @param {string} color @param {string} under @param {number} weight */
function pixelOf(color, under, weight) {
  const [top, bottom] = [color, under].map((text) => parseInt(text.slice(1), 16));
  const [red, green, blue] = [16, 8, 0].map((shift) =>
    Math.round(((top >> shift) & 255) * weight + ((bottom >> shift) & 255) * (1 - weight)),
  );
  return (0xff000000 | (blue << 16) | (green << 8) | red) >>> 0;
}

/** @type {WeakMap<string[], Record<'full' | 'faint' | 'dimmed', Uint32Array>>} */
const palettes = new WeakMap();

/** @param {string[]} colors @param {string} background */
function paletteOf(colors, background) {
  /** @param {number} weight */
  const mixed = (weight) => Uint32Array.from(colors, (color) => pixelOf(color, background, weight));
  const palette = palettes.get(colors) ?? {
    full: mixed(1),
    faint: mixed(0.38),
    dimmed: mixed(DIMMED_WEIGHT),
  };
  palettes.set(colors, palette);
  return palette;
}

export class Raster {
  #pixels = new Uint32Array(0);
  #width = 0;
  #screen = { left: 0, top: 0, right: 0, bottom: 0 };
  // From the scene's units to pixels.
  #left = 0;
  #top = 0;
  #scaleX = 1;
  #scaleY = 1;

  /** @param {Int32Array} bounds @param {number} index @param {number} color */
  #fill(bounds, index, color) {
    const { right, bottom } = this.#screen;
    const x0 = Math.max(0, (bounds[4 * index] - this.#left) * this.#scaleX) | 0;
    const y0 = Math.max(0, (bounds[4 * index + 1] - this.#top) * this.#scaleY) | 0;
    const x1 = Math.min(right, (bounds[4 * index + 2] - this.#left) * this.#scaleX);
    const y1 = Math.min(bottom, (bounds[4 * index + 3] - this.#top) * this.#scaleY);
    const pixels = this.#pixels;
    for (let y = y0; y <= y1; y++) {
      const row = y * this.#width;
      if (x1 - x0 > 32) {
        pixels.fill(color, row + x0, row + (x1 | 0) + 1);
        continue;
      }
      for (let x = x0; x <= x1; x++) {
        pixels[row + x] = color;
      }
    }
  }

  /** From point `at` - 1 to point `at`. @param {Int32Array} points @param {number} at @param {number} color */
  #line(points, at, color) {
    const x0 = (points[2 * at - 2] - this.#left) * this.#scaleX;
    const y0 = (points[2 * at - 1] - this.#top) * this.#scaleY;
    const x1 = (points[2 * at] - this.#left) * this.#scaleX;
    const y1 = (points[2 * at + 1] - this.#top) * this.#scaleY;
    if (
      ((x0 | 0) === (x1 | 0) && (y0 | 0) === (y1 | 0)) ||
      !clipLine(x0, y0, x1, y1, this.#screen)
    ) {
      return;
    }
    const dx = clipped.x1 - clipped.x0;
    const dy = clipped.y1 - clipped.y0;
    const count = Math.ceil(Math.max(Math.abs(dx), Math.abs(dy), 1));
    const [pixels, width, stepX, stepY] = [this.#pixels, this.#width, dx / count, dy / count];
    for (let i = 0, x = clipped.x0, y = clipped.y0; i <= count; i++, x += stepX, y += stepY) {
      pixels[(y | 0) * width + (x | 0)] = color;
    }
  }

  /** @param {Scene} scene @param {number} edge @param {number} color */
  #edge(scene, edge, color) {
    const bounds = scene.edgeBounds;
    const width = (bounds[4 * edge + 2] - bounds[4 * edge]) * this.#scaleX;
    const height = (bounds[4 * edge + 3] - bounds[4 * edge + 1]) * this.#scaleY;
    if (width < 1 || height < 1) {
      this.#fill(bounds, edge, color);
      return;
    }
    const { edgeSteps, stepKind, stepPoint } = scene.data;
    for (let step = edgeSteps[edge] + 1; step < edgeSteps[edge + 1]; step++) {
      if (stepKind[step] === STEP.LINE || stepKind[step] === STEP.CURVE) {
        this.#line(stepPoint, step, color);
      }
    }
  }

  /**
   * A part of the scene, stretched to this many pixels. Valid until the next call.
   * @param {Scene} scene @param {Rect} part @param {number} width @param {number} height
   * @param {Look} look
   */
  paint(scene, part, width, height, { colors, accent, emphasis, selectedRoutes }) {
    const { unit, background, pens, edgePen, boxFace, faceColor, faceMarks, markFill } = scene.data;
    const { full, faint, dimmed } = paletteOf(colors, colors[background]);
    if (this.#pixels.length < width * height) {
      this.#pixels = new Uint32Array(width * height);
    }
    this.#pixels.fill(full[background], 0, width * height);
    this.#width = width;
    this.#screen = { left: 0, top: 0, right: width - 0.5, bottom: height - 0.5 };
    this.#left = part.x * unit;
    this.#top = part.y * unit;
    this.#scaleX = width / part.width / unit;
    this.#scaleY = height / part.height / unit;

    const { frames, edges, boxes } = scene.search(part);
    for (let i = 0; i < frames.length; i++) {
      this.#fill(
        scene.boxBounds,
        frames[i],
        full[markFill[faceMarks[boxFace[frames[i]]]] || background],
      );
    }
    const edgeColors = pens.map(({ color }) => (emphasis ? dimmed : faint)[color]);
    for (let i = 0; i < edges.length; i++) {
      this.#edge(scene, edges[i], edgeColors[edgePen[edges[i]]]);
    }
    const accentColor = pixelOf(accent, accent, 1);
    for (let i = 0; selectedRoutes && i < edges.length; i++) {
      if (selectedRoutes[edges[i]] > 0) {
        this.#edge(scene, edges[i], accentColor);
      }
    }
    const boxColors = emphasis ? dimmed : full;
    for (let i = 0; i < boxes.length; i++) {
      this.#fill(scene.boxBounds, boxes[i], boxColors[faceColor[boxFace[boxes[i]]]]);
    }
    const markColor = emphasis?.routes ? accentColor : pixelOf(HIT_COLOR, HIT_COLOR, 1);
    // Last, so that no dimmed neighbour in the same pixel hides one.
    for (let i = 0; emphasis && i < boxes.length; i++) {
      if (emphasis.boxes[boxes[i]]) {
        this.#fill(scene.boxBounds, boxes[i], markColor);
      }
    }
    return new ImageData(new Uint8ClampedArray(this.#pixels.buffer, 0, 4 * width * height), width);
  }
}
