// A scene as a query string, spelt as landscape/scenes/links.py spells it.

import { keepStartInView } from "../tapes/fitting.js";

export const LISTS = ["points", "home", "window", "start", "probe", "layers", "panels", "camera"];
/** The fields that change what is drawn, and nothing that is computed. */
export const DISPLAY = /^(view|panels|eigenvalues|along|playhead|camera)$/;
/** Those, and the others that change only how a scene is looked at. */
export const LOOKS = RegExp(`${DISPLAY.source}|^(height|equal_axes|layers|at|home|window)$`);
/** @type {WeakMap<Scene, Map<string, string>>} */
const known = new WeakMap();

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
  const fields = known.get(scene) ?? new Map();
  if (fields.size) return fields;
  known.set(scene, fields);
  /** @type {(path: string, value: any) => void} */
  const add = (path, value) => {
    if (value === null || value === undefined) return;
    if (LISTS.includes(path)) fields.set(path, value.map(text).join());
    else if (typeof value !== "object") fields.set(path, text(value));
    else for (const name in value) add(path ? `${path}.${name}` : name, value[name]);
  };
  const subject = ["surface", "data", "experiment"].find((name) => name in scene) ?? "";
  add("", Object.assign({ version: null, [subject]: null }, scene));
  return fields;
}

/** @param {Map<string, string>} fields */
export const writeLink = (fields) =>
  String(new URLSearchParams([...fields]))
    .replaceAll("%2C", ",")
    .replaceAll("%7E", "~")
    .replaceAll("*", "%2A");

/**
 * A link without the values that the format version fixes as defaults. See `defaults_for` in Python.
 * @type {(scene: Scene, layout: PageLayout) => string}
 */
export function briefLink(scene, { fields, rules, schedules }) {
  const usual = fieldsOf(
    /** @type {any} */ ({
      ...{ ...defaults(fields), version: null, view: null },
      schedule: { ...fields.schedule?.default, ...defaults(schedules[scene.schedule?.kind] ?? {}) },
      runs: scene.runs?.map(({ rule }) => ({
        on: true,
        ...defaults(rules[rule]?.settings ?? {}),
        lr: null,
      })),
    }),
  );
  return writeLink(
    new Map([...fieldsOf(scene)].filter(([path, text]) => usual.get(path) !== text)),
  );
}

/**
 * The fields of a link that make one scene of another. Naming a rule or a kind of schedule resets
 * all that belongs to it, so then all of that is given.
 * @type {(scene: Scene, base: Scene) => string}
 */
export function changesTo(scene, base) {
  const changed = differences(fieldsOf(scene), fieldsOf(base)).filter(
    (path) => path !== "playhead",
  );
  const reset = changed.flatMap((path) => (/\.(rule|kind)$/.test(path) ? path.split(".")[0] : []));
  /** @param {[string, string]} field */
  const isGiven = ([path]) => changed.includes(path) || reset.includes(path.split(".")[0]);
  return writeLink(new Map([...fieldsOf(scene)].filter(isGiven)));
}

/** @type {(a: Map<string, string>, b: Map<string, string>) => string[]} the paths that differ */
export const differences = (a, b) =>
  [...new Set([...a.keys(), ...b.keys()])].filter((path) => a.get(path) !== b.get(path));

/** @type {(scene: Scene, path: string) => any} */
export const valueAt = (scene, path) =>
  path.split(".").reduce((part, key) => part?.[key], /** @type {any} */ (scene));

/** @type {(a: Scene, b: Scene | string) => boolean} the second may be a link that spells out every field */
export function isLike(a, b) {
  const other = typeof b === "string" ? new Map(new URLSearchParams(b)) : fieldsOf(b);
  return differences(fieldsOf(a), other).every((path) => LOOKS.test(path));
}

/** @type {(scene: Scene) => string} as in "surface=bowl", which a link has second */
export const subjectOf = (scene) => [...fieldsOf(scene)][1].join("=");

/** @type {(settings: Record<string, {default: any}>) => Record<string, any>} */
export const defaults = (settings) =>
  Object.fromEntries(Object.entries(settings).map(([name, spec]) => [name, spec.default]));

/**
 * A path that the scene does not have is aimed at something that has gone.
 * @type {(scene: Scene, path: string, value: any, schedules: PageLayout["schedules"]) => void}
 */
export function setField(scene, path, value, schedules) {
  const names = path.split(".");
  const last = names.pop() ?? "";
  const holder = names.length ? valueAt(scene, names.join(".")) : scene;
  if (!holder || !(last in holder)) return;
  if (path !== "schedule.kind") holder[last] = structuredClone(value);
  else scene.schedule = { kind: value, warmup: holder.warmup, ...defaults(schedules[value]) };
  if (/^(points|settings\.standardize|window)$/.test(path)) keepStartInView(scene);
}
