// Finds the rectangles that touch a window. Building it is one counting sort.

const GROUP = 32;
const SIZE_CLASSES = 4;

/** @typedef {{left: number, top: number, right: number, bottom: number}} Bounds */

export class SpatialIndex {
  #bounds;
  #order;
  #groups;
  #found;

  /**
   * @param {Int32Array} bounds left, top, right and bottom of each rectangle
   * @param {number} first the range of rectangles to index
   * @param {number} end
   * @param {number} width of all of them
   * @param {number} height
   */
  constructor(bounds, first, end, width, height) {
    const count = end - first;
    this.#bounds = bounds;
    this.#found = new Uint32Array(count);
    this.#order = new Uint32Array(count);

    // Sorted along the longer axis, and long ones apart so that they do not stretch every group.
    const axis = height >= width ? 1 : 0;
    const buckets = Math.ceil(count / 8);
    const bucketSize = (Math.max(width, height) + 1) / buckets;
    const keys = new Uint32Array(count);
    const starts = new Uint32Array(SIZE_CLASSES * buckets + 1);
    for (let i = 0; i < count; i++) {
      const low = bounds[4 * (first + i) + axis];
      const span = (bounds[4 * (first + i) + axis + 2] - low) / bucketSize;
      const sizeClass = Math.min(SIZE_CLASSES - 1, (32 - Math.clz32(span)) >> 2);
      keys[i] = sizeClass * buckets + Math.min(buckets - 1, Math.max(0, (low / bucketSize) | 0));
      starts[keys[i] + 1]++;
    }
    for (let key = 1; key < starts.length; key++) {
      starts[key] += starts[key - 1];
    }
    for (let i = 0; i < count; i++) {
      this.#order[starts[keys[i]]++] = first + i;
    }

    const groups = (this.#groups = new Int32Array(4 * Math.ceil(count / GROUP)));
    for (let i = 0; i < count; i++) {
      const from = 4 * this.#order[i];
      const to = 4 * Math.floor(i / GROUP);
      for (let side = 0; side < 4; side++) {
        const value = bounds[from + side];
        if (i % GROUP === 0 || value < groups[to + side] === side < 2) {
          groups[to + side] = value;
        }
      }
    }
  }

  /** The result is valid until the next search. @param {Bounds} window */
  search({ left, top, right, bottom }) {
    const bounds = this.#bounds;
    const groups = this.#groups;
    const order = this.#order;
    const found = this.#found;
    let count = 0;
    for (let g = 0; g < groups.length; g += 4) {
      if (
        groups[g] > right ||
        groups[g + 1] > bottom ||
        groups[g + 2] < left ||
        groups[g + 3] < top
      ) {
        continue;
      }
      const first = (g / 4) * GROUP;
      const end = Math.min(order.length, first + GROUP);
      for (let i = first; i < end; i++) {
        const b = 4 * order[i];
        if (
          bounds[b] <= right &&
          bounds[b + 1] <= bottom &&
          bounds[b + 2] >= left &&
          bounds[b + 3] >= top
        ) {
          found[count++] = order[i];
        }
      }
    }
    return found.subarray(0, count);
  }
}

/** Where the latest `clipLine` left the line. */
export const clipped = { x0: 0, y0: 0, x1: 0, y1: 0 };

/**
 * Cuts a line to a window (Liang and Barsky). False if none of it is inside.
 * @param {number} x0 @param {number} y0 @param {number} x1 @param {number} y1
 * @param {Bounds} window
 */
export function clipLine(x0, y0, x1, y1, { left, top, right, bottom }) {
  const dx = x1 - x0;
  const dy = y1 - y0;
  if ((dx === 0 && (x0 < left || x0 > right)) || (dy === 0 && (y0 < top || y0 > bottom))) {
    return false;
  }
  let enter = 0;
  let leave = 1;
  if (dx !== 0) {
    enter = Math.max(enter, ((dx > 0 ? left : right) - x0) / dx);
    leave = Math.min(leave, ((dx > 0 ? right : left) - x0) / dx);
  }
  if (dy !== 0) {
    enter = Math.max(enter, ((dy > 0 ? top : bottom) - y0) / dy);
    leave = Math.min(leave, ((dy > 0 ? bottom : top) - y0) / dy);
  }
  clipped.x0 = x0 + enter * dx;
  clipped.y0 = y0 + enter * dy;
  clipped.x1 = x0 + leave * dx;
  clipped.y1 = y0 + leave * dy;
  return enter <= leave;
}
