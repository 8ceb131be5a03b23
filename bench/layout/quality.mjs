// Measures a drawing from its geometry alone, whichever engine made it.

/**
 * A box by two corners, with `edge` -1, or a straight piece of an edge, with `box` -1.
 * @typedef {{a: number[], b: number[], top: number, bottom: number, edge: number, box: number}} Part
 */

const INSET = 0.5; // an edge may touch a box

/** @type {(a: number[], b: number[], p: number[]) => number} */
const side = (a, b, p) => (b[0] - a[0]) * (p[1] - a[1]) - (b[1] - a[1]) * (p[0] - a[0]);

/**
 * Where two pieces cross, or null. Pieces that only touch do not.
 * @param {Part} p
 * @param {Part} q
 */
function crossing(p, q) {
  const [before, after] = [side(q.a, q.b, p.a), side(q.a, q.b, p.b)];
  if (before * after >= 0 || side(p.a, p.b, q.a) * side(p.a, p.b, q.b) >= 0) {
    return null;
  }
  const share = before / (before - after);
  return p.a.map((start, axis) => (start + (p.b[axis] - start) * share).toFixed(1));
}

/**
 * @param {Part} part a piece of an edge, or a box
 * @param {Part} box
 */
function enters({ a, b, edge }, box) {
  const apart = [0, 1].some((axis) =>
    Math.max(a[axis], b[axis]) <= box.a[axis] || Math.min(a[axis], b[axis]) >= box.b[axis]);
  if (apart || edge < 0) {
    return !apart;
  }
  const corners = [box.a, box.b, [box.a[0], box.b[1]], [box.b[0], box.a[1]]];
  const sides = corners.map((corner) => side(a, b, corner));
  return Math.min(...sides) < 0 && Math.max(...sides) > 0;
}

/** @param {import('./engines.mjs').Drawing} drawing */
function partsOf({ nodes, edges }) {
  /** @type {(a: number[], b: number[], edge: number, box: number) => Part} */
  const part = (a, b, edge, box) =>
    ({ a, b, top: Math.min(a[1], b[1]), bottom: Math.max(a[1], b[1]), edge, box });
  return [
    ...nodes.map(({ x, y, width, height }, box) =>
      part([x + INSET, y + INSET], [x + width - INSET, y + height - INSET], -1, box)),
    ...edges.flatMap(({ points }, edge) =>
      points.slice(1).map((end, i) => part(points[i], end, edge, -1))),
  ].sort((p, q) => p.top - q.top);
}

/**
 * `crossings` counts the places where lines cross. `pairs` counts a place once for each pair of
 * edges there, as if no trunk were shared.
 * @param {import('./engines.mjs').Drawing} drawing
 */
export function measure(drawing) {
  const parts = partsOf(drawing);
  const places = new Set();
  const pierced = new Set();
  let [pairs, overlaps] = [0, 0];
  parts.forEach((p, i) => {
    for (let j = i + 1; j < parts.length && parts[j].top <= p.bottom; j++) {
      const [piece, box] = p.box < 0 ? [p, parts[j]] : [parts[j], p];
      if (box.box < 0) {
        const place = crossing(piece, box);
        pairs += place ? 1 : 0;
        places.add(place?.join());
      } else if (enters(piece, box)) {
        overlaps += piece.edge < 0 ? 1 : 0;
        pierced.add(piece.edge);
      }
    }
  });
  places.delete(undefined);
  pierced.delete(-1);
  const area = drawing.width * drawing.height;
  return { crossings: places.size, pairs, area, overlaps, pierced: pierced.size };
}
