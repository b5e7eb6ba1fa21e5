// Reads a link where there is no server, with the limits that landscape/scenes/ gives the app's.

import { tr, withSemicolons } from "../language.js";
import { number } from "../numbers.js";
import { isTyped } from "../rules.js";
import { defaults, LISTS, setField, valueAt } from "../scene/links.js";
import { keepStartInView, MOST_POINTS } from "../tapes/fitting.js";

const WIDEST = 1e6;
const CAMERA_LIMITS = [-3.15, 3.15, 0.02, 1.55, 0.95, 5];
const SWITCH = new Map(
  ["0 false off no", "1 true on yes"].flatMap((words, on) => words.split(" ").map((w) => [w, on])),
);

/** @type {(field: string, reason: string) => string} */
const problem = (field, reason) => tr("{field:.60}: {reason}", { field, reason });

/** @param {string[]} problems */
export function noticeOfProblems(problems) {
  const said = withSemicolons(problems.slice(0, 5));
  return said && tr("Defaults fill in for part of this link. {problems}.", { problems: said });
}

/** @typedef {{layout: PageLayout, sliders: Record<string, Setting>, home: Bounds}} Limits */

/**
 * The scene, and what was wrong with the link. Good fields survive bad ones beside them.
 * @type {(query: URLSearchParams, site: SiteIndex) => {scene: Scene, problems: string[]}}
 */
export function readLink(query, site) {
  const fields = new Map([...query].filter(([path]) => !/^(mode|controls|language)$/.test(path)));
  const problems = [];
  if (fields.has("version") && !fields.has("view")) {
    problems.push(tr("view: the last field is missing, so the link may have been cut short"));
  }
  // Version 1 differs only in typed formulas and rules, which the site does not read.
  if (fields.get("version") === "1") fields.delete("version");
  const named = fields.has("surface")
    ? undefined
    : site.examples.find(({ name }) => name === fields.get("example"));
  if (named) fields.delete("example");
  const surface = fields.get("surface") ?? site.examples[0].scene.surface;
  const first = named ?? site.examples.find(({ scene }) => scene.surface === surface);
  const scene = structuredClone((first ?? site.examples[0]).scene);
  if (!first) {
    const reason =
      surface === "formula" ? tr("a typed formula needs the app") : tr("there is no such surface");
    return { scene, problems: [problem("surface", reason), ...problems] };
  }
  fields.delete("surface");
  if (fields.get("version") === String(scene.version)) {
    const { points, ...usual } = defaults(site.layout.fields);
    for (const [name, value] of Object.entries(usual))
      if (value !== undefined) Reflect.set(scene, name, structuredClone(value));
  }
  const limits = { layout: site.layout, ...site.surfaces[scene.surface] };
  return { scene, problems: [...problems, ...applyFields(scene, fields, limits)] };
}

/**
 * Changes a scene in place, and returns what was wrong. Any rule that is named replaces all the runs.
 * @type {(scene: Scene, fields: Map<string, string>, limits: Limits) => string[]}
 */
export function applyFields(scene, fields, limits) {
  const problems = [];
  const rules = Array.from({ length: limits.layout.mostRuns }, (_, i) =>
    fields.get(`runs.${i}.rule`),
  );
  const named = rules.slice(0, rules.findLastIndex(Boolean) + 1).map((rule = "", i) => {
    fields.delete(`runs.${i}.rule`);
    const on = Object.hasOwn(limits.layout.rules, rule);
    if (!on) {
      // It keeps its place, switched off, so the others keep theirs.
      problems.push(
        problem(
          `runs.${i}.rule`,
          isTyped(rule) ? tr("a typed rule needs the app") : tr("there is no such rule"),
        ),
      );
      for (const path of fields.keys()) if (path.startsWith(`runs.${i}.`)) fields.delete(path);
    }
    const name = on ? rule : "gd";
    return /** @type {RunSettings} */ ({
      rule: name,
      on,
      ...defaults(limits.layout.rules[name].settings),
    });
  });
  if (named.length) scene.runs = named;

  // These two decide what other fields may hold.
  for (const path of new Set(["window", "schedule.kind", ...fields.keys()])) {
    try {
      if (fields.has(path)) set(scene, path, fields.get(path) ?? "", limits);
    } catch (error) {
      problems.push(problem(path.slice(0, 60), /** @type {Error} */ (error).message));
    }
  }
  if (!fields.has("start")) keepStartInView(scene);
  return problems;
}

/** @type {(scene: Scene, path: string, text: string, limits: Limits) => void} */
function set(scene, path, text, limits) {
  if (path === "playhead") {
    scene.playhead = Math.trunc(within(text, 0, 50_000));
    return;
  }
  const old = valueAt(scene, path);
  const known = /^(\w+|settings\.\w+|schedule\.\w+|runs\.\d\.\w+)$/.test(path);
  const leaf = LISTS.includes(path) || ["number", "string", "boolean"].includes(typeof old);
  if (!known || !leaf || path === "home" || (path === "points" && !old))
    throw new Error(tr("there is no such field"));
  if (path === "schedule.kind") {
    const { schedules } = limits.layout;
    setField(scene, path, among(text, Object.keys(schedules)), schedules);
    return;
  }
  const names = path.split(".");
  const last = names.pop() ?? "";
  const holder = names.length ? valueAt(scene, names.join(".")) : scene;
  const { sliders, home } = limits;
  const setting =
    names[0] === "runs"
      ? limits.layout.rules[holder.rule].settings[last]
      : names[0]
        ? sliders[path]
        : null;
  const schema = Object.hasOwn(limits.layout.fields, path) ? limits.layout.fields[path] : {};
  if (LISTS.includes(path))
    holder[last] = list(path, text, scene.window || scene.points ? null : home, limits);
  else if (typeof old === "string") holder[last] = among(text, schema.enum ?? []);
  else if (typeof old === "boolean" || setting?.switch) {
    const on = SWITCH.get(among(text.toLowerCase(), [...SWITCH.keys()]));
    holder[last] = typeof old === "boolean" ? Boolean(on) : on;
  } else {
    const [low, high] = setting
      ? setting.limits
      : [schema.minimum, schema.maximum ?? schema.exclusiveMaximum - 1];
    const value = within(text, path === "schedule.warmup" ? 0 : low, high);
    if (schema.type === "integer" && value % 1) throw new Error(tr("should be a whole number"));
    holder[last] = value;
  }
}

/** @type {(path: string, text: string, bounds: Bounds | null, limits: Limits) => unknown[]} */
function list(path, text, bounds, limits) {
  const parts = text.split(/[,\s]+/).filter(Boolean);
  if (path === "layers")
    return parts.map((part) => among(part, limits.layout.fields.layers.items.enum));
  if (path === "panels") return parts;
  if (path === "points") {
    if (parts.length % 2 || !parts.length || parts.length > 2 * MOST_POINTS)
      throw new Error(
        tr("should be an x and a y for each of 1 to {limit} points", { limit: MOST_POINTS }),
      );
    return parts.map((part) => within(part, -WIDEST, WIDEST));
  }
  const count = { window: 4, camera: 3 }[path] ?? 2;
  if (parts.length !== count) throw new Error(tr("should be {count} numbers", { count }));
  const inside = path === "camera" ? CAMERA_LIMITS : count === 2 && bounds;
  const values = parts.map((part, i) =>
    inside ? within(part, inside[2 * i], inside[2 * i + 1]) : within(part, -WIDEST, WIDEST),
  );
  const narrow = (/** @type {number} */ i) =>
    values[i + 1] - values[i] < 1e-6 * Math.max(1, Math.abs(values[i]));
  if (count === 4 && [0, 2].some(narrow))
    throw new Error(tr("each axis must run from low to high"));
  return values;
}

/** @type {(text: string, options: string[]) => string} */
function among(text, options) {
  if (!options.includes(text))
    throw new Error(tr("should be one of {options}", { options: options.join(", ") }));
  return text;
}

/** @type {(text: string, low: number, high: number) => number} */
function within(text, low, high) {
  const value = text.trim() ? Number(text) : Number.NaN;
  if (value >= low && value <= high) return value;
  throw new Error(
    tr("should be a number from {low} to {high}", { low: number(low, 6), high: number(high, 6) }),
  );
}
