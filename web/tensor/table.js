// The table of all tensors.
import { fill, h } from '../ui/dom.js';
import { byteSize, counted, grouped, shapeText } from '../ui/format.js';
import { Table } from '../ui/table.js';
import { brief, percent } from './numbers.js';
import { Survey, flawTag } from './survey.js';
/** @import { Tab } from '../app/plugins.js' */
/** @import { Shape } from '../data/records.js' */
/** @import { Column } from '../ui/table.js' */

/** @typedef {[key: string, dtype: string, shape: Shape, bytes: number, graph?: number, node?: number]} Entry */

const FIGURE = { Zeros: 2, Min: 3, Max: 4, Mean: 5, Std: 6 };

/** @param {Entry[]} entries @param {Survey} survey @returns {Column[]} */
function columns(entries, survey) {
  /** @param {number} row @param {number} position */
  const figure = (row, position) => {
    const figures = survey.figures[row];
    return (Array.isArray(figures) ? figures[position] : null) ?? null;
  };
  /** @param {number} row */
  const countOf = (row) => (entries[row][2] ?? []).map(Number).reduce((a, b) => a * b, 1);
  /** @param {'Min' | 'Max' | 'Mean' | 'Std'} label @returns {Column} */
  const figureColumn = (label) => ({
    label,
    width: 'minmax(60px, 1fr)',
    isNumber: true,
    key: (row) => figure(row, FIGURE[label]),
    cell: (row) => {
      const [value, figures] = [figure(row, FIGURE[label]), survey.figures[row]];
      if (typeof figures === 'string') {
        return label === 'Min' && h('span.why', figures);
      }
      return value === null ? h('span.faint', figures ? '–' : '…') : brief(value, 3);
    },
  });
  return [
    {
      label: 'Name',
      width: 'minmax(90px, 6fr)',
      key: (row) => entries[row][0],
      cell: (row) => h('span.tensor-name', flawTag(survey.flaw(row)), h('span.tail', h('bdi', entries[row][0]))),
    },
    { label: 'Type', width: 'minmax(62px, 1fr)', key: (row) => entries[row][1] },
    { label: 'Shape', width: 'minmax(96px, 2fr)', key: (row) => shapeText(entries[row][2]) },
    { label: 'Size', width: '52px', isNumber: true, key: (row) => entries[row][3], cell: (row) => entries[row][3] > 0 && byteSize(entries[row][3]) },
    .../** @type {const} */ (['Min', 'Max', 'Mean', 'Std']).map(figureColumn),
    {
      label: 'Zeros',
      width: '46px',
      isNumber: true,
      key: (row) => {
        const zeros = figure(row, FIGURE.Zeros);
        return zeros && zeros / countOf(row);
      },
      cell: (row) => {
        const zeros = figure(row, FIGURE.Zeros);
        return zeros !== null && h(zeros ? 'span' : 'span.faint', percent(zeros, countOf(row)));
      },
    },
  ];
}

/** @param {Entry[]} entries @param {Survey} survey */
function status(entries, survey) {
  const read = survey.figures.length;
  if (read < entries.length) {
    const bytes = entries.reduce((sum, entry, row) => sum + (row < read ? entry[3] : 0), 0);
    const max = entries.reduce((sum, entry) => sum + entry[3], 0);
    return survey.isRunning ? ['Reading values', h('progress', { value: bytes, max })] : 'Not all values were read';
  }
  const unknown = survey.figures.filter((figures, row) => typeof figures === 'string' && entries[row][1] !== 'string').length;
  const flaws = survey.flawed.length > 0 && `${grouped(survey.flawed.length)} with NaN or Inf`;
  return [flaws, unknown > 0 && `${grouped(unknown)} without values`].filter(Boolean).join(', ') || 'All values are finite';
}

/** @type {Tab} */
export const tensorsTab = {
  label: 'Tensors',
  icon: 'grid',
  key: 'V',
  width: 840,
  applies: (view) => view.summary.tensorCount > 0,
  async create(view, signal) {
    const survey = Survey.of(view);
    /** @type {Entry[]} */
    const entries = await view.source.json('tensors', {}, { signal });
    const table = new Table({
      label: 'Tensors',
      columns: columns(entries, survey),
      pick: (tensor, isStep) => view.goTo({ graph: entries[tensor][4], node: entries[tensor][5], tensor }, { isStep }),
    });
    table.element.classList.add('tensor-table');
    let flawedOnly = false;
    const filter = h('input', { type: 'search', placeholder: 'Filter by name or type', 'aria-label': 'Filter tensors', oninput: update });
    const toggleFlawed = () => {
      flawedOnly = !flawedOnly;
      update();
    };
    const flawed = h('button.button', { onclick: toggleFlawed }, 'Only NaN or Inf');
    const footer = h('footer.survey');

    function update() {
      const words = filter.value.toLowerCase().split(/\s+/).filter(Boolean);
      const rows = (flawedOnly ? survey.flawed : [...entries.keys()]).filter((row) =>
        words.every((word) => entries[row][0].toLowerCase().includes(word) || entries[row][1] === word),
      );
      table.setRows(rows);
      flawed.hidden = survey.flawed.length === 0;
      flawed.setAttribute('aria-pressed', String(flawedOnly));
      const all = counted(entries.length, 'tensor');
      fill(footer, h('span', rows.length < entries.length ? `${grouped(rows.length)} of ${all}` : all), h('span', status(entries, survey)));
    }

    const follow = () => table.show(view.selection?.tensor ?? -1);
    view.app.on(['selection'], follow, signal);
    survey.addEventListener('change', update, { signal });
    survey.run();
    update();
    requestAnimationFrame(follow);
    return [h('div.tensor-filter', filter, flawed), table.element, footer];
  },
};
