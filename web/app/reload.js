// Carries a view over to the next reading of its file. Indexes may have changed, so things are
// matched by their names.
import { NONE } from '../data/records.js';
import { pin, watchedItem } from './place.js';
/** @import { Subject } from '../data/records.js' */
/** @import { View } from './view.js' */

/**
 * A value or tensor is found again among the operands of its node, or at its old index.
 * @param {View} old @param {View} view @param {Uint32Array} items the new item for each old one
 * @returns {Promise<Subject | null>}
 */
async function carrySelection(old, view, items) {
  const { selection, selectedName } = old;
  if (!selection) {
    return null;
  }
  const item = items[old.outline.itemOf(selection)] ?? NONE;
  const place = item === NONE ? null : view.outline.subjectOf(item);
  if (selection.tensor === undefined && selection.value === undefined) {
    return place;
  }
  const details = await view.source.details(place ?? selection).catch(() => null);
  const graph = place?.graph ?? selection.graph;
  const isTensor = selection.tensor !== undefined;
  const records = (isTensor ? details?.tensors : details?.graphs[graph ?? 0]?.values) ?? {};
  const found = Object.entries(records).find(([, record]) => record.name === selectedName);
  return found ? { graph, ...place, [isTensor ? 'tensor' : 'value']: Number(found[0]) } : place;
}

/** @param {View} old @param {View} view which is not yet shown */
export async function carryOver(old, view) {
  const { graph } = old.options;
  if (
    graph !== view.options.graph &&
    view.summary.graphs[graph]?.name === old.summary.graphs[graph].name
  ) {
    await view.showGraph(graph);
  }
  const items = view.outline.match(old.outline);
  const open = view.open.slice();
  items.forEach((item, oldItem) => {
    if (item !== NONE && old.outline.folds(oldItem)) {
      open[item] = old.open[oldItem];
    }
  });
  await view.arrange({ open, options: { ...old.options, graph: view.options.graph } });
  view.select(await carrySelection(old, view, items), { isStep: true });

  view.isPlaced = old.isPlaced;
  const watched = watchedItem(old);
  const box = view.scene.boxOfItem(items[watched]);
  view.camera.jump(view.camera.bounded(old.camera.target, old.scene.whole));
  if (box === NONE) {
    view.pan(0, 0);
  } else {
    pin(view.camera, old.scene, old.scene.boxOfItem(watched), view.scene, box, false);
  }
}
