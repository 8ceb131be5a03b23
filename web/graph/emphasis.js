// Which boxes and links stay bright during a search or a trace.
import { NONE } from '../data/records.js';
/** @import { Outline } from '../data/outline.js' */
/** @import { Reach } from '../data/trace.js' */
/** @import { Scene } from './scene.js' */

/** @typedef {{boxes: Uint8Array, links: Uint8Array}} Emphasis 1 for each that is bright */

/** @param {Scene} scene @returns {Emphasis} */
function nothing(scene) {
  return {
    boxes: new Uint8Array(scene.boxCount),
    links: new Uint8Array(scene.data.linkValue.length),
  };
}

/** @param {Scene} scene @param {Outline} outline @param {(graph: number, node: number) => boolean} isHit */
export function emphasizeHits(scene, outline, isHit) {
  const { itemGraph, itemNode } = outline.data;
  const emphasis = nothing(scene);
  for (let item = 0; item < outline.count; item++) {
    if (
      scene.boxOfItem(item) !== NONE &&
      itemNode[item] !== NONE &&
      isHit(itemGraph[item], itemNode[item])
    ) {
      emphasis.boxes[scene.boxOfItem(item)] = 1;
    }
  }
  return emphasis;
}

/** @param {Scene} scene @param {Outline} outline @param {Map<number, Reach>} reached */
export function emphasizeTrace(scene, outline, reached) {
  const { itemGraph, itemNode, itemEnd } = outline.data;
  const { boxGraph, boxValue, boxFrame, edgeFrom, edgeTo, edgeLink, linkGraph, linkValue } =
    scene.data;
  const { boxes, links } = nothing(scene);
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
  edgeLink.forEach((link, edge) => {
    const isReached = reached.get(linkGraph[link])?.values.has(linkValue[link]);
    links[link] |=
      isReached === undefined ? boxes[edgeFrom[edge]] & boxes[edgeTo[edge]] : Number(isReached);
  });
  return { boxes, links };
}
