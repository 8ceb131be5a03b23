// What the browser tests share: one Chromium for each test file, pages that may not log errors or
// leave their server, and small models written as Keras's JSON or as safetensors.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { describe, after, before, it } from 'node:test';
import {
  NNLENS,
  ROOT,
  drawn,
  launchBrowser,
  settled,
  startViewer,
} from '../../scripts/browser.mjs';

export { boxOf, clickBox, drawn, settled } from '../../scripts/browser.mjs';

export const fixture = (name) => path.join(ROOT, 'tests/fixtures', name);
export const nnlens = (...words) =>
  execFileSync(NNLENS, words, { encoding: 'utf8', stdio: 'pipe' });

/** What one test has opened and written. All of it is checked and removed afterwards. */
class Session {
  folder = mkdtempSync(path.join(tmpdir(), 'nnlens-test-'));
  problems = [];
  viewers = [];
  contexts = [];

  constructor(browser) {
    this.browser = browser;
  }

  write(name, content) {
    const file = path.join(this.folder, name);
    mkdirSync(path.dirname(file), { recursive: true });
    writeFileSync(file, content);
    return file;
  }

  async visit(url, options = {}) {
    const context = await this.browser.newContext({
      viewport: { width: 1400, height: 1000 },
      ...options,
    });
    this.contexts.push(context);
    const page = await context.newPage();
    page.on('pageerror', (error) => this.problems.push(error.stack));
    page.on(
      'dialog',
      (dialog) => this.problems.push(`dialog: ${dialog.message()}`) && dialog.dismiss(),
    );
    page.on('console', (message) => {
      if (message.type() === 'error' && !message.text().startsWith('Failed to load resource')) {
        this.problems.push(message.text());
      }
    });
    page.on('request', (request) => {
      if (!request.url().startsWith(url.split('#')[0]) && !/^(data|blob):/.test(request.url())) {
        this.problems.push(`request: ${request.url()}`);
      }
    });
    await page.goto(url);
    return page;
  }

  async start(...words) {
    const viewer = await startViewer(...words);
    this.viewers.push(viewer);
    return viewer.url;
  }

  /** Runs nnlens with these arguments, and gives its page once the graph is drawn. */
  async view(...words) {
    const page = await this.visit(await this.start(...words));
    await drawn(page);
    return page;
  }

  async end() {
    for (const page of this.contexts.flatMap((context) => context.pages())) {
      this.problems.push(...(await page.locator('.notice.error').allTextContents()));
    }
    await Promise.all(this.contexts.map((context) => context.close()));
    await Promise.all(this.viewers.map((viewer) => viewer.stop()));
    rmSync(this.folder, { recursive: true });
  }
}

/** `tests` maps each test's name to a function that takes a Session. */
export function browserTests(title, tests) {
  describe(title, () => {
    let browser;
    before(async () => (browser = await launchBrowser()));
    after(() => browser.close());
    for (const [name, run] of Object.entries(tests)) {
      it(name, async () => {
        const session = new Session(browser);
        try {
          await run(session);
        } finally {
          await session.end();
        }
        assert.deepEqual(session.problems, []);
      });
    }
  });
}

export async function press(page, ...keys) {
  for (const key of keys) {
    await page.keyboard.press(key);
    await settled(page);
  }
}

/** Waits until the side panel has this text. */
export const panelShows = (page, text) =>
  page.locator('.inspector .page', { hasText: text }).waitFor();

/** Waits until the side panel is about the node, value or tensor with this name. */
export const selects = (page, name) =>
  page.locator('.inspector .heading').getByText(name, { exact: true }).first().waitFor();

/** The side panel's value for an attribute or property. */
export const property = (page, name) =>
  page
    .locator(`.inspector dt:text-is(${JSON.stringify(name)}) + dd`)
    .first()
    .textContent();

/** Types a query and gives the names of the hits, once the box says that there are `count`. */
export async function search(page, query, count) {
  await page.getByRole('searchbox').fill(query);
  await page.getByText(new RegExp(`^${count} hits?$`)).waitFor();
  await settled(page);
  return page.locator('.search .list-row .grow').allTextContents();
}

/** The paths of the boxes that a search or a trace picks out. */
export async function brightBoxes(page) {
  await page.waitForFunction(() => Boolean(window.nnlens.view.emphasis));
  return page.evaluate(() => {
    const { scene, outline, emphasis } = window.nnlens.view;
    const items = [...scene.data.boxItem].filter(
      (item, box) => emphasis.boxes[box] && item < outline.count,
    );
    return items.map((item) => outline.path(item)).sort();
  });
}

/** Each layer is [type, name, names of its inputs, configuration]. The input is called "in". */
export function kerasJson(layers, name = 'net') {
  const input = ['InputLayer', 'in', [], { batch_input_shape: [null, 8], dtype: 'float32' }];
  const entries = [input, ...layers].map(([type, layer, inputs, config]) => ({
    class_name: type,
    name: layer,
    config: { name: layer, ...config },
    inbound_nodes: inputs.length > 0 ? [inputs.map((from) => [from, 0, 0, {}])] : [],
  }));
  const config = {
    name,
    layers: entries,
    input_layers: [['in', 0, 0]],
    output_layers: [[layers.at(-1)[1], 0, 0]],
  };
  return JSON.stringify({
    class_name: 'Functional',
    config,
    keras_version: '2.15.0',
    backend: 'tensorflow',
  });
}

/** A chain of residual blocks in scopes, long enough to open folded. */
export function blocks(count, units = 8) {
  return Array.from({ length: count }, (_, i) => {
    const from = i === 0 ? 'in' : `block_${i - 1}/add`;
    const denses = Array.from({ length: 30 }, (_, j) => [
      'Dense',
      `block_${i}/dense_${j}`,
      [j === 0 ? from : `block_${i}/dense_${j - 1}`],
      { units: j === 29 ? 8 : units + j },
    ]);
    return [...denses, ['Add', `block_${i}/add`, [from, `block_${i}/dense_29`]]];
  }).flat();
}

/** `tensors` maps names to lists of numbers. */
export function safetensors(tensors, metadata = {}) {
  const header = { __metadata__: metadata };
  let size = 0;
  for (const [name, values] of Object.entries(tensors)) {
    header[name] = {
      dtype: 'F32',
      shape: [values.length],
      data_offsets: [size, (size += 4 * values.length)],
    };
  }
  const json = Buffer.from(JSON.stringify(header));
  const parts = [
    new BigUint64Array([BigInt(json.length)]),
    new Float32Array(Object.values(tensors).flat()),
  ];
  return Buffer.concat([Buffer.from(parts[0].buffer), json, Buffer.from(parts[1].buffer)]);
}
