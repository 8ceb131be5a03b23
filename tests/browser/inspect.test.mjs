import assert from 'node:assert/strict';
import {
  boxOf,
  brightBoxes,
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
  settled,
} from './support.mjs';

const CNN = fixture('keras/cnn.h5');
const dense = (name, from) => ['Dense', name, [from], { units: 8 }];
const FORK = kerasJson([
  dense('stem', 'in'),
  dense('left', 'stem'),
  dense('right', 'stem'),
  ['Add', 'join', ['left', 'right']],
]);

/** The canvas's colour at a point of the window. */
function pixelAt(page, x, y) {
  return page.evaluate(
    ([left, top]) => {
      const canvas = document.querySelector('.surface canvas');
      const corner = canvas.getBoundingClientRect();
      return [...canvas.getContext('2d').getImageData(left - corner.x, top - corner.y, 1, 1).data];
    },
    [x, y],
  );
}

browserTests('inspecting', {
  async 'a click on a convolution shows its attributes and the values of its kernel'(session) {
    const page = await session.view(CNN);
    await panelShows(page, 'Keras');
    await clickBox(page, 'conv');
    await selects(page, 'conv');
    assert.equal(await property(page, 'filters'), '4');
    assert.equal(await property(page, 'kernel_size'), '[3, 3]');
    assert.equal(await property(page, 'padding'), 'valid');
    await page.locator('.inspector .row', { hasText: 'kernel' }).click();
    await panelShows(page, 'Tensor');
    assert.equal(await property(page, 'shape'), '3×3×1×4');
    assert.equal(await property(page, 'elements'), '36');
    await page.getByRole('button', { name: 'Exact' }).click();
    const { tensors } = JSON.parse(nnlens('dump', '--stats', CNN));
    const { head } = tensors.find(({ name }) => name.endsWith('conv/kernel'));
    const first = await page.locator('.value-grid td', { hasText: /\d/ }).first().textContent();
    assert.equal(Math.fround(Number(first)), Math.fround(head[0]));
  },

  async 'boxes are painted in the colours of the theme'(session) {
    const page = await session.view(CNN);
    const { x, y } = await boxOf(page, 'conv');
    const [band, ground] = [await pixelAt(page, x + 6, y + 10), await pixelAt(page, x - 60, y)];
    assert.ok(band[2] > band[0] + 20, `a convolution is blue, not ${band}`);
    assert.ok(ground[0] > 240);
    await press(page, 't');
    assert.ok((await pixelAt(page, x - 60, y))[0] < 40);
    const dark = await session.view(CNN, '--theme', 'dark');
    assert.equal(await dark.locator('html').getAttribute('data-theme'), 'dark');
  },

  async 'a click on an edge shows the value, and leads to its consumers'(session) {
    const page = await session.view(session.write('fork.json', FORK));
    const { x, y, width, height } = await boxOf(page, 'stem');
    await page.mouse.click(x + width / 2, y + height + 8);
    await panelShows(page, 'Used by 2');
    assert.equal(await property(page, 'shape'), '?×8');
    assert.equal(
      await page.evaluate(() => window.nnlens.view.selectedRoutes.filter(Boolean).length),
      2,
    );
    await page.locator('.inspector .row', { hasText: 'right' }).click();
    await selects(page, 'right');
  },

  async 'the arrow keys walk along edges and across branches'(session) {
    const page = await session.view(session.write('fork.json', FORK));
    await press(page, 'ArrowDown', 'ArrowDown');
    await selects(page, 'stem');
    const isInOrder = (await boxOf(page, 'left')).x < (await boxOf(page, 'right')).x;
    await press(page, 'ArrowDown', 'ArrowLeft');
    await selects(page, isInOrder ? 'left' : 'right');
    await press(page, 'ArrowRight');
    await selects(page, isInOrder ? 'right' : 'left');
    await press(page, 'ArrowDown');
    await selects(page, 'join');
  },

  async 'a trace leaves bright only what is upstream or downstream'(session) {
    const page = await session.view(session.write('fork.json', FORK));
    await clickBox(page, 'left');
    await press(page, '[');
    assert.deepEqual(await brightBoxes(page), ['left', 'stem']);
    await press(page, ']');
    assert.deepEqual(await brightBoxes(page), ['join', 'left']);
    await press(page, 'Escape');
    assert.equal(await page.evaluate(() => window.nnlens.view.emphasis), null);
  },

  async 'the address holds the selection, and Back works'(session) {
    const page = await session.view(CNN);
    await clickBox(page, 'conv');
    await clickBox(page, 'pool');
    await selects(page, 'pool');
    const second = await session.visit(page.url());
    await selects(second, 'pool');
    await page.goBack();
    await selects(page, 'conv');
    await page.goBack();
    await panelShows(page, 'Keras');
    await page.goForward();
    await selects(page, 'conv');
    const stray = await session.visit(`${page.url().split('#')[0]}#graph=7&node=999`);
    await drawn(stray);
    await panelShows(stray, 'Keras');
  },

  async 'the table of layers sorts, and is linked to the graph both ways'(session) {
    const page = await session.view(CNN);
    await press(page, 'l');
    await page.getByRole('button', { name: 'Parameters' }).click();
    const first = page.locator('.dock .list-row').first();
    assert.deepEqual(await first.locator('> span').allTextContents(), [
      'scores',
      'Dense',
      '?×10',
      '2,010',
      '2.00 k',
    ]);
    await first.click();
    await selects(page, 'scores');
    await settled(page);
    await clickBox(page, 'flatten');
    assert.match(await page.locator('.dock [aria-selected=true]').textContent(), /^flatten/);
  },

  async 'a warning stands beside its node, and in a list that leads to it'(session) {
    const model = kerasJson([dense('stem', 'in'), ['Mystery', 'odd', ['stem']]]);
    const page = await session.view(session.write('odd.json', model));
    await press(page, 'w');
    await page.locator('.dock button.note', { hasText: 'Mystery' }).first().click();
    await selects(page, 'odd');
    assert.match(await page.locator('.inspector .note').first().textContent(), /Mystery/);
  },

  async 'weights without a graph are a tree that folds'(session) {
    const tensors = { 'a.weight': [1, 2, 3], 'a.bias': [4], 'b.weight': [5, 6], 'b.bias': [7] };
    const page = await session.view(session.write('w.safetensors', safetensors(tensors)));
    await clickBox(page, 'a/weight');
    await selects(page, 'a.weight');
    assert.equal(await property(page, 'size'), '12 B');
    await clickBox(page, 'a');
    assert.equal(await boxOf(page, 'a/weight'), null);
    await press(page, 'ArrowDown', 'ArrowDown');
    await selects(page, 'b.bias');
  },

  async 'a compressed weight leads to the tensor that it is unpacked from'(session) {
    const page = await session.view(fixture('openvino/small.xml'));
    await search(page, 'type=MatMul', 1);
    await press(page, 'Enter');
    await page.locator('.inspector .operand .row', { hasText: 'dense8' }).first().click();
    await panelShows(page, 'Tensor ·');
    assert.equal(await property(page, 'element type'), 'uint8');
  },

  async 'integers keep all their digits'(session) {
    const model = kerasJson([['Dropout', 'drop', ['in'], { rate: 0.5, seed: 'SEED' }]]);
    const page = await session.view(
      session.write('seed.json', model.replace('"SEED"', '9007199254740993')),
    );
    await clickBox(page, 'drop');
    assert.equal(await property(page, 'seed'), '9007199254740993');
  },

  async 'the sheet lists the shortcuts'(session) {
    const page = await session.view(CNN);
    await press(page, '?');
    assert.match(await page.locator('dialog[open]').textContent(), /AttributesCtrlD/);
    await press(page, 'Escape');
    assert.equal(await page.locator('dialog[open]').count(), 0);
  },
});
