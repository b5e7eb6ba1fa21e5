import { tr } from "./language.js";

/**
 * The twin of `number` in landscape/text/numbers.py, for values that change with every frame.
 * @param {number} value
 */
export function number(value, digits = 3) {
  if (Number.isNaN(value)) return tr("undefined");
  if (!Number.isFinite(value)) return value > 0 ? "∞" : "−∞";
  const [mantissa, exponent] = value
    .toExponential(digits - 1)
    .split("e")
    .map(Number);
  const plain = exponent >= -4 && exponent < Math.max(5, `${mantissa}`.replace(/\D/g, "").length);
  return (plain ? String(significant(value, digits)) : `${mantissa}×${power(exponent)}`).replace(
    "-",
    "−",
  );
}

/** @type {(whole: number | string) => string} */
export const raised = (whole) =>
  String(whole).replace(/./g, (c) => "⁻⁰¹²³⁴⁵⁶⁷⁸⁹"["-0123456789".indexOf(c)]);

/** @type {(exponent: number) => string} */
export const power = (exponent) => `10${raised(exponent)}`;

/**
 * As many digits as fit a box of eight characters, which must never cut off an exponent.
 * @param {number} value
 */
export function compact(value) {
  const texts = [6, 5, 4, 3, 2, 1].map((digits) => {
    const text = number(value, digits);
    const short = significant(value, digits).toExponential().replace("+", "").replaceAll("-", "−");
    return text.includes("×") ? short : text;
  });
  return texts.find((text) => text.length <= 8) ?? texts[5];
}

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

/** @type {(values: ArrayLike<number>) => number} in size */
export const largest = (values) => Math.max(...Array.from(values, Math.abs));

/** @type {(value: number, low: number, high: number) => number} */
export const clamp = (value, low, high) => Math.min(Math.max(value, low), high);

/** @type {<T extends number[]>(from: T, to: T, share: number) => T} */
export const mix = (from, to, share) =>
  /** @type {any} */ (from.map((value, i) => value + (to[i] - value) * share));

/** @type {(value: number, digits?: number) => string} */
export const signed = (value, digits) => (value > 0 ? "+" : "") + number(value, digits);

/** @type {(value: number, scale: number) => number} 0 for rounding error in terms as large as `scale` */
export const cleaned = (value, scale) => (Math.abs(value) <= 1e-13 * scale ? 0 : value);

/**
 * Writes three digits, or more if a thousandth of `scale` needs them. Rounding error is 0.
 * @type {(value: number, scale: number) => string}
 */
export function rounded(value, scale) {
  if (Math.abs(value) <= 1e-12 * scale) return "0";
  const digits = 3 + Math.floor(Math.log10(Math.abs(value))) - Math.floor(Math.log10(scale / 2));
  return number(value, digits > 3 && digits <= 14 ? digits : 3);
}

/** @type {(value: number) => number} to 1, 2 or 5 times a power of ten */
export function roundedDown(value) {
  const unit = 10 ** Math.floor(Math.log10(value));
  return unit * ([5, 2].find((n) => n * unit <= value) ?? 1);
}

/** As `Math.hypot`, which is many times slower. @type {(x: number, y: number) => number} */
export function length(x, y) {
  const plain = Math.sqrt(x * x + y * y);
  return plain > 1e-150 && plain < 1e150 ? plain : Math.hypot(x, y);
}
