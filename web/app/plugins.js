// Features that add to the page. Each is a folder with one Plugin, listed here.
import { changesPlugin } from '../changes/plugin.js';
import { tensorPlugin } from '../tensor/plugin.js';
/** @import { Subject, TensorRecord } from '../data/records.js' */
/** @import { Child, ICONS } from '../ui/dom.js' */
/** @import { View } from './view.js' */

/**
 * @typedef {object} Tab A page of the left panel.
 * @property {string} label
 * @property {keyof typeof ICONS} icon
 * @property {string} [key] that opens it
 * @property {number} width in pixels
 * @property {(view: View) => boolean} applies
 * @property {(view: View) => number} [count] to show on its icon
 * @property {(view: View) => boolean} [opensFirst]
 * @property {(view: View, signal: AbortSignal) => Child | Promise<Child>} create
 *   called each time it is shown; the signal ends when it is left
 */

/**
 * @typedef {object} Plugin The signals end when the side panel moves on.
 * @property {Tab[]} [tabs]
 * @property {(view: View) => unknown} [start] once the view has been drawn
 * @property {(view: View, subject: Subject, signal: AbortSignal) => Child} [nodeSection]
 *   for the top of a node's panel
 * @property {TensorPart} [weightPreview] under a weight in its node's panel
 * @property {TensorPart} [tensorSection] the body of a tensor's panel
 *
 * @typedef {(view: View, index: number, tensor: TensorRecord, signal: AbortSignal) => Child} TensorPart
 */

/** An exported page has no server, and runs none of these. @type {Plugin[]} */
export const plugins = [changesPlugin, tensorPlugin];
