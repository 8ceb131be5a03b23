// What the parts of the page share: the current view, and the events that say what has changed.
import { isExport } from '../data/http.js';
import { Theme, isDark } from '../ui/theme.js';
import { openingPlace } from './place.js';
/** @import { Scene } from '../graph/scene.js' */
/** @import { View } from './view.js' */

/**
 * @typedef {'files' | 'view' | 'scene' | 'selection' | 'hits' | 'marks' | 'camera' | 'frame' |
 *   'drawn' | 'theme'} EventName All but the first and the last are about the current view.
 */

export class App {
  #events = new EventTarget();
  /** @type {View | null} */
  view = null;
  /** The size of the canvas. */
  screen = { width: 0, height: 0 };
  canLayOut = !isExport;
  theme = new Theme(() => this.emit('theme'));

  /** @param {EventName[]} names @param {() => unknown} listener @param {AbortSignal} [signal] that ends it */
  on(names, listener, signal) {
    names.forEach((name) => this.#events.addEventListener(name, listener, { signal }));
  }

  /** @param {EventName} name */
  emit(name) {
    this.#events.dispatchEvent(new Event(name));
  }

  /** @param {View | null} view */
  show(view) {
    if (view === this.view) {
      return;
    }
    this.view = view;
    this.theme.ask(view?.summary.theme ?? null);
    this.emit('view');
    // After the event, by which the panels have taken their room.
    if (view && !view.isPlaced) {
      view.isPlaced = true;
      view.camera.jump(openingPlace(view));
    }
  }

  /** @param {Scene} scene */
  colorsOf({ data }) {
    return isDark() ? data.dark : data.light;
  }
}
