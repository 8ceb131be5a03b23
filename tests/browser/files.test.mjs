import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import path from 'node:path';
import {
  blocks,
  boxOf,
  browserTests,
  clickBox,
  drawn,
  fixture,
  kerasJson,
  panelShows,
  press,
  property,
  safetensors,
  search,
  selects,
} from './support.mjs';

const CNN = fixture('keras/cnn.h5');
const IR = ['small.xml', 'small.bin'].map((name) => fixture(`openvino/${name}`));
const tabs = (page) => page.locator('.file-tab').allTextContents();

async function choose(page, button, files) {
  const chooser = page.waitForEvent('filechooser');
  await page.getByRole('button', { name: button }).click();
  await (await chooser).setFiles(files);
}

browserTests('files', {
  async 'files are chosen, dropped, switched between and closed'(session) {
    const page = await session.visit(await session.start());
    await choose(page, 'Choose files', IR);
    await panelShows(page, 'OpenVINO');
    assert.equal(
      await page.getByRole('button', { name: 'Warnings' }).count(),
      0,
      'the .bin came too',
    );

    await page.evaluate(
      (bytes) => {
        const dataTransfer = new DataTransfer();
        dataTransfer.items.add(new File([new Uint8Array(bytes)], 'dropped ü.h5'));
        document.body.dispatchEvent(new DragEvent('drop', { dataTransfer, bubbles: true }));
      },
      [...readFileSync(CNN)],
    );
    await panelShows(page, 'Keras');
    assert.deepEqual(await tabs(page), ['small', 'dropped ü.h5']);
    await clickBox(page, 'conv');

    await page.getByRole('button', { name: 'small', exact: true }).click();
    await panelShows(page, 'OpenVINO');
    await page.getByRole('button', { name: 'Close small' }).click();
    await selects(page, 'conv');
    await page.getByRole('button', { name: 'Close dropped' }).click();
    await page.getByText('Open a model').waitFor();
  },

  async 'models whose names differ after a dot each keep their side file'(session) {
    const names = ['net_1.0', 'net_1.4'];
    const files = names.flatMap((name) =>
      IR.map((file) => session.write(name + path.extname(file), readFileSync(file))),
    );
    const page = await session.visit(await session.start());
    await choose(page, 'Choose files', files);
    await page.getByRole('button', { name: 'Close net_1.4' }).waitFor();
    await panelShows(page, 'OpenVINO');
    assert.deepEqual(await tabs(page), names);
  },

  async 'a folder opens as one model'(session) {
    const long = `${'deep/'.repeat(30)}größe`;
    IR.forEach((file) => session.write(`model/${long}${path.extname(file)}`, readFileSync(file)));
    const page = await session.visit(await session.start());
    await choose(page, 'Choose a folder', path.join(session.folder, 'model'));
    await panelShows(page, 'OpenVINO');
    assert.equal(await page.getByRole('button', { name: 'Warnings' }).count(), 0);
  },

  async 'a file that does not open says why, and the others still show'(session) {
    const page = await session.view(CNN, session.write('empty.h5', ''));
    await page.getByRole('button', { name: 'empty.h5', exact: true }).click();
    assert.match(await page.locator('.failed').textContent(), /empty\.h5: .*empty/);
  },

  async '--watch reloads, and keeps the folds, the selection and the place'(session) {
    const page = await session.view(session.write('net.json', kerasJson(blocks(40))), '--watch');
    await search(page, 'name=block_9/dense_2', 1);
    await press(page, 'Enter', 'Control+u');
    const before = await boxOf(page, 'block_9/dense_2');
    assert.equal(await property(page, 'units'), '10');

    const longer = [['Dropout', 'extra', ['in'], { rate: 0.1 }], ...blocks(40, 20)];
    longer[1][2] = ['extra'];
    session.write('net.json', kerasJson(longer));
    await page.getByText('net.json changed, and has been reloaded').waitFor();
    await page.locator('.inspector dd:text-is("22")').waitFor();
    await selects(page, 'block_9/dense_2');
    const after = await boxOf(page, 'block_9/dense_2');
    assert.ok(Math.abs(after.y - before.y) < 1 && after.height === before.height);
  },

  async 'a file that is cut short is said to have changed, and reloads once it is whole'(session) {
    const weights = (size) => safetensors({ first: Array(size).fill(1), second: [2] });
    const page = await session.view(session.write('w.safetensors', weights(50_000)));
    session.write('w.safetensors', '');
    await clickBox(page, 'first');
    await page.locator('.banner', { hasText: 'The file has changed' }).waitFor();
    session.write('w.safetensors', weights(3));
    await drawn(page, 2);
    await page.locator('.inspector dd:text-is("12 B")').waitFor();
    assert.ok(await page.locator('.banner').isHidden());
  },

  async 'the page says when nnlens has stopped'(session) {
    const page = await session.view(CNN);
    await panelShows(page, 'Keras');
    await page.evaluate(() => window.nnlens.view.close());
    await session.viewers.pop().stop();
    await page.locator('.banner', { hasText: 'no longer running' }).waitFor();
  },

  async 'diff --view tints the graph and steps through the changes'(session) {
    const layers = (units, last) => [
      ['Dense', 'a', ['in'], { units }],
      ['Dense', 'b', ['a'], { units: 4 }],
      last,
    ];
    const before = session.write(
      'before.json',
      kerasJson(layers(8, ['Dropout', 'drop', ['b'], { rate: 0.5 }])),
    );
    const after = session.write('after.json', kerasJson(layers(9, ['Softmax', 'soft', ['b']])));
    const page = await session.view('diff', before, after, '--view');
    assert.deepEqual(await tabs(page), ['before.json → after.json']);
    await page.getByRole('button', { name: 'Next change' }).click();
    await selects(page, 'a');
    await panelShows(page, 'units: 8 → 9');
    await page.locator('.dock .list-row', { hasText: 'Dropout removed' }).click();
    await selects(page, 'drop');
    const tints = await page.evaluate(() => {
      const { scene, outline, summary } = window.nnlens.view;
      const colorOf = (item) => scene.data.faceColor[scene.data.boxFace[scene.boxOfItem(item)]];
      const tintOf = (item) =>
        Object.keys(summary.tintColors).find((tint) => summary.tintColors[tint] === colorOf(item));
      return Object.fromEntries(
        Array.from({ length: outline.count }, (_, item) => [outline.label(item), tintOf(item)]),
      );
    });
    assert.deepEqual([tints.a, tints.drop, tints.soft], ['changed', 'removed', 'added']);

    // A file that is opened beside it is no comparison.
    await choose(page, 'Open files', CNN);
    await panelShows(page, 'cnn.h5');
    assert.equal(await page.getByRole('button', { name: 'Changes' }).count(), 0);
  },

  async 'diff --view says how far a tensor has moved'(session) {
    const before = session.write('a.safetensors', safetensors({ same: [1], moved: [3, 4] }));
    const after = session.write('b.safetensors', safetensors({ same: [1], moved: [3, 4.5] }));
    const page = await session.view('diff', before, after, '--view');
    await page.getByText('1 change').waitFor();
    await page.getByRole('button', { name: 'Next change' }).click();
    assert.equal(await property(page, 'largest difference'), '0.5');
    assert.equal(await property(page, 'relative L2'), '0.1');
  },
});
