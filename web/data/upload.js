// Files that are dropped or chosen, on their way to the server. A model of several files travels as
// one tar archive, which the server opens like any other.
import { RequestError, routeUrl } from './http.js';

/** @typedef {{path: string, file: Blob}} Member */
/** @typedef {{name: string, content: Blob}} Parcel */

const BLOCK = 512;
const encoder = new TextEncoder();

/** @param {string} type @param {number} size */
function tarHeader(type, size) {
  const header = new Uint8Array(BLOCK);
  /** @param {number} at @param {string} text */
  const put = (at, text) => header.set(encoder.encode(text), at);
  /** @param {number} number @param {number} digits */
  const octal = (number, digits) => number.toString(8).padStart(digits, '0');
  put(0, 'file');
  put(100, '0000600');
  put(124, octal(size < 8 ** 11 ? size : 0, 11));
  put(148, `        ${type}`);
  put(257, 'ustar\u000000');
  put(
    148,
    `${octal(
      header.reduce((sum, byte) => sum + byte),
      6,
    )}\0`,
  );
  return header;
}

/** A record's length counts its own digits. @param {string} text */
function paxRecord(text) {
  const rest = encoder.encode(text).length + 2;
  return `${rest + String(rest + String(rest).length).length} ${text}\n`;
}

/** @param {string} type @param {Blob} content */
function tarEntry(type, content) {
  return [tarHeader(type, content.size), content, new Uint8Array(-content.size & (BLOCK - 1))];
}

/** @param {Member[]} members */
function tar(members) {
  const entries = members.flatMap(({ path, file }) => [
    ...tarEntry('x', new Blob([paxRecord(`path=${path}`), paxRecord(`size=${file.size}`)])),
    ...tarEntry('0', file),
  ]);
  return new Blob([...entries, new Uint8Array(2 * BLOCK)]);
}

/** @template T @param {T[]} items @param {(item: T) => string} keyOf */
function groups(items, keyOf) {
  /** @type {Map<string, T[]>} */
  const byKey = new Map();
  for (const item of items) {
    const group = byKey.get(keyOf(item)) ?? [];
    group.push(item);
    byKey.set(keyOf(item), group);
  }
  return [...byKey];
}

/** "net.v2" for net.v2.xml, net.v2.weights.bin and net.v2.onnx.data. @param {Member} member */
const stem = ({ path }) => path.replace(/(\.weights|\.onnx)?\.[^.]*$/i, '');

// Names of files that hold data for another file, or are one shard of several.
const SIDE_FILE = /\.bin$|[._]data$|\d-?of-?\d|_\d{5}\.|^[^.]*$/i;

/** @param {Member[]} files @returns {Parcel[]} */
function looseParcels(files) {
  if (files.length < 2 || !files.some(({ path }) => SIDE_FILE.test(path))) {
    return files.map(({ path, file }) => ({ name: path, content: file }));
  }
  const byStem = groups(files, stem);
  const arePairs = byStem.every(
    ([, members]) => members.length > 1 && members.some(({ path }) => SIDE_FILE.test(path)),
  );
  const main = files.find(({ path }) => !SIDE_FILE.test(path)) ?? files[0];
  return arePairs
    ? byStem.map(([name, members]) => ({ name, content: tar(members) }))
    : [{ name: stem(main), content: tar(files) }];
}

/**
 * One parcel for each model: a folder, a file with its side files, or a file alone.
 * @param {Member[]} members
 */
export function parcelsOf(members) {
  const inFolders = members.filter(({ path }) => path.includes('/'));
  const folders = groups(inFolders, ({ path }) => path.split('/')[0]).map(([name, inside]) => ({
    name,
    content: tar(inside.map(({ path, file }) => ({ path: path.slice(name.length + 1), file }))),
  }));
  return [...folders, ...looseParcels(members.filter(({ path }) => !path.includes('/')))];
}

/** @param {FileSystemEntry} entry @returns {Promise<Member[]>} */
async function membersUnder(entry) {
  if (entry.isFile) {
    const file = await new Promise((resolve, reject) => {
      /** @type {FileSystemFileEntry} */ (entry).file(resolve, reject);
    });
    return [{ path: entry.fullPath.slice(1), file }];
  }
  const reader = /** @type {FileSystemDirectoryEntry} */ (entry).createReader();
  const found = [];
  for (;;) {
    /** @type {FileSystemEntry[]} */
    const batch = await new Promise((resolve, reject) => reader.readEntries(resolve, reject));
    if (batch.length === 0) {
      return (await Promise.all(found)).flat();
    }
    found.push(...batch.filter(({ name }) => !name.startsWith('.')).map(membersUnder));
  }
}

/** @param {Iterable<File>} files */
export function chosenMembers(files) {
  return [...files]
    .map((file) => ({ path: file.webkitRelativePath || file.name, file }))
    .filter(({ path }) => !path.includes('/.'));
}

/** @param {DataTransfer} transfer */
export async function droppedMembers(transfer) {
  const entries = [...transfer.items].flatMap((item) => item.webkitGetAsEntry() ?? []);
  return entries.some((entry) => entry.isDirectory)
    ? (await Promise.all(entries.map(membersUnder))).flat()
    : chosenMembers(transfer.files);
}

/**
 * @param {Parcel} parcel
 * @param {(fraction: number) => void} onProgress
 * @returns {Promise<number>} the server's number for the file
 */
export function upload({ name, content }, onProgress) {
  // Unlike fetch, this reports the progress of sending.
  const request = new XMLHttpRequest();
  request.open('POST', routeUrl('files', { name }));
  request.upload.onprogress = ({ loaded, total }) => onProgress(loaded / total);
  request.send(content);
  return new Promise((resolve, reject) => {
    request.onloadend = () => {
      const cause =
        request.responseText || 'it could not be copied; give its path to nnlens instead';
      return request.status === 200
        ? resolve(Number(request.responseText))
        : reject(new RequestError(`${name}: ${cause}`, request.status));
    };
  });
}
