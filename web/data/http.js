// Requests to the server, and the replies that came inside the page.

/** @typedef {Record<string, string | number | boolean | undefined>} Query */

export const isExport = document.body.dataset.mode === 'export';

const STATUS_CHANGED = 409;

export class RequestError extends Error {
  /** @param {string} message @param {number} status 0 if there was no answer */
  constructor(message, status) {
    super(message);
    this.status = status;
  }
}

/**
 * Whether a failure needs no message: the request was called off, or the file has changed, which
 * the page says itself.
 * @param {unknown} error
 */
export function isExpected(error) {
  return (
    (error instanceof DOMException && error.name === 'AbortError') ||
    (error instanceof RequestError && error.status === STATUS_CHANGED)
  );
}

/** @param {Query} query */
export function queryText(query) {
  const given = Object.entries(query).filter(([, value]) => value !== undefined);
  return new URLSearchParams(given.map(([name, value]) => [name, String(value)])).toString();
}

/** @param {string} route @param {Query} query */
export function routeUrl(route, query) {
  const text = queryText(query);
  return text ? `${route}?${text}` : route;
}

const enclosed = new Map(
  [...document.querySelectorAll('script')].map((script) => [script.dataset.reply, script]),
);

/**
 * The reply of that name, if the page came with it. It can be taken once.
 * @param {string} name
 */
export function takeEnclosed(name) {
  const script = enclosed.get(name);
  if (!script) {
    return null;
  }
  enclosed.delete(name);
  script.remove();
  const text = atob(script.text);
  const bytes = new Uint8Array(text.length);
  for (let i = 0; i < text.length; i++) {
    bytes[i] = text.charCodeAt(i);
  }
  return bytes.buffer;
}

/** @param {string} route @param {Query} [query] @param {RequestInit} [init] */
export async function requestBytes(route, query = {}, init = {}) {
  const url = routeUrl(route, query);
  const known = init.method ? null : takeEnclosed(url);
  if (known) {
    return known;
  }
  const response = await fetch(url, init).catch((error) => {
    throw isExpected(error) ? error : new RequestError('nnlens is no longer running', 0);
  });
  if (!response.ok) {
    throw new RequestError(await response.text(), response.status);
  }
  return response.arrayBuffer();
}

/** @param {ArrayBuffer | Uint8Array} bytes */
export function parseJson(bytes) {
  return JSON.parse(new TextDecoder().decode(bytes));
}

/**
 * The same, but an integer that a double would round becomes a BigInt.
 * @param {ArrayBuffer} bytes
 */
export function parseExactJson(bytes) {
  const text = new TextDecoder().decode(bytes);
  /** @param {string} _key @param {unknown} value @param {{source?: string}} [context] */
  const exact = (_key, value, context) =>
    typeof value === 'number' &&
    !Number.isSafeInteger(value) &&
    /^-?\d+$/.test(context?.source ?? '')
      ? BigInt(context?.source ?? 0)
      : value;
  return JSON.parse(text, /[:,[]-?\d{16}/.test(text) ? exact : undefined);
}
