// Everything that a key or a menu can do. The menus, the keys and the help sheet all come from this.
import { NONE } from '../data/records.js';
import { walk } from '../graph/walk.js';
import { exportPicture } from './export.js';
import { openingPlace } from './place.js';
/** @import { View } from './view.js' */

/**
 * @typedef {object} Command
 * @property {string} label
 * @property {string[]} [keys] such as "Ctrl+F"; the first is the one to show
 * @property {() => boolean} [isOn] for a switch
 * @property {() => unknown} run
 */

const ZOOM_STEP = 1.5;
const PAN_STEP = 160;

/** @type {[string, number, number][]} */
const ARROWS = [
  ['↓', 0, 1],
  ['↑', 0, -1],
  ['←', -1, 0],
  ['→', 1, 0],
];

/** @param {View} view @param {number} factor */
function zoomBy({ camera, scene }, factor) {
  const place = camera.zoomed(
    factor,
    camera.screen.width / 2,
    camera.screen.height / 2,
    scene.whole,
  );
  camera.fly(factor < 1 ? camera.snug(place, scene.whole) : place);
}

/** @param {View} view @returns {Command[]} */
export function zoomCommands(view) {
  const { camera } = view;
  return [
    { label: 'Zoom out', keys: ['-', 'Shift+↓'], run: () => zoomBy(view, 1 / ZOOM_STEP) },
    {
      label: 'Actual size',
      keys: ['0', 'Shift+Backspace'],
      run: () => zoomBy(view, 1 / camera.target.scale),
    },
    { label: 'Zoom in', keys: ['+', '=', 'Shift+↑'], run: () => zoomBy(view, ZOOM_STEP) },
    {
      label: 'Fit to screen',
      keys: ['F'],
      run: () => camera.fly(camera.fitting(view.scene.whole)),
    },
  ];
}

/** @param {View} view @returns {Command[]} */
export function moveCommands(view) {
  const { camera } = view;
  /** @param {number} pixels */
  const advance = (pixels) => {
    const { x, y, scale } = camera.target;
    const [dx, dy] = view.options.horizontal ? [pixels, 0] : [0, pixels];
    camera.fly(camera.bounded({ x: x + dx / scale, y: y + dy / scale, scale }, view.scene.whole));
  };
  const page = () => 0.85 * (view.options.horizontal ? camera.screen.width : camera.screen.height);
  return [
    { label: 'Go to the start', keys: ['Home'], run: () => camera.fly(openingPlace(view)) },
    { label: 'Go to the end', keys: ['End'], run: () => goToEnd(view) },
    { label: 'Page forward', keys: ['PageDown'], run: () => advance(page()) },
    { label: 'Page back', keys: ['PageUp'], run: () => advance(-page()) },
  ];
}

/** @param {View} view */
function goToEnd({ scene, camera, options }) {
  const { width, height } = scene.data;
  const last = scene.nearestBox(
    options.horizontal ? width : width / 2,
    options.horizontal ? height / 2 : height,
    () => true,
  );
  if (last !== NONE) {
    camera.reveal(scene.rect(last));
  }
}

/** The help sheet explains these as a group. @param {View} view @returns {Command[]} */
export function arrowCommands(view) {
  return ARROWS.flatMap(([key, dx, dy]) => [
    { label: 'Walk', keys: [key], run: () => walk(view, dx, dy) },
    { label: 'Pan', keys: [`Ctrl+${key}`], run: () => view.pan(-dx * PAN_STEP, -dy * PAN_STEP) },
  ]);
}

/** @param {View} view @returns {Command[]} */
export function selectionCommands(view) {
  const item = () => (view.selectedBox === NONE ? NONE : view.scene.data.boxItem[view.selectedBox]);
  const goOut = () => {
    const around = view.outline.data.itemParent[item()] ?? NONE;
    const { owner } = view.summary.graphs[view.options.graph];
    if (around !== NONE) {
      return view.goTo(view.outline.subjectOf(around));
    }
    return owner && view.goTo({ graph: owner.graph, node: owner.node });
  };
  return [
    {
      label: 'Fold or unfold',
      keys: ['Enter', 'Space'],
      run: () => item() !== NONE && view.outline.folds(item()) && view.toggle(item()),
    },
    { label: 'Select the scope around', keys: ['Backspace'], run: goOut },
    { label: 'Trace upstream', keys: ['['], run: () => view.toggleTrace('upstream') },
    { label: 'Trace downstream', keys: [']'], run: () => view.toggleTrace('downstream') },
  ];
}

/** @param {View} view @returns {Command[]} */
export function foldCommands(view) {
  const { outline } = view;
  const every = outline.data.itemOpen.map((_, item) => Number(outline.folds(item)));
  /** @type {Command[]} */
  const commands = [
    { label: 'Unfold all', keys: ['E'], run: () => view.arrange({ open: every }) },
    {
      label: 'Fold all',
      keys: ['C'],
      run: () => view.arrange({ open: new Uint8Array(outline.count) }),
    },
  ];
  return every.includes(1) ? commands : [];
}

/** @param {View} view @returns {Command[]} */
export function showCommands(view) {
  /** @type {[string, 'names' | 'attributes' | 'no-weights' | 'no-shapes' | 'constants' | 'horizontal', string][]} */
  const switches = [
    ['Names', 'names', 'Ctrl+U'],
    ['Attributes', 'attributes', 'Ctrl+D'],
    ['Weights', 'no-weights', 'Ctrl+I'],
    ['Shapes on edges', 'no-shapes', 'S'],
    ['Branches of constants', 'constants', 'B'],
    ['Left to right', 'horizontal', 'Ctrl+K'],
  ];
  return (view.app.canLayOut && !view.isTree ? switches : []).map(([label, option, key]) => ({
    label,
    keys: [key],
    isOn: () => view.wanted.options[option] !== option.startsWith('no-'),
    run: () => view.setOptions({ [option]: !view.wanted.options[option] }),
  }));
}

/** @param {View} view @returns {Command[]} */
export function colorCommands(view) {
  const colorings = [
    ['Category', 'category'],
    ['Parameters', 'parameters'],
    ['Multiply-accumulates', 'cost'],
  ];
  const canColor = view.app.canLayOut && !view.isTree && !view.summary.isComparison;
  return (canColor ? colorings : []).map(([label, color], index) => ({
    label,
    keys: [String(index + 1)],
    isOn: () => view.wanted.options.color === color,
    run: () => view.setOptions({ color }),
  }));
}

/** @param {View} view @returns {Command[]} */
export function exportCommands(view) {
  /** @type {[string, string, string[]?][]} */
  const formats = [
    ['PNG image', 'png', ['Ctrl+Shift+E']],
    ['SVG drawing', 'svg'],
    ['PDF document', 'pdf'],
    ['Interactive HTML page', 'html'],
  ];
  return (view.app.canLayOut ? formats : []).map(([label, format, keys]) => ({
    label,
    keys,
    run: () => exportPicture(view, format),
  }));
}
