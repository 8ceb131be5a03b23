// Which boxes and edges a search or a trace picks out.
import { NONE } from '../data/records.js';
import { routesOf } from './routes.js';
/** @import { Outline } from '../data/outline.js' */
/** @import { Reach } from '../data/trace.js' */
/** @import { Routes } from './routes.js' */
/** @import { Scene } from './scene.js' */

/**
 * @typedef {object} Emphasis
 * @property {Uint8Array} boxes 1 for each that is picked out
 * @property {Routes | null} routes of a trace, which dims the rest; null for hits, which get a halo
 */

export const HIT_COLOR = '#f5b400';

/** @param {Scene} scene @param {Outline} outline @param {(graph: number, node: number) => boolean} isHit */
export function emphasizeHits(scene, outline, isHit) {
  const { itemGraph, itemNode } = outline.data;
  const boxes = new Uint8Array(scene.boxCount);
  for (let item = 0; item < outline.count; item++) {
    if (
      scene.boxOfItem(item) !== NONE &&
      itemNode[item] !== NONE &&
      isHit(itemGraph[item], itemNode[item])
    ) {
      boxes[scene.boxOfItem(item)] = 1;
    }
  }
  return { boxes, routes: null };
}

/** @param {Scene} scene @param {Outline} outline @param {Map<number, Reach>} reached */
export function emphasizeTrace(scene, outline, reached) {
  const { itemGraph, itemNode, itemEnd } = outline.data;
  const { boxGraph, boxValue, boxFrame, edgeFrom, edgeTo, edgeLink, linkGraph, linkValue } =
    scene.data;
  const boxes = new Uint8Array(scene.boxCount);
  for (let item = 0, wholeUntil = 0; item < outline.count; item++) {
    const reach = reached.get(itemGraph[item]);
    const isReached = reach?.nodes.has(itemNode[item]);
    if (isReached && itemNode[item] !== reach?.owner) {
      wholeUntil = Math.max(wholeUntil, itemEnd[item]);
    }
    if (item < wholeUntil && scene.boxOfItem(item) !== NONE) {
      boxes[scene.boxOfItem(item)] = 1;
    }
  }
  for (let box = 0; box < scene.boxCount; box++) {
    if (boxValue[box] !== NONE) {
      const reach = reached.get(boxGraph[box]);
      boxes[box] = reach ? Number(reach.values.has(boxValue[box])) : (boxes[boxFrame[box]] ?? 0);
    }
  }
  /** @param {number} edge */
  const isLit = (edge) => {
    const isReached = reached.get(linkGraph[edgeLink[edge]])?.values.has(linkValue[edgeLink[edge]]);
    // A value's own trace starts on its edges, which then leave a box that is dimmed.
    return boxes[edgeTo[edge]] > 0 && (isReached ?? boxes[edgeFrom[edge]] > 0);
  };
  return { boxes, routes: routesOf(scene, isLit) };
}
