// What floats over the canvas: the zoom buttons, the breadcrumb and the legend.
import { fill, h, icon, iconButton, swatch } from '../ui/dom.js';
import { zoomCommands } from './commands.js';
/** @import { App } from './app.js' */
/** @import { View } from './view.js' */

/** @param {App} app */
export function zoomControls(app) {
  /** @param {number} index */
  const run = (index) => () => app.view && zoomCommands(app.view)[index].run();
  const level = h('button.zoom-level', { title: 'Actual size (0)', onclick: run(1) });
  app.on(['frame'], () => {
    const percent = 100 * (app.view?.camera.scale ?? 1);
    const text = `${percent < 1 ? percent.toPrecision(1) : Math.round(percent)}%`;
    if (level.textContent !== text) {
      level.textContent = text;
    }
  });
  return h(
    'div.zoom-controls.card',
    iconButton('minus', 'Zoom out (-)', run(0)),
    level,
    iconButton('plus', 'Zoom in (+)', run(2)),
    iconButton('fit', 'Fit to screen (F)', run(3)),
  );
}

/** From the main graph down to the one that is shown. @param {View} view */
function crumbs(view) {
  const { graphs, name } = view.summary;
  const shown = view.options.graph;
  /** @param {number} graph */
  const nameOf = (graph) =>
    graphs[graph].name || graphs[graph].owner?.name || (graph ? `graph ${graph}` : name);
  const trail = [h('span', { 'aria-current': true }, nameOf(shown))];
  for (let at = shown; at !== 0; at = graphs[at].owner?.graph ?? 0) {
    const { owner } = graphs[at];
    const onclick = async () => {
      await view.showGraph(owner?.graph ?? 0);
      return owner && view.goTo({ graph: owner.graph, node: owner.node });
    };
    trail.unshift(
      h('button', { onclick, disabled: !view.app.canLayOut }, nameOf(owner?.graph ?? 0)),
    );
  }
  return trail.map((crumb, index) => [index > 0 && icon('chevron'), crumb]);
}

/** @param {App} app */
export function breadcrumb(app) {
  const element = h('nav.breadcrumb.card', { 'aria-label': 'Nested graph', hidden: true });
  app.on(['view', 'scene'], () => {
    element.hidden = !app.view?.options.graph;
    fill(element, app.view && crumbs(app.view));
  });
  return element;
}

/** @param {View} view */
function legendOf({ app, scene, summary, options, isTree }) {
  const colors = app.colorsOf(scene);
  if (summary.isComparison) {
    return Object.entries(summary.tintColors).map(([name, color]) =>
      h('span', swatch(colors[color]), name),
    );
  }
  const title = { parameters: 'Parameters', cost: 'Multiply-accumulates' }[options.color];
  const scale = h(
    'span.heat',
    summary.heatColors.map((color) => swatch(colors[color])),
  );
  return title && !isTree ? [h('b', title), 'none', scale, 'most'] : [];
}

/** What the colours mean, unless they are the categories', which the side panel names. @param {App} app */
export function legend(app) {
  const element = h('div.legend.card');
  app.on(['view', 'scene', 'theme'], () => fill(element, app.view && legendOf(app.view)));
  return element;
}
