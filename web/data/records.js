// The shapes of the server's JSON. src/server/records.c and details.c write it.

/**
 * @typedef {null | boolean | number | bigint | string | unknown[] | {[name: string]: unknown}} Data
 * @typedef {{[name: string]: Data}} Attributes
 * @typedef {(number | string | null)[] | null} Shape
 * @typedef {{name: string, values: number[]}} Port
 * @typedef {{parameters: number, trainable: number, macs: number,
 *   parameters_partial?: boolean, macs_partial?: boolean}} Cost
 *
 * @typedef {{name: string, type: string, caption?: string, category: string}} NodeName
 * @typedef {NodeName & Cost & {summary: string | null, attributes: Attributes, defaults: string[],
 *   parts?: string[], partner?: number, inputs: Port[], outputs: Port[], graphs: number[]}} NodeRecord
 * @typedef {{name: string, dtype: string, shape: Shape, type?: string, tensor?: number,
 *   producer: number | null, consumers: number[], sources: number[], attributes?: Attributes}} ValueRecord
 *   `sources` are the tensors that it is, or that a branch of constants computes it from.
 * @typedef {{name: string, dtype: string, shape: Shape, count: number, bytes: number, role: string,
 *   absent?: string, scale?: number, offset?: number}} TensorRecord
 * @typedef {{name: string, tree?: boolean, inputs: number[], outputs: number[], attributes?: Attributes,
 *   nodes: Record<number, NodeRecord>, values: Record<number, ValueRecord>}} GraphRecord
 *
 * @typedef {object} Details Some of a model, by index. The subject's neighbours are only NodeNames.
 * @property {Cost & {format: string, title: string, version: string, metadata: Attributes}} model
 *   only with the main graph
 * @property {Record<number, GraphRecord>} graphs
 * @property {Record<number, TensorRecord>} tensors
 *
 * @typedef {{kind: string, message: string, graph?: number, node?: number, tensor?: number}} Warning
 * @typedef {{name: string, isTree: boolean, nodeCount: number, valueCount: number,
 *   owner?: {graph: number, node: number, name: string}}} GraphEntry
 * @typedef {{graph: number, names: boolean, attributes: boolean, 'no-weights': boolean,
 *   'no-shapes': boolean, constants: boolean, horizontal: boolean, color: string}} Options
 *
 * @typedef {object} Summary
 * @property {string} name
 * @property {number} tensorCount
 * @property {number} tensorBytes
 * @property {boolean} isComparison
 * @property {string | null} theme
 * @property {Options} options
 * @property {GraphEntry[]} graphs
 * @property {Warning[]} warnings
 * @property {string[]} categories
 * @property {number[]} heatColors these two index a scene's colours
 * @property {Record<string, number>} tintColors
 *
 * @typedef {number[][][]} Topology For each graph: a node's inputs, its outputs, the next node's...
 *
 * @typedef {{file: number, name: string, model: number | null, error: string | null,
 *   stage: 'reading' | 'preparing' | 'ready' | 'changed' | 'failed'}} FileState
 */

/**
 * What can be selected. The first of `tensor`, `value`, `node` and `item` that is set says what it
 * is, and the rest says where it was seen. A value or node needs its graph.
 * @typedef {{tensor?: number, value?: number, node?: number, graph?: number, item?: number}} Subject
 */

/** An index that refers to nothing, in a typed array. */
export const NONE = 0xffffffff;
