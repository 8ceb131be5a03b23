// The tensor panel, the table of tensors, the badges, and the routes behind them.
import assert from 'node:assert/strict';
import { closeSync, openSync, readFileSync, writeSync } from 'node:fs';
import path from 'node:path';
import { browserTests, clickBox, fixture, nnlens, press, selects } from './support.mjs';

const counting = (count) => Float32Array.from({ length: count }, (_, i) => i);

/**
 * Writes a safetensors file. Each tensor is [type, shape, typed array]; a number in place of the
 * array is that many bytes, which take no room on disk and are zero but for the last four.
 */
function writeTensors(session, tensors) {
  const header = {};
  let size = 0;
  for (const [name, [dtype, shape, data]] of Object.entries(tensors)) {
    header[name] = { dtype, shape, data_offsets: [size, (size += data.byteLength ?? data)] };
  }
  const json = Buffer.from(JSON.stringify(header));
  const length = Buffer.from(new BigUint64Array([BigInt(json.length)]).buffer);
  const file = session.write('model.safetensors', Buffer.concat([length, json]));
  const descriptor = openSync(file, 'r+');
  for (const [name, [, , data]] of Object.entries(tensors)) {
    const bytes = Buffer.from((data.buffer ? data : new Float32Array([42])).buffer);
    const end = 8 + json.length + header[name].data_offsets[1];
    writeSync(descriptor, bytes, 0, bytes.length, end - bytes.length);
  }
  closeSync(descriptor);
  return file;
}

async function choose(page, name) {
  if (!(await page.locator('.tensor-table').isVisible())) {
    await press(page, 'v');
  }
  await page.locator('.tensor-table').getByText(name, { exact: true }).click();
  await selects(page, name);
}

const button = (page, name) => page.getByRole('button', { name, exact: true });
const shows = (page, selector, text) => page.locator(selector, { hasText: text }).first().waitFor();
const pixel = (canvas, x, y) =>
  canvas.evaluate((element, at) => [...element.getContext('2d').getImageData(...at, 1, 1).data], [
    x,
    y,
  ]);

/** Clicks a cell of a picture. */
async function clickCell(canvas, row, column) {
  const position = await canvas.evaluate(
    (element, [y, x]) => ({
      x: ((x + 0.5) * element.clientWidth) / element.width,
      y: ((y + 0.5) * element.clientHeight) / element.height,
    }),
    [row, column],
  );
  await canvas.click({ position });
}

browserTests('tensors', {
  async 'the table fills in, and NaN leads to its place'(session) {
    const broken = counting(2 * 30 * 40).fill(NaN, 1234, 1235);
    const file = writeTensors(session, {
      sound: ['F32', [100], counting(100)],
      broken: ['F32', [2, 30, 40], broken],
    });
    const page = await session.view(file);
    await page.waitForFunction(() => [...window.nnlens.view.boxBadges.values()].join() === 'NaN');
    await press(page, 'v');
    await shows(page, 'footer.survey', '1 with NaN or Inf');
    const cells = page.locator('.tensor-table .list-row').first().locator('> span');
    assert.equal(
      (await cells.allTextContents()).join(),
      'sound,float32,100,400 B,0,99,49.5,28.9,1%',
    );
    await button(page, 'Only NaN or Inf').click();
    await shows(page, 'footer.survey', '1 of 2 tensors');

    await choose(page, 'broken');
    await page.locator('.alarm', { hasText: '1 NaN of 2,400, at [1, 0, 34]' }).click();
    await shows(page, '.exact', '[1, 0, 34]nan');
    await page.getByLabel('Index along axis 0').fill('0');
    await shows(page, '.exact', '[0, 0, 34]34');
    await button(page, 'axis 0').click();
    await page.locator('.grid-scroller').press('ArrowDown');
    await shows(page, '.exact', '[1, 0, 34]nan');
  },

  async 'exact values stay exact'(session) {
    const file = writeTensors(session, {
      ids: ['I64', [2], new BigInt64Array([2n ** 63n - 1n, 1n - 2n ** 63n])],
      waves: ['C64', [1], new Float32Array([0.1, -2])],
    });
    const page = await session.view(file);
    await choose(page, 'ids');
    await shows(page, '.value-grid td', '-9223372036854775807');
    await page.locator('.figures [title="9223372036854775807"]').waitFor();
    await choose(page, 'waves');
    await shows(page, '.value-grid td', '0.1-2j');
  },

  async 'strings stay text'(session) {
    const text = '<img src=x onerror=alert(1)>';
    const header = `{'descr': '<U${text.length}', 'fortran_order': False, 'shape': (1,)}\n`;
    const start = Buffer.from(`\x93NUMPY\x01\0${String.fromCharCode(header.length)}\0`, 'latin1');
    const data = Buffer.from(Uint32Array.from(text, (letter) => letter.codePointAt(0)).buffer);
    const file = session.write('words.npy', Buffer.concat([start, Buffer.from(header), data]));
    const page = await session.view(file);
    await press(page, 'v');
    await page.locator('.tensor-table .list-row').click();
    await shows(page, '.value-grid td', text);
  },

  async 'kernels are found at either end of the shape'(session) {
    const file = writeTensors(session, {
      first: ['F32', [3, 3, 2, 70], counting(3 * 3 * 2 * 70)],
      last: ['F32', [10, 3, 5, 5], counting(750)],
      pointwise: ['F32', [1, 1, 16, 32], counting(512)],
    });
    const page = await session.view(file);
    const tiles = page.locator('.tiles canvas');
    await choose(page, 'first');
    await button(page, 'Next').click();
    await shows(page, '.readout', 'filters 64 to 69 of 70');
    await clickCell(tiles.nth(1), 2, 1);
    await shows(page, '.exact', '[2, 1, 0, 65]1045');

    await choose(page, 'last');
    await shows(page, '.readout', 'Last two axes');
    const expected = [0, 25, 50].map((channel) => Math.round((255 * (681 + channel)) / 749));
    assert.deepEqual(await pixel(tiles.nth(9), 1, 1), [...expected, 255]);

    await choose(page, 'pointwise');
    await clickCell(page.locator('.heat-map canvas'), 3, 20);
    await shows(page, '.exact', '[0, 0, 3, 20]116');
  },

  async 'the heat map zooms down to single values'(session) {
    const values = new Float32Array(1000 * 1000).fill(1).fill(Infinity, 700300, 700301);
    const page = await session.view(writeTensors(session, { w: ['F32', [1000, 1000], values] }));
    await choose(page, 'w');
    const canvas = page.locator('.heat-map canvas');
    for (const hint of ['Click to zoom in', 'Click a value']) {
      await shows(page, '.heat-map', hint);
      const cell = await canvas.evaluate((element) => {
        const { data } = element.getContext('2d').getImageData(0, 0, element.width, element.height);
        const at = data.findIndex((red, i) => i % 4 === 0 && red === 255) / 4;
        return [Math.floor(at / element.width), at % element.width];
      });
      await clickCell(canvas, ...cell);
    }
    await shows(page, '.exact', '[700, 300]inf');
  },

  async 'of a vast tensor only what is in sight travels'(session) {
    const file = writeTensors(session, { vast: ['F32', [5e6, 5000], 1e11] });
    const page = await session.view(file);
    await choose(page, 'vast');
    await shows(page, '.heat-map', 'a sample of');
    await button(page, 'Exact').click();
    await page.locator('.grid-scroller').press('End');
    await shows(page, '.exact', '[4999999, 4999]42');
    await page.locator('.grid-scroller').evaluate((element) => element.scrollTo(0, 0));
    await page.locator('.value-grid th[scope=row]', { hasText: /^0$/ }).waitFor();
    const bytes = await page.evaluate(() =>
      performance.getEntriesByType('resource').reduce((sum, entry) => sum + entry.transferSize, 0),
    );
    assert.ok(bytes > 1000 && bytes < 500e3, `${bytes} bytes`);
  },

  async 'a node shows its weights, and one can be saved'(session) {
    const model = fixture('keras/cnn.h5');
    const page = await session.view(model);
    await clickBox(page, 'conv');
    await page.locator('.glimpse .bars').first().waitFor();
    await page.locator('.inspector .row', { hasText: 'kernel' }).click();
    await page.locator('.tiles').waitFor();
    const name = await page.locator('.heading .name span').textContent();
    const saving = page.waitForEvent('download');
    await page.getByText('Save as .npy').click();
    const extracted = path.join(session.folder, 'kernel.npy');
    nnlens('extract', model, name, '-o', extracted);
    assert.deepEqual(readFileSync(await (await saving).path()), readFileSync(extracted));
  },

  async 'windows outside the tensor, or too large, are refused'(session) {
    const page = await session.view(writeTensors(session, { w: ['F32', [10], counting(10)] }));
    const statusOf = (route, query) =>
      page.evaluate(
        async (words) => (await fetch(window.nnlens.view.source.url(...words))).status,
        [route, { tensor: 0, first: 0, sizes: '2,5', strides: '5,1', height: 1, width: 1, ...query }],
      );
    const huge = '18446744073709551615';
    const faults = [
      { tensor: 1 },
      { first: 1 },
      { first: -1 },
      { sizes: '0,1' },
      { sizes: '2' },
      { sizes: '1,1,1,1,1', strides: '1,1,1,1,1' },
      { strides: `${huge},1` },
      { sizes: `${huge},1`, strides: '0,0' },
    ];
    for (const route of ['texts', 'numbers', 'blocks']) {
      assert.equal(await statusOf(route, {}), 200);
      for (const fault of faults) {
        assert.equal(await statusOf(route, fault), 400, `${route} ${JSON.stringify(fault)}`);
      }
    }
    assert.equal(await statusOf('blocks', { height: 0 }), 400);
    assert.equal(await statusOf('survey', { from: 1 }), 400);
  },
});
