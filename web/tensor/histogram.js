// A tensor's distribution: the histogram, its figures, and where values are not finite.
import { isExpected } from '../data/http.js';
import { figures } from '../panel/parts.js';
import { fill, h, icon } from '../ui/dom.js';
import { byteSize, counted, grouped } from '../ui/format.js';
import { messageOf } from '../ui/notices.js';
import { indexText } from './cursor.js';
import { brief, percent } from './numbers.js';
/** @import { Histogram, Profile, TensorData } from './data.js' */

let isLogarithmic = false;

/** A bin with anything in it stays visible. @param {Histogram} histogram @param {boolean} [asLogarithm] */
export function bars({ counts }, asLogarithm = false) {
  const scale = asLogarithm ? Math.log1p : Number;
  const tallest = scale(Math.max(...counts));
  const columns = counts.map((count) => {
    const bar = h('i');
    bar.style.height = count > 0 ? `max(1.5px, ${(100 * scale(count)) / tallest}%)` : '0';
    return h('span', bar);
  });
  return h('div.bars', columns);
}

/** @param {Histogram} histogram @param {Profile} profile */
function chart(histogram, { min_text: least, max_text: most }) {
  const { low, high, counts } = histogram;
  const total = counts.reduce((sum, count) => sum + count);
  /** @param {number} bin */
  const edge = (bin) => low * (1 - bin / counts.length) + high * (bin / counts.length);
  const zeroAt = low / (low - high);
  const zero = h('span.zero', '0');
  zero.style.left = `${100 * zeroAt}%`;
  const ends = [h('span', brief(Number(least))), zeroAt > 0.2 && zeroAt < 0.8 && zero, h('span', brief(Number(most)))];
  const axis = h('div.chart-axis', ends);
  const plot = bars(histogram, isLogarithmic);
  [...plot.children].forEach((column, bin) => {
    const range = `${brief(edge(bin))} to ${brief(edge(bin + 1))}`;
    const amount = `${counted(counts[bin], 'value')}, ${percent(counts[bin], total)}`;
    column.addEventListener('pointerenter', () => fill(axis, h('span', range), h('b', amount)));
  });
  plot.addEventListener('pointerleave', () => fill(axis, ends));
  return [plot, axis];
}

/** @param {TensorData} data @param {Profile} profile @param {(index: number[]) => void} showValue */
function alarms(data, { nan, inf, first_nan, first_inf }, showValue) {
  /** @param {number} count @param {string} what @param {number[]} [first] */
  const alarm = (count, what, first) =>
    first &&
    h(
      'button.note.alarm',
      { title: 'Show it', onclick: () => showValue(first) },
      icon('warning'),
      h('span', h('b', `${grouped(count)} ${what}`), ` of ${grouped(data.count)}, ${count > 1 ? 'the first ' : ''}at ${indexText(first)}`),
    );
  return [alarm(nan, 'NaN', first_nan), alarm(inf, 'Inf', first_inf)];
}

/** @param {TensorData} data @param {Profile} profile */
function summary(data, { min_text = '', max_text = '', mean, std, zeros }) {
  /** @param {string} label @param {string | number} exact @returns {[string, string, string]} */
  const figure = (label, exact) => [label, brief(Number(exact), 3), String(exact)];
  return (
    mean !== null &&
    std !== null &&
    figures([
      figure('min', min_text),
      figure('max', max_text),
      figure('mean', mean),
      figure('std', std),
      ['zeros', percent(zeros, data.count), grouped(zeros)],
    ])
  );
}

/** @param {TensorData} data @param {(index: number[]) => void} showValue */
export function distribution(data, showValue) {
  const body = h('div.distribution', h('div.loading.late', h('span.spinner'), `Reading ${byteSize(data.record.bytes)}…`));
  const scales = h('div.segments', { hidden: true });
  /** @param {Profile} profile */
  const show = (profile) => {
    const { histogram } = profile;
    const plot = histogram && profile.min_text !== profile.max_text && chart(histogram, profile);
    /** @param {boolean} asLogarithm */
    const choice = (asLogarithm) => {
      const onclick = () => {
        isLogarithmic = asLogarithm;
        show(profile);
      };
      return h('button', { 'aria-pressed': asLogarithm === isLogarithmic, onclick }, asLogarithm ? 'Log' : 'Linear');
    };
    scales.hidden = !plot;
    fill(scales, choice(false), choice(true));
    fill(body, plot, summary(data, profile), alarms(data, profile, showValue));
  };
  data.profile().then(show, (error) => isExpected(error) || fill(body, h('p.error', messageOf(error))));
  const title = data.record.dtype.startsWith('complex') ? 'Magnitudes' : 'Distribution';
  return h('section.tensor', h('header', h('h3', title), scales), body);
}
