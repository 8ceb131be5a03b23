// The layout beside dagre. Build the targets nnlens and layout_driver first.
//     node bench/layout.mjs BUILD speed MODEL...     the layout alone, on each model expanded
//     node bench/layout.mjs BUILD quality MODEL...   crossings and area, summed over the models
//     node bench/layout.mjs BUILD shapes             time and memory on awkward graphs
// DAGRE_SECONDS is how long dagre may take on one graph (60).
import { spawnSync } from 'node:child_process';
import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { basename, join } from 'node:path';

import { runDagre, runOurs, withoutFrames } from './layout/engines.mjs';
import { measure } from './layout/quality.mjs';
import { SHAPES } from './layout/shapes.mjs';

const [build, table, ...models] = process.argv.slice(2);
const driver = join(build ?? '', 'layout_driver');
const dagreSeconds = Number(process.env.DAGRE_SECONDS ?? 60);
const RUNS = 5;

/** @param {(string | number)[]} cells */
function printRow(...cells) {
  console.log(`| ${cells.map((cell) => cell.toLocaleString('en-US')).join(' | ')} |`);
}

/** @param {string[]} titles */
function printHead(...titles) {
  printRow(...titles);
  console.log(`|---${'|--:'.repeat(titles.length - 1)}|`);
}

/** @param {number} seconds */
const milliseconds = (seconds) =>
  `${Number((seconds * 1000).toPrecision(3)).toLocaleString('en-US')} ms`;

/**
 * What `nnlens render --expand` draws, or null if it cannot open the model.
 * @param {string} model
 * @returns {import('./layout/engines.mjs').Drawing | null}
 */
function render(model) {
  const folder = mkdtempSync(join(tmpdir(), 'nnlens-bench-'));
  const out = join(folder, 'scene.json');
  try {
    const { status } = spawnSync(join(build, 'nnlens'), ['render', model, '--expand', '-o', out]);
    if (status !== 0) {
      console.error(`${model}: not drawn`);
    }
    return status === 0 ? JSON.parse(readFileSync(out, 'utf8')) : null;
  } finally {
    rmSync(folder, { recursive: true });
  }
}

function speed() {
  printHead('Model', 'Boxes', 'Width in px', 'nnlens', 'dagre', 'Ratio');
  for (const model of models) {
    const drawing = render(model);
    if (drawing) {
      const { seconds } = runOurs(driver, drawing, RUNS);
      const peer = runDagre(drawing, dagreSeconds);
      const theirs = peer
        ? [milliseconds(peer.seconds), Math.round(peer.seconds / seconds)]
        : ['no result', ''];
      const { nodes, width } = drawing;
      printRow(basename(model), nodes.length, width, milliseconds(seconds), ...theirs);
    }
  }
}

function quality() {
  /** @type {Record<string, ReturnType<typeof measure>[]>} */
  const results = { 'nnlens, as drawn': [], 'nnlens, boxes and edges alone': [], dagre: [] };
  for (const model of models) {
    const drawing = render(model);
    // A tree of weights is a list, which the layout does not place.
    const isGraph = drawing?.edges.some(({ kind }) => kind !== 'tree');
    const peer = drawing && isGraph ? runDagre(drawing, dagreSeconds) : null;
    if (drawing && peer) {
      const drawings = [drawing, runOurs(driver, withoutFrames(drawing), 1), peer];
      Object.values(results).forEach((list, i) => list.push(measure(drawings[i])));
    }
  }
  printHead(`${results.dagre.length} graphs with edges that dagre finishes`, 'Crossings',
    'Crossing pairs of edges', 'Megapixels', 'Overlapping boxes', 'Edges through a box');
  for (const [engine, list] of Object.entries(results)) {
    /** @param {keyof ReturnType<typeof measure>} key */
    const total = (key) => list.reduce((sum, result) => sum + result[key], 0);
    printRow(engine, total('crossings'), total('pairs'), Math.round(total('area') / 1e6),
      total('overlaps'), total('pierced'));
  }
}

function shapes() {
  printHead('Shape', '1,000 boxes', '10,000', '100,000', 'Memory at 100,000', 'Width in px');
  for (const [name, make] of Object.entries(SHAPES)) {
    const runs = [1000, 10000, 100000].map((count) => runOurs(driver, make(count), 2));
    const times = runs.map(({ seconds }) => milliseconds(seconds));
    printRow(name, ...times, `${runs[2].megabytes} MB`, runs[2].width);
  }
}

const print = new Map([speed, quality, shapes].map((each) => [each.name, each])).get(table);
if (print) {
  print();
} else {
  console.error('usage: node bench/layout.mjs BUILD speed|quality|shapes [MODEL...]');
  process.exitCode = 2;
}
