// Walking from box to box with the arrow keys: along edges with the flow, and by position across it.
import { NONE } from '../data/records.js';
import { BOX } from './scene.js';
/** @import { View } from '../app/view.js' */
/** @import { Scene } from './scene.js' */

/** @param {Scene} scene @param {number} box */
function middleOf(scene, box) {
  const { x, y, width, height } = scene.rect(box);
  return { x: x + width / 2, y: y + height / 2 };
}

/** The nearest box at the other end of an edge. @param {Scene} scene @param {number} box @param {boolean} forward */
function alongEdges(scene, box, forward) {
  const { edgeFrom, edgeTo } = scene.data;
  const ends = new Set(
    scene.edgesAt(box, forward).map((edge) => (forward ? edgeTo : edgeFrom)[edge]),
  );
  const { x, y } = middleOf(scene, box);
  return scene.nearestBox(x, y, (other) => other !== box && ends.has(other));
}

/**
 * The nearest box on one side; with a `spread`, only those that lie no farther off the line.
 * @param {Scene} scene @param {number} box @param {number} dx @param {number} dy @param {number} spread
 */
function toSide(scene, box, dx, dy, spread) {
  const { x, y } = middleOf(scene, box);
  return scene.nearestBox(x, y, (other) => {
    const to = middleOf(scene, other);
    return (
      (to.x - x) * dx + (to.y - y) * dy > 1 && Math.abs((to.x - x) * dy + (to.y - y) * dx) <= spread
    );
  });
}

/** @param {View} view @param {number} box @param {number} dx @param {number} dy */
function stepInGraph({ scene, options }, box, dx, dy) {
  const flow = options.horizontal ? dx : dy;
  if (scene.data.boxKind[box] === BOX.FRAME) {
    const { x, y } = scene.rect(box);
    const isInside = (/** @type {number} */ other) => scene.data.boxFrame[other] === box;
    const inside = flow > 0 ? scene.nearestBox(x, y, isInside) : NONE;
    return inside === NONE ? scene.nearestBox(x, y, (other) => !isInside(other)) : inside;
  }
  return flow === 0 ? toSide(scene, box, dx, dy, 150) : alongEdges(scene, box, flow > 0);
}

/** Rows are in the order of their items. @param {View} view @param {number} box @param {number} dx @param {number} dy */
async function stepInTree(view, box, dx, dy) {
  const { scene, outline, open } = view;
  const item = scene.data.boxItem[box];
  if (dx !== 0 && outline.folds(item) && Boolean(open[item]) === dx < 0) {
    await view.toggle(item);
    return NONE;
  }
  if (dx < 0) {
    return scene.boxOfItem(outline.data.itemParent[item]);
  }
  return scene.boxOfItem(dy < 0 ? item - 1 : open[item] ? item + 1 : outline.data.itemEnd[item]);
}

/** @param {View} view @param {number} dx @param {number} dy one of them is 1 or -1 */
export async function walk(view, dx, dy) {
  const { scene, camera, selectedBox, selectedEdge } = view;
  const { boxKind, edgeFrom, edgeTo } = scene.data;
  let next;
  if (selectedBox !== NONE) {
    next =
      boxKind[selectedBox] === BOX.ROW
        ? await stepInTree(view, selectedBox, dx, dy)
        : stepInGraph(view, selectedBox, dx, dy);
  } else if (selectedEdge >= 0) {
    next = (dx + dy > 0 ? edgeTo : edgeFrom)[selectedEdge];
  } else {
    const { x, y, width, height } = camera.window;
    next = view.options.horizontal
      ? scene.nearestBox(x, y + height / 2, (box) => scene.rect(box).x >= x)
      : scene.nearestBox(x + width / 2, y, (box) => scene.rect(box).y >= y);
  }
  if (next !== NONE) {
    view.select(view.subjectOfBox(next), { isStep: true, box: next });
    camera.reveal(scene.rect(next));
  }
}
