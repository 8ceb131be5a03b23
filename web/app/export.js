// Saves the view as a picture. The server paints it with the code that `nnlens render` uses.
import { h } from '../ui/dom.js';
import { notify, whileBusy } from '../ui/notices.js';
import { isDark } from '../ui/theme.js';
/** @import { View } from './view.js' */

const PNG_WIDTH_OFFSET = 16;

/** @param {View} view @param {string} format */
export async function exportPicture({ source, options, open, scene, summary }, format) {
  const query = { ...options, format, theme: isDark() ? 'dark' : 'light' };
  const bytes = await whileBusy(
    'Exporting…',
    source.bytes('picture', query, { method: 'POST', body: open }),
  );
  const href = URL.createObjectURL(new Blob([bytes], { type: 'application/octet-stream' }));
  h('a', { href, download: `${summary.name.replace(/(?<=.)\.[^.]*$/, '')}.${format}` }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
  if (format === 'png') {
    const scale = new DataView(bytes).getUint32(PNG_WIDTH_OFFSET) / scene.data.width;
    if (scale < 0.99) {
      notify(
        `Too large for a PNG, so it was scaled to ${(100 * scale).toPrecision(2)}%. SVG and PDF keep all detail.`,
      );
    }
  }
}
