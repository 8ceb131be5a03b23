// Messages of typed arrays, as src/scene/wire.h describes them.
import { parseJson } from './http.js';
import { NONE } from './records.js';

const ARRAY_TYPES = { u8: Uint8Array, i32: Int32Array, u32: Uint32Array, f64: Float64Array };

const decoder = new TextDecoder('utf-8', { ignoreBOM: true });

/**
 * The message's JSON, with its arrays as further members, and `text` to look up its strings.
 * @param {ArrayBuffer} buffer
 */
export function readMessage(buffer) {
  const size = new DataView(buffer).getUint32(0, true);
  const message = parseJson(new Uint8Array(buffer, 4, size));
  for (const [name, [type, offset, length]] of Object.entries(message.arrays)) {
    const Type = ARRAY_TYPES[/** @type {keyof typeof ARRAY_TYPES} */ (type)];
    message[name] = new Type(buffer, 4 + size + offset, length);
  }
  const { stringStart, stringBytes } = message;
  /** @type {string[]} */
  const texts = new Array(stringStart.length);
  /** @param {number} index */
  message.text = (index) =>
    index === NONE
      ? ''
      : (texts[index] ??= decoder.decode(
          stringBytes.subarray(stringStart[index], stringStart[index + 1]),
        ));
  return message;
}
