// A graph as a tree that folds. Items are numbered depth first.
import { NONE } from './records.js';
import { readMessage } from './wire.js';
/** @import { Subject } from './records.js' */

export const ITEM = { NODE: 0, SCOPE: 1, RANGE: 2, BODY: 3, ROW: 4 };

/**
 * @typedef {{graph: number, text: (index: number) => string} &
 *   Record<'itemKind' | 'itemCategory' | 'itemWarned' | 'itemPartial' | 'itemOpen', Uint8Array<ArrayBuffer>> &
 *   Record<'itemLabel' | 'itemParent' | 'itemEnd' | 'itemGraph' | 'itemNode' | 'itemTensor' |
 *     'itemCount' | 'nodeItem', Uint32Array> &
 *   Record<'itemParameters' | 'itemMacs', Float64Array>} OutlineData
 */

export class Outline {
  /** @type {number[][] | undefined} by graph and node */
  #nodeItems;

  /** @param {ArrayBuffer} buffer */
  constructor(buffer) {
    /** @type {OutlineData} */
    this.data = readMessage(buffer);
    this.count = this.data.itemKind.length;
  }

  /** @param {number} item */
  label(item) {
    return this.data.text(this.data.itemLabel[item]);
  }

  /** @param {number} item */
  folds(item) {
    return this.data.itemEnd[item] > item + 1;
  }

  /** The items around this one, outermost first. @param {number} item */
  ancestors(item) {
    const { itemParent } = this.data;
    const found = [];
    for (let at = itemParent[item]; at !== NONE; at = itemParent[at]) {
      found.push(at);
    }
    return found.reverse();
  }

  /** @param {number} item */
  children(item) {
    const { itemEnd } = this.data;
    const found = [];
    for (let child = item + 1; child < itemEnd[item]; child = itemEnd[child]) {
      found.push(child);
    }
    return found;
  }

  /** Names the same item in the outline of a changed file. @param {number} item */
  path(item) {
    const named = this.ancestors(item).filter((at) => this.data.itemKind[at] !== ITEM.RANGE);
    return [...named, item].map((at) => this.label(at)).join('/');
  }

  /** The first item that is this node, or NONE. @param {number} graph @param {number} node */
  itemOfNode(graph, node) {
    if (graph === this.data.graph) {
      return this.data.nodeItem[node] ?? NONE;
    }
    if (!this.#nodeItems) {
      const { itemGraph, itemNode } = this.data;
      this.#nodeItems = [];
      for (let item = 0; item < this.count; item++) {
        if (itemNode[item] !== NONE) {
          (this.#nodeItems[itemGraph[item]] ??= [])[itemNode[item]] ??= item;
        }
      }
    }
    return this.#nodeItems[graph]?.[node] ?? NONE;
  }

  /** The item that stands for the subject, or NONE. @param {Subject} subject */
  itemOf({ item, tensor, graph, node }) {
    if (item !== undefined && item < this.count) {
      return item;
    }
    const row = tensor === undefined ? -1 : this.data.itemTensor.indexOf(tensor);
    if (row >= 0) {
      return row;
    }
    return graph === undefined || node === undefined ? NONE : this.itemOfNode(graph, node);
  }

  /** @param {number} item @returns {Subject} */
  subjectOf(item) {
    const { itemGraph, itemNode, itemTensor } = this.data;
    if (itemNode[item] === NONE) {
      return { item };
    }
    const graph = itemGraph[item];
    const node = itemNode[item];
    if (itemTensor[item] !== NONE) {
      return { graph, node, tensor: itemTensor[item] };
    }
    // A body that two nodes share gives each of its nodes two items.
    return this.itemOfNode(graph, node) === item ? { graph, node } : { graph, node, item };
  }

  /**
   * For each item of `other`, the item here that has its path, or NONE.
   * @param {Outline} other
   */
  match(other) {
    /** @type {Map<string, number[]>} */
    const byPath = new Map();
    for (let item = this.count - 1; item >= 0; item--) {
      const path = this.path(item);
      const namesakes = byPath.get(path) ?? [];
      namesakes.push(item);
      byPath.set(path, namesakes);
    }
    return Uint32Array.from(
      { length: other.count },
      (_, item) => byPath.get(other.path(item))?.pop() ?? NONE,
    );
  }
}
