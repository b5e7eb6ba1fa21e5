/**
 * Reads a message written by landscape/views/wire.py.
 * @param {Uint8Array | ArrayBuffer} message
 * @returns {any}
 */
export function unpack(message) {
  const buffer = message instanceof ArrayBuffer ? message : new Uint8Array(message).buffer;
  const length = new DataView(buffer).getUint32(0, true);
  /** @param {["i2" | "u1" | "f8", number, number]} array */
  const view = ([type, offset, count]) =>
    new ({ i2: Int16Array, u1: Uint8Array, f8: Float64Array })[type](
      buffer,
      4 + length + offset,
      count,
    );
  const header = new TextDecoder().decode(new Uint8Array(buffer, 4, length));
  return JSON.parse(header, (_, value) =>
    Array.isArray(value?.array) ? view(value.array) : value,
  );
}
