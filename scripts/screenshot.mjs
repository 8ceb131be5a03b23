// Makes docs/images/viewer.png: the viewer on the sample model, with a convolution selected.
import path from 'node:path';
import { ROOT, clickBox, drawn, launchBrowser, settled, startViewer } from './browser.mjs';

const browser = await launchBrowser();
const viewer = await startViewer(path.join(ROOT, 'samples/resnet.h5'));
try {
  const page = await browser.newPage({
    viewport: { width: 1440, height: 790 },
    deviceScaleFactor: 1.5,
  });
  await page.goto(viewer.url);
  await drawn(page);
  await page.getByRole('button', { name: 'Outline' }).click();
  await settled(page);
  await clickBox(page, 'stem');
  await page.locator('.inspector .row', { hasText: 'kernel' }).click();
  await page.locator('.inspector .tensor canvas').first().waitFor();
  await page.mouse.move(0, 0);
  await page.waitForTimeout(1000);
  await page.screenshot({ path: path.join(ROOT, 'docs/images/viewer.png') });
} finally {
  await viewer.stop();
  await browser.close();
}
