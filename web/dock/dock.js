// The left panel, and the rail of icons that chooses its page.
import { fill, h, icon, iconButton } from '../ui/dom.js';
import { messageOf } from '../ui/notices.js';
import { splitter } from '../ui/splitter.js';
import { layersTab } from './layers.js';
import { outlineTab } from './outline.js';
import { warningsTab } from './warnings.js';
/** @import { App } from '../app/app.js' */
/** @import { Command } from '../app/commands.js' */
/** @import { Plugin, Tab } from '../app/plugins.js' */

export class Dock {
  #app;
  #tabs;
  /** @type {Tab | null} */
  #current = null;
  #shown = new AbortController();
  #isFirstView = true;
  #rail = h('nav.rail', { 'aria-label': 'Panels' });
  #title = h('h2');
  #body = h('div.dock-body');
  #panel = h(
    'aside.dock',
    { hidden: true },
    h(
      'header',
      this.#title,
      iconButton('close', 'Close the panel', () => this.#show(null)),
    ),
    this.#body,
  );
  element = h('div.left', { hidden: true }, this.#rail, this.#panel);

  /** @param {App} app @param {Plugin[]} plugins */
  constructor(app, plugins) {
    this.#app = app;
    this.#tabs = [
      outlineTab,
      layersTab,
      ...plugins.flatMap((plugin) => plugin.tabs ?? []),
      warningsTab,
    ];
    this.#panel.append(splitter(this.#panel, 1));
    app.on(['view'], () => {
      const { view } = app;
      this.element.hidden = !view;
      const first =
        view && this.#isFirstView && this.#offered().find((tab) => tab.opensFirst?.(view));
      this.#isFirstView &&= !view;
      this.#show(first || this.#current);
    });
  }

  #offered() {
    const { view } = this.#app;
    return view ? this.#tabs.filter((tab) => tab.applies(view)) : [];
  }

  /** @returns {Command[]} */
  commands() {
    return this.#offered().map((tab) => ({
      label: tab.label,
      keys: tab.key ? [tab.key] : undefined,
      run: () => this.#toggle(tab),
    }));
  }

  /** @param {Tab} tab */
  async #toggle(tab) {
    await this.#show(tab === this.#current ? null : tab);
    /** @type {HTMLElement | null} */ (this.#body.querySelector('.list'))?.focus();
  }

  /** @param {Tab} tab @param {number} [count] */
  #button(tab, count) {
    const title = tab.key ? `${tab.label} (${tab.key})` : tab.label;
    return h(
      'button',
      {
        title,
        'aria-label': tab.label,
        'aria-pressed': tab === this.#current,
        onclick: () => this.#toggle(tab),
      },
      icon(tab.icon),
      h('span', tab.label),
      count ? h('span.count', count > 99 ? '99+' : count) : null,
    );
  }

  /** @param {Tab | null} tab */
  async #show(tab) {
    const { view } = this.#app;
    this.#shown.abort();
    const { signal } = (this.#shown = new AbortController());
    if (tab && tab !== this.#current) {
      this.#panel.style.width = `${tab.width}px`;
    }
    this.#current = tab;
    fill(
      this.#rail,
      view && this.#offered().map((offered) => this.#button(offered, offered.count?.(view))),
    );
    this.#panel.hidden = !view || !tab?.applies(view);
    fill(this.#body, h('div.loading.late', h('span.spinner')));
    if (view && tab?.applies(view)) {
      this.#title.textContent = tab.label;
      const content = await Promise.resolve(tab.create(view, signal)).catch((error) =>
        h('p.empty', messageOf(error)),
      );
      if (!signal.aborted) {
        fill(this.#body, content);
      }
    }
  }
}
