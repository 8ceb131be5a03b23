// The search box and its list of hits. The graph marks the hits for as long as it has text.
import { isExpected } from '../data/http.js';
import { fill, h, icon, iconButton, swatch } from '../ui/dom.js';
import { counted } from '../ui/format.js';
import { List } from '../ui/list.js';
import { keyCaps } from '../ui/menu.js';
import { messageOf } from '../ui/notices.js';
/** @import { Layers } from '../data/layers.js' */
/** @import { App } from './app.js' */

const EXAMPLES = [
  ['conv', 'in a name or type'],
  ['type:Conv2D strides=2', 'by type and attribute'],
  ['shape:56x56', 'an output or weight with these sizes'],
  ['dtype:float16', 'by element type'],
  ['params>1M', 'by size; also macs'],
  ['/block[12]_.*relu/', 'a regular expression'],
  ['-type:Add', 'all but these'],
];

export class Search {
  #app;
  #onLeave;
  /** @type {Layers | null} */
  #layers = null;
  #request = new AbortController();
  /** @type {Promise<void>} */
  #running = Promise.resolve();
  #input = h('input', {
    type: 'text',
    role: 'searchbox',
    placeholder: 'Search',
    'aria-label': 'Search',
    spellcheck: 'false',
    autocomplete: 'off',
    oninput: () => this.#run(),
    onfocus: () => this.#open(),
    onclick: () => this.#open(),
    onkeydown: (event) => this.#onKey(event),
  });
  #status = h('div.search-status', { role: 'status' });
  #list = new List({
    label: 'Hits',
    row: (index) => this.#row(index),
    pick: (index, isStep) => this.#pick(index, isStep),
  });
  #popup = h(
    'div.search-popup.card',
    // The focus stays in the box.
    { hidden: true, onmousedown: (event) => event.preventDefault() },
    this.#status,
    this.#list.element,
  );
  element = h(
    'div.search',
    { onfocusout: () => (this.#popup.hidden = true) },
    icon('search'),
    this.#input,
    keyCaps('Ctrl+F'),
    iconButton('close', 'Clear the search', () => this.clear()),
    this.#popup,
  );

  /** @param {App} app @param {() => void} onLeave */
  constructor(app, onLeave) {
    this.#app = app;
    this.#onLeave = onLeave;
    this.#list.element.tabIndex = -1;
    app.on(['view'], () => {
      this.#list.setCount(0);
      if (this.#input.value || app.view?.hits) {
        this.#run();
      }
    });
  }

  focus() {
    this.#input.focus();
    this.#input.select();
    this.#open();
  }

  clear() {
    this.#setText('');
  }

  /** @param {string} text */
  #setText(text) {
    this.#input.value = text;
    this.#run();
  }

  #open() {
    this.#popup.hidden = false;
    // On its way while the user types.
    this.#app.view?.layers();
    if (!this.#input.value.trim()) {
      const example = (/** @type {string[]} */ [text, meaning]) =>
        h('div.search-example', { onclick: () => this.#setText(text) }, h('code', text), meaning);
      fill(this.#status, EXAMPLES.map(example));
    }
  }

  #run() {
    this.#running = this.#search();
    if (document.activeElement === this.#input) {
      this.#open();
    }
  }

  async #search() {
    const { view } = this.#app;
    const query = this.#input.value.trim();
    this.#request.abort();
    const { signal } = (this.#request = new AbortController());
    let hits = null;
    try {
      if (view && query) {
        [hits, this.#layers] = await Promise.all([
          view.source.search(query, signal),
          view.layers(),
        ]);
        signal.throwIfAborted();
        const hint = hits.length > 0 && h('span', '↓ ↑ to step through, Enter to go');
        fill(this.#status, h('div.search-count', h('span', counted(hits.length, 'hit')), hint));
      }
    } catch (error) {
      if (isExpected(error)) {
        return;
      }
      fill(this.#status, h('div.search-count.error', messageOf(error)));
    }
    const marking = view?.setHits(hits);
    this.#list.current = -1;
    this.#list.element.scrollTop = 0;
    this.#list.setCount(hits?.length ?? 0);
    await marking;
  }

  /** @param {number} index */
  #row(index) {
    const { view } = this.#app;
    const layers = this.#layers;
    const row = view?.hits?.[index];
    if (!view || !layers || row === undefined) {
      return h('div');
    }
    const name = layers.name(row);
    return h(
      'div',
      { title: name },
      swatch(view.categoryColor(layers.category(row))),
      h('span.grow.tail', h('bdi', name)),
      !view.isTree && h('span.muted', layers.caption(row)),
    );
  }

  /** @param {number} index @param {boolean} isStep */
  #pick(index, isStep) {
    const { view } = this.#app;
    if (view?.hits && this.#layers) {
      view.goTo(this.#layers.nodeOf(view.hits[index]), { isStep, centers: true });
    }
    if (!isStep) {
      this.#onLeave();
    }
  }

  /** @param {KeyboardEvent} event */
  async #onKey(event) {
    if (event.key === 'Escape') {
      event.preventDefault();
      this.clear();
      this.#onLeave();
    } else if (
      /^(ArrowDown|ArrowUp|PageDown|PageUp|Enter)$/.test(event.key) &&
      !event.isComposing
    ) {
      event.preventDefault();
      // Fast typists press Enter before the hits have come.
      await this.#running;
      this.#list.onKey(event);
    }
  }
}
