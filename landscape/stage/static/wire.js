/**
 * Reads a message written by landscape/stage/wire.py.
 * @param {Uint8Array | ArrayBuffer} message
 * @returns {any}
 */
export function unpack(message) {
  // A copy, since a Float64Array needs an aligned buffer and Streamlit's slice has none.
  const { buffer } = new Uint8Array(message).slice();
  const length = new DataView(buffer).getUint32(0, true);
  const floats = new Float64Array(buffer, 4 + length);
  return JSON.parse(new TextDecoder().decode(new Uint8Array(buffer, 4, length)), (_, value) =>
    value?.floats ? floats.subarray(value.floats[0], value.floats[0] + value.floats[1]) : value,
  );
}
