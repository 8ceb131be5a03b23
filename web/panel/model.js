// The side panel's page when nothing is selected: the model, or the nested graph that is shown.
import { h } from '../ui/dom.js';
import { byteSize, grouped } from '../ui/format.js';
import { attributeList } from './attributes.js';
import {
  costFigures,
  figures,
  heading,
  limited,
  properties,
  section,
  valueLink,
  warningNote,
} from './parts.js';
/** @import { Details } from '../data/records.js' */
/** @import { PageContext } from './inspector.js' */

const WARNINGS_SHOWN = 3;

/** @param {PageContext} context @param {Details} details @param {number} graph */
export function modelPage({ view }, details, graph) {
  const { name, graphs, tensorCount, tensorBytes, warnings } = view.summary;
  const record = details.graphs[graph];
  const { nodeCount, isTree, owner } = graphs[graph];
  /** @param {number} value */
  const link = (value) => valueLink(view, graph, record, value);
  const ofGraph = [
    section('Inputs', limited(record.inputs, link)),
    section('Outputs', limited(record.outputs, link)),
    section('Attributes', attributeList(record.attributes)),
  ];
  if (graph > 0) {
    return [
      heading('Nested graph', record.name || `graph ${graph}`, owner?.name),
      figures([['nodes', grouped(nodeCount)]]),
      ofGraph,
    ];
  }
  const { model } = details;
  const frozen = model.parameters - model.trainable;
  const nested = graphs.slice(1).reduce((sum, entry) => sum + entry.nodeCount, 0);
  return [
    heading(`${model.title} ${model.version}`, (!isTree && record.name) || name),
    figures([
      isTree ? ['tensors', grouped(tensorCount)] : ['nodes', grouped(nodeCount + nested)],
      ...costFigures(isTree ? { parameters: model.parameters } : model),
    ]),
    limited(warnings, (warning) => warningNote(warning, view), WARNINGS_SHOWN),
    h(
      'section',
      properties([
        ['file', name],
        ['trainable', frozen > 0 && grouped(model.trainable)],
        ['not trainable', frozen > 0 && grouped(frozen)],
        ['tensors', !isTree && tensorCount > 0 && grouped(tensorCount)],
        ['size of tensors', tensorBytes > 0 && byteSize(tensorBytes)],
        ['nested graphs', graphs.length > 1 && grouped(graphs.length - 1)],
      ]),
    ),
    ofGraph,
    section('Metadata', attributeList(model.metadata)),
  ];
}
