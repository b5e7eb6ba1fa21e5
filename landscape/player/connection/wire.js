/**
 * Reads a message written by landscape/views/wire.py.
 * @param {Uint8Array | ArrayBuffer} message
 * @returns {any}
 */
export function unpack(message) {
  // A copy, since a Float64Array needs an aligned buffer and Streamlit's slice has none.
  const { buffer } = new Uint8Array(message).slice();
  const length = new DataView(buffer).getUint32(0, true);
  /** @type {(array: [string, number, number]) => Float64Array | Int16Array} */
  const view = ([type, offset, count]) =>
    new (type === "i2" ? Int16Array : Float64Array)(buffer, 4 + length + offset, count);
  const header = new TextDecoder().decode(new Uint8Array(buffer, 4, length));
  return JSON.parse(header, (_, value) => (value?.array ? view(value.array) : value));
}
