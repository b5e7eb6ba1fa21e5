// Fills the charts that landscape/views/surfaces/charts.py lists, from the runs that are shown.

import { changes } from "../dom.js";
import { tr } from "../language.js";
import { Panels } from "./panels.js";
import { axis, panel, series } from "./series.js";

/** @type {(layout: PageLayout, result: Result, run: RunData | undefined) => (Part & {quantity: string})[]} those that have something to show */
export const chartsFor = ({ charts }, { factors, runs }, run) =>
  charts.flatMap(([name, title, quantity, unless]) => {
    const inner = run?.inner[quantity] && !run.inner[unless];
    const has =
      { loss: true, slope: true, factors: runs.some(({ lr }) => lr) && factors }[quantity] ?? inner;
    return has ? [{ name, title, quantity }] : [];
  });

export class RunPanels extends Panels {
  /** @type {Panel[]} */
  #panels = [];
  #changed = changes();

  /** @type {(shown: Shown, runs: RunData[], time: number, coordinate?: number) => void} */
  drawRuns(shown, runs, time, coordinate = 0) {
    const { result, layout, theme, chosen } = shown;
    if (this.#changed(result, theme, coordinate, runs.length, String([...chosen]))) {
      const across = axis(0, result.scene.steps);
      const common = { aside: tr("by step"), timed: true, floor: true };
      this.#panels = chartsFor(layout, result, runs[0])
        .filter(({ name }) => runs.length && chosen.has(name))
        .map(({ title, quantity }) =>
          panel(title, across, { ...common, ...fill(quantity, shown, runs, coordinate) }),
        );
    }
    this.draw(this.#panels, shown, 0, time);
  }
}

/** @type {(quantity: string, shown: Shown, runs: RunData[], coordinate: number) => Partial<Panel> & {y: Axis}} */
function fill(quantity, { result, looks, theme }, runs, coordinate) {
  const [{ grid, factors }, [first]] = [result, runs];
  /** @type {(values: Float64Array, look: {color: string, dash: number[]}) => Series} */
  const curve = (values, { color, dash }) =>
    series(
      "line",
      values.map((_, step) => step),
      values,
      [color, color],
      { dash },
    );
  if (quantity === "loss" || quantity === "slope") {
    const lines = runs.map((run) => curve(run[quantity], looks[run.index]));
    return { y: grid[`${quantity}Axis`], series: lines };
  }
  if (quantity === "factors" && factors) {
    const lines = runs
      .filter(({ lr }) => lr)
      .map(({ lr, index }) =>
        curve(
          factors.map((f) => f * lr),
          looks[index],
        ),
      );
    return { y: axis(0, 1.12 * Math.max(...runs.map(({ lr }) => lr))), series: lines };
  }
  const [own, other] = [coordinate, 1 - coordinate].map((i) =>
    first.loss.map((_, t) => Math.abs(first.inner[quantity][2 * t + i])),
  );
  const [mine, theirs] = [own, other].map((values) =>
    values.subarray(0, first.divergedAt ?? undefined).filter((v) => v > 0 && v < 1e290),
  );
  const [least, most] = mine.length ? [Math.min(...mine), Math.max(...mine)] : [1, 1];
  // The other coordinate may widen the range, but not so far as to flatten the chosen one.
  const high = Math.max(most, Math.min(Math.max(...theirs), 100 * most));
  const low = Math.max(Math.min(least, Math.max(Math.min(...theirs), least / 100)), 1e-7 * high);
  return {
    y: axis(10 ** Math.floor(Math.log10(low)), 10 ** Math.ceil(Math.log10(high) + 1e-6), true),
    aside: tr("{solid} solid, {dashed} dashed", {
      solid: grid.axes[coordinate],
      dashed: grid.axes[1 - coordinate],
    }),
    series: [curve(other, { color: theme.muted, dash: [4, 5] }), curve(own, looks[first.index])],
  };
}
