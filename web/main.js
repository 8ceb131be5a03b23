// Puts the page together.
import { App } from './app/app.js';
import { breadcrumb, legend, zoomControls } from './app/controls.js';
import { Files } from './app/files.js';
import { keepHistory } from './app/history.js';
import { Keys } from './app/keys.js';
import { plugins } from './app/plugins.js';
import { Search } from './app/search.js';
import { topBar } from './app/topbar.js';
import { View } from './app/view.js';
import { dropTarget, filePicker, staleBanner, welcomePage } from './app/welcome.js';
import { ExportSource } from './data/source.js';
import { Dock } from './dock/dock.js';
import { Stage } from './graph/stage.js';
import { Inspector } from './panel/inspector.js';
import { fill, h, setFavicon } from './ui/dom.js';
import { notices, report } from './ui/notices.js';

const app = new App();
const files = new Files(app);
const features = app.canLayOut ? plugins : [];
const dock = new Dock(app, features);
const inspector = new Inspector(app, features);
// After the panels, so that it measures the room that they leave.
const stage = new Stage(app);
const search = new Search(app, () => stage.surface.focus());
const pickers = app.canLayOut ? [filePicker(files, false), filePicker(files, true)] : [];

/** One thing at a time: the trace, the search, the selection. */
function dismiss() {
  const { view } = app;
  if (view?.traced) {
    view.toggleTrace(view.traced);
  } else if (view?.hits) {
    search.clear();
  } else {
    view?.select(null);
  }
  stage.surface.focus();
}

const commands = {
  search: { label: 'Search', keys: ['Ctrl+F', '/'], run: () => search.focus() },
  open: { label: 'Open files', keys: ['Ctrl+O'], run: () => pickers[0].click() },
  inspector: { label: 'Side panel', keys: ['P', 'Ctrl+Enter'], run: () => inspector.toggle() },
  theme: { label: 'Light or dark', keys: ['T'], run: () => app.theme.toggle() },
  dismiss: { label: 'Clear the trace, search or selection', keys: ['Esc'], run: dismiss },
  help: { label: 'Keyboard shortcuts', keys: ['?'], run: () => keys.showSheet() },
};
const usable = Object.values(commands).filter(
  (command) => app.canLayOut || command !== commands.open,
);
/** @type {Keys} */
const keys = new Keys(app, () => [...usable, ...dock.commands()]);

stage.element.append(breadcrumb(app), legend(app), zoomControls(app));
const middle = h(
  'div.middle',
  stage.element,
  welcomePage(app, files, pickers),
  staleBanner(app, files),
  notices,
);
fill(
  document.body,
  topBar(app, files, search.element, commands),
  h('main', dock.element, middle, inspector.element),
  keys.sheet,
  pickers,
  app.canLayOut && dropTarget(files),
);

const started = new WeakSet();
app.on(['drawn'], () => {
  const { view } = app;
  if (view && !started.has(view)) {
    started.add(view);
    features.forEach((plugin) => plugin.start?.(view));
  }
});
addEventListener('unhandledrejection', (event) => {
  event.preventDefault();
  report(event.reason);
});
keepHistory(app, files);
setFavicon();
// For scripts and the browser's console.
Object.assign(window, { nnlens: app });

if (app.canLayOut) {
  files.follow();
} else {
  View.load(app, new ExportSource(0)).then((view) => app.show(view));
}
