// The open files: follows the server's list, and keeps a view for each file that has been shown.
import { RequestError, isExpected, parseJson, requestBytes } from '../data/http.js';
import { ServedSource } from '../data/source.js';
import { parcelsOf, upload } from '../data/upload.js';
import { h } from '../ui/dom.js';
import { baseName } from '../ui/format.js';
import { messageOf, notices, notify } from '../ui/notices.js';
import { carryOver } from './reload.js';
import { View } from './view.js';
/** @import { FileState } from '../data/records.js' */
/** @import { Member } from '../data/upload.js' */
/** @import { App } from './app.js' */

const RETRY_MILLISECONDS = 2000;

export class Files {
  /** @type {FileState[]} */
  list = [];
  /** The number of the file to show. */
  chosen = 0;
  isConnected = true;
  #app;
  /** An upload to show, as soon as the list has it. */
  #awaited = -1;
  /** @type {number | undefined} */
  #revision;
  /** @type {Map<number, View>} by file */
  #views = new Map();
  /** @type {Map<number, string | null>} for each model that was asked for, why it did not load */
  #loads = new Map();

  /** @param {App} app */
  constructor(app) {
    this.#app = app;
  }

  /** @returns {FileState | undefined} */
  get current() {
    const state = this.list.find(({ file }) => file === this.chosen) ?? this.list[0];
    const error = this.#loads.get(state?.model ?? -1);
    return error ? { ...state, stage: 'failed', error } : state;
  }

  /** @param {number} file */
  choose(file) {
    this.chosen = file;
    this.#update();
  }

  #update() {
    if (this.list.some(({ file }) => file === this.#awaited)) {
      this.chosen = this.#awaited;
      this.#awaited = -1;
    }
    for (const [file, view] of this.#views) {
      if (!this.list.some((state) => state.file === file)) {
        view.close();
        this.#views.delete(file);
      }
    }
    const { current } = this;
    if (current && current.model !== null && !this.#loads.has(current.model)) {
      this.#load(current, current.model);
    }
    this.#app.emit('files');
    this.#app.show(this.#views.get(current?.file ?? -1) ?? null);
  }

  /** @param {FileState} state @param {number} model */
  async #load({ file, name }, model) {
    this.#loads.set(model, null);
    try {
      const view = await View.load(this.#app, new ServedSource(model));
      const old = this.#views.get(file);
      if (old) {
        await carryOver(old, view);
      }
      if (this.list.some((state) => state.model === model)) {
        this.#views.set(file, view);
        if (old) {
          old.close();
          notify(`${baseName(name)} changed, and has been reloaded`);
        }
      }
    } catch (error) {
      this.#loads.set(model, isExpected(error) ? null : messageOf(error));
    }
    this.#update();
  }

  /** Waits for news of the list. A hidden page does not, since browsers allow few connections. */
  async #poll() {
    const hidden = new AbortController();
    const { signal } = hidden;
    const woken = new Promise((resolve) => {
      document.addEventListener('visibilitychange', () => resolve(hidden.abort()), { signal });
    });
    try {
      if (
        document.hidden &&
        this.list.every(({ stage }) => stage === 'ready') &&
        this.#revision !== undefined
      ) {
        await woken;
        return;
      }
      const { revision, files } = parseJson(
        await requestBytes('files', { known: this.#revision }, { signal }),
      );
      this.#revision = revision;
      this.list = files;
      this.isConnected = true;
      this.#update();
    } finally {
      hidden.abort();
    }
  }

  async follow() {
    for (;;) {
      try {
        await this.#poll();
      } catch (error) {
        if (!isExpected(error)) {
          this.isConnected = false;
          this.#app.emit('files');
          // Refused: another run has the port now, and will never take this page's token.
          if (error instanceof RequestError && error.status > 0) {
            return;
          }
          await new Promise((resolve) => setTimeout(resolve, RETRY_MILLISECONDS));
        }
      }
    }
  }

  /** @param {Member[]} members */
  async add(members) {
    for (const parcel of parcelsOf(members)) {
      const bar = h('progress');
      const notice = notices.appendChild(h('div.notice.card.late', `Opening ${parcel.name}`, bar));
      try {
        this.#awaited = await upload(parcel, (fraction) => (bar.value = fraction || 0));
        this.#update();
      } catch (error) {
        notify(messageOf(error), true);
      }
      notice.remove();
    }
  }

  /** @param {number} file */
  close(file) {
    return requestBytes('files', { file }, { method: 'DELETE' });
  }
}
