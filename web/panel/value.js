// The side panel's pages for a value that flows along edges, and for a stored tensor.
import { h } from '../ui/dom.js';
import { baseName, byteSize, grouped, shapeText } from '../ui/format.js';
import { attributeList } from './attributes.js';
import {
  heading,
  limited,
  nodeLink,
  properties,
  section,
  traceButtons,
  warningNote,
} from './parts.js';
/** @import { Details } from '../data/records.js' */
/** @import { PageContext } from './inspector.js' */

/** @param {PageContext} context @param {Details} details @param {number} graph @param {number} index */
export function valuePage({ view, signal }, details, graph, index) {
  const record = details.graphs[graph];
  const { name, type, dtype, shape, producer, consumers, attributes } = record.values[index];
  const kind = record.inputs.includes(index)
    ? 'Input'
    : record.outputs.includes(index)
      ? 'Output'
      : 'Value';
  return [
    heading(kind, type ?? (shape ? shapeText(shape) : 'Unknown shape'), name),
    h('div.buttons', traceButtons(view, signal)),
    section(
      'Type',
      properties([
        ['element type', !type && dtype],
        ['shape', !type && shapeText(shape)],
      ]),
    ),
    section('Attributes', attributeList(attributes)),
    section('Produced by', producer !== null && nodeLink(view, graph, record, producer)),
    section(
      consumers.length > 1 ? `Used by ${grouped(consumers.length)}` : 'Used by',
      limited(consumers, (consumer) => nodeLink(view, graph, record, consumer)),
    ),
  ];
}

/** The nodes that take a tensor. @param {Details} details @param {number} tensor */
function usersOf(details, tensor) {
  return Object.entries(details.graphs).flatMap(([graph, { values }]) =>
    Object.values(values)
      .filter((value) => value.tensor === tensor)
      .flatMap(({ consumers }) => consumers.map((node) => ({ graph: Number(graph), node }))),
  );
}

/** @param {PageContext} context @param {Details} details @param {number} index */
export function tensorPage({ view, signal, plugins }, details, index) {
  const tensor = details.tensors[index];
  const { name, dtype, shape, count, bytes, role, absent, scale, offset } = tensor;
  const warnings = view.summary.warnings.filter((warning) => warning.tensor === index);
  const users = usersOf(details, index).filter(({ graph }) => !details.graphs[graph].tree);
  const why = absent
    ? `No values: ${absent}`
    : !view.app.canLayOut && 'An exported page holds no values.';
  return [
    heading(`Tensor · ${role}`, baseName(name) || 'unnamed', name),
    warnings.map((warning) => warningNote(warning)),
    why && warnings.length === 0 && warningNote({ kind: 'note', message: why }),
    h(
      'section',
      properties([
        ['shape', shapeText(shape)],
        ['element type', dtype],
        ['elements', shape && grouped(count)],
        ['size', bytes > 0 && byteSize(bytes)],
        ['scale', scale],
        ['offset', offset],
      ]),
    ),
    plugins.map((plugin) => plugin.tensorSection?.(view, index, tensor, signal)),
    section(
      'Used by',
      limited(users, ({ graph, node }) => nodeLink(view, graph, details.graphs[graph], node)),
    ),
  ];
}
