// The table of layers. During a search it holds the hits.
import { fill, h, swatch } from '../ui/dom.js';
import { counted, grouped, rounded } from '../ui/format.js';
import { Table } from '../ui/table.js';
/** @import { Tab } from '../app/plugins.js' */
/** @import { View } from '../app/view.js' */
/** @import { Layers } from '../data/layers.js' */
/** @import { Column } from '../ui/table.js' */

/** @param {number | null} sum @param {(sum: number) => string} format */
function sumCell(sum, format) {
  return sum ? format(sum) : h('span.faint', sum === null ? 'unknown' : '0');
}

/** @param {View} view @param {Layers} layers @returns {Column[]} */
function columns(view, layers) {
  return [
    {
      label: 'Name',
      width: 'minmax(80px, 3fr)',
      key: (row) => layers.name(row),
      cell: (row) => h('span.tail', h('bdi', layers.name(row))),
    },
    {
      label: 'Type',
      width: 'minmax(70px, 2.4fr)',
      key: (row) => layers.caption(row),
      cell: (row) => [swatch(view.categoryColor(layers.category(row))), layers.caption(row)],
    },
    { label: 'Output shape', width: 'minmax(70px, 2fr)', key: (row) => layers.shape(row) },
    {
      label: 'Parameters',
      width: '92px',
      isNumber: true,
      key: (row) => layers.parameters(row),
      cell: (row) => sumCell(layers.parameters(row), grouped),
    },
    {
      label: 'MACs',
      width: '64px',
      isNumber: true,
      key: (row) => layers.macs(row),
      cell: (row) => sumCell(layers.macs(row), rounded),
    },
  ];
}

/** @type {Tab} */
export const layersTab = {
  label: 'Layers',
  icon: 'table',
  key: 'L',
  width: 620,
  applies: (view) => view.summary.graphs.some((graph) => !graph.isTree && graph.nodeCount > 0),
  async create(view, signal) {
    const layers = await view.layers();
    const table = new Table({
      label: 'Layers',
      columns: columns(view, layers),
      pick: (row, isStep) => view.goTo(layers.nodeOf(row), { isStep }),
    });
    const footer = h('footer');
    const update = () => {
      table.setRows(view.hits ?? Array.from({ length: layers.count }, (_, row) => row));
      const all = counted(layers.count, 'layer');
      fill(footer, view.hits ? `${grouped(view.hits.length)} of ${all} match the search` : all);
    };
    const follow = () => {
      const { graph, node } = view.selection ?? {};
      table.show(graph === undefined || node === undefined ? -1 : layers.rowOf(graph, node));
    };
    view.app.on(['hits', 'theme'], update, signal);
    view.app.on(['selection'], follow, signal);
    update();
    requestAnimationFrame(follow);
    return [table.element, footer];
  },
};
