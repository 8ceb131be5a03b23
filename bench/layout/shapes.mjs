// Graphs that are hard on a layered layout, each made for any number of boxes.

/** @typedef {import('./engines.mjs').Graph} Graph */

/**
 * @param {number} count
 * @param {(box: number, below: (limit: number) => number) => number[]} inputsOf
 * @returns {Graph}
 */
function graphOf(count, inputsOf) {
  let seed = 1;
  /** @param {number} limit */
  const below = (limit) => (seed = (seed * 48271) % 2147483647) % limit;
  const nodes = Array.from({ length: count }, () => ({ width: 80 + 2 * below(30), height: 30 }));
  const edges = nodes.flatMap((_, to) =>
    inputsOf(to, below).filter((from) => from >= 0 && from < count).map((from) => ({ from, to })));
  return { nodes, edges };
}

/** @type {(count: number, first: number) => number[]} */
const range = (count, first) => Array.from({ length: count }, (_, i) => first + i);

/** @type {Record<string, (count: number) => Graph>} */
export const SHAPES = {
  chain: (count) => graphOf(count, (i) => [i - 1]),
  'fan out and in': (count) =>
    graphOf(count, (i) => (i < count - 1 ? [i > 0 ? 0 : -1] : range(count - 2, 1))),
  'square grid': (count) => {
    const side = Math.round(Math.sqrt(count));
    return graphOf(count, (i) => [i - side, i % side ? i - 1 : -1]);
  },
  'dense mesh, 10 wide': (count) => graphOf(count, (i) => range(10, i - (i % 10) - 10)),
  'random mesh, 100 wide': (count) =>
    graphOf(count, (i, below) => range(3, 0).map(() => i - (i % 100) - 100 + below(100))),
  'overlapping skips': (count) => graphOf(count, (i) => [i - 1, i % 4 ? -1 : i - 21]),
  'long random skips': (count) => graphOf(count, (i, below) => [i - 1, i ? below(i) : -1]),
  'random cycles': (count) => graphOf(count, (i, below) => [i - 1, i + below(40) - 20]),
  'decoder with caches': (count) => {
    // The inputs of each box of a block. 5 and 6 read its caches; 10 and 11 write them.
    const block = [[-1], [0], [0], [0], [2], [], [], [5, 'beam'], [7, 4], [6, 'beam'], [8],
      [12], [9, 3], ['mask', 8], [1, 8], [14, 13], [15, 12], [16, -1], [17], [18, 17]];
    return graphOf(count, (i) => {
      const start = i - ((i - 3) % 20);
      return i < 3 ? [] : block[i - start].map((at) =>
        (typeof at === 'number' ? start + at : Number(at === 'mask')));
    });
  },
  'experts, 32 a block': (count) =>
    graphOf(count, (i) => {
      const at = i % 66;
      return at === 65 ? range(32, i - 32) : [at <= 32 ? i - Math.max(at, 1) : i - 32];
    }),
  'forward and backward pass': (count) =>
    graphOf(count, (i) => [i - 1, 2 * i > count ? count - 1 - i : -1]),
  'loose pairs': (count) => graphOf(count, (i) => [i % 2 ? i - 1 : -1]),
  'each box a frame deeper': (count) => {
    const { nodes, edges } = graphOf(count, (i) => [i - 1, i > 1 ? 0 : -1]);
    const frames = nodes.map((_, i) => ({ frame: i ? i - 1 : null }));
    return { nodes: nodes.map((node, frame) => ({ ...node, frame })), edges, frames };
  },
};
