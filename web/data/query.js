// The search language for an exported page, which has no server to ask. It follows
// src/analysis/query_*.c, and tests/browser/export.test.mjs holds the two to the same results.
import { dataText, shapeText } from '../ui/format.js';
/** @import { Details, GraphRecord, NodeRecord, Shape } from './records.js' */

const TERM =
  /([!-](?=\S))?((?:([\w.-]+)(!=|<=|>=|==|[=:<>]))?(\/(?:\\.|[^\\])+?\/(?!\S)|".*?"(?!\S)|'.*?'(?!\S)|\[.*?\](?!\S)|\(.*?\)(?!\S)|\S*))/g;
const DTYPE = /^(bool|b?float\d+|u?int\d+|complex\d+)$/;

/** @param {unknown} data */
const numberOf = (data) =>
  data === null || data === '' || typeof data === 'object' ? NaN : Number(data);

/** @param {unknown} data @returns {data is Record<string, unknown>} */
const isMap = (data) => data !== null && typeof data === 'object' && !Array.isArray(data);

class Term {
  /** @param {string[]} match of TERM */
  constructor([, negation, whole, key = '', sign = ':', value]) {
    const isRegex = /^\/.+\/$/.test(value);
    const isQuoted = /^(["']).*\1$/.test(value);
    this.isNegated = Boolean(negation);
    this.whole = whole.toLowerCase();
    this.key = key.toLowerCase();
    this.sign = sign;
    this.isRegex = isRegex;
    this.text = isRegex || isQuoted ? value.slice(1, -1) : value;
    const escaped = this.text.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&');
    const literal =
      isQuoted || this.key === 'shape'
        ? escaped
        : escaped.replaceAll('\\*', '.*').replaceAll('\\?', '.');
    this.pattern = new RegExp(isRegex ? this.text : sign === ':' ? literal : `^${literal}$`, 'is');
    const [, digits, prefix] = /^(.*?)([kmgt]?)$/is.exec(this.text) ?? [];
    this.number = isRegex
      ? NaN
      : numberOf(digits) * 1000 ** (prefix ? 'kmgt'.indexOf(prefix.toLowerCase()) + 1 : 0);
    const bare = this.text.replace(/^[[(](.*)[\])]$/s, '$1').toLowerCase();
    this.items = bare
      .split(/[,×]|(?<=[\d*?])x|x(?=[\d*?])/)
      .map((item) => item.trim())
      .filter(Boolean);
    if (
      Number.isNaN(this.number) &&
      (/[<>]/.test(sign) || /^(params|parameters|macs)$/.test(this.key))
    ) {
      throw new Error(`${whole} needs a number, such as 64 or 1.5M`);
    }
  }

  /** @param {number} value */
  #number(value) {
    const { number, sign } = this;
    const isEqual =
      value === number ||
      (!Number.isInteger(value) && Math.abs(value - number) <= 1e-6 * Math.abs(value));
    return isEqual
      ? sign !== '<' && sign !== '>'
      : (sign[0] === '<' && value < number) || (sign[0] === '>' && value > number);
  }

  /** @param {unknown} data @returns {boolean} */
  #value(data) {
    const isNumeric = !Number.isNaN(this.number);
    if (isNumeric && !Number.isNaN(numberOf(data))) {
      return this.#number(numberOf(data));
    }
    const list = Array.isArray(data) && data.length > 0 ? data : null;
    if (isNumeric && list) {
      return list[this.sign === ':' ? 'some' : 'every']((item) => this.#value(item));
    }
    /** @param {string} typed @param {number} index */
    const isItem = (typed, index) =>
      typed === '*' ||
      numberOf(typed) === numberOf(list?.[index]) ||
      typed === dataText(list?.[index]).toLowerCase();
    const isList = list?.length === this.items.length && this.items.every(isItem);
    return (
      !/[<>]/.test(this.sign) &&
      (isList || this.pattern.test(typeof data === 'string' ? data : dataText(data)))
    );
  }

  /** @param {Record<string, unknown>} map @returns {boolean} */
  #attribute(map) {
    return Object.entries(map).some(
      ([name, data]) =>
        (this.key === 'attr'
          ? this.pattern.test(name)
          : name.toLowerCase() === this.key && this.#value(data) !== (this.sign === '!=')) ||
        (isMap(data) && this.#attribute(data)),
    );
  }

  /** @param {Shape} shape */
  #shape(shape) {
    const { items } = this;
    if (this.isRegex || /^(scalar|unknown)$/.test(this.text)) {
      return this.pattern.test(shapeText(shape));
    }
    /** @param {string} item @param {number | string | null} size */
    const fits = (item, size) =>
      /^(\?|none|null)$/.test(item)
        ? typeof size !== 'number'
        : item === '*' || item === String(size).toLowerCase();
    const starts =
      shape && (this.sign === ':' || shape.length === items.length)
        ? shape.length - items.length + 1
        : 0;
    return Array.from({ length: starts }).some((_, start) =>
      items.every((item, i) => fits(item, shape?.[start + i] ?? null)),
    );
  }

  /** Undefined if the key is no field, and so an attribute's name. @param {GraphRecord} graph @param {NodeRecord} node @param {GraphRecord['values'][0][]} operands */
  #field(graph, node, operands) {
    /** @param {...(string | undefined)} texts */
    const has = (...texts) => texts.some((text) => text !== undefined && this.pattern.test(text));
    const types = [node.type, graph.tree ? undefined : node.caption];
    switch (this.key) {
      case '':
        return (
          has(node.name, ...types, ...(node.parts ?? [])) || operands.some(({ name }) => has(name))
        );
      case 'name':
      case 'category':
        return has(node[this.key]);
      case 'type':
      case 'op':
        return has(...types);
      case 'dtype':
        return operands.some(({ dtype }) =>
          DTYPE.test(this.text) ? dtype === this.text : has(dtype),
        );
      case 'shape':
        return operands.some(({ shape }) => this.#shape(shape));
      case 'tensor':
        return operands.some(({ name, tensor }) => tensor !== undefined && has(name));
      case 'attr':
        return this.#attribute(node.attributes);
      case 'params':
      case 'parameters':
      case 'macs':
        return this.#number(Number(this.key === 'macs' ? node.macs : node.parameters));
      default:
        return undefined;
    }
  }

  /** @param {GraphRecord} graph @param {NodeRecord} node */
  matches(graph, node) {
    const [inputs, outputs] = [node.inputs, node.outputs].map((ports) =>
      ports.flatMap(({ values }) => values.map((value) => graph.values[value])),
    );
    const operands = [...outputs, ...inputs.filter(({ tensor }) => tensor !== undefined)];
    const field = this.#field(graph, node, operands);
    // A name may itself hold a colon, as "kernel:0" does.
    const isName = () =>
      this.sign === ':' &&
      [node, ...operands].some(({ name }) => name.toLowerCase().includes(this.whole));
    const found =
      field === undefined
        ? this.#attribute(node.attributes) || isName()
        : field !== (this.sign === '!=');
    return found !== this.isNegated;
  }
}

/** The hits, as rows of Layers. @param {Details} details of the whole model @param {string} text */
export function searchDetails(details, text) {
  const terms = [...text.matchAll(TERM)]
    .filter((match) => match[2])
    .map((match) => new Term(match));
  const hits = Object.values(details.graphs).flatMap((graph) =>
    Object.values(graph.nodes).map((node) => terms.every((term) => term.matches(graph, node))),
  );
  return hits.flatMap((isHit, row) => (isHit ? [row] : []));
}
