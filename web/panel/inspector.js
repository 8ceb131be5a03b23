// The side panel. It shows the selection, or the model if there is none.
import { isExpected } from '../data/http.js';
import { fill, h, iconButton } from '../ui/dom.js';
import { messageOf } from '../ui/notices.js';
import { splitter } from '../ui/splitter.js';
import { modelPage } from './model.js';
import { nodePage, scopePage } from './node.js';
import { tensorPage, valuePage } from './value.js';
/** @import { App } from '../app/app.js' */
/** @import { Plugin } from '../app/plugins.js' */
/** @import { View } from '../app/view.js' */
/** @import { Subject } from '../data/records.js' */

/** @typedef {{view: View, subject: Subject, plugins: Plugin[], signal: AbortSignal}} PageContext */

// On a narrower window the panel would leave no room for the graph, and waits for a selection.
const ROOMY_WIDTH = 900;

/** @param {PageContext} context */
async function pageFor(context) {
  const { view, subject } = context;
  const { tensor, value, node, item, graph = view.options.graph } = subject;
  if (item !== undefined && (tensor ?? value ?? node) === undefined) {
    return scopePage(context, item);
  }
  const details = await view.source.details({ graph, ...subject });
  if (tensor !== undefined) {
    view.selectedName = details.tensors[tensor].name;
    return tensorPage(context, details, tensor);
  }
  if (value !== undefined) {
    view.selectedName = details.graphs[graph].values[value].name;
    return valuePage(context, details, graph, value);
  }
  return node === undefined
    ? modelPage(context, details, graph)
    : nodePage(context, details, graph, node);
}

export class Inspector {
  #app;
  #plugins;
  #page = h('div.page');
  #shown = new AbortController();
  #isWanted = innerWidth >= ROOMY_WIDTH;
  #graph = 0;
  #close = iconButton('close', 'Clear the selection (Esc)', () => this.#app.view?.select(null));
  element = h(
    'aside.inspector',
    { 'aria-label': 'Details', hidden: true },
    this.#close,
    this.#page,
  );

  /** @param {App} app @param {Plugin[]} plugins */
  constructor(app, plugins) {
    this.#app = app;
    this.#plugins = plugins;
    this.element.append(splitter(this.element, -1));
    app.on(['view'], () => {
      this.#shown.abort();
      this.#page.inert = true;
      this.element.hidden = !app.view || !this.#isWanted;
    });
    app.on(['drawn', 'theme'], () => this.#update());
    app.on(['scene'], () => this.#graph !== app.view?.options.graph && this.#update());
    app.on(['selection'], () => {
      this.#isWanted = innerWidth < ROOMY_WIDTH ? Boolean(app.view?.selection) : this.#isWanted;
      this.#update();
    });
  }

  toggle() {
    this.#isWanted = !this.#isWanted;
    this.#update();
  }

  async #update() {
    const { view } = this.#app;
    this.#shown.abort();
    const { signal } = (this.#shown = new AbortController());
    this.element.hidden = !view || !this.#isWanted;
    if (!view || !this.#isWanted) {
      return;
    }
    this.#graph = view.options.graph;
    const context = { view, subject: view.selection ?? {}, plugins: this.#plugins, signal };
    const content = await pageFor(context).catch(
      (error) => !isExpected(error) && h('p.empty', messageOf(error)),
    );
    if (!signal.aborted) {
      // The element with the focus is about to go, and the keyboard should not start over.
      const hadFocus = this.#page.contains(document.activeElement);
      fill(this.#page, content);
      Object.assign(this.#page, { scrollTop: 0, inert: false, tabIndex: -1 });
      this.#close.hidden = !view.selection;
      this.#page.querySelector('.pointed')?.scrollIntoView({ block: 'nearest' });
      if (hadFocus) {
        this.#page.focus();
      }
    }
  }
}
