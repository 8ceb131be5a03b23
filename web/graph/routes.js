// Whole ways from a box to another. An edge paints only its branch of a trunk, so lighting one
// means lighting the start of those that it branches from too.
/** @import { Scene } from './scene.js' */

/** @typedef {Uint32Array} Routes for each edge, the step before which it is lit; 0 if it is not */

// An edge starts this near to the corner at which an earlier one turns off, in pixels.
const FORK_DISTANCE = 10;

/** The step of an edge that ends nearest to another step, if it is near; else -1. @param {Scene} scene @param {number} edge @param {number} other */
function forkOn({ data: { edgeSteps, stepPoint, unit } }, edge, other) {
  let nearest = -1;
  let least = FORK_DISTANCE * unit;
  for (let step = edgeSteps[edge]; step < edgeSteps[edge + 1]; step++) {
    const distance = Math.hypot(
      stepPoint[2 * step] - stepPoint[2 * other],
      stepPoint[2 * step + 1] - stepPoint[2 * other + 1],
    );
    if (distance < least) {
      [nearest, least] = [step, distance];
    }
  }
  return nearest;
}

/** @param {Scene} scene @param {(edge: number) => boolean} isLit @returns {Routes} */
export function routesOf(scene, isLit) {
  const { edgeSteps, edgeLink } = scene.data;
  const routes = new Uint32Array(edgeLink.length);
  /** @type {number[]} first steps of lit edges, which earlier ones must lead to */
  const starts = [];
  for (let edge = edgeLink.length - 1; edge >= 0; edge--) {
    if (starts.length > 0 && edgeLink[edge] !== edgeLink[edge + 1]) {
      starts.length = 0;
    }
    let end = isLit(edge) ? edgeSteps[edge + 1] : 0;
    for (
      let fork;
      starts.length > 0 && (fork = forkOn(scene, edge, starts[starts.length - 1])) >= 0;
      starts.pop()
    ) {
      end = Math.max(end, fork + 1);
    }
    if (end > 0) {
      routes[edge] = end;
      starts.push(edgeSteps[edge]);
    }
  }
  return routes;
}
