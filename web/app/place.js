// Keeps the user's place when one scene replaces another.
import { NONE } from '../data/records.js';
/** @import { Camera } from '../graph/camera.js' */
/** @import { Scene } from '../graph/scene.js' */
/** @import { View } from './view.js' */

/** The item that the user is probably looking at, or NONE. @param {View} view */
export function watchedItem({ scene, camera, selectedBox }) {
  const { boxItem } = scene.data;
  if (
    selectedBox !== NONE &&
    boxItem[selectedBox] !== NONE &&
    camera.shows(scene.rect(selectedBox))
  ) {
    return boxItem[selectedBox];
  }
  const { x, y, width, height } = camera.window;
  return (
    boxItem[scene.nearestBox(x + width / 2, y + height / 2, (box) => boxItem[box] !== NONE)] ?? NONE
  );
}

/**
 * The box that shows an item. An open run of nodes may have no frame, and then its first box does.
 * @param {Pick<View, 'scene' | 'outline' | 'open'>} view @param {number} item
 */
export function boxShowing({ scene, outline, open }, item) {
  let at = item;
  const isBare = () =>
    outline.ancestors(at).every((around) => open[around]) &&
    scene.data.boxItem[scene.boxOfItem(at)] !== at;
  while (at !== NONE && open[at] && outline.folds(at) && isBare()) {
    at++;
  }
  return scene.boxOfItem(at);
}

/**
 * Moves the camera so that a box of the new scene is on the screen where one of the old was.
 * @param {Camera} camera
 * @param {Scene} before @param {number} oldBox
 * @param {Scene} after @param {number} newBox
 * @param {boolean} byCorner the top left one, where the fold's handle is; else by the top's middle
 */
export function pin(camera, before, oldBox, after, newBox, byCorner) {
  const [from, to] = [before.rect(oldBox), after.rect(newBox)];
  const widening = byCorner ? 0 : (to.width - from.width) / 2;
  camera.jump({
    x: camera.x + to.x - from.x + widening,
    y: camera.y + to.y - from.y,
    scale: camera.scale,
  });
  // A frame may have been folded while its corner was far out of sight.
  const { x, y, width, height } = camera.toScreen(to);
  if (x + width < 0 || y + height < 0 || x > camera.screen.width || y > camera.screen.height) {
    camera.jump(camera.centeredOn(to.x + to.width / 2, to.y + to.height / 2, camera.scale));
  }
}

/** @param {View} view */
export function openingPlace({ scene, camera, options, isTree }) {
  const { width, height, boxRect, frameCount, unit } = scene.data;
  const axis = options.horizontal && !isTree ? 0 : 1;
  let start = Infinity;
  for (let box = frameCount; box < scene.boxCount; box++) {
    start = Math.min(start, boxRect[4 * box + axis]);
  }
  const isAtStart = (/** @type {number} */ box) => boxRect[4 * box + axis] <= start + 20 * unit;
  const first = scene.nearestBox(axis ? width / 2 : 0, axis ? 0 : height / 2, isAtStart);
  const place = camera.opening(
    scene.whole,
    first === NONE ? scene.whole : scene.rect(first),
    axis === 0,
  );
  // The top of the scene, not of its first box: frames may begin above that.
  return axis
    ? { ...place, y: isTree ? -12 : Math.min(place.y, 0) }
    : { ...place, x: Math.min(place.x, 0) };
}
