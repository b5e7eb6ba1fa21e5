// The right option of a slide's question, for a result of the player's own. It follows
// landscape/views/answers.py, whose options it is sent.

import { tr, withCommas } from "../language.js";
import { ruleOf } from "../rules.js";
import { labelsOf } from "../theme.js";

/** @type {(result: Result, focus: number | null, state: PageState) => Result["answers"]} */
export function aboutRace({ scene, runs }, focus, { layout, common }) {
  const { options, fates } = /** @type {CommonTapes} */ (common).judging;
  const times = runs.map(({ kind, step }) => (kind === "minimum" ? Number(step) : Infinity));
  const best = Math.min(...times);
  const alone = best < Infinity && times.indexOf(best) === times.lastIndexOf(best);
  const first = runs.every(({ kind }) => kind) ? (alone ? times.indexOf(best) : runs.length) : null;
  const names = runs.map(({ index }) => nameOf(scene, index, layout));
  const fate = fates[runs.find(({ index }) => index === focus)?.kind ?? ""] ?? null;
  return { first: [[...names, ...options.first], first], fate: [options.fate, fate] };
}

/** With the settings in which it differs from other runs of its rule. @type {(scene: Scene, index: number, layout: PageLayout) => string} */
function nameOf({ runs }, index, layout) {
  const [own, run] = [runs[index], labelsOf(runs, layout)[index]];
  const settings = Object.entries(ruleOf(layout, own.rule).settings)
    .filter(([name]) => runs.some((twin) => twin.rule === own.rule && twin[name] !== own[name]))
    .map(
      ([name, { label, symbol }]) => `${/^[ -~]*$/.test(symbol) ? label : symbol} = ${own[name]}`,
    );
  return settings.length ? tr("{run}, {settings}", { run, settings: withCommas(settings) }) : run;
}

/** @type {(kind: string | undefined, common: CommonTapes) => Result["answers"]} */
export const aboutPoint = (kind, { judging: { options, pointKinds } }) => ({
  point: [options.point, pointKinds.includes(kind ?? "") ? pointKinds.indexOf(kind ?? "") : null],
});
