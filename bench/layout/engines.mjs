// The two layout engines, given the same boxes, edges and gaps.
import { execFileSync } from 'node:child_process';
import { runInNewContext } from 'node:vm';

import dagre from '@dagrejs/dagre';

/**
 * @typedef {{width: number, height: number, frame?: number | null}} Box
 * @typedef {{nodes: Box[], frames?: {frame: number | null}[],
 *   edges: {from: number, to: number, points?: number[][]}[]}} Graph
 * @typedef {{width: number, height: number, nodes: (Box & {x: number, y: number})[],
 *   edges: {from: number, to: number, kind?: string, points: number[][]}[]}} Drawing
 */

const GAPS = { ranksep: 34, nodesep: 24, edgesep: 12 };

/** @param {Graph} graph */
export function withoutFrames(graph) {
  return { nodes: graph.nodes.map(({ width, height }) => ({ width, height })), edges: graph.edges };
}

/**
 * Edges that start at one point carry one value.
 * @param {string} driver
 * @param {Graph} graph
 * @param {number} runs of which the fastest counts
 * @returns {Drawing & {seconds: number, megabytes: number}}
 */
export function runOurs(driver, { nodes, edges, frames = [] }, runs) {
  const input = [
    [runs, GAPS.ranksep, GAPS.nodesep, GAPS.edgesep, frames.length, nodes.length, edges.length],
    ...frames.map(({ frame }) => [frame ?? -1]),
    ...nodes.map(({ width, height, frame }) => [width, height, frame ?? -1]),
    ...edges.map(({ from, to, points }) => [from, to, Math.round(4 * (points?.[0][0] ?? 0))]),
  ].flat().join(' ');
  return JSON.parse(execFileSync(driver, { input, encoding: 'utf8', maxBuffer: 2 ** 30 }));
}

/**
 * Null if dagre fails or takes longer than `limit` seconds.
 * @param {Graph} graph
 * @param {number} limit
 * @returns {(Drawing & {seconds: number}) | null}
 */
export function runDagre({ nodes, edges }, limit) {
  const graph = new dagre.graphlib.Graph({ multigraph: true }).setGraph({ ...GAPS });
  nodes.forEach(({ width, height }, i) => graph.setNode(`n${i}`, { width, height }));
  edges.forEach(({ from, to }, i) => graph.setEdge(`n${from}`, `n${to}`, {}, `e${i}`));
  const [start, usage] = [performance.now(), process.cpuUsage()];
  try {
    runInNewContext('run()', { run: () => dagre.layout(graph) }, { timeout: limit * 1000 });
  } catch {
    return null;
  }
  // Neither other programs nor the collector's threads count against it.
  const { user, system } = process.cpuUsage(usage);
  return {
    seconds: Math.min((performance.now() - start) / 1e3, (user + system) / 1e6),
    width: graph.graph().width,
    height: graph.graph().height,
    nodes: nodes.map(({ width, height }, i) => {
      const { x, y } = graph.node(`n${i}`);
      return { x: x - width / 2, y: y - height / 2, width, height };
    }),
    edges: edges.map(({ from, to }, i) => {
      /** @type {{x: number, y: number}[]} */
      const points = graph.edge(`n${from}`, `n${to}`, `e${i}`).points;
      return { from, to, points: points.map(({ x, y }) => [x, y]) };
    }),
  };
}
