// Beside the update page: one run's equations with the playhead's numbers, and its arrows.
import { Chart, rateChart } from "../charts/charts.js";
import { inForce, inNumbers, inSymbols, valuesAt } from "../controls/equations.js";
import { RunChooser } from "../controls/run-chooser.js";
import { h, write } from "../dom.js";
import { number } from "../numbers.js";
import { toCube } from "../picture/cube.js";
import { drawArrow } from "../picture/marks.js";

/** In pixels. Magnifying less than this would show a run at rest, or rounding error, as motion. */
const AT_REST = 1e-6;
const LONGEST_ARROW = 110;

/** @type {(show: Shown) => Run | undefined} */
const focusOf = ({ result }) => result.runs.find(({ index }) => index === result.focus);

/** @implements {Side} */
export class UpdateSide {
  focusedOnly = true;
  coordinate = 0;
  heading = h("b");
  working = h("div", { class: "working" });
  magnified = h("span");
  written = "";

  /**
   * @param {Editor} editor
   * @param {Fixtures} fixtures
   * @param {() => void} redraw
   */
  constructor(editor, fixtures, redraw) {
    this.fixtures = fixtures;
    this.chooser = new RunChooser(editor, fixtures.rules);
    this.tabs = [0, 1].map((coordinate) => {
      const onclick = () => {
        this.coordinate = coordinate;
        redraw();
      };
      return h("button", { onclick });
    });
    this.key = ["gradient", "carried", "taken"].map((name, i) =>
      h("span", { class: `arrow ${name}` }, ["−η g", "momentum", "step taken"][i]),
    );
    this.charts = [
      new Chart("sigma", (show) => perCoordinate(show, { sigma: "σ", gradient: "|g|" }), redraw),
      new Chart("effective", (show) => perCoordinate(show, { rate: "Effective rate" }), redraw),
      new Chart("step", (show) => perCoordinate(show, { step: "|Δθ|" }), redraw),
      rateChart(redraw, (show) => [focusOf(show) ?? []].flat()),
    ];
    const tabs = h(
      "div",
      { class: "switch", role: "group", "aria-label": "Coordinate" },
      ...this.tabs,
    );
    this.element = h(
      "div",
      { class: "side" },
      h(
        "div",
        { class: "panel" },
        this.chooser.element,
        h("div", { class: "head spaced" }, this.heading, tabs),
        this.working,
        h("p", { class: "caption arrows" }, ...this.key, this.magnified),
      ),
      h("div", { class: "charts" }, ...this.charts.map(({ element }) => element)),
    );
  }

  /** @type {Side["showSettings"]} */
  showSettings({ result, looks }) {
    this.chooser.show(result, looks, this.fixtures.mostRuns);
    this.element.style.setProperty("--run", looks[result.focus ?? 0].color);
  }

  /** @type {Side["draw"]} */
  draw(show, time) {
    const [{ result }, run, step] = [show, focusOf(show), Math.floor(time)];
    this.tabs.forEach((tab, i) => {
      write(tab, result.grid.axes[i]);
      tab.ariaPressed = String(i === this.coordinate);
    });
    for (const chart of this.charts) chart.draw({ ...show, coordinate: this.coordinate }, time);
    write(
      this.heading,
      `The update at t = ${step}${result.scene.noise ? ", noise included in g" : ""}`,
    );
    this.key[1].hidden = !run?.inner?.carried;

    let rows = [["", "", run ? "The run has diverged before this step." : "No run to show."]];
    if (run && step < run.loss.length) {
      const rule = this.fixtures.rules[result.scene.runs[run.index].rule];
      const values = valuesAt(result, run, rule, step, this.coordinate);
      rows = inForce(rule, values).map((line) => [
        inSymbols(line),
        line.note,
        inNumbers(line, values),
      ]);
    }
    if (String(rows) === this.written) return;
    this.written = String(rows);
    this.working.replaceChildren(
      ...rows.flatMap(([symbols, note, numbers]) => [
        h("div", { class: "symbols" }, symbols, h("small", {}, note)),
        h("div", { class: "numbers" }, numbers),
      ]),
    );
  }

  /**
   * The three arrows at the ball, magnified by the factors in the key.
   * @type {NonNullable<Side["paintOver"]>}
   */
  paintOver(pen, view, show, time) {
    const [{ result, looks, theme }, run, step] = [show, focusOf(show), Math.floor(time)];
    write(this.magnified, "");
    if (!run?.inner || step >= (run.divergedAt ?? run.loss.length)) return [];
    const { grid } = result;
    const rate = run.lr * (result.factors?.[step] ?? 1);
    /** @type {(values: Float64Array | undefined, factor: number) => number[]} */
    const vector = (values, factor) => [0, 1].map((i) => factor * (values?.[2 * step + i] ?? 0));
    const [x, y] = vector(run.path, 1);
    const from = view.screen(toCube(grid, x, y, run.loss[step]));
    const spans = [grid.x[1] - grid.x[0], grid.y[1] - grid.y[0]];
    // Projected from a tiny copy, so that an arrow keeps its direction in perspective.
    const arrows = [
      vector(run.inner.gradient, -rate),
      vector(run.inner.carried, 1),
      vector(run.inner.step, 1),
    ].map(([dx, dy]) => {
      const shrink = 1e-4 / (Math.hypot(dx / spans[0], dy / spans[1]) || 1);
      const tip = view.screen(toCube(grid, x + dx * shrink, y + dy * shrink, run.loss[step]));
      return [(tip[0] - from[0]) / shrink, (tip[1] - from[1]) / shrink];
    });
    const lengths = arrows.map((arrow) => Math.hypot(...arrow)).map((n) => (n < AT_REST ? 0 : n));
    if (!lengths.every(Number.isFinite)) return [];
    if (!Math.max(...lengths)) {
      write(this.magnified, "too short to draw");
      return [];
    }
    const zoom = roundedDown(LONGEST_ARROW / (Math.max(lengths[1], lengths[2]) || lengths[0]));
    // An adaptive rule's step can be thousands of times −ηg, or a thousandth of it.
    const fits = !lengths[0] || (zoom * lengths[0] > 18 && zoom * lengths[0] < 2 * LONGEST_ARROW);
    const zooms = [fits ? zoom : roundedDown((0.6 * LONGEST_ARROW) / lengths[0]), zoom, zoom];
    write(this.magnified, `drawn ×${number(zoom)}${fits ? "" : `; −η g ×${number(zooms[0])}`}`);

    const styles = [
      [theme.ink, 1.6],
      [theme.muted, 2.6],
      [looks[run.index].color, 4],
    ];
    return [2, 1, 0].flatMap((i) => {
      const length = zooms[i] * lengths[i];
      if (length < 1) return [];
      const to = /** @type {Pair} */ (from.map((part, axis) => part + zooms[i] * arrows[i][axis]));
      pen.strokeStyle = pen.fillStyle = String(styles[i][0]);
      pen.lineWidth = Number(styles[i][1]);
      pen.setLineDash(i === 1 ? [2, 5] : []);
      drawArrow(pen, from, to, Math.min(7 + 2 * pen.lineWidth, length));
      pen.setLineDash([]);
      return [0.3, 0.6, 0.9].map(
        (t) => /** @type {Pair} */ (from.map((part, axis) => part + t * (to[axis] - part))),
      );
    });
  }
}

/** @type {(value: number) => number} to 1, 2 or 5 times a power of ten */
function roundedDown(value) {
  const unit = 10 ** Math.floor(Math.log10(value));
  return unit * ([5, 2].find((n) => n * unit <= value) ?? 1);
}

/**
 * The first of some quantities that the run has: solid for the chosen coordinate, dashed for the other.
 * @type {(show: Shown, titles: Record<string, string>) => import("../charts/charts.js").Curves | null}
 */
function perCoordinate(show, titles) {
  const [run, { coordinate = 0, looks, theme }] = [focusOf(show), show];
  const name = Object.keys(titles).find((field) => run?.inner?.[field]);
  if (!run?.inner || !name) return null;
  const pairs = run.inner[name];
  const [own, other] = [coordinate, 1 - coordinate].map((i) =>
    run.loss.map((_, t) => Math.abs(pairs[2 * t + i])),
  );
  /** @type {(values: Float64Array) => number[]} */
  const usable = (values) =>
    [...values.subarray(0, run.divergedAt ?? undefined)].filter((v) => v > 0 && v < 1e290);
  const [mine, theirs] = [usable(own), usable(other)];
  const [least, most] = mine.length ? [Math.min(...mine), Math.max(...mine)] : [1, 1];
  // The other coordinate may widen the range, but not so far as to flatten the chosen one.
  const high = Math.max(most, Math.min(Math.max(...theirs), 100 * most));
  const low = Math.max(Math.min(least, Math.max(Math.min(...theirs), least / 100)), 1e-7 * high);
  const { axes } = show.result.grid;
  return {
    title: titles[name],
    aside: `${axes[coordinate]} solid, ${axes[1 - coordinate]} dashed`,
    axis: {
      low: 10 ** Math.floor(Math.log10(low)),
      high: 10 ** Math.ceil(Math.log10(high) + 1e-6),
      log: true,
    },
    series: [
      { values: other, color: theme.muted, dash: [4, 5] },
      { values: own, color: looks[run.index].color, dash: [] },
    ],
  };
}
