// Attributes and metadata: short data on one line, and long data as a tree that opens on demand.
import { h } from '../ui/dom.js';
import { counted, dataText } from '../ui/format.js';
import { limited } from './parts.js';
/** @import { Attributes } from '../data/records.js' */
/** @import { Child } from '../ui/dom.js' */

const LINE_LENGTH = 48;
const TEXT_LENGTH = 240;

/** @param {string} summary @param {() => Child} content */
function disclosure(summary, content) {
  const element = h('details', h('summary', summary));
  element.addEventListener('toggle', () => element.append(h('div', content())), { once: true });
  return element;
}

/** @param {unknown} data @returns {Child} */
function dataView(data) {
  if (typeof data === 'string' && data.length > TEXT_LENGTH) {
    return disclosure(`${data.slice(0, LINE_LENGTH)}…`, () => h('pre', data));
  }
  if (!data || typeof data !== 'object') {
    return data === null ? h('span.faint', 'null') : dataText(data);
  }
  const entries = Object.entries(data);
  const line = entries.length <= LINE_LENGTH ? dataText(data) : '';
  if (line && line.length <= LINE_LENGTH) {
    return line;
  }
  const kind = 'class_name' in data && typeof data.class_name === 'string' && data.class_name;
  const summary = kind ? kind.slice(0, LINE_LENGTH) : counted(entries.length, 'item');
  return disclosure(summary, () => entryList(entries));
}

/** @param {[string, unknown][]} entries */
function entryList(entries) {
  /** @param {[string, unknown]} entry */
  const row = ([name, data]) => [h('dt', name), h('dd', dataView(data))];
  return entries.length > 0 && h('dl', limited(entries, row, 100));
}

/** @param {Attributes} [attributes] @param {(name: string) => boolean} [isWanted] */
export function attributeList(attributes = {}, isWanted = () => true) {
  return entryList(Object.entries(attributes).filter(([name]) => isWanted(name)));
}
