// Times the viewer beside Netron, and prints Markdown tables.
//
//   NETRON_DIR=... node bench/viewer.mjs [MODEL...]
//
// Without NETRON_DIR only nnlens is timed.
// bench/make_keras_models.py makes ResNet50 and DenseNet201 to pass as MODEL.
import { execFileSync } from 'node:child_process';
import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { ROOT, drawn, launchBrowser, settled, startViewer } from '../scripts/browser.mjs';
/** @import { Page } from 'playwright-core' */

const TOOLS = path.join(process.env.SHARED ?? path.join(ROOT, '../shared'), 'tools');
const RUNS = 5;
const VIEWPORT = { width: 1600, height: 1000 };
const ZOOMS = [2, 1, 0.5, 0.31, 0.1, 0.03, 0.01, 0.001, 0];

/** @param {number[]} numbers */
const median = (numbers) => numbers.sort((a, b) => a - b)[numbers.length >> 1];
/** @param {...(string | number)} cells */
const row = (...cells) => console.log(`| ${cells.join(' | ')} |`);
/** @param {...string} titles */
const head = (...titles) =>
  console.log(`\n| ${titles.join(' | ')} |\n|${'---|'.repeat(titles.length)}`);

/**
 * Each run has a browser of its own that is already running, as each of Netron's has.
 * @template T @param {string[]} words @param {(page: Page, milliseconds: number, pid?: number) => Promise<T>} use
 */
async function withViewer(words, use) {
  const browser = await launchBrowser();
  try {
    const page = await browser.newPage({ viewport: VIEWPORT });
    // Until it has finished starting.
    await page.waitForTimeout(1000);
    const start = Date.now();
    const viewer = await startViewer(...words);
    try {
      await page.goto(viewer.url, { waitUntil: 'commit' });
      return await use(page, (await drawn(page)) - start, viewer.pid);
    } finally {
      await viewer.stop();
    }
  } finally {
    await browser.close();
  }
}

/** @param {string} model @returns {{drawn_s?: number, pan_ms?: number, zoom_ms?: number, error?: string}} */
function timeNetron(model) {
  if (!process.env.NETRON_DIR) {
    return { error: 'not run' };
  }
  const run = () =>
    JSON.parse(
      execFileSync(process.execPath, [path.join(TOOLS, 'time-netron.mjs'), model, '300'], {
        cwd: ROOT,
        encoding: 'utf8',
      }),
    );
  const first = run();
  return first.drawn_s < 5 ? [first, run(), run()].sort((a, b) => a.drawn_s - b.drawn_s)[1] : first;
}

/** @param {number | undefined} pid */
const peakMegabytes = (pid) =>
  Number(/VmHWM:\s*(\d+)/.exec(readFileSync(`/proc/${pid}/status`, 'utf8'))?.[1]) / 1000;

/** The server's and the page's together, in MB. @param {Page} page @param {number | undefined} pid */
async function memoryOf(page, pid) {
  const devtools = await page.context().browser()?.newBrowserCDPSession();
  const processes = (await devtools?.send('SystemInfo.getProcessInfo'))?.processInfo ?? [];
  const renderers = processes
    .filter(({ type }) => type === 'renderer')
    .map(({ id }) => peakMegabytes(id));
  return peakMegabytes(pid) + Math.max(...renderers);
}

/** @param {string} label @param {string[]} words @param {string} peerModel */
async function timeOpening(label, words, peerModel) {
  const runs = [];
  for (let run = 0; run < RUNS; run++) {
    runs.push(
      await withViewer(words, async (page, time, pid) => ({
        time,
        memory: await memoryOf(page, pid),
      })),
    );
  }
  const ours = median(runs.map(({ time }) => time)) / 1000;
  const peer = timeNetron(peerModel);
  const ratio = peer.drawn_s ? `${(peer.drawn_s / ours).toFixed(1)}×` : '';
  row(
    label,
    `${ours.toFixed(3)} s`,
    peer.drawn_s ? `${peer.drawn_s} s` : String(peer.error),
    ratio,
    `${Math.round(runs[0].memory)} MB`,
  );
  return peer;
}

/**
 * Runs in the page: a turn of the wheel in each of 60 frames. Gives the times between frames.
 * @param {{scale: number, zooms: boolean}} how a scale of 0 shows the whole model
 */
async function frameTimes({ scale, zooms }) {
  const { camera, scene } = /** @type {any} */ (window).nnlens.view;
  const { width, height } = scene.whole;
  camera.jump(
    scale ? camera.centeredOn(width / 2, height / 2, scale) : camera.fitting(scene.whole),
  );
  const times = [];
  for (let frame = -2, last = 0; frame < 60; frame++) {
    const deltaY = (zooms ? 1 : 10) * (frame % 30 < 15 ? -2 : 2);
    const event = new WheelEvent('wheel', { deltaY, ctrlKey: zooms, clientX: 640, clientY: 500 });
    document.querySelector('.surface')?.dispatchEvent(event);
    await new Promise(requestAnimationFrame);
    times.push(performance.now() - last);
    last = performance.now();
  }
  return times.slice(2);
}

/** @param {Page} page */
async function timeFrames(page) {
  await page.waitForTimeout(1000);
  for (const scale of ZOOMS) {
    const pan = median(await page.evaluate(frameTimes, { scale, zooms: false }));
    const zoom = median(await page.evaluate(frameTimes, { scale, zooms: true }));
    row(
      `nnlens, 100,000 operations, ${scale ? `at ${scale * 100}%` : 'whole'}`,
      `${pan.toFixed(1)} ms`,
      `${zoom.toFixed(1)} ms`,
    );
  }
}

/** @param {Page} page */
async function timeActions(page) {
  /** @param {string} key */
  const press = (key) => page.keyboard.press(key);
  /** @param {string} selector */
  const appears = (selector) =>
    page.waitForFunction((wanted) => document.querySelector(wanted) !== null, selector);
  /** @type {Record<string, () => Promise<unknown>>} */
  const actions = {
    'Open the table of layers': () => press('l').then(() => appears('.table .list-row')),
    'Sort it by name': () => page.locator('.table-head button').first().dispatchEvent('click'),
    'Open the outline': () => press('o').then(() => appears('.twisty')),
    Search: () =>
      page
        .getByRole('searchbox')
        .fill('type:MatMul layers.1500.')
        .then(() => appears('.search .list-row')),
    'Go to a hit': () => press('Enter').then(() => appears('.inspector .operand')),
    'Trace upstream': () => press('[').then(() => appears('.inspector [aria-pressed=true]')),
    'Show names': () => press('Control+u').then(() => settled(page)),
    'Fold all': () => press('c').then(() => settled(page)),
  };
  for (const [name, act] of Object.entries(actions)) {
    const start = performance.now();
    await act();
    row(name, `${Math.round(performance.now() - start)} ms`);
    await settled(page);
  }
}

const folder = mkdtempSync(path.join(tmpdir(), 'nnlens-bench-'));
/** @param {number} operations */
function languageModel(operations) {
  const file = path.join(folder, `llm-${operations}.xml`);
  execFileSync(path.join(TOOLS, 'make-llm-ir'), [String(operations), file], { stdio: 'ignore' });
  return file;
}

try {
  const cnn = path.join(ROOT, 'tests/fixtures/keras/cnn.h5');
  const [small, medium, huge] = [1000, 3000, 100_000].map(languageModel);
  head(
    'From the command to the first frame',
    'nnlens',
    'Netron',
    'Ratio',
    'Peak memory of nnlens and its page',
  );
  const peer = await timeOpening('small CNN', [cnn], cnn);
  for (const model of process.argv.slice(2)) {
    await timeOpening(path.basename(model), [model], model);
  }
  await timeOpening('3,000 operations, expanded', [medium, '--expand'], medium);
  await timeOpening('100,000 operations, expanded; Netron has 1,000', [huge, '--expand'], small);

  await withViewer([huge, '--expand'], async (page) => {
    head('Median frame', 'Pan', 'Zoom');
    row(
      'Netron, small CNN',
      ...[peer.pan_ms, peer.zoom_ms].map((time) => (time ? `${time} ms` : 'not run')),
    );
    await timeFrames(page);
    head('At 100,000 operations, expanded', 'Time');
    await timeActions(page);
  });
} finally {
  rmSync(folder, { recursive: true });
}
