// The outline as a tree. It folds with the graph.
import { ITEM } from '../data/outline.js';
import { NONE } from '../data/records.js';
import { h, icon, swatch } from '../ui/dom.js';
import { rounded } from '../ui/format.js';
import { List } from '../ui/list.js';
/** @import { Tab } from '../app/plugins.js' */
/** @import { View } from '../app/view.js' */

const INDENT = 14;

/** @param {View} view */
function visibleItems({ outline, open }) {
  const items = [];
  for (
    let item = 0;
    item < outline.count;
    item = open[item] ? item + 1 : outline.data.itemEnd[item]
  ) {
    items.push(item);
  }
  return items;
}

/** @param {View} view @param {number} item */
function row(view, item) {
  const { outline, open } = view;
  const { itemKind, itemCategory, itemParameters, itemWarned } = outline.data;
  const folds = outline.folds(item);
  /** @param {MouseEvent} event */
  const onclick = (event) => {
    event.stopPropagation();
    view.toggle(item);
  };
  const element = h(
    itemKind[item] === ITEM.NODE || !folds ? 'div' : 'div.scope',
    { title: outline.path(item), 'aria-expanded': folds ? Boolean(open[item]) : undefined },
    folds ? h('span.twisty', { onclick }, icon('chevron')) : h('span.twisty'),
    swatch(view.categoryColor(itemCategory[item])),
    h('span.grow', outline.label(item)),
    itemWarned[item] > 0 && icon('warning'),
    itemParameters[item] > 0 && h('span.muted.number', rounded(itemParameters[item])),
  );
  element.style.paddingLeft = `${4 + INDENT * outline.ancestors(item).length}px`;
  return element;
}

/** @type {Tab} */
export const outlineTab = {
  label: 'Outline',
  icon: 'outline',
  key: 'O',
  width: 300,
  applies: (view) => view.outline.count > 0,
  create(view, signal) {
    /** @type {number[]} */
    let items = [];
    const list = new List({
      label: 'Outline',
      row: (index) => row(view, items[index]),
      pick: (index, isStep) => view.goTo(view.outline.subjectOf(items[index]), { isStep }),
    });
    // The selection, or the folded scope around it.
    const selected = () => {
      const item = view.selection ? view.outline.itemOf(view.selection) : NONE;
      return item === NONE ? -1 : items.findLastIndex((other) => other <= item);
    };
    const update = () => {
      items = visibleItems(view);
      list.current = selected();
      list.setCount(items.length);
    };
    list.element.addEventListener('keydown', (event) => {
      const item = items[list.current];
      const opens = event.key === 'ArrowRight';
      if (item === undefined || !(opens || event.key === 'ArrowLeft')) {
        return;
      }
      event.preventDefault();
      const parent = view.outline.data.itemParent[item];
      if (view.outline.folds(item) && Boolean(view.open[item]) !== opens) {
        view.toggle(item);
      } else if (!opens && parent !== NONE) {
        list.pick(items.indexOf(parent), true);
      }
    });
    view.app.on(['scene', 'theme'], update, signal);
    view.app.on(['selection'], () => list.show(selected()), signal);
    update();
    requestAnimationFrame(() => list.show(selected()));
    return list.element;
  },
};
