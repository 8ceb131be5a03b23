// For `nnlens diff --view`: the list of changes to step through, and a node's own in its panel.
import { limited, properties } from '../panel/parts.js';
import { fill, h, iconButton, swatch } from '../ui/dom.js';
import { counted, grouped } from '../ui/format.js';
import { Table } from '../ui/table.js';
import { differencesOf, measureText } from './entries.js';
/** @import { Plugin, Tab } from '../app/plugins.js' */
/** @import { View } from '../app/view.js' */
/** @import { Subject } from '../data/records.js' */
/** @import { Column } from '../ui/table.js' */
/** @import { Entry } from './entries.js' */

/** @param {View} view @param {Entry} entry */
const mark = (view, { tint }) =>
  swatch(view.app.colorsOf(view.scene)[view.summary.tintColors[tint]]);

/** @param {View} view @param {Entry[]} entries @returns {Column[]} */
function columns(view, entries) {
  /** @type {Column} */
  const distance = {
    label: 'Rel. L2',
    width: '62px',
    isNumber: true,
    key: (row) => entries[row].distance,
    cell: (row) => measureText(entries[row].distance, 2),
  };
  return [
    {
      label: 'Name',
      width: 'minmax(80px, 2fr)',
      key: (row) => entries[row].name,
      cell: (row) => h('span.tail', h('bdi', entries[row].name)),
    },
    {
      label: 'Change',
      width: 'minmax(80px, 3fr)',
      key: (row) => entries[row].text,
      cell: (row) => [mark(view, entries[row]), entries[row].text],
    },
    ...(entries.some((entry) => entry.distance !== null) ? [distance] : []),
  ];
}

/** @type {Tab} */
const changesTab = {
  label: 'Changes',
  icon: 'changes',
  key: 'D',
  width: 460,
  applies: (view) => view.summary.isComparison,
  opensFirst: () => true,
  async create(view, signal) {
    const { before, after, entries } = await differencesOf(view);
    const sides = h(
      'div.sides',
      properties([
        ['before', before],
        ['after', after],
      ]),
    );
    if (entries.length === 0) {
      return [sides, h('p.empty', 'There are no differences.')];
    }
    const position = h('span.grow', counted(entries.length, 'change'));
    const table = new Table({
      label: 'Changes',
      columns: columns(view, entries),
      pick(row, isStep) {
        position.textContent = `${grouped(table.list.current + 1)} of ${counted(entries.length, 'change')}`;
        const { place } = entries[row];
        return (place.node ?? place.tensor) === undefined
          ? view.select(null)
          : view.goTo(place, { isStep });
      },
    });
    /** @param {1 | -1} by */
    const step = (by) => () => {
      const from = table.list.current < 0 && by < 0 ? 0 : table.list.current;
      table.list.pick((from + by + entries.length) % entries.length, true);
    };
    table.setRows([...entries.keys()]);
    view.app.on(['theme'], () => table.list.refresh(), signal);
    const steppers = [
      iconButton('up', 'Previous change', step(-1)),
      iconButton('down', 'Next change', step(1)),
    ];
    return [sides, table.element, h('footer.stepper', position, steppers)];
  },
};

/** @param {View} view @param {(place: Subject) => boolean} isHere */
function changesHere(view, isHere) {
  if (!view.summary.isComparison) {
    return null;
  }
  const element = h('div.changes');
  /** @param {Entry} entry */
  const card = (entry) =>
    h(
      'div.change',
      h(
        'div',
        mark(view, entry),
        entry.place.tensor !== undefined && `${entry.name}: `,
        entry.text,
      ),
      properties(entry.facts),
    );
  differencesOf(view).then(({ entries }) =>
    fill(
      element,
      limited(
        entries.filter(({ place }) => isHere(place)),
        card,
      ),
    ),
  );
  return element;
}

/** @type {Plugin} */
export const changesPlugin = {
  tabs: [changesTab],
  nodeSection: (view, { graph, node }) =>
    changesHere(view, (place) => place.graph === graph && place.node === node),
  tensorSection: (view, index) => changesHere(view, (place) => place.tensor === index),
};
