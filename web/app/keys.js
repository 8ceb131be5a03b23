// The keyboard, and the sheet that explains it.
import { fill, h, iconButton } from '../ui/dom.js';
import { keyCaps } from '../ui/menu.js';
import {
  arrowCommands,
  colorCommands,
  exportCommands,
  foldCommands,
  moveCommands,
  selectionCommands,
  showCommands,
  zoomCommands,
} from './commands.js';
/** @import { App } from './app.js' */
/** @import { Command } from './commands.js' */

/** @type {Record<string, string>} */
const KEY_NAMES = {
  ArrowDown: '↓',
  ArrowUp: '↑',
  ArrowLeft: '←',
  ArrowRight: '→',
  ' ': 'Space',
  Escape: 'Esc',
};

/** @param {KeyboardEvent} event */
function chordOf({ key, ctrlKey, metaKey, shiftKey, altKey }) {
  const name = KEY_NAMES[key] ?? (key.length === 1 ? key.toUpperCase() : key);
  // A sign such as "?" or "[" already includes whatever keys the layout needs for it.
  const isSign = key.length === 1 && !/[a-z ]/i.test(key);
  const hasCtrl = (ctrlKey && !(isSign && altKey)) || metaKey;
  return [hasCtrl && 'Ctrl', altKey && !isSign && 'Alt', shiftKey && !isSign && 'Shift', name]
    .filter(Boolean)
    .join('+');
}

/** Whether the focused element has its own use for the key. @param {EventTarget | null} target @param {string} chord */
function isTaken(target, chord) {
  if (!(target instanceof Element) || /^Ctrl\+(Shift\+)?[A-Z]$/.test(chord)) {
    return false;
  }
  const moves = /[↓↑←→]|Home|End|Page|Space/.test(chord);
  return (
    target.matches('input, textarea, select') ||
    (target.matches('button, a, summary') && /Enter|Space/.test(chord)) ||
    (moves && target.closest('aside') !== null)
  );
}

const POINTER_HELP = [
  ['Pan', 'Drag, or scroll'],
  ['Zoom', 'Ctrl and scroll, or pinch'],
  ['Inspect, fold or unfold', 'Click'],
  ['Walk along the graph', 'Arrow keys'],
  ['Pan by keys', 'Ctrl and arrow keys'],
];

export class Keys {
  #app;
  #general;
  /** @type {HTMLDialogElement} */
  sheet = h('dialog.sheet.card', {
    'aria-label': 'Keyboard shortcuts',
    onclick: (event) => event.target === this.sheet && this.sheet.close(),
  });

  /** @param {App} app @param {() => Command[]} general the commands that are not about the graph */
  constructor(app, general) {
    this.#app = app;
    this.#general = general;
    addEventListener('keydown', (event) => this.#onKey(event));
  }

  /** @returns {[string, Command[]][]} */
  #groups() {
    const { view } = this.#app;
    /** @type {[string, Command[]][]} */
    const ofView = view
      ? [
          ['Move', [...zoomCommands(view), ...moveCommands(view)]],
          ['Select and fold', [...selectionCommands(view), ...foldCommands(view)]],
          ['Show', showCommands(view)],
          ['Colour by', colorCommands(view)],
          ['Export', exportCommands(view)],
        ]
      : [];
    return [['General', this.#general()], ...ofView];
  }

  /** @param {KeyboardEvent} event */
  #onKey(event) {
    const chord = chordOf(event);
    if (event.defaultPrevented || this.sheet.open || isTaken(event.target, chord)) {
      return;
    }
    const { view } = this.#app;
    const commands = [
      ...this.#groups().flatMap(([, group]) => group),
      ...(view ? arrowCommands(view) : []),
    ];
    const command = commands.find(({ keys }) => keys?.includes(chord));
    if (command) {
      event.preventDefault();
      command.run();
    }
  }

  showSheet() {
    const pointer = POINTER_HELP.map(([label, how]) =>
      h('div.shortcut', label, h('span.muted', how)),
    );
    const groups = this.#groups().map(([title, commands]) => {
      const rows = commands.flatMap(({ label, keys }) =>
        keys ? h('div.shortcut', label, keyCaps(keys[0])) : [],
      );
      return rows.length > 0 && h('section', h('h3', title), rows);
    });
    fill(
      this.sheet,
      h(
        'header',
        h('h2', 'Keyboard shortcuts'),
        iconButton('close', 'Close', () => this.sheet.close()),
      ),
      h('div.sheet-columns', h('section', h('h3', 'Graph'), pointer), groups),
    );
    this.sheet.showModal();
  }
}
