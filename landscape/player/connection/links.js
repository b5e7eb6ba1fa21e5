// A scene as a query string, spelt as landscape/scenes/links.py spells it.

export const LISTS = ["home", "window", "start", "probe", "layers"];

/** @type {(value: unknown) => string} numbers as Python writes them */
function text(value) {
  if (typeof value === "string") return value;
  const size = Math.abs(Number(value));
  if (!size || (size >= 1e-4 && size < 1e16)) return String(Number(value));
  return Number(value)
    .toExponential()
    .replace(/e([-+])(\d)$/, "e$10$2");
}

/** @type {(scene: Scene) => Map<string, string>} each value's text, by its dotted path */
export function fieldsOf(scene) {
  const fields = new Map();
  /** @type {(path: string, value: any) => void} */
  const add = (path, value) => {
    if (value === null || value === undefined) return;
    if (LISTS.includes(path)) fields.set(path, value.map(text).join());
    else if (typeof value !== "object") fields.set(path, text(value));
    else for (const name in value) add(path ? `${path}.${name}` : name, value[name]);
  };
  add("", Object.assign({ version: 1, surface: "" }, scene));
  return fields;
}

/** @param {Map<string, string>} fields */
export const writeLink = (fields) =>
  String(new URLSearchParams([...fields]))
    .replaceAll("%2C", ",")
    .replaceAll("%7E", "~")
    .replaceAll("*", "%2A");

/** @type {(a: Map<string, string>, b: Map<string, string>) => string[]} the paths that differ */
export const differences = (a, b) =>
  [...new Set([...a.keys(), ...b.keys()])].filter((path) => a.get(path) !== b.get(path));

/** @type {(scene: Scene, path: string) => any} */
export const valueAt = (scene, path) =>
  path.split(".").reduce((part, key) => part?.[key], /** @type {any} */ (scene));
