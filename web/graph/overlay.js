// What is painted over the scene at the same size at every zoom: the selection's ring, badges, and
// the names of scopes that are too far away to read.
import { NONE } from '../data/records.js';
import { FACE_SCALE } from './painter.js';
/** @import { View } from '../app/view.js' */
/** @import { Look } from './painter.js' */
/** @import { Rect } from './scene.js' */

const BADGE_COLOR = '#d92d3a';
const TAG_HEIGHT = 16;
const MOST_TAGS = 80;
// The room that a name takes along the flow: left to right, and top down.
const NAMED_LENGTH = [70, 28];

/** @param {CanvasRenderingContext2D} context @param {View} view @param {string} accent */
function paintRing(context, { camera, scene, selectedBox }, accent) {
  const { x, y, width, height } = camera.toScreen(scene.rect(selectedBox));
  const gap = 3;
  const left = Math.max(x - gap, -20);
  const top = Math.max(y - gap, -20);
  const right = Math.min(x + width + gap, camera.screen.width + 20);
  const bottom = Math.min(y + height + gap, camera.screen.height + 20);
  if (right > left && bottom > top) {
    context.beginPath();
    context.roundRect(left, top, right - left, bottom - top, gap + 6 * camera.scale);
    context.strokeStyle = accent;
    context.lineWidth = 2;
    context.stroke();
  }
}

/** Small labels, of which one that would cover another is left out. */
class Tags {
  /** @type {Rect[]} */
  #placed = [];

  /** @param {CanvasRenderingContext2D} context */
  constructor(context) {
    this.context = context;
  }

  get isFull() {
    return this.#placed.length >= MOST_TAGS;
  }

  /**
   * @param {string} text @param {number} at @param {number} y
   * @param {number} align 0 to start at `at`, 1 to end there
   * @param {string} ink @param {string} fill
   */
  add(text, at, y, align, ink, fill) {
    const { context } = this;
    const width = context.measureText(text).width + 10;
    const x = at - align * width;
    const covers = (/** @type {Rect} */ other) =>
      Math.abs(other.y - y) < TAG_HEIGHT && x < other.x + other.width && other.x < x + width;
    if (this.#placed.some(covers)) {
      return;
    }
    this.#placed.push({ x, y, width, height: TAG_HEIGHT });
    context.beginPath();
    context.roundRect(x, y, width, TAG_HEIGHT, TAG_HEIGHT / 2);
    context.fillStyle = fill;
    context.fill();
    context.fillStyle = ink;
    context.fillText(text, x + 5, y + 11.5);
  }
}

/** @param {Tags} tags @param {View} view */
function paintBadges(tags, { camera, scene, boxBadges }) {
  for (const [box, text] of boxBadges) {
    const { x, y, width } = camera.toScreen(scene.rect(box));
    const isInSight =
      y > -TAG_HEIGHT && y < camera.screen.height && x + width > 0 && x < camera.screen.width;
    if (isInSight && !tags.isFull) {
      tags.add(text, x + width + 8, y - TAG_HEIGHT / 2 - 1, 1, '#ffffff', BADGE_COLOR);
    }
  }
}

/**
 * Names the frames that are long enough. Of the short ones in a very long frame it names one now
 * and then, like the marks of a ruler.
 * @param {Tags} tags @param {View} view @param {string[]} colors
 */
function paintScopeNames(tags, { camera, scene, options }, colors) {
  const { boxFrame, boxRect, unit, labelColor, background } = scene.data;
  const axis = options.horizontal ? 0 : 1;
  const scale = camera.scale / unit;
  let lastMark = -Infinity;
  for (const frame of scene.search(camera.window).frames) {
    const start = boxRect[4 * frame + axis] * scale;
    const isLong = boxRect[4 * frame + axis + 2] * scale >= NAMED_LENGTH[axis];
    const around =
      boxFrame[frame] === NONE ? Infinity : boxRect[4 * boxFrame[frame] + axis + 2] * scale;
    const isMark =
      around > 8 * NAMED_LENGTH[axis] && Math.abs(start - lastMark) > 2 * NAMED_LENGTH[axis];
    if ((isLong || isMark) && !tags.isFull) {
      lastMark = start;
      const { x, y, width, height } = camera.toScreen(scene.rect(frame));
      // Beside a frame that is too thin to hold it, or above.
      const isBeside = axis === 1 && width < 120;
      const top = axis === 0 && height < 120 ? y - TAG_HEIGHT - 2 : y;
      const name = scene.title(frame).slice(0, 32);
      if (top > -TAG_HEIGHT) {
        tags.add(
          name,
          isBeside ? x - 4 : x + 2,
          top,
          Number(isBeside),
          colors[labelColor],
          colors[background],
        );
      }
    }
  }
}

/** @param {CanvasRenderingContext2D} context @param {View} view @param {Look} look @param {number} ratio */
export function paintOverlay(context, view, look, ratio) {
  context.setTransform(ratio, 0, 0, ratio, 0, 0);
  context.globalAlpha = 1;
  if (view.selectedBox !== NONE) {
    paintRing(context, view, look.accent);
  }
  context.font = `bold 10px ${view.scene.data.fontFamily}`;
  const tags = new Tags(context);
  paintBadges(tags, view);
  if (view.camera.scale < FACE_SCALE) {
    paintScopeNames(tags, view, look.colors);
  }
}
