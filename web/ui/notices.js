// Passing messages, and the sign that work is going on.
import { isExpected } from '../data/http.js';
import { h } from './dom.js';

const SHOWN_MILLISECONDS = 5000;

export const notices = h('div.notices', { role: 'status' });

/** @param {string} text @param {boolean} [isError] */
export function notify(text, isError = false) {
  const notice = h(isError ? 'div.notice.card.error' : 'div.notice.card', text);
  [...notices.children].find((other) => other.textContent === text)?.remove();
  notices.append(notice);
  setTimeout(() => notice.remove(), isError ? 2 * SHOWN_MILLISECONDS : SHOWN_MILLISECONDS);
}

/** @param {unknown} error */
export function messageOf(error) {
  return error instanceof Error ? error.message : String(error);
}

/** @param {unknown} error */
export function report(error) {
  if (!isExpected(error)) {
    notify(messageOf(error), true);
  }
}

/**
 * Shows a message until the work is done. The style sheet keeps it hidden for a moment, so that
 * quick work shows nothing.
 * @template T @param {string} text @param {Promise<T>} work
 */
export async function whileBusy(text, work) {
  const notice = notices.appendChild(h('div.notice.card.late', h('span.spinner'), text));
  try {
    return await work;
  } finally {
    notice.remove();
  }
}
