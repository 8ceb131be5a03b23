// Mouse, trackpad and touch, as pans, zooms and taps. Positions are from the element's corner.
import { clamp } from '../ui/clamp.js';

const DRAG_DISTANCE = 4;
const LINE_HEIGHT = 32;
const FRICTION_MILLISECONDS = 280;

/**
 * @typedef {object} GestureHandlers
 * @property {(dx: number, dy: number) => void} pan
 * @property {(dx: number, dy: number) => void} scroll
 * @property {(factor: number, x: number, y: number) => void} zoom
 * @property {(x: number, y: number) => void} tap
 * @property {(x: number, y: number) => void} hover
 * @property {() => void} leave
 */

/** @param {HTMLElement} element @param {MouseEvent} event */
export function positionIn(element, { clientX, clientY }) {
  const { left, top } = element.getBoundingClientRect();
  return { x: clientX - left, y: clientY - top };
}

/** @param {HTMLElement} element @param {GestureHandlers} handlers */
function watchWheel(element, handlers) {
  /** @param {WheelEvent} event */
  const onWheel = (event) => {
    event.preventDefault();
    const unit = [1, LINE_HEIGHT, element.clientHeight][event.deltaMode];
    const [dx, dy] = [event.deltaX * unit, event.deltaY * unit];
    // A pinch on a trackpad arrives as small steps with Ctrl, and a wheel as large ones.
    if (event.ctrlKey || event.metaKey) {
      const { x, y } = positionIn(element, event);
      handlers.zoom(Math.exp(-clamp(dy, -30, 30) / 100), x, y);
    } else if (event.shiftKey && dx === 0) {
      handlers.pan(-dy, 0);
    } else {
      handlers.scroll(-dx, -dy);
    }
  };
  element.addEventListener('wheel', onWheel, { passive: false });
}

/** @param {HTMLElement} element @param {GestureHandlers} handlers */
export function watchGestures(element, handlers) {
  /** @type {Map<number, {x: number, y: number}>} */
  const pointers = new Map();
  let isDrag = false;
  let velocity = { x: 0, y: 0, time: 0 };
  let glide = 0;

  /** A finger that lets go while moving leaves the scene sliding. @param {number} time */
  const slide = (time) => {
    const elapsed = Math.max(0, time - velocity.time);
    const kept = Math.exp(-elapsed / FRICTION_MILLISECONDS);
    handlers.pan(velocity.x * elapsed, velocity.y * elapsed);
    velocity = { x: velocity.x * kept, y: velocity.y * kept, time };
    glide = Math.hypot(velocity.x, velocity.y) > 0.02 ? requestAnimationFrame(slide) : 0;
  };

  element.addEventListener('pointerdown', (event) => {
    if (event.button > 1) {
      return;
    }
    cancelAnimationFrame(glide);
    element.setPointerCapture(event.pointerId);
    pointers.set(event.pointerId, positionIn(element, event));
    isDrag = pointers.size > 1;
    velocity = { x: 0, y: 0, time: event.timeStamp };
  });

  element.addEventListener('pointermove', (event) => {
    const now = positionIn(element, event);
    const before = pointers.get(event.pointerId);
    if (!before) {
      handlers.hover(now.x, now.y);
      return;
    }
    const [dx, dy] = [now.x - before.x, now.y - before.y];
    isDrag ||= Math.hypot(dx, dy) > DRAG_DISTANCE;
    if (!isDrag) {
      return;
    }
    element.classList.add('dragging');
    pointers.set(event.pointerId, now);
    handlers.pan(dx / pointers.size, dy / pointers.size);
    const other = [...pointers.values()].find((pointer) => pointer !== now);
    const elapsed = other ? Infinity : Math.max(8, event.timeStamp - velocity.time);
    velocity = { x: dx / elapsed, y: dy / elapsed, time: event.timeStamp };
    if (other) {
      const spread = (/** @type {typeof now} */ { x, y }) =>
        Math.hypot(x - other.x, y - other.y) || 1;
      handlers.zoom(spread(now) / spread(before), (now.x + other.x) / 2, (now.y + other.y) / 2);
    }
  });

  /** @param {PointerEvent} event */
  const release = (event) => {
    pointers.delete(event.pointerId);
    element.classList.remove('dragging');
    if (
      isDrag &&
      event.pointerType === 'touch' &&
      pointers.size === 0 &&
      event.timeStamp - velocity.time < 50
    ) {
      glide = requestAnimationFrame(slide);
    }
  };
  element.addEventListener('pointerup', release);
  element.addEventListener('pointercancel', release);
  element.addEventListener('pointerleave', handlers.leave);
  element.addEventListener('click', (event) => {
    // The second half of a double click would undo a fold.
    if (!isDrag && event.detail < 2) {
      const { x, y } = positionIn(element, event);
      handlers.tap(x, y);
    }
  });
  watchWheel(element, handlers);
}
