import { generate } from "../vendor/lean-qr.js";

/** Returns the address of a picture of a QR code, or "" if no code can hold so much. @param {string} text */
export function qrCode(text) {
  try {
    return generate(text).toDataURL({ off: [255, 255, 255], pad: 3 });
  } catch {
    return "";
  }
}
