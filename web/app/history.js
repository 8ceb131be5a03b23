// The address holds the file, the graph and the selection, so that links and Back work.
import { queryText } from '../data/http.js';
/** @import { Subject } from '../data/records.js' */
/** @import { App } from './app.js' */
/** @import { Files } from './files.js' */
/** @import { View } from './view.js' */

/** @returns {Subject & {file?: number, in?: number}} */
function readAddress() {
  const given = [...new URLSearchParams(location.hash.slice(1))];
  const known = given.filter(
    ([name, text]) => /^(file|in|graph|node|value|tensor|item)$/.test(name) && /^\d+$/.test(text),
  );
  return Object.fromEntries(known.map(([name, text]) => [name, Number(text)]));
}

/** An address may be from another version of the file. @param {View} view @param {Subject} subject */
function exists({ summary, outline }, { graph, node, value, tensor, item }) {
  const entry = summary.graphs[graph ?? -1];
  /** @type {[number | undefined, number | undefined][]} */
  const indexes = [
    [node, entry?.nodeCount],
    [value, entry?.valueCount],
    [tensor, summary.tensorCount],
    [item, outline.count],
  ];
  const given = indexes.filter(([index]) => index !== undefined);
  return given.length > 0 && given.every(([index = 0, count = 0]) => index < count);
}

/** @param {App} app @param {Files} files */
export function keepHistory(app, files) {
  /** @type {'idle' | 'waiting' | 'restoring'} waiting for the view that the address names */
  let state = 'waiting';
  let wasStep = false;

  /** @param {boolean} replaces */
  function write(replaces) {
    const { view } = app;
    if (!view) {
      return;
    }
    const { graph } = view.options;
    const shown = graph === view.summary.options.graph ? undefined : graph;
    const text = queryText({
      file: files.current?.file || undefined,
      in: shown,
      ...view.selection,
    });
    if (text !== location.hash.slice(1)) {
      const address = text ? `#${text}` : location.href.split('#')[0];
      history[replaces || (wasStep && view.isStep) ? 'replaceState' : 'pushState'](
        null,
        '',
        address,
      );
      wasStep = view.isStep;
    }
  }

  async function restore() {
    const { view } = app;
    if (!view) {
      return;
    }
    state = 'restoring';
    const { in: graph = view.summary.options.graph, ...subject } = readAddress();
    delete subject.file;
    try {
      if (graph !== view.options.graph && graph < view.summary.graphs.length && app.canLayOut) {
        await view.showGraph(graph);
      }
      if (exists(view, subject)) {
        await view.goTo(subject);
      } else if (view.selection) {
        view.select(null);
      }
    } finally {
      state = 'idle';
      wasStep = false;
    }
  }

  let lastFile = readAddress().file ?? 0;
  files.chosen = lastFile;
  addEventListener('popstate', () => {
    state = 'waiting';
    if (files.list.length > 0) {
      files.choose(readAddress().file ?? 0);
    }
    restore();
  });
  app.on(['view'], () => {
    const file = files.current?.file ?? 0;
    if (state === 'waiting') {
      // Once the view has been placed.
      queueMicrotask(() => state === 'waiting' && restore());
    } else if (app.view) {
      write(file === lastFile);
    }
    lastFile = app.view ? file : lastFile;
  });
  app.on(['selection', 'scene'], () => state === 'idle' && write(false));
}
