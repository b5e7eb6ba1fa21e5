// Which language the visitor reads, and text in it. landscape/text/ has the same for Python.

/** @typedef {Record<string, string | number>} Values */
/** @typedef {{english: string, key: string, values: Record<string, any>, amount: number | null}} Sent */

const STORED = "landscape-language";

export let language = "en";
/** @type {Record<string, Catalogue>} */
export let catalogues = {};
/** A link or the switch decided it, so addresses carry it on. */
let decided = false;

/**
 * A browser may forbid storage, and then only a reload loses what it would hold.
 * @template T
 * @param {() => T} use
 */
export function withStorage(use) {
  try {
    return use();
  } catch {}
}

/**
 * The link decides; or else the export, the visitor's last choice, or their browser.
 * @type {(all: Record<string, Catalogue>, exported?: string | null) => void}
 */
export function startLanguage(all, exported) {
  catalogues = all;
  const linked = new URLSearchParams(location.search).get("language");
  const wanted = [linked, exported, withStorage(() => localStorage.getItem(STORED))];
  const codes = [...wanted, ...navigator.languages].map((tag) =>
    String(tag)
      .toLowerCase()
      .replace(/[-_].*/, ""),
  );
  const first = codes.findIndex((code) => Object.hasOwn(all, code));
  decided = first === 0 || first === 2;
  language = document.documentElement.lang = codes[first] ?? "en";
}

/** @param {string} code */
export function chooseLanguage(code) {
  decided = true;
  language = document.documentElement.lang = code;
  withStorage(() => localStorage.setItem(STORED, code));
}

/** @param {string} query */
export const withLanguage = (query) =>
  [query, decided && `language=${language}`].filter(Boolean).join("&");

/** @type {(key: string, count: number | null) => string | undefined} */
function lookUp(key, count) {
  const { messages = {}, forms = [] } = catalogues[language] ?? {};
  if (!Object.hasOwn(messages, key)) return undefined;
  return messages[key][count === null ? 0 : forms[count < 200 ? count : 100 + (count % 100)]];
}

const CHINESE = /[\u2e80-\u9fff\uff00-\uffef]/;

/**
 * Chinese puts a space beside a number or a Latin name, but not beside more Chinese.
 * @type {(template: string, values: Values) => string}
 */
export const fill = (template, values) =>
  template.replace(/( ?)\{(\w+)([!:][^}]*)?\}( ?)/g, (whole, before, name, form, after, at) => {
    if (!Object.hasOwn(values, name)) return whole;
    const text = String(values[name]);
    /** @type {(space: string, ...sides: (string | undefined)[]) => string} */
    const kept = (space, ...sides) =>
      sides.every((side) => CHINESE.test(side ?? "")) ? "" : space;
    const first = text.slice(0, 1);
    const cased =
      form === ":upper" ? first.toUpperCase() : form === ":lower" ? first.toLowerCase() : first;
    const next = template[at + whole.length];
    return (
      kept(before, template[at - 1], first) + cased + text.slice(1) + kept(after, text.at(-1), next)
    );
  });

/** @type {(template: string, values?: Values) => string} in the language of this moment */
export const tr = (template, values = {}) => fill(lookUp(template, null) ?? template, values);

/** @type {(one: string, several: string, count: number, values?: Values) => string} */
export const plural = (one, several, count, values = {}) =>
  fill(lookUp(one, count) ?? (count === 1 ? one : several), { count, ...values });

/** @type {(key: string, english: string) => (parts: string[]) => string} leaves out empty parts */
const chain = (key, english) => (parts) =>
  parts.reduce(
    (first, rest) =>
      first && rest ? fill(lookUp(key, null) ?? english, { first, rest }) : first || rest,
    "",
  );
export const joined = chain("sentences\x04{first} {rest}", "{first} {rest}");
export const withCommas = chain("names\x04{first}, {rest}", "{first}, {rest}");
export const withSemicolons = chain("clauses\x04{first}; {rest}", "{first}; {rest}");

/**
 * Data from the server with each message as a string. A part with no message in it is not copied.
 * @template T
 * @param {T} data
 * @returns {T}
 */
export function translated(data) {
  if (typeof data !== "object" || !data || ArrayBuffer.isView(data)) return data;
  const { english, key, values, amount } = /** @type {Sent} */ (/** @type {unknown} */ (data));
  if (typeof english === "string") {
    const template = lookUp(key, amount);
    return /** @type {T} */ (template ? fill(template, translated(values)) : english);
  }
  /** @type {any} */
  let copy = data;
  for (const [name, part] of Object.entries(data)) {
    const own = translated(part);
    if (Object.is(own, part)) continue;
    if (copy === data) copy = Array.isArray(data) ? [...data] : { ...data };
    copy[name] = own;
  }
  return copy;
}
