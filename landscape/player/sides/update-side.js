// Beside the update page: one run's equations with the playhead's numbers, and its arrows.

import { chartsFor, RunPanels } from "../charts/run-panels.js";
import { inForce, inNumbers, inSymbols, valuesAt } from "../controls/equations.js";
import { RunChooser } from "../controls/run-chooser.js";
import { h, write } from "../dom.js";
import { tr, withSemicolons } from "../language.js";
import { number, roundedDown } from "../numbers.js";
import { toCube } from "../picture/cube.js";
import { drawArrow } from "../picture/marks.js";
import { ruleOf } from "../rules.js";
import { focusOf } from "../tapes/live.js";

/** In pixels. Magnifying less than this would show a run at rest, or rounding error, as motion. */
const AT_REST = 1e-6;
const LONGEST_ARROW = 110;

/** @type {(show: Pick<Shown, "result" | "focus">) => RunData | undefined} */
const focusedRun = ({ result, focus }) => result.runs.find(({ index }) => index === focus);

/** @implements {SidePanel} */
export class UpdateSide {
  focusedOnly = true;
  heading = h("b");
  working = h("div", { class: "working" });
  magnified = h("span");
  written = "";

  /**
   * @param {Editor} editor
   * @param {PageLayout} layout
   * @param {() => void} redraw
   */
  constructor(editor, layout, redraw) {
    this.opensAt = layout.picture.updateStep;
    this.chooser = new RunChooser(editor, layout);
    this.tabs = ["x", "y"].map((axis) =>
      h("button", { onclick: () => editor.commit("along", axis) }),
    );
    this.key = ["gradient", "carried", "taken"].map((name, i) =>
      h("span", { class: `arrow ${name}` }, ["−η g", tr("momentum"), tr("step taken")][i]),
    );
    this.charts = new RunPanels(redraw);
    const tabs = h(
      "div",
      { class: "switch", role: "group", "aria-label": tr("Coordinate") },
      ...this.tabs,
    );
    const head = h("div", { class: "head spaced" }, this.heading, tabs);
    this.update = h("div", { class: "panel" }, head, this.working);
    this.element = h(
      "div",
      { class: "side" },
      h(
        "div",
        { class: "panel" },
        this.chooser.element,
        this.update,
        h("p", { class: "caption arrows" }, ...this.key, this.magnified),
      ),
      this.charts.element,
    );
  }

  /** @type {SidePanel["parts"]} */
  parts(result, layout) {
    const run = focusedRun({ result, focus: focusOf(result.scene) });
    const working = { name: "working", title: tr("The update in numbers"), element: this.update };
    return [working, ...chartsFor(layout, result, run)];
  }

  /** @type {SidePanel["showSettings"]} */
  showSettings(shown, edited) {
    this.chooser.show(shown, edited, shown.controls.sliders);
    this.element.style.setProperty("--run", shown.looks[shown.focus ?? 0].color);
  }

  /** @type {SidePanel["draw"]} */
  draw(show, time) {
    const [{ result }, run, step] = [show, focusedRun(show), Math.floor(time)];
    const coordinate = Number(show.scene.along === "y");
    this.tabs.forEach((tab, i) => {
      write(tab, result.grid.axes[i]);
      tab.ariaPressed = String(i === coordinate);
    });
    this.charts.drawRuns(show, run ? [run] : [], time, coordinate);
    write(
      this.heading,
      result.scene.noise
        ? tr("The update at t = {step}, noise included in g", { step })
        : tr("The update at t = {step}", { step }),
    );
    this.key[1].hidden = !run?.inner?.carried;

    let rows = [
      ["", "", run ? tr("The run has diverged before this step.") : tr("No run to show.")],
    ];
    if (run && step < run.loss.length) {
      const rule = ruleOf(show.layout, result.scene.runs[run.index].rule);
      const values = valuesAt(result, run, rule, step, coordinate);
      rows = inForce(rule, values).map((line) => [
        inSymbols(line),
        line[2],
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
   * @type {NonNullable<SidePanel["paintOver"]>}
   */
  paintOver(pen, view, show, time) {
    const [{ result, looks, theme }, run, step] = [show, focusedRun(show), Math.floor(time)];
    write(this.magnified, "");
    this.key[0].style.display = run?.lr ? "" : "none";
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
      write(this.magnified, tr("too short to draw"));
      return [];
    }
    const zoom = roundedDown(LONGEST_ARROW / (Math.max(lengths[1], lengths[2]) || lengths[0]));
    // An adaptive rule's step can be thousands of times −ηg, or a thousandth of it.
    const fits = !lengths[0] || (zoom * lengths[0] > 18 && zoom * lengths[0] < 2 * LONGEST_ARROW);
    const zooms = [fits ? zoom : roundedDown((0.6 * LONGEST_ARROW) / lengths[0]), zoom, zoom];
    const drawn = tr("drawn ×{factor}", { factor: number(zoom) });
    write(this.magnified, withSemicolons([drawn, fits ? "" : `−η g ×${number(zooms[0])}`]));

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
