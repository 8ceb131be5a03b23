// The bar across the top: the open files, the search box and the menus.
import { fill, h, icon, iconButton } from '../ui/dom.js';
import { baseName } from '../ui/format.js';
import { menuButton } from '../ui/menu.js';
import { colorCommands, exportCommands, foldCommands, showCommands } from './commands.js';
/** @import { FileState } from '../data/records.js' */
/** @import { App } from './app.js' */
/** @import { Command } from './commands.js' */
/** @import { Files } from './files.js' */

/** @param {Files} files @param {FileState} state */
function fileTab(files, { file, name, stage }) {
  const isCurrent = file === files.current?.file;
  return h(
    isCurrent ? 'div.file-tab.current' : 'div.file-tab',
    stage === 'failed' ? icon('warning') : stage !== 'ready' && h('span.spinner'),
    h(
      'button',
      { title: name, 'aria-current': isCurrent, onclick: () => files.choose(file) },
      baseName(name),
    ),
    iconButton('close', `Close ${baseName(name)}`, () => files.close(file)),
  );
}

/** @param {App} app */
function viewEntries({ view }) {
  /** @type {[string, Command[]][]} */
  const groups = view
    ? [
        ['Show', showCommands(view)],
        ['Colour by', colorCommands(view)],
        ['Scopes', foldCommands(view)],
      ]
    : [];
  return groups.flatMap(([title, commands]) => (commands.length > 0 ? [title, ...commands] : []));
}

/**
 * @param {App} app @param {Files} files @param {HTMLElement} search
 * @param {Record<'open' | 'theme' | 'help' | 'inspector', Command>} commands
 */
export function topBar(app, files, search, { open, theme, help, inspector }) {
  /** @param {Parameters<typeof iconButton>[0]} name @param {Command} command */
  const button = (name, { label, keys, run }) => iconButton(name, `${label} (${keys?.[0]})`, run);
  const tabs = h('nav.file-tabs', { 'aria-label': 'Files' });
  const viewMenu = menuButton('sliders', 'View', () => viewEntries(app));
  const exportMenu = menuButton('download', 'Export', () =>
    app.view ? exportCommands(app.view) : [],
  );
  const panelButton = button('panel', inspector);

  function update() {
    const { view } = app;
    const name = view && !app.canLayOut ? view.summary.name : baseName(files.current?.name ?? '');
    fill(
      tabs,
      app.canLayOut
        ? files.list.map((state) => fileTab(files, state))
        : h('div.file-tab.current', h('span', name)),
    );
    document.title = name ? `${name} – nnlens` : 'nnlens';
    search.hidden = panelButton.hidden = !view;
    viewMenu.hidden = viewEntries(app).length === 0;
    exportMenu.hidden = !view || !app.canLayOut;
  }
  app.on(['files', 'view'], update);
  app.on(['scene'], () => (viewMenu.hidden = viewEntries(app).length === 0));
  update();

  return h(
    'header.top-bar',
    h('div.brand', icon('logo'), h('span', 'nnlens')),
    tabs,
    app.canLayOut && button('plus', open),
    h('div.grow'),
    search,
    h('div.tools', viewMenu, exportMenu, button('theme', theme), button('help', help), panelButton),
  );
}
