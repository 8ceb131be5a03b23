// Builds elements. A string always becomes a text node, so a model's text is never markup.

/** @typedef {Node | string | number | false | null | undefined | Children} Child */
/** @typedef {{[index: number]: Child, length: number}} Children */
/** @typedef {Record<string, string | number | boolean | undefined | ((event: any) => unknown)>} Props */

/** @param {Child[]} children @returns {(Node | string)[]} */
function nodesOf(children) {
  return children.flatMap((child) => {
    if (Array.isArray(child)) {
      return nodesOf(child);
    }
    return child instanceof Node ? child : child || child === 0 ? String(child) : [];
  });
}

/**
 * `h('button.primary', {title: 'Open', onclick}, 'Open')`. Props are attributes or listeners.
 * @template {string} T
 * @param {T} selector a tag and its classes
 * @param {Props | Child} [first]
 * @param {...Child} children
 * @returns {(T extends `${infer Tag}.${string}` ? Tag : T) extends infer Name extends keyof HTMLElementTagNameMap
 *   ? HTMLElementTagNameMap[Name] : HTMLElement}
 */
export function h(selector, first, ...children) {
  const [tag, ...classes] = selector.split('.');
  const element = document.createElement(tag);
  if (classes.length > 0) {
    element.className = classes.join(' ');
  }
  const hasProps = first?.constructor === Object;
  for (const [name, value] of hasProps ? Object.entries(first) : []) {
    if (typeof value === 'function') {
      element.addEventListener(name.slice(2), value);
    } else if (value !== undefined && (value !== false || name.startsWith('aria-'))) {
      element.setAttribute(name, String(value));
    }
  }
  element.append(...nodesOf(hasProps ? children : [/** @type {Child} */ (first), ...children]));
  return /** @type {any} */ (element);
}

/** @param {Element} element @param {...Child} children */
export function fill(element, ...children) {
  element.replaceChildren(...nodesOf(children));
}

// Strokes on a grid of 20 by 20.
export const ICONS = {
  logo: 'M8.5 2.5a6 6 0 1 0 0 12a6 6 0 0 0 0-12M13 13l4.5 4.5M8.5 5.6a.5.5 0 1 0 .01 0M6.3 9.4a.5.5 0 1 0 .01 0M10.7 9.4a.5.5 0 1 0 .01 0',
  search: 'M9 3.5a5.5 5.5 0 1 0 0 11a5.5 5.5 0 0 0 0-11M13 13l4 4',
  outline: 'M3 4.5h9M5.5 4.5v11H9M5.5 10H9M12 10h5M12 15.5h5',
  table: 'M3 4h14v12H3zM3 8h14M3 12h14M8 4v12',
  grid: 'M3.5 3.5h5v5h-5zM11.5 3.5h5v5h-5zM3.5 11.5h5v5h-5zM11.5 11.5h5v5h-5z',
  changes: 'M10 3v8M6 7h8M6 16h8',
  warning: 'M10 3l7.5 13.5h-15zM10 8.5v3.5M10 14.2v.1',
  sliders:
    'M3 6h7M14 6h3M3 14h3M10 14h7M12 4a2 2 0 1 0 0 4a2 2 0 0 0 0-4M8 12a2 2 0 1 0 0 4a2 2 0 0 0 0-4',
  download: 'M10 3v10M6 9.5l4 4l4-4M4 17h12',
  theme: 'M16.5 11.5A7 7 0 0 1 8.5 3.5a7 7 0 1 0 8 8',
  help: 'M10 2.5a7.5 7.5 0 1 0 0 15a7.5 7.5 0 0 0 0-15M7.8 8a2.2 2.2 0 1 1 3.3 1.9c-.7.4-1.1.8-1.1 1.5M10 14v.1',
  panel: 'M3 4h14v12H3zM12 4v12',
  close: 'M5.5 5.5l9 9M14.5 5.5l-9 9',
  plus: 'M10 4.5v11M4.5 10h11',
  minus: 'M4.5 10h11',
  fit: 'M3.5 7.5v-4h4M12.5 3.5h4v4M16.5 12.5v4h-4M7.5 16.5h-4v-4',
  chevron: 'M8 5.5l4.5 4.5L8 14.5',
  check: 'M4.5 10.5l3.5 3.5l7.5-8',
  up: 'M10 16V4M5.5 8.5L10 4l4.5 4.5',
  down: 'M10 4v12M5.5 11.5L10 16l4.5-4.5',
  copy: 'M7.5 7.5h9v9h-9zM12.5 4.5v-1h-9v9h1',
};

/** @param {keyof typeof ICONS} name */
export function icon(name) {
  const space = 'http://www.w3.org/2000/svg';
  const svg = document.createElementNS(space, 'svg');
  svg.setAttribute('viewBox', '0 0 20 20');
  svg.setAttribute('aria-hidden', 'true');
  svg.classList.add('icon');
  svg.appendChild(document.createElementNS(space, 'path')).setAttribute('d', ICONS[name]);
  return svg;
}

/** @param {keyof typeof ICONS} name @param {string} label @param {(event: MouseEvent) => unknown} onclick */
export function iconButton(name, label, onclick) {
  return h('button.icon-button', { title: label, 'aria-label': label, onclick }, icon(name));
}

/** The logo, for the browser's tab. */
export function setFavicon() {
  const svg = icon('logo');
  const look = { fill: 'none', stroke: '#4a7bf0', 'stroke-width': '2', 'stroke-linecap': 'round' };
  Object.entries(look).forEach(([name, value]) => svg.setAttribute(name, value));
  const address = `data:image/svg+xml,${encodeURIComponent(new XMLSerializer().serializeToString(svg))}`;
  document.querySelector('link[rel=icon]')?.setAttribute('href', address);
}

/** A small square of colour. @param {string} color */
export function swatch(color) {
  const element = h('span.swatch');
  element.style.background = color;
  return element;
}
