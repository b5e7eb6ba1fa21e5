// A rule's equations, in symbols or with one step's numbers in them.
import { number, raised } from "../numbers.js";

/**
 * The lines in force. A condition on something that `lookUp` does not know lets its line through.
 * @param {RuleData} rule
 * @param {(name: string) => number | undefined} lookUp
 */
export function inForce(rule, lookUp) {
  return rule.equations.filter(([, when]) =>
    when.split(" ").every((term) => {
      const value = lookUp(term.replace("!", ""));
      return value === undefined || Boolean(value) !== term.startsWith("!");
    }),
  );
}

/** @type {(scene: Scene, own: RunSettings) => (name: string) => number | undefined} */
export const switchesOf = (scene, own) => (name) =>
  ["lecture", "pytorch"].includes(name) ? Number(scene.convention === name) : own[name];

/** @type {(line: Line) => string} */
export const inSymbols = ([template]) =>
  template
    .replaceAll("^{n}", "ᵗ⁺¹")
    .replaceAll("{n}", "(t + 1)")
    .replace(/[{}′]/g, "")
    .replaceAll("·", " ");

/**
 * The right-hand side with numbers, and its value.
 * @type {(line: Line, lookUp: (name: string) => number | undefined) => string}
 */
export function inNumbers([template], lookUp) {
  const [name, right] = template.split(/ [←=] /);
  const filled = right.replace(/\{(.+?)\}/g, (_, symbol) => {
    const value = lookUp(symbol) ?? Number.NaN;
    // Settings keep all their digits, since 1 − 0.99999 must not read as 1 − 1.
    const text = number(value, /^[βαn]/.test(symbol) ? 9 : 4);
    return /[−×]/.test(text) ? `(${text})` : text;
  });
  const working = filled.replaceAll("·", " × ").replace(/\^(\d+)(?![\d.])/g, (_, n) => raised(n));
  const value = number(lookUp(name) ?? Number.NaN, 4);
  return working === value ? `= ${value}` : `= ${working} = ${value}`;
}

/**
 * Looks up any symbol of a rule's equations, at one step of a run and in one coordinate.
 * @type {(result: Result, run: RunData, rule: RuleData, step: number, coordinate: number) =>
 *   (name: string) => number | undefined}
 */
export function valuesAt({ scene, factors }, run, rule, step, coordinate) {
  const [own, at, inner] = [scene.runs[run.index], 2 * step + coordinate, run.inner ?? {}];
  /** @type {Record<string, number | undefined>} */
  const values = {
    "θ′": run.path[at],
    θ: run.path[at] + inner.step?.[at],
    g: inner.gradient?.[at],
    "g₁": inner.gradient?.[2 * step],
    "g₂": inner.gradient?.[2 * step + 1],
    t: step,
    n: step + 1,
  };
  for (const [name, { symbol }] of Object.entries(rule.settings)) {
    if (symbol) values[symbol] = own[name];
  }
  for (const [field, symbol] of Object.entries(rule.shows)) {
    values[symbol] = inner[field]?.[at];
    values[`${symbol}′`] = step ? inner[field]?.[at - 2] : 0;
  }
  values.η = run.lr * (factors?.[step] ?? 1);
  // AdaGrad's 0 stands for its convention's usual ε.
  if (scene.runs[run.index].rule === "adagrad") values.ε ||= run.epsilon;
  return (name) => values[name] ?? switchesOf(scene, own)(name);
}
