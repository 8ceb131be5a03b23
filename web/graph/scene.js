// A laid-out graph, as src/scene/wire.h describes it, with what is needed to find things in it.
import { NONE } from '../data/records.js';
import { readMessage } from '../data/wire.js';
import { clamp } from '../ui/clamp.js';
import { SpatialIndex } from './spatial.js';
/** @import { Bounds } from './spatial.js' */

export const BOX = { FRAME: 0, FOLDED: 1, NODE: 2, INPUT: 3, OUTPUT: 4, ROW: 5 };
export const MARK = { RECT: 0, LINE: 1, TEXT: 2 };
export const STEP = { MOVE: 0, LINE: 1, CURVE: 2, ARROW: 3 };

/** How much of the top of a frame is its title, in pixels. */
export const FRAME_TITLE_HEIGHT = 28;
// How far marks reach out of their box, and labels from their edge.
const BOX_REACH = 8;
const LABEL_REACH = 160;

/** @typedef {{x: number, y: number, width: number, height: number}} Rect */

/**
 * @typedef {Record<'width' | 'height' | 'graph' | 'frameCount' | 'unit' | 'background' |
 *     'labelColor' | 'labelFont', number> &
 *   {fontFamily: string, fonts: {size: number, bold: boolean}[], light: string[], dark: string[],
 *     pens: {color: number, width: number, dash: number}[], categoryColors: number[],
 *     text: (index: number) => string} &
 *   Record<'boxRect' | 'markRect' | 'markRadius' | 'linkLabelAt' | 'stepPoint', Int32Array> &
 *   Record<'boxKind' | 'faceColor' | 'markKind' | 'markFill' | 'markStroke' | 'markFont' |
 *     'edgePen' | 'stepKind', Uint8Array> &
 *   Record<'boxFace' | 'boxFrame' | 'boxItem' | 'boxGraph' | 'boxValue' | 'itemBox' |
 *     'faceMarks' | 'markText' | 'markInput' | 'edgeFrom' | 'edgeTo' | 'edgeLink' | 'edgeSteps' |
 *     'linkGraph' | 'linkValue' | 'linkEdges' | 'linkLabel', Uint32Array>} SceneData
 */

/** @param {Int32Array} rects */
function boundsOfRects(rects) {
  const bounds = rects.slice();
  for (let i = 0; i < bounds.length; i += 4) {
    bounds[i + 2] += bounds[i];
    bounds[i + 3] += bounds[i + 1];
  }
  return bounds;
}

/** @param {SceneData} data */
function boundsOfEdges({ edgeFrom, edgeSteps, stepPoint }) {
  const bounds = new Int32Array(4 * edgeFrom.length);
  for (let edge = 0; edge < edgeFrom.length; edge++) {
    const first = 2 * edgeSteps[edge];
    let left = stepPoint[first];
    let top = stepPoint[first + 1];
    let right = left;
    let bottom = top;
    for (let at = first + 2; at < 2 * edgeSteps[edge + 1]; at += 2) {
      left = Math.min(left, stepPoint[at]);
      right = Math.max(right, stepPoint[at]);
      top = Math.min(top, stepPoint[at + 1]);
      bottom = Math.max(bottom, stepPoint[at + 1]);
    }
    bounds[4 * edge] = left;
    bounds[4 * edge + 1] = top;
    bounds[4 * edge + 2] = right;
    bounds[4 * edge + 3] = bottom;
  }
  return bounds;
}

/** Positions are in pixels, but for those in `data` and the bounds, which are in its units. */
export class Scene {
  #frames;
  #boxes;
  #edges;

  /** @param {ArrayBuffer} buffer */
  constructor(buffer) {
    /** @type {SceneData} */
    const data = readMessage(buffer);
    this.data = data;
    this.boxCount = data.boxKind.length;
    this.boxBounds = boundsOfRects(data.boxRect);
    this.edgeBounds = boundsOfEdges(data);
    const width = data.width * data.unit;
    const height = data.height * data.unit;
    this.#frames = new SpatialIndex(this.boxBounds, 0, data.frameCount, width, height);
    this.#boxes = new SpatialIndex(this.boxBounds, data.frameCount, this.boxCount, width, height);
    this.#edges = new SpatialIndex(this.edgeBounds, 0, data.edgeFrom.length, width, height);
  }

  /** @returns {Rect} */
  get whole() {
    return { x: 0, y: 0, width: this.data.width, height: this.data.height };
  }

  /** @param {number} box @returns {Rect} */
  rect(box) {
    const [x, y, width, height] = this.data.boxRect.subarray(4 * box, 4 * box + 4);
    const { unit } = this.data;
    return { x: x / unit, y: y / unit, width: width / unit, height: height / unit };
  }

  /** The first text on a box. @param {number} box */
  title(box) {
    const { boxFace, faceMarks, markKind, markText, text } = this.data;
    const mark = markKind.indexOf(MARK.TEXT, faceMarks[boxFace[box]]);
    return mark >= 0 && mark < faceMarks[boxFace[box] + 1] ? text(markText[mark]) : '';
  }

  /** The box that shows the item, or NONE. @param {number} item */
  boxOfItem(item) {
    return this.data.itemBox[item] ?? NONE;
  }

  /** @param {Rect} rect @param {number} margin @returns {Bounds} */
  #window({ x, y, width, height }, margin) {
    const { unit } = this.data;
    return {
      left: (x - margin) * unit,
      top: (y - margin) * unit,
      right: (x + width + margin) * unit,
      bottom: (y + height + margin) * unit,
    };
  }

  /** What may paint inside the rectangle. Valid until the next search. @param {Rect} rect */
  search(rect) {
    return {
      frames: this.#frames.search(this.#window(rect, BOX_REACH)).sort(),
      boxes: this.#boxes.search(this.#window(rect, BOX_REACH)),
      edges: this.#edges.search(this.#window(rect, LABEL_REACH)),
    };
  }

  /** The box at a point, or the frame whose title is there; else NONE. @param {number} x @param {number} y */
  boxAt(x, y) {
    const point = this.#window({ x, y, width: 0, height: 0 }, 0);
    const isTitle = (/** @type {number} */ frame) => y < this.rect(frame).y + FRAME_TITLE_HEIGHT;
    return (
      this.#boxes.search(point)[0] ?? this.#frames.search(point).sort().findLast(isTitle) ?? NONE
    );
  }

  /** Which input of its node the box shows at that height, or NONE. @param {number} box @param {number} y */
  inputAt(box, y) {
    const { boxFace, faceMarks, markInput, markKind, markRect, markFont, fonts, unit } = this.data;
    const offset = y - this.rect(box).y;
    for (let mark = faceMarks[boxFace[box]]; mark < faceMarks[boxFace[box] + 1]; mark++) {
      const top = markRect[4 * mark + 1] / unit;
      const size = fonts[markFont[mark]].size;
      const isThere =
        markKind[mark] === MARK.TEXT
          ? offset > top - size * 1.05 && offset < top + size * 0.4
          : offset > top && offset < top + markRect[4 * mark + 3] / unit;
      if (markInput[mark] !== NONE && isThere) {
        return markInput[mark];
      }
    }
    return NONE;
  }

  /** The nearest link within `reach` of a point, or NONE. @param {number} x @param {number} y @param {number} reach */
  linkAt(x, y, reach) {
    const { edgeSteps, edgeLink, stepKind, stepPoint, unit } = this.data;
    let nearest = NONE;
    let least = reach * unit;
    for (const edge of this.#edges.search(this.#window({ x, y, width: 0, height: 0 }, reach))) {
      for (let step = edgeSteps[edge] + 1; step < edgeSteps[edge + 1]; step++) {
        const [x0, y0, x1, y1] = stepPoint.subarray(2 * step - 2, 2 * step + 2);
        const [dx, dy, px, py] = [x1 - x0, y1 - y0, x * unit - x0, y * unit - y0];
        const along = clamp((px * dx + py * dy) / (dx * dx + dy * dy || 1), 0, 1);
        const distance = Math.hypot(px - along * dx, py - along * dy);
        if (stepKind[step] !== STEP.MOVE && distance < least) {
          least = distance;
          nearest = edgeLink[edge];
        }
      }
    }
    return nearest;
  }

  /** The input or output box of a value, or NONE. @param {number} graph @param {number} value */
  boxOfValue(graph, value) {
    const { boxGraph, boxValue } = this.data;
    const box = boxValue.findIndex((found, at) => found === value && boxGraph[at] === graph);
    return box < 0 ? NONE : box;
  }

  /** The edges that leave a box, or that enter it. @param {number} box @param {boolean} leaving */
  edgesAt(box, leaving) {
    const ends = leaving ? this.data.edgeFrom : this.data.edgeTo;
    const found = [];
    for (let edge = ends.indexOf(box); edge >= 0; edge = ends.indexOf(box, edge + 1)) {
      found.push(edge);
    }
    return found;
  }

  /**
   * Of the boxes that `accepts`, the one nearest to a point; or NONE. Frames are left out.
   * @param {number} x @param {number} y @param {(box: number) => boolean} accepts
   */
  nearestBox(x, y, accepts) {
    const { unit, frameCount } = this.data;
    const bounds = this.boxBounds;
    let nearest = NONE;
    let least = Infinity;
    for (let box = frameCount; box < this.boxCount; box++) {
      const dx = (bounds[4 * box] + bounds[4 * box + 2]) / 2 - x * unit;
      const dy = (bounds[4 * box + 1] + bounds[4 * box + 3]) / 2 - y * unit;
      if (dx * dx + dy * dy < least && accepts(box)) {
        least = dx * dx + dy * dy;
        nearest = box;
      }
    }
    return nearest;
  }
}
