// Starts Chromium and the viewer, for the browser tests, the benchmark and the screenshot.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync } from 'node:fs';
import path from 'node:path';
import { createInterface } from 'node:readline';
import { fileURLToPath } from 'node:url';
import { chromium } from 'playwright-core';
/** @import { Page } from 'playwright-core' */

export const ROOT = fileURLToPath(new URL('..', import.meta.url));
export const NNLENS = path.resolve(process.env.NNLENS ?? path.join(ROOT, 'build/nnlens'));

// Nothing leaves this machine.
const FLAGS = [
  '--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1',
  '--no-proxy-server',
  '--disable-background-networking',
  '--disable-component-update',
  '--disable-sync',
  '--no-first-run',
];

/** $CHROMIUM, or `chromium` on the PATH. @param {string[]} [flags] */
export function launchBrowser(flags = []) {
  const folders = (process.env.PATH ?? '').split(path.delimiter);
  const executablePath =
    process.env.CHROMIUM ?? folders.map((folder) => path.join(folder, 'chromium')).find(existsSync);
  // In the plain C locale Chromium cannot open a file whose name is not ASCII.
  const env = { ...process.env, LC_ALL: 'C.UTF-8' };
  return chromium.launch({ executablePath, env, args: [...FLAGS, ...flags] });
}

/** Runs nnlens with these arguments until it has printed the viewer's address. @param {...string} words */
export async function startViewer(...words) {
  const child = spawn(NNLENS, [...words, '--port', '0', '--no-browser']);
  // A script that fails should not leave it running.
  const abandon = () => child.kill();
  process.on('exit', abandon);
  child.on('close', () => process.off('exit', abandon));
  let errors = '';
  child.stderr.on('data', (text) => (errors += text));
  const closed = once(child, 'close');
  const [url] = await Promise.race([once(createInterface(child.stdout), 'line'), closed]);
  if (typeof url !== 'string') {
    throw new Error(`nnlens did not start: ${errors}`);
  }
  async function stop() {
    child.kill('SIGINT');
    const [status, signal] = await closed;
    if (status !== 0) {
      throw new Error(`nnlens ended with ${status ?? signal}: ${errors}`);
    }
  }
  return { url, pid: child.pid, stop };
}

/**
 * Waits until the page has drawn that many views, and gives the time of the last, as Date.now would.
 * @param {Page} page
 * @returns {Promise<number>}
 */
export function drawn(page, count = 1) {
  /** @param {number} wanted */
  const wait = (wanted) =>
    new Promise((resolve) => {
      new PerformanceObserver(() => {
        const mark = performance.getEntriesByName('graph-drawn')[wanted - 1];
        if (mark) {
          resolve(performance.timeOrigin + mark.startTime);
        }
      }).observe({ type: 'mark', buffered: true });
    });
  return page.evaluate(wait, count);
}

/** Waits until the camera and the page have come to rest. @param {Page} page */
export function settled(page) {
  return page.evaluate(async () => {
    const { nnlens } = /** @type {any} */ (window);
    for (let calm = 0; calm < 3;) {
      await new Promise(requestAnimationFrame);
      calm = nnlens.view?.camera.isFlying || document.querySelector('.notice.late') ? 0 : calm + 1;
    }
  });
}

/**
 * Where the box of the node or scope with this path is in the window, or null if it has none.
 * @param {Page} page @param {string} name
 * @returns {Promise<{x: number, y: number, width: number, height: number} | null>}
 */
export function boxOf(page, name) {
  return page.evaluate((wanted) => {
    const { outline, scene, camera } = /** @type {any} */ (window).nnlens.view;
    /** @param {number} item */
    const isWanted = (item) => item < outline.count && outline.path(item) === wanted;
    const box = scene.data.boxItem.findIndex(isWanted);
    const corner = document.querySelector('.surface')?.getBoundingClientRect();
    if (box < 0 || !corner) {
      return null;
    }
    const { x, y, width, height } = camera.toScreen(scene.rect(box));
    return { x: corner.x + x, y: corner.y + y, width, height };
  }, name);
}

/** Clicks a box on its title. @param {Page} page @param {string} name */
export async function clickBox(page, name) {
  const box = await boxOf(page, name);
  if (!box) {
    throw new Error(`there is no box for ${name}`);
  }
  await page.mouse.click(box.x + 14, box.y + 9);
  await settled(page);
}
