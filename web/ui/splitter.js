// A handle that changes a side panel's width.
import { h } from './dom.js';

const LEAST_WIDTH = 220;
const KEY_STEP = 24;

/** @param {HTMLElement} panel @param {1 | -1} sign of the direction that widens it */
export function splitter(panel, sign) {
  /** @param {number} change */
  const widen = (change) => {
    panel.style.width = `${Math.max(LEAST_WIDTH, panel.offsetWidth + sign * change)}px`;
  };
  /** @type {HTMLElement} */
  const handle = h('div.splitter', {
    role: 'separator',
    tabindex: 0,
    'aria-label': 'Width of the panel',
    onpointerdown: (event) => handle.setPointerCapture(event.pointerId),
    onpointermove: (event) => {
      if (handle.hasPointerCapture(event.pointerId)) {
        const { left, right } = panel.getBoundingClientRect();
        widen(event.clientX - (sign > 0 ? right : left));
      }
    },
    onkeydown: (event) => {
      if (event.key === 'ArrowLeft' || event.key === 'ArrowRight') {
        event.preventDefault();
        widen(event.key === 'ArrowLeft' ? -KEY_STEP : KEY_STEP);
      }
    },
  });
  return handle;
}
