// What the side panel's pages are built from.
import { h, icon, iconButton, swatch } from '../ui/dom.js';
import { grouped, rounded, shapeText } from '../ui/format.js';
import { notify } from '../ui/notices.js';
/** @import { View } from '../app/view.js' */
/** @import { Cost, GraphRecord, ValueRecord, Warning } from '../data/records.js' */
/** @import { Child } from '../ui/dom.js' */

/**
 * @param {Child} kind a small line above
 * @param {string} title
 * @param {string} [name] a line below, with a button that copies it
 */
export function heading(kind, title, name) {
  const copy = async () => {
    await navigator.clipboard.writeText(name ?? '');
    notify('Copied');
  };
  return h(
    'header.heading',
    h('div.kind', kind),
    h('h2', title),
    name &&
      name !== title &&
      h('div.name', h('span', name), isSecureContext && iconButton('copy', 'Copy the name', copy)),
  );
}

/** Left out if it would be empty. @param {string} title @param {...Child} children */
export function section(title, ...children) {
  const element = h('section', h('h3', title), children);
  return element.childNodes.length > 1 && element;
}

/** Names and values, without the rows that have no value. @param {[string, Child][]} rows */
export function properties(rows) {
  const given = rows.filter(([, value]) => value || value === 0);
  return (
    given.length > 0 &&
    h(
      'dl',
      given.map(([name, value]) => [h('dt', name), h('dd', value)]),
    )
  );
}

/** Large figures, side by side. @param {([string, string, string?] | false)[]} entries label, figure, tooltip */
export function figures(entries) {
  const given = entries.filter((entry) => entry !== false);
  const tile = (/** @type {typeof given[0]} */ [label, figure, title]) =>
    h('div', { title }, h('b', figure), h('span', label));
  return given.length > 0 && h('div.figures', given.map(tile));
}

/** A sum may lack parts that are unknown. @param {number} sum @param {boolean | undefined} isPartial @param {(sum: number) => string} format */
function sumText(sum, isPartial, format) {
  return isPartial ? (sum > 0 ? `≥ ${format(sum)}` : 'unknown') : format(sum);
}

/** @param {Partial<Cost>} cost @returns {([string, string, string?] | false)[]} */
export function costFigures({ parameters = 0, macs = 0, parameters_partial, macs_partial }) {
  const format = parameters < 1e9 ? grouped : rounded;
  return [
    Boolean(parameters || parameters_partial) && [
      'parameters',
      sumText(parameters, parameters_partial, format),
      grouped(parameters),
    ],
    Boolean(macs || macs_partial) && [
      'MACs',
      sumText(macs, macs_partial, rounded),
      `Multiply-accumulates for one sample: ${sumText(macs, macs_partial, grouped)}`,
    ],
  ];
}

/**
 * The first items, and a button for more.
 * @template T @param {T[]} items @param {(item: T, index: number) => Child} render
 * @param {number} [count] @param {number} [first] @returns {Child}
 */
export function limited(items, render, count = 24, first = 0) {
  const end = first + count;
  const onclick = () => more.replaceWith(...h('div', limited(items, render, 500, end)).childNodes);
  /** @type {HTMLElement} */
  const more = h('button.link.more', { onclick }, `${grouped(items.length - end)} more`);
  return [
    items.slice(first, end).map((item, index) => render(item, first + index)),
    items.length > end && more,
  ];
}

/** "float32[?×28×28×1]" @param {Pick<ValueRecord, 'type' | 'dtype' | 'shape'>} value */
export function typeText({ type, dtype, shape }) {
  if (type || (dtype === 'unknown' && !shape)) {
    return type ?? 'unknown';
  }
  return `${dtype === 'unknown' ? '' : dtype}[${shape?.length === 0 ? '' : shapeText(shape)}]`;
}

/** @param {View} view @param {number} graph @param {GraphRecord} record @param {number} node */
export function nodeLink(view, graph, record, node) {
  const { name, type, caption = type, category } = record.nodes[node];
  return h(
    'button.row',
    { title: name, onclick: () => view.goTo({ graph, node }) },
    swatch(view.categoryColor(category)),
    h('span.grow.tail', h('bdi', name || caption)),
    h('span.muted', record.tree ? '' : caption),
  );
}

/** @param {View} view @param {number} graph @param {GraphRecord} record @param {number} value @param {string} [label] */
export function valueLink(view, graph, record, value, label) {
  const { name, producer, consumers } = record.values[value];
  // By way of a node, so that a value inside a folded scope can be shown.
  const onclick = () => view.goTo({ graph, value, node: producer ?? consumers[0] });
  return h(
    'button.row',
    { title: name, onclick },
    h('span.grow', label || name),
    h('span.type', typeText(record.values[value])),
  );
}

/** @param {Warning} warning @param {View} [view] if it should lead to its subject */
export function warningNote({ kind, message, graph, node, tensor }, view) {
  const tone = kind === 'note' ? 'note' : 'note.serious';
  const content = [icon(kind === 'note' ? 'help' : 'warning'), h('span', message)];
  return view && (node ?? tensor) !== undefined
    ? h(`button.${tone}`, { onclick: () => view.goTo({ graph, node, tensor }) }, content)
    : h(`div.${tone}`, content);
}

/** @param {View} view @param {AbortSignal} signal */
export function traceButtons(view, signal) {
  const buttons = /** @type {const} */ ([
    ['upstream', 'up', 'Upstream', '['],
    ['downstream', 'down', 'Downstream', ']'],
  ]).map(([direction, arrow, label, key]) => {
    const title = `Trace everything ${direction} (${key})`;
    const button = h(
      'button.button',
      { title, onclick: () => view.toggleTrace(direction) },
      icon(arrow),
      label,
    );
    const update = () => button.setAttribute('aria-pressed', String(view.traced === direction));
    view.app.on(['marks'], update, signal);
    update();
    return button;
  });
  return view.isTree ? [] : buttons;
}

/** @param {View} view @param {number} item @param {AbortSignal} signal */
export function foldButton(view, item, signal) {
  const button = h('button.button', { onclick: () => view.toggle(item) });
  const update = () => (button.textContent = view.open[item] ? 'Fold' : 'Unfold');
  view.app.on(['scene'], update, signal);
  update();
  return view.outline.folds(item) && button;
}
