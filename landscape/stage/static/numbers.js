/**
 * The twin of `number` in landscape/words.py, for values that change with every frame.
 * @param {number} value
 */
export function number(value, digits = 3) {
  if (Number.isNaN(value)) return "undefined";
  if (!Number.isFinite(value)) return value > 0 ? "∞" : "−∞";
  const [mantissa, exponent] = value
    .toExponential(digits - 1)
    .split("e")
    .map(Number);
  const plain = exponent >= -4 && exponent < 5;
  return (plain ? String(significant(value, digits)) : `${mantissa}×${power(exponent)}`).replace(
    "-",
    "−",
  );
}

/** @type {(exponent: number) => string} */
export const power = (exponent) =>
  `10${String(exponent).replace(/./g, (c) => "⁻⁰¹²³⁴⁵⁶⁷⁸⁹"["-0123456789".indexOf(c)])}`;

/**
 * Reads a number as people type it, and as `number` writes it. NaN if it is not one.
 * @param {string} text
 */
export function parse(text) {
  const plain = text
    .replace(/\s*[×x*]\s*10\^?/, "e")
    .normalize("NFKC")
    .replace(/[−–]/g, "-")
    .replace(",", ".")
    .trim();
  return /^[-+]?(\d+\.?\d*|\.\d+)(e[-+]?\d+)?$/i.test(plain) ? Number(plain) : Number.NaN;
}

/** @type {(value: number, digits: number) => number} */
export const significant = (value, digits) => Number(value.toPrecision(digits));

/** @type {(value: number, low: number, high: number) => number} */
export const clamp = (value, low, high) => Math.min(Math.max(value, low), high);

/** @type {<T extends number[]>(from: T, to: T, share: number) => T} */
export const mix = (from, to, share) =>
  /** @type {any} */ (from.map((value, i) => value + (to[i] - value) * share));
