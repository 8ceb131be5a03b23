// Everything that flows into a node or value, or out of it. This follows the model's own edges: the
// scene's would join paths that only pass through the same folded scope.
/** @import { GraphEntry, Topology } from './records.js' */

/** @typedef {'upstream' | 'downstream'} Direction */
/** @typedef {{nodes: Set<number>, values: Set<number>, owner: number}} Reach */

/**
 * @param {number[][]} operands one graph of a Topology
 * @param {{nodes: number[], values: number[]}} start
 * @param {Direction} direction
 */
function spread(operands, start, direction) {
  const leaving = direction === 'upstream' ? 0 : 1;
  /** @type {number[][]} */
  const nodesAfter = [];
  for (let node = 0; 2 * node < operands.length; node++) {
    for (const value of operands[2 * node + 1 - leaving]) {
      (nodesAfter[value] ??= []).push(node);
    }
  }
  const values = new Set(start.values);
  const nodes = new Set([
    ...start.nodes,
    ...start.values.flatMap((value) => nodesAfter[value] ?? []),
  ]);
  // A Set's iterator also visits what is added meanwhile.
  for (const node of nodes) {
    for (const value of operands[2 * node + leaving] ?? []) {
      if (!values.has(value)) {
        values.add(value);
        nodesAfter[value]?.forEach((next) => nodes.add(next));
      }
    }
  }
  return { nodes, values };
}

/**
 * What is reached in the subject's graph, and in each graph around it. There, `owner` is the node
 * that the trace came out of; the bodies of all other nodes are reached as a whole.
 * @param {Topology} topology
 * @param {GraphEntry[]} graphs
 * @param {{graph: number, nodes: number[], values: number[]}} start
 * @param {Direction} direction
 * @returns {Map<number, Reach>} by graph
 */
export function trace(topology, graphs, start, direction) {
  const reached = new Map([
    [start.graph, { ...spread(topology[start.graph], start, direction), owner: -1 }],
  ]);
  for (let { owner } = graphs[start.graph]; owner; { owner } = graphs[owner.graph]) {
    const around = spread(topology[owner.graph], { nodes: [owner.node], values: [] }, direction);
    reached.set(owner.graph, { ...around, owner: owner.node });
  }
  return reached;
}
