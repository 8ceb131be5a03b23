import assert from 'node:assert/strict';
import {
  blocks,
  boxOf,
  brightBoxes,
  browserTests,
  clickBox,
  drawn,
  fixture,
  kerasJson,
  press,
  search,
  selects,
  settled,
} from './support.mjs';

const viewBlocks = (session, ...flags) =>
  session.view(session.write('blocks.json', kerasJson(blocks(40))), ...flags);
const camera = (page) => page.evaluate(() => window.nnlens.view.camera.target);

function assertNear(actual, expected) {
  assert.ok(Math.abs(actual - expected) < 1, `${actual} is not near ${expected}`);
}

function assertInSight(box) {
  assert.ok(box.x > 0 && box.x < 1020 && box.y > 46 && box.y < 1000, JSON.stringify(box));
}

browserTests('getting about', {
  async 'a scope unfolds and folds where it is'(session) {
    const page = await viewBlocks(session);
    assert.equal(await boxOf(page, 'block_3/dense_0'), null);
    const folded = await boxOf(page, 'block_3');
    await clickBox(page, 'block_3');
    const open = await boxOf(page, 'block_3');
    assertNear(open.x, folded.x);
    assertNear(open.y, folded.y);
    assertInSight(await boxOf(page, 'block_3/dense_0'));
    await page.waitForTimeout(600); // or it would be a double click
    await clickBox(page, 'block_3');
    assertNear((await boxOf(page, 'block_3')).x, folded.x);
    assert.equal(await boxOf(page, 'block_3/dense_0'), null);
  },

  async 'a search marks its hits, and opens the scopes around the one that is chosen'(session) {
    const page = await viewBlocks(session);
    await press(page, 'Control+f');
    assert.deepEqual(await search(page, 'type:Dense units=13 /block_3[12]/', 2), [
      'block_31/dense_5',
      'block_32/dense_5',
    ]);
    assert.deepEqual(await brightBoxes(page), ['block_31', 'block_32']);
    await press(page, 'ArrowDown', 'ArrowDown', 'Enter');
    await selects(page, 'block_32/dense_5');
    assertInSight(await boxOf(page, 'block_32/dense_5'));
    await page.getByRole('searchbox').fill('/(/');
    await page.locator('.search .error', { hasText: 'regular expression' }).waitFor();
  },

  async 'toggles keep the selected node in its place'(session) {
    const page = await viewBlocks(session, '--expand');
    await search(page, 'name=block_20/dense_7', 1);
    await press(page, 'Enter');
    let before = await boxOf(page, 'block_20/dense_7');
    for (const key of ['Control+u', 'Control+d', 'Control+i', 'Control+k']) {
      const shape = () => page.evaluate(() => window.nnlens.view.scene.whole);
      const whole = await shape();
      await press(page, key);
      const after = await boxOf(page, 'block_20/dense_7');
      assert.notDeepEqual(await shape(), whole);
      assertNear(after.x + after.width / 2, before.x + before.width / 2);
      assertNear(after.y, before.y);
      before = after;
    }
  },

  async 'the outline folds with the graph'(session) {
    const page = await viewBlocks(session);
    await press(page, 'o', 'ArrowDown', 'ArrowDown', 'ArrowRight', 'ArrowDown');
    await selects(page, 'block_1/dense_0');
    assertInSight(await boxOf(page, 'block_1/dense_0'));
    await press(page, 'e');
    assert.ok(await boxOf(page, 'block_39/add'));
    assert.ok((await page.locator('.dock .list-row').count()) < 50, 'only the rows in sight exist');
  },

  async 'the mouse pans and zooms, and so does the minimap'(session) {
    const page = await viewBlocks(session, '--expand');
    const start = await boxOf(page, 'block_0/dense_2');
    await page.mouse.move(200, 600);
    await page.mouse.down();
    await page.mouse.move(230, 560, { steps: 3 });
    await page.mouse.up();
    await page.mouse.wheel(0, 50);
    await settled(page);
    const moved = await boxOf(page, 'block_0/dense_2');
    assertNear(moved.x, start.x + 30);
    assertNear(moved.y, start.y - 90);

    await page.mouse.move(Math.round(moved.x), Math.round(moved.y));
    await page.keyboard.down('Control');
    await page.mouse.wheel(0, -100);
    await page.keyboard.up('Control');
    await settled(page);
    const zoomed = await boxOf(page, 'block_0/dense_2');
    assert.ok(zoomed.width > moved.width * 1.2);
    assertNear(zoomed.y, moved.y);

    await page.locator('.minimap').click();
    const { y } = await camera(page);
    const height = await page.evaluate(() => window.nnlens.view.scene.whole.height);
    assert.ok(Math.abs(y / height - 0.5) < 0.02);
    await press(page, 'f');
    assertInSight(await boxOf(page, 'block_0/dense_0'));
    assertInSight(await boxOf(page, 'block_39/add'));
  },

  async 'two fingers zoom'(session) {
    const page = await session.visit(await session.start(fixture('keras/cnn.h5')), {
      hasTouch: true,
    });
    await drawn(page);
    const { scale } = await camera(page);
    const devtools = await page.context().newCDPSession(page);
    const touch = (type, ...xs) =>
      devtools.send('Input.dispatchTouchEvent', {
        type,
        touchPoints: xs.map((x, id) => ({ x, y: 400, id })),
      });
    await touch('touchStart', 450, 550);
    await touch('touchMove', 400, 600);
    await touch('touchEnd');
    await settled(page);
    assertNear(100 * (await camera(page)).scale, 200 * scale);
  },

  async 'a nested graph opens on its own, with a way back'(session) {
    const page = await session.view(fixture('openvino/loop.xml'));
    await search(page, 'type=Loop', 1);
    await press(page, 'Enter');
    await page.getByTitle('Show this graph on its own').click();
    await page.locator('.inspector .kind', { hasText: 'Nested graph' }).waitFor();
    await page.locator('.breadcrumb').waitFor();
    assert.equal(await boxOf(page, 'loop'), null);
    assert.match(page.url(), /in=1/);
    await page.locator('.breadcrumb button').click();
    await page.locator('.breadcrumb').waitFor({ state: 'hidden' });
    assert.ok(await boxOf(page, 'loop'));
  },
});
