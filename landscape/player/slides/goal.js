// Checks an exercise's goal, as landscape/lessons/goals.py does for the marks, and puts it in words.

import { tr } from "../language.js";
import { length } from "../numbers.js";
import { focusOf } from "../tapes/live.js";
import { labelsOf } from "../theme.js";

/** A thousand times what tells JavaScript's arithmetic from JAX's, relative to a point's size. */
const ROUNDING = 1e-13;
/** In windows. A run that such rounding moves farther than this is not ticked. */
const DRIFT = 1e-6;

/** @typedef {{asks: string, met: boolean, instead: string}} Condition */

/** What a goal may ask of how a run ends. @param {string} run its name */
export const endings = (run) => ({
  minimum: tr("{run} reaches a minimum", { run }),
  saddle: tr("{run} stalls at a saddle", { run }),
  maximum: tr("{run} stalls at a maximum", { run }),
  plateau: tr("{run} comes to rest elsewhere", { run }),
  oscillating: tr("{run} keeps bouncing", { run }),
  moving: tr("{run} is still moving at the last step", { run }),
  diverged: tr("{run} diverges", { run }),
});

/** @param {Partial<RunData>} run */
const happened = ({ kind = "", step }) =>
  ({
    minimum: tr("reached a minimum at step {step}", { step: String(step) }),
    saddle: tr("stalled at a saddle"),
    maximum: tr("stalled at a maximum"),
    plateau: tr("came to rest at no minimum"),
    oscillating: tr("keeps bouncing"),
    moving: tr("still moving at the last step"),
    diverged: tr("diverged at step {step}", { step: String(step) }),
  })[kind] ?? tr("this run cannot be judged here");

/** @type {(goal: Goal, scene: Scene, runs: RunData[], labels: string[]) => Condition[]} */
function conditions({ ends = "minimum", within, lowest, overshoots, before }, scene, runs, labels) {
  const focus = focusOf(scene) ?? 0;
  /** @type {Partial<RunData>[]} */
  const [own, rival] = [focus, before].map((i) => runs.find(({ index }) => index === i) ?? {});
  const [ended, step] = [own.kind === ends, own.step ?? Infinity];
  const all = [{ asks: endings(labels[focus])[ends], met: ended, instead: happened(own) }];
  /** @type {(asks: string, met: boolean, instead: string) => void} */
  const add = (asks, met, instead) =>
    all.push({ asks, met: ended && met, instead: ended ? instead : "" });
  const late = ends === "diverged" ? happened(own) : tr("arrived at step {step}", { step });
  if (typeof within === "number") add(tr("by step {step}", { step: within }), step <= within, late);
  if (lowest) add(tr("the lowest in the window"), Boolean(own.lowest), tr("another is lower"));
  if (overshoots)
    add(tr("after overshooting it"), Boolean(own.overshoots), tr("crossed it under three times"));
  if (overshoots === false)
    add(tr("without overshooting it"), !own.overshoots, tr("crossed it three times or more"));
  if (typeof before === "number") {
    const names = { run: labels[before] ?? "?", step: String(rival.step), late };
    const ahead = rival.kind !== "minimum" || step < Number(rival.step);
    const instead = rival.kind ? tr("{late}, and {run} at step {step}", names) : happened(rival);
    add(tr("ahead of {run}", names), Boolean(rival.kind) && ahead, instead);
  }
  return all;
}

/**
 * Returns the goal's checklist. `delicate` means that it would be met, but that rounding could
 * change the result, so that JAX might not mark it.
 * @type {(goal: Goal, scene: Scene, live: import("../tapes/live.js").Live, runs?: RunData[]) =>
 *   {lines: Condition[], met: boolean, delicate: boolean}}
 */
export function checkGoal(goal, scene, live, runs) {
  const indices = [focusOf(scene), goal.before].flatMap((i) =>
    scene.runs[i ?? -1]?.on ? [Number(i)] : [],
  );
  const [shown, labels] = [
    runs ?? live.race(scene, indices),
    labelsOf(scene.runs, live.state.layout),
  ];
  const lines = conditions(goal, scene, shown, labels);
  if (!lines.every(({ met }) => met)) return { lines, met: false, delicate: false };
  const [left, right, bottom, top] = live.homeOf(scene);
  /** @param {RunData} other */
  const staysClose = ({ index, path }) => {
    const run = /** @type {RunData} */ (shown.find((one) => one.index === index));
    for (let i = 0; i < 2 * Math.min(run.divergedAt ?? Infinity, run.loss.length); i += 2) {
      const [u, v] = [path[i] - run.path[i], path[i + 1] - run.path[i + 1]];
      if (!(length(u / (right - left), v / (top - bottom)) <= DRIFT)) return false;
    }
    return true;
  };
  const met = [ROUNDING, -ROUNDING].every((rounding) => {
    const others = live.race(scene, indices, rounding);
    const judged = others.every(({ kind }) => kind);
    const same = !judged || conditions(goal, scene, others, labels).every(({ met }) => met);
    return same && others.every(staysClose);
  });
  return {
    lines: met ? lines : lines.map((line) => ({ ...line, met, instead: "" })),
    met,
    delicate: !met,
  };
}
