// A tensor's part of the side panel, and the glimpse of it in its node's panel.
import { fill, h, icon } from '../ui/dom.js';
import { AxisControls, Cursor } from './cursor.js';
import { TensorData } from './data.js';
import { ValueGrid } from './grid.js';
import { heatMap } from './heatmap.js';
import { bars, distribution } from './histogram.js';
import { kernelGrid, kernelLayouts } from './kernels.js';
import { brief } from './numbers.js';
import { flawOf, flawTag } from './survey.js';
/** @import { TensorPart } from '../app/plugins.js' */
/** @import { Pane, PaneContext } from './pane.js' */

// So few values are best read as they are.
const FEW = 8;
// The characters that fit under a weight.
const LINE = 48;
// A node's panel is opened in passing, and should not start long work.
const PREVIEW_BYTES = 512e6;

/** @typedef {{label: string, applies: (data: TensorData) => boolean, create: (context: PaneContext) => Pane}} Mode */

/** @type {Mode} */
const exact = { label: 'Exact', applies: () => true, create: (context) => new ValueGrid(context) };
/** @type {Mode[]} */
const MODES = [
  { label: 'Kernels', applies: (data) => data.isNumeric && kernelLayouts(data.sizes).length > 0, create: kernelGrid },
  { label: 'Heat map', applies: (data) => data.isNumeric && data.count > FEW, create: heatMap },
  exact,
];

/** The user's choice holds from one tensor to the next. @type {Mode | null} */
let preferred = null;
/** The place is kept while the tensor is, through a change of theme or a reload. */
let latest = { key: '', cursor: new Cursor([]), mode: exact };

/** @param {TensorData} data @param {AbortSignal} signal */
function explorer(data, signal) {
  const modes = MODES.filter((mode) => mode.applies(data));
  const key = `${data.tensor} ${data.record.dtype} ${data.sizes} ${data.record.name}`;
  if (latest.key !== key) {
    latest = { key, cursor: new Cursor(data.sizes), mode: modes.find((mode) => mode === preferred) ?? modes[0] };
  }
  const state = latest;
  const { cursor } = state;
  const controls = new AxisControls(data, cursor);
  const holder = h('div');
  const buttons = modes.map((mode) => h('button', { onclick: () => show((preferred = mode)) }, mode.label));

  /** @param {Mode} mode */
  function show(mode) {
    const pane = mode.create({ data, cursor, showValue });
    state.mode = mode;
    buttons.forEach((button, at) => button.setAttribute('aria-pressed', String(modes[at] === mode)));
    fill(holder, pane.element);
    cursor.onMove = () => {
      controls.update((axis) => pane.roleOf(axis), pane.followsPlane);
      pane.update();
    };
    cursor.onMove();
  }

  /** @param {number[]} index */
  function showValue(index) {
    cursor.index = index;
    show(exact);
    holder.scrollIntoView({ block: 'nearest' });
  }

  // The panes measure the room that they have, so the first waits until it is in the page.
  let width = 0;
  const observer = new ResizeObserver(() => {
    const before = width;
    width = holder.clientWidth;
    if (width !== before && width > 0) {
      requestAnimationFrame(() => signal.aborted || (before === 0 ? show(state.mode) : cursor.onMove()));
    }
  });
  observer.observe(holder);
  signal.addEventListener('abort', () => observer.disconnect());
  const header = h('header', h('h3', 'Values'), modes.length > 1 && h('div.segments', buttons));
  return { element: h('section.tensor', header, controls.element, holder), showValue };
}

/** @type {TensorPart} */
export function tensorSection(view, index, record, signal) {
  const data = new TensorData(view, index, record, signal);
  if (record.absent || data.count === 0) {
    return null;
  }
  const { element, showValue } = explorer(data, signal);
  element.append(h('div.buttons', h('a.button', { href: data.npyUrl, download: '' }, icon('download'), 'Save as .npy')));
  return [data.isNumeric && data.count > 1 && distribution(data, showValue), element];
}

/** @param {TensorData} data */
async function glimpse(data) {
  if (data.count <= FEW) {
    const texts = await data.texts([], [{ axis: -1, count: data.count }]);
    const whole = texts.map((text) => text ?? 'unreadable').join(', ');
    const isRounded = data.isNumeric && whole.length > LINE;
    return h('code.grow', { title: whole }, isRounded ? whole.replace(/\d+\.\d+(e[-+]\d+)?/g, (digits) => brief(Number(digits), 3)) : whole);
  }
  const { histogram, min_text: least, max_text: most, nan, inf } = await data.profile();
  const spread =
    histogram &&
    (least === most
      ? h('code.grow', `${nan + inf > 0 ? 'otherwise' : 'all'} ${least}`)
      : [h('span', brief(Number(least), 3)), bars(histogram), h('span', brief(Number(most), 3))]);
  return [spread, flawTag(flawOf(nan, inf))];
}

/** @type {TensorPart} */
export function weightPreview(view, index, record, signal) {
  const data = new TensorData(view, index, record, signal);
  if (record.absent || data.count === 0 || record.bytes > PREVIEW_BYTES || (!data.isNumeric && data.count > FEW)) {
    return null;
  }
  const element = h('div.glimpse');
  // The tensor's own panel tells why, if there is nothing to show.
  glimpse(data).then((content) => fill(element, content), () => element.remove());
  return element;
}
