import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import path from 'node:path';
import { pathToFileURL } from 'node:url';
import { inflateSync } from 'node:zlib';
import {
  blocks,
  boxOf,
  browserTests,
  clickBox,
  drawn,
  fixture,
  kerasJson,
  nnlens,
  panelShows,
  press,
  property,
  safetensors,
  search,
  selects,
} from './support.mjs';

const CNN = fixture('keras/cnn.h5');
const MARKUP = `<img src=x onerror=alert(1)>"'<\\script><!--&amp;]]>`;
const CLOSERS = `</script></style></text><script>alert(2)</script>${MARKUP}`;

const QUERIES = [
  'conv',
  'CONV_2',
  'relu',
  'type:Conv2D filters=8',
  'type=conv2d',
  'type!=Dense',
  '-type:Conv',
  'name:c*2',
  '/^(pool|norm)$/',
  'name:"conv_"',
  'category:pooling',
  'dtype:float32',
  'dtype:int',
  'shape:5x5',
  'shape=?,200',
  'shape:3×3×*×8',
  'tensor:gamma',
  'attr:rate',
  'kernel_size=3',
  'kernel_size=[3,3]',
  'pool_size:2',
  'rate=0.25',
  'rate<0.3',
  'filters>=8',
  'filters!=8',
  'params>1k',
  'macs<=3600',
  'padding=same',
  'use_bias=true',
  'class_name:Glorot',
  'activation:/relu|softmax/',
  'nothing_like_it',
];

function render(session, model, name, ...flags) {
  const file = path.join(session.folder, name);
  nnlens('render', model, '-o', file, ...flags);
  return file;
}

async function openExport(session, model, ...flags) {
  const page = await session.visit(
    pathToFileURL(render(session, model, 'export.html', ...flags)).href,
  );
  await drawn(page);
  return page;
}

async function download(page, label) {
  const started = page.waitForEvent('download');
  await page.getByRole('button', { name: 'Export' }).click();
  await page.getByRole('menuitem', { name: label }).click();
  const file = await started;
  return { name: file.suggestedFilename(), bytes: readFileSync(await file.path()) };
}

function hostileModel(session) {
  const layers = [
    [
      'Dense',
      MARKUP,
      ['in'],
      { units: 2, activation: CLOSERS, [CLOSERS]: { [MARKUP]: [CLOSERS] } },
    ],
    [CLOSERS, `2${MARKUP}`, [MARKUP], { ['__proto__']: MARKUP }],
  ];
  return session.write(`${MARKUP}.json`, kerasJson(layers, CLOSERS));
}

async function assertOnlyText(page) {
  await panelShows(page, CLOSERS);
  await clickBox(page, MARKUP);
  await selects(page, MARKUP);
  assert.equal(await property(page, 'activation'), CLOSERS);
  await page.locator('.inspector summary').first().click();
  for (const key of ['o', 'l', 'w']) {
    await press(page, key);
    await page.locator('.dock-body', { hasText: '<img src=x' }).waitFor();
    assert.equal(await page.locator('img, body script').count(), 0);
  }
  assert.deepEqual(await search(page, 'onerror', 2), [MARKUP, `2${MARKUP}`]);
  assert.ok((await page.title()).startsWith(MARKUP));
  assert.equal(await page.locator('img, body script').count(), 0);
}

browserTests('exports', {
  async 'the viewer exports what render does'(session) {
    const page = await session.view(CNN);
    await press(page, 'Control+u', 't');
    for (const [label, name] of [
      ['SVG', 'cnn.svg'],
      ['PNG', 'cnn.png'],
      ['HTML', 'cnn.html'],
    ]) {
      const saved = await download(page, label);
      assert.equal(saved.name, name);
      assert.ok(
        saved.bytes.equals(readFileSync(render(session, CNN, name, '--names', '--theme', 'dark'))),
        name,
      );
    }
    assert.equal((await download(page, 'PDF')).bytes.subarray(0, 5).toString(), '%PDF-');
  },

  async 'an exported page searches, unfolds and inspects without a server'(session) {
    const page = await openExport(session, session.write('blocks.json', kerasJson(blocks(40))));
    assert.equal(await boxOf(page, 'block_30/dense_4'), null);
    await search(page, 'units=12 block_30', 1);
    await press(page, 'Enter');
    await selects(page, 'block_30/dense_4');
    assert.equal(await property(page, 'units'), '12');
    const { width } = await boxOf(page, 'block_30/dense_4');
    await press(page, '+');
    assert.ok((await boxOf(page, 'block_30/dense_4')).width > width);
    await press(page, 'c');
    assert.equal(await boxOf(page, 'block_30/dense_4'), null);
    await page.goBack();
    await panelShows(page, 'Keras');
  },

  async 'an exported page finds what the server finds'(session) {
    const findAll = (page) =>
      page.evaluate(async (queries) => {
        const hits = (query) => window.nnlens.view.source.search(query);
        return Object.fromEntries(
          await Promise.all(queries.map(async (query) => [query, await hits(query)])),
        );
      }, QUERIES);
    const expected = await findAll(await session.view(CNN));
    assert.ok(Object.values(expected).filter((hits) => hits.length > 0).length > 25);
    assert.deepEqual(await findAll(await openExport(session, CNN)), expected);
  },

  async 'an exported page holds neither values nor the path'(session) {
    const model = session.write('w.safetensors', safetensors({ secret: Array(64).fill(1234.5) }));
    const html = readFileSync(render(session, model, 'w.html'), 'utf8');
    const replies = [...html.matchAll(/data-reply="\w+">([^<]*)/g)].map(([, text]) =>
      inflateSync(Buffer.from(text, 'base64')),
    );
    const all = Buffer.concat([Buffer.from(html), ...replies]);
    assert.ok(all.includes('secret'));
    for (const leak of ['1234.5', Buffer.from(new Float32Array([1234.5]).buffer), session.folder]) {
      assert.ok(!all.includes(leak));
    }
  },

  async 'hostile markup is text in the viewer'(session) {
    await assertOnlyText(await session.view(hostileModel(session), '--names', '--attributes'));
  },

  async 'hostile markup is text in an exported page'(session) {
    await assertOnlyText(await openExport(session, hostileModel(session)));
  },

  async 'hostile markup is text in a tree of tensors'(session) {
    const model = session.write(
      'w.safetensors',
      safetensors({ [MARKUP]: [1, NaN] }, { [CLOSERS]: CLOSERS }),
    );
    const page = await session.view(model);
    assert.equal(await property(page, CLOSERS), CLOSERS);
    await clickBox(page, MARKUP);
    await selects(page, MARKUP);
    assert.equal(await page.locator('img, body script').count(), 0);
  },

  async 'hostile markup is text in an SVG'(session) {
    const svg = render(session, hostileModel(session), 'hostile.svg', '--names', '--attributes');
    const page = await session.visit(pathToFileURL(svg).href);
    assert.equal(await page.locator('script, img, parsererror').count(), 0);
    const texts = await page.locator('text').allTextContents();
    assert.ok(texts.some((text) => text.startsWith('<img src=x')));
    assert.ok(texts.some((text) => text.startsWith('</script>')));
  },
});
