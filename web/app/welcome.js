// Getting files in, and what is shown while there is no graph: the drop page, progress or an error.
import { chosenMembers, droppedMembers } from '../data/upload.js';
import { fill, h, icon } from '../ui/dom.js';
import { baseName } from '../ui/format.js';
/** @import { App } from './app.js' */
/** @import { Files } from './files.js' */

const FORMATS =
  'Keras, TensorFlow.js, HDF5, Hickle, OpenVINO, CNTK, UFF, ONNX, safetensors, GGUF and NumPy';

/** @param {Files} files @param {boolean} isFolder */
export function filePicker(files, isFolder) {
  const input = h('input', {
    type: 'file',
    hidden: true,
    multiple: true,
    webkitdirectory: isFolder,
    onchange: () => {
      files.add(chosenMembers(input.files ?? []));
      input.value = '';
    },
  });
  return input;
}

/** Takes files that are dropped anywhere on the page. @param {Files} files */
export function dropTarget(files) {
  /** @type {HTMLElement} */
  const cover = h(
    'div.drop-cover',
    { hidden: true, ondragleave: () => (cover.hidden = true) },
    'Drop to open',
  );
  addEventListener('dragover', (event) => {
    if (event.dataTransfer?.types.includes('Files')) {
      event.preventDefault();
      cover.hidden = false;
    }
  });
  addEventListener('drop', async (event) => {
    cover.hidden = true;
    if (event.dataTransfer?.types.includes('Files')) {
      event.preventDefault();
      files.add(await droppedMembers(event.dataTransfer));
    }
  });
  return cover;
}

/** @param {App} app @param {Files} files @param {HTMLElement[]} pickers for files, and for a folder */
export function welcomePage(app, files, [filePicker, folderPicker]) {
  const page = h('div.welcome', { hidden: true });
  const buttons = h(
    'div.buttons',
    h('button.button.primary', { onclick: () => filePicker.click() }, 'Choose files'),
    h('button.button', { onclick: () => folderPicker.click() }, 'Choose a folder'),
  );

  function content() {
    const { current } = files;
    if (!current) {
      const hint =
        'Drop files or a folder anywhere on this page. Give a model its side files too, such as the .bin of an .xml.';
      return h(
        'div.drop-zone',
        icon('logo'),
        h('h1', 'Open a model'),
        h('p', hint),
        buttons,
        h('p.formats', FORMATS),
      );
    }
    const name = baseName(current.name);
    if (current.stage === 'failed') {
      const title = h('h1', `Cannot open ${name}`);
      return h(
        'div.drop-zone.failed',
        { role: 'alert' },
        icon('warning'),
        title,
        h('p', current.error),
        buttons,
      );
    }
    const doing =
      current.stage === 'reading'
        ? 'Reading'
        : current.stage === 'preparing'
          ? 'Laying out'
          : 'Loading';
    return h('div.loading.late', { role: 'status' }, h('span.spinner'), `${doing} ${name}…`);
  }

  app.on(['files', 'view'], () => {
    page.hidden = app.view !== null;
    fill(page, !app.view && content());
  });
  return page;
}

/** Says that what is shown is out of date. @param {App} app @param {Files} files */
export function staleBanner(app, files) {
  const banner = h('div.banner.card', { role: 'alert', hidden: true });
  app.on(['files', 'view'], () => {
    const { current, isConnected } = files;
    const isStale = app.view !== null && current !== undefined && current.stage !== 'ready';
    const cause = current?.error
      ? `It will be reloaded when it can be: ${current.error}`
      : 'Reloading…';
    banner.hidden = isConnected && !isStale;
    fill(
      banner,
      icon('warning'),
      isConnected ? `The file has changed. ${cause}` : 'nnlens is no longer running.',
    );
  });
  return banner;
}
