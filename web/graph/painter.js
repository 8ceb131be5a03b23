// Paints the part of a scene that the camera sees, with less detail the farther away it is.
import { NONE } from '../data/records.js';
import { HIT_COLOR } from './emphasis.js';
import { Raster } from './raster.js';
import { MARK, STEP } from './scene.js';
import { clipLine, clipped } from './spatial.js';
/** @import { Camera } from './camera.js' */
/** @import { Emphasis } from './emphasis.js' */
/** @import { Routes } from './routes.js' */
/** @import { Scene } from './scene.js' */

// The least scales at which faces, and the small text on edges, are painted.
export const FACE_SCALE = 0.3;
const LABEL_SCALE = 0.5;
// More boxes and edges than this are left to the raster.
const MOST_SHAPES = 2000;
const DIMMED_ALPHA = 0.28;
// Shapes are cut this far outside the screen: a canvas computes in single precision.
const OVERSHOOT = 64;

/**
 * @typedef {object} Look
 * @property {string[]} colors
 * @property {string} accent
 * @property {Emphasis | null} emphasis
 * @property {Routes | null} selectedRoutes
 */

/** One frame. Its coordinates are the scene's pixels, counted from the camera. */
class Painting {
  /** @type {{text: string, x: number, y: number, color: string, alpha: number}[][]} by font */
  #texts;

  /**
   * @param {CanvasRenderingContext2D} context @param {Scene} scene @param {Camera} camera
   * @param {Look} look @param {number} ratio device pixels for each of the screen's
   */
  constructor(context, scene, camera, look, ratio) {
    this.context = context;
    this.data = scene.data;
    this.look = look;
    this.scale = camera.scale;
    this.#texts = scene.data.fonts.map(() => []);
    const zoom = camera.scale * ratio;
    this.devicePixel = 1 / zoom;
    // Whole device pixels, so that lines do not shimmer while panning.
    this.left = Math.round(camera.x * zoom) / zoom;
    this.top = Math.round(camera.y * zoom) / zoom;
    const { width, height } = camera.window;
    this.window = {
      left: -OVERSHOOT,
      top: -OVERSHOOT,
      right: width + OVERSHOOT,
      bottom: height + OVERSHOOT,
    };
    context.setTransform(zoom, 0, 0, zoom, 0, 0);
    context.lineCap = 'round';
    context.lineJoin = 'round';
  }

  /** @param {number} mark @param {number} x @param {number} y */
  #rectangle(mark, x, y) {
    const { context, window, look } = this;
    const { markRect, markRadius, markFill, markStroke, unit } = this.data;
    const left = Math.max(x, window.left);
    const top = Math.max(y, window.top);
    const width = Math.min(x + markRect[4 * mark + 2] / unit, window.right) - left;
    const height = Math.min(y + markRect[4 * mark + 3] / unit, window.bottom) - top;
    if (width <= 0 || height <= 0) {
      return;
    }
    const upper = markRadius[2 * mark] / unit;
    const lower = markRadius[2 * mark + 1] / unit;
    context.beginPath();
    if (Math.max(upper, lower) * this.scale < 2) {
      context.rect(left, top, width, height);
    } else {
      context.roundRect(left, top, width, height, [upper, upper, lower, lower]);
    }
    if (markFill[mark]) {
      context.fillStyle = look.colors[markFill[mark]];
      context.fill();
    }
    if (markStroke[mark]) {
      context.strokeStyle = look.colors[markStroke[mark]];
      context.lineWidth = Math.max(1, this.devicePixel / 2);
      context.stroke();
    }
  }

  /** @param {number} box @param {number} alpha @param {number} [from] @param {number} [to] a range of its marks */
  face(box, alpha, from = 0, to = Infinity) {
    const { context, look, data } = this;
    const { boxRect, boxFace, faceMarks, markKind, markRect, unit } = data;
    const first = faceMarks[boxFace[box]];
    const end = Math.min(faceMarks[boxFace[box] + 1], first + to);
    context.globalAlpha = alpha;
    for (let mark = first + from; mark < end; mark++) {
      const x = (boxRect[4 * box] + markRect[4 * mark]) / unit - this.left;
      const y = (boxRect[4 * box + 1] + markRect[4 * mark + 1]) / unit - this.top;
      if (markKind[mark] === MARK.RECT) {
        this.#rectangle(mark, x, y);
      } else if (markKind[mark] === MARK.TEXT) {
        const color = look.colors[data.markFill[mark]];
        this.#texts[data.markFont[mark]].push({
          text: data.text(data.markText[mark]),
          x,
          y,
          color,
          alpha,
        });
      } else {
        context.beginPath();
        context.moveTo(x, y);
        context.lineTo(x + markRect[4 * mark + 2] / unit, y + markRect[4 * mark + 3] / unit);
        context.strokeStyle = look.colors[data.markStroke[mark]];
        context.lineWidth = 1.5;
        context.stroke();
      }
    }
  }

  /** @param {number} box @param {number} alpha */
  block(box, alpha) {
    const { boxRect, boxFace, faceColor, unit } = this.data;
    this.context.globalAlpha = alpha;
    this.context.fillStyle = this.look.colors[faceColor[boxFace[box]]];
    this.context.fillRect(
      boxRect[4 * box] / unit - this.left,
      boxRect[4 * box + 1] / unit - this.top,
      Math.max(boxRect[4 * box + 2] / unit, this.devicePixel),
      Math.max(boxRect[4 * box + 3] / unit, this.devicePixel),
    );
  }

  /** @param {number} box */
  halo(box) {
    const { context } = this;
    const [x, y, width, height] = [0, 1, 2, 3].map(
      (side) => this.data.boxRect[4 * box + side] / this.data.unit,
    );
    const reach = Math.max(6, 2 / this.scale);
    context.globalAlpha = 0.6;
    context.fillStyle = HIT_COLOR;
    context.beginPath();
    context.roundRect(
      x - this.left - reach,
      y - this.top - reach,
      width + 2 * reach,
      height + 2 * reach,
      reach + 5,
    );
    context.fill();
  }

  /** @param {number} step */
  #x(step) {
    return this.data.stepPoint[2 * step] / this.data.unit - this.left;
  }

  /** @param {number} step */
  #y(step) {
    return this.data.stepPoint[2 * step + 1] / this.data.unit - this.top;
  }

  /** Adds an edge's line to the path, and gives the step at which its arrow starts. @param {number} edge @param {number} end */
  #trace(edge, end) {
    const { context } = this;
    const { edgeSteps, stepKind } = this.data;
    let step = edgeSteps[edge];
    for (let isJoined = false; step < end && stepKind[step] !== STEP.ARROW; step++) {
      if (stepKind[step] === STEP.MOVE) {
        isJoined = false;
        continue;
      }
      const [x0, y0, x1, y1] = [this.#x(step - 1), this.#y(step - 1), this.#x(step), this.#y(step)];
      if (stepKind[step] === STEP.CURVE) {
        step++;
        if (!isJoined) {
          context.moveTo(x0, y0);
        }
        context.quadraticCurveTo(x1, y1, this.#x(step), this.#y(step));
        isJoined = true;
      } else if (clipLine(x0, y0, x1, y1, this.window)) {
        if (!isJoined || clipped.x0 !== x0 || clipped.y0 !== y0) {
          context.moveTo(clipped.x0, clipped.y0);
        }
        context.lineTo(clipped.x1, clipped.y1);
        isJoined = Math.abs(clipped.x1 - x1) + Math.abs(clipped.y1 - y1) < 0.01;
      } else {
        isJoined = false;
      }
    }
    return step;
  }

  /** @param {number} edge @param {number} end a step @param {number} alpha @param {boolean} isSelected */
  edge(edge, end, alpha, isSelected) {
    const { context, look, scale } = this;
    const { pens, edgePen } = this.data;
    const pen = pens[edgePen[edge]];
    const isDashed = pen.dash * scale > 1;
    context.globalAlpha = alpha;
    context.strokeStyle = context.fillStyle = isSelected ? look.accent : look.colors[pen.color];
    context.lineWidth = isSelected
      ? Math.max(2, 1.5 / scale)
      : Math.max(pen.width, this.devicePixel * 0.7);
    context.beginPath();
    const arrow = this.#trace(edge, end);
    if (isDashed) {
      context.setLineDash([pen.dash, pen.dash]);
    }
    context.stroke();
    if (isDashed) {
      context.setLineDash([]);
    }
    if (scale >= FACE_SCALE && arrow < end) {
      context.beginPath();
      for (let step = arrow; step < end; step++) {
        context.lineTo(this.#x(step), this.#y(step));
      }
      context.fill();
    }
  }

  /** @param {number} link @param {number} alpha @param {boolean} isSelected */
  label(link, alpha, isSelected) {
    const { linkLabel, linkLabelAt, labelFont, labelColor, unit, text } = this.data;
    if (linkLabel[link] !== NONE) {
      this.#texts[labelFont].push({
        text: text(linkLabel[link]),
        x: linkLabelAt[2 * link] / unit - this.left,
        y: linkLabelAt[2 * link + 1] / unit - this.top,
        color: isSelected ? this.look.accent : this.look.colors[labelColor],
        alpha,
      });
    }
  }

  /** Paints the text that has gathered, a font at a time, because changing it is slow. */
  flushTexts() {
    const { context, data } = this;
    context.fontKerning = 'none';
    this.#texts.forEach((texts, font) => {
      if (texts.length > 0) {
        context.font = `${data.fonts[font].bold ? 'bold ' : ''}${data.fonts[font].size}px ${data.fontFamily}`;
      }
      for (const { text, x, y, color, alpha } of texts.splice(0)) {
        context.globalAlpha = alpha;
        context.fillStyle = color;
        context.fillText(text, x, y);
      }
    });
  }
}

/** @param {Painting} painting @param {ReturnType<Scene['search']>} visible */
function paintShapes(painting, { frames, edges, boxes }) {
  const { emphasis, selectedRoutes } = painting.look;
  const { edgeLink, edgeSteps, linkEdges } = painting.data;
  const hasFaces = painting.scale >= FACE_SCALE;
  /** @param {number | undefined} isBright */
  const alpha = (isBright) => (emphasis?.routes && !isBright ? DIMMED_ALPHA : 1);

  frames.forEach((frame) => painting.face(frame, 1, 0, 1));
  // Edges stay a hair wide however small the boxes get, and would drown them.
  const faintness = alpha(0) * Math.min(1, 0.3 + 5 * painting.scale);
  edges.forEach((edge) => painting.edge(edge, edgeSteps[edge + 1], faintness, false));
  for (const routes of [emphasis?.routes, selectedRoutes]) {
    edges.forEach(
      (edge) => routes?.[edge] && painting.edge(edge, routes[edge], 1, routes === selectedRoutes),
    );
  }
  if (hasFaces) {
    frames.forEach((frame) => painting.face(frame, 1, 1));
  }
  if (painting.scale >= LABEL_SCALE) {
    for (const link of new Set(edges.map((edge) => edgeLink[edge]))) {
      painting.label(
        link,
        alpha(emphasis?.routes?.[linkEdges[link]] || selectedRoutes?.[linkEdges[link]]),
        Boolean(selectedRoutes?.[linkEdges[link]]),
      );
    }
  }
  for (const box of emphasis && !emphasis.routes ? boxes : []) {
    if (emphasis?.boxes[box]) {
      painting.halo(box);
    }
  }
  for (const box of boxes) {
    if (hasFaces) {
      painting.face(box, alpha(emphasis?.boxes[box]));
    } else {
      painting.block(box, alpha(emphasis?.boxes[box]));
    }
  }
  painting.flushTexts();
}

const raster = new Raster();

/**
 * @param {CanvasRenderingContext2D} context @param {Scene} scene @param {Camera} camera
 * @param {Look} look @param {number} ratio
 */
function paintPixels(context, scene, camera, look, ratio) {
  const zoom = camera.scale * ratio;
  const whole = camera.toScreen(scene.whole);
  const left = Math.max(0, Math.floor(whole.x * ratio));
  const top = Math.max(0, Math.floor(whole.y * ratio));
  const width = Math.min(context.canvas.width, Math.ceil((whole.x + whole.width) * ratio)) - left;
  const height = Math.min(context.canvas.height, Math.ceil((whole.y + whole.height) * ratio)) - top;
  if (width > 0 && height > 0) {
    const part = {
      x: camera.x + left / zoom,
      y: camera.y + top / zoom,
      width: width / zoom,
      height: height / zoom,
    };
    context.putImageData(raster.paint(scene, part, width, height, look), left, top);
  }
}

/**
 * @param {CanvasRenderingContext2D} context @param {Scene} scene @param {Camera} camera
 * @param {Look} look @param {number} ratio
 */
export function paintScene(context, scene, camera, look, ratio) {
  context.resetTransform();
  context.globalAlpha = 1;
  context.fillStyle = look.colors[scene.data.background];
  context.fillRect(0, 0, context.canvas.width, context.canvas.height);
  const visible = scene.search(camera.window);
  if (camera.scale < FACE_SCALE && visible.boxes.length + visible.edges.length > MOST_SHAPES) {
    paintPixels(context, scene, camera, look, ratio);
  } else {
    paintShapes(new Painting(context, scene, camera, look, ratio), visible);
  }
}
