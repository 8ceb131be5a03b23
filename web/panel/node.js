// The side panel's page for a node, and for a scope.
import { ITEM } from '../data/outline.js';
import { NONE } from '../data/records.js';
import { h, icon, swatch } from '../ui/dom.js';
import { counted, grouped, rounded } from '../ui/format.js';
import { attributeList } from './attributes.js';
import {
  costFigures,
  figures,
  foldButton,
  heading,
  limited,
  nodeLink,
  section,
  traceButtons,
  typeText,
  valueLink,
  warningNote,
} from './parts.js';
/** @import { View } from '../app/view.js' */
/** @import { Details, Port } from '../data/records.js' */
/** @import { PageContext } from './inspector.js' */

/** A port with several values gives each its number. @param {Port[]} ports */
function operandsOf(ports) {
  return ports.flatMap(({ name, values }) =>
    values.map((value, index) => ({ label: values.length > 1 ? `${name} ${index}` : name, value })),
  );
}

/** Without the rows that are parts of `node`. @param {View} view @param {number} item @param {number} [node] */
function contents(view, item, node) {
  const { outline } = view;
  const { itemCategory, itemParameters, itemNode } = outline.data;
  /** @param {number} child */
  const row = (child) =>
    h(
      'button.row',
      { onclick: () => view.goTo(outline.subjectOf(child)) },
      swatch(view.categoryColor(itemCategory[child])),
      h('span.grow', outline.label(child)),
      itemParameters[child] > 0 && h('span.muted.number', rounded(itemParameters[child])),
    );
  const children = item === NONE ? [] : outline.children(item);
  return section(
    'Contents',
    limited(
      children.filter((child) => itemNode[child] !== node),
      row,
    ),
  );
}

/** @param {PageContext} context @param {number} item */
export function scopePage({ view, signal }, item) {
  const { outline, isTree } = view;
  const { itemKind, itemCount, itemParameters, itemMacs, itemPartial } = outline.data;
  const kind =
    { [ITEM.RANGE]: 'Run of nodes', [ITEM.BODY]: 'Nested graph' }[itemKind[item]] ?? 'Scope';
  return [
    heading(kind, outline.label(item), outline.path(item)),
    figures([
      [isTree ? 'tensors' : 'nodes', grouped(itemCount[item])],
      ...costFigures({
        parameters: itemParameters[item],
        macs: itemMacs[item],
        parameters_partial: (itemPartial[item] & 1) > 0,
        macs_partial: (itemPartial[item] & 2) > 0,
      }),
    ]),
    h('div.buttons', traceButtons(view, signal), foldButton(view, item, signal)),
    contents(view, item),
  ];
}

/** @param {View} view @param {number} body */
function bodyLink(view, body) {
  const { name, nodeCount } = view.summary.graphs[body];
  return h(
    'button.row',
    {
      title: 'Show this graph on its own',
      disabled: !view.app.canLayOut,
      onclick: () => view.showGraph(body),
    },
    h('span.grow', name || `graph ${body}`),
    h('span.muted', counted(nodeCount, 'node')),
    icon('chevron'),
  );
}

/** @param {PageContext} context @param {Details} details @param {number} graph @param {number} index */
export function nodePage({ view, signal, plugins, subject }, details, graph, index) {
  const record = details.graphs[graph];
  const node = record.nodes[index];
  const item = view.outline.itemOf(subject);
  const inputs = operandsOf(node.inputs).map((operand, position) => ({ ...operand, position }));
  const isWeight = (/** @type {{value: number}} */ { value }) =>
    record.values[value].sources.length > 0;
  const warnings = view.summary.warnings.filter(
    (warning) => warning.graph === graph && warning.node === index,
  );
  /** @param {number} position */
  const operand = (position) =>
    position === view.selectedInput ? 'div.operand.pointed' : 'div.operand';

  /** @param {number} tensor @param {string} [label] */
  const tensorRow = (tensor, label) => [
    h(
      'button.row',
      { title: details.tensors[tensor].name, onclick: () => view.select({ ...subject, tensor }) },
      h('span.grow.tail', h('bdi', label || details.tensors[tensor].name)),
      h('span.type', typeText(details.tensors[tensor])),
      icon('chevron'),
    ),
    plugins.map((plugin) => plugin.weightPreview?.(view, tensor, details.tensors[tensor], signal)),
  ];
  /** A compressed weight shows the tensors that it is unpacked from. @param {typeof inputs[0]} input */
  const weightRow = ({ label, value, position }) => {
    const { tensor, producer, sources } = record.values[value];
    const largestFirst = [...sources].sort(
      (a, b) => details.tensors[b].bytes - details.tensors[a].bytes,
    );
    return h(
      operand(position),
      tensor === undefined
        ? [
            valueLink(view, graph, record, value, label),
            limited(largestFirst, (source) => tensorRow(source), 3),
          ]
        : tensorRow(tensor, label),
      producer !== null && nodeLink(view, graph, record, producer),
    );
  };
  /** @param {typeof inputs[0]} input */
  const inputRow = ({ label, value, position }) => {
    const { producer } = record.values[value];
    const link = valueLink(view, graph, record, value, producer === null ? undefined : label);
    return h(operand(position), link, producer !== null && nodeLink(view, graph, record, producer));
  };
  /** @param {{label: string, value: number}} output */
  const outputRow = ({ label, value }) =>
    h(
      'div.operand',
      valueLink(view, graph, record, value, label),
      limited(
        record.values[value].consumers,
        (consumer) => nodeLink(view, graph, record, consumer),
        6,
      ),
    );

  const defaults = new Set(node.defaults);
  const title = node.caption ?? node.type;
  const kind = record.tree
    ? node.type
    : [node.category, node.caption && node.type].filter(Boolean).join(' · ');
  return [
    heading([swatch(view.categoryColor(node.category)), kind], title, node.name),
    node.summary && h('p.summary', node.summary),
    warnings.map((warning) => warningNote(warning)),
    plugins.map((plugin) => plugin.nodeSection?.(view, subject, signal)),
    figures(costFigures(record.tree ? { parameters: node.parameters } : node)),
    h('div.buttons', traceButtons(view, signal), item !== NONE && foldButton(view, item, signal)),
    section(
      'Nested graphs',
      limited(node.graphs, (body) => bodyLink(view, body)),
    ),
    section(
      'Attributes',
      attributeList(node.attributes, (name) => !defaults.has(name)),
    ),
    section('Weights', limited(inputs.filter(isWeight), weightRow)),
    section(
      'Inputs',
      limited(
        inputs.filter((input) => !isWeight(input)),
        inputRow,
      ),
    ),
    section('Outputs', limited(operandsOf(node.outputs), outputRow)),
    section(
      'Shares state with',
      node.partner !== undefined && nodeLink(view, graph, record, node.partner),
    ),
    record.tree && contents(view, item, index),
    section(
      'Attributes at their defaults',
      attributeList(node.attributes, (name) => defaults.has(name)),
    ),
  ];
}
