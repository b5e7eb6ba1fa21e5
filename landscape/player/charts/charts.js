// Curves against the step, following the playhead.
import { blank, changes, h, watchSize } from "../dom.js";
import { disc, Plot } from "./plot.js";

/** @typedef {{values: ArrayLike<number>, color: string, dash: number[]}} Series */
/** @typedef {{title: string, aside?: string, axis: Axis, series: Series[]}} Curves */

export class Chart {
  /** The whole curves, drawn once for each result. */
  curves = h("canvas");
  axes = h("canvas");
  moving = h("canvas");
  /** @type {Pair} */
  size = [0, 0];
  changed = { axes: changes(), curves: changes(), frame: changes() };
  /** @type {Curves | null} */
  content = null;

  /**
   * @param {string} name
   * @param {(show: Shown) => Curves | null} describe null hides the chart
   * @param {() => void} redraw
   */
  constructor(name, describe, redraw) {
    this.describe = describe;
    this.element = h(
      "div",
      { class: "chart", role: "img", "data-series": name },
      this.axes,
      this.moving,
    );
    watchSize(this.element, (size) => {
      this.size = size;
      redraw();
    });
  }

  /** @type {(show: Shown, time: number) => void} */
  draw(show, time) {
    const { result, theme } = show;
    const { size, changed } = this;
    if (!changed.frame(result, theme, size, show.coordinate, time)) return;
    const fresh = changed.curves(result, theme, size, show.coordinate);
    if (fresh) this.content = this.describe(show);
    this.element.hidden = !this.content;
    if (!this.content) return;
    const { title, aside, axis, series } = this.content;
    const plot = new Plot(size, { low: 0, high: result.scene.steps, log: false }, axis);

    if (changed.axes(title, aside, axis.low, axis.high, result.scene.steps, theme, size)) {
      this.element.ariaLabel = `${title} at each step`;
      const text = { title, aside: aside ?? "by step", floor: true };
      plot.drawAxes(blank(this.axes, size), theme, text);
    }
    if (fresh) {
      const pen = blank(this.curves, size);
      plot.clip(pen);
      pen.lineWidth = 1.8;
      for (const one of series) plot.curve(pen, (step) => step, one.values, one);
    }
    this.#drawPlayhead(plot, series, time, theme);
  }

  /** @type {(plot: Plot, series: Series[], time: number, theme: Theme) => void} */
  #drawPlayhead(plot, series, time, theme) {
    const pen = blank(this.moving, this.size);
    const { top, bottom } = plot;
    pen.globalAlpha = 0.32;
    pen.drawImage(this.curves, 0, 0, ...this.size);
    pen.globalAlpha = 1;
    pen.fillStyle = theme.muted;
    pen.fillRect(plot.x(time) - 0.5, top, 1, bottom - top);
    pen.save();
    pen.clip(new Path2D(`M0 0H${plot.x(time)}V${this.size[1]}H0Z`));
    pen.drawImage(this.curves, 0, 0, ...this.size);
    pen.restore();
    const step = Math.floor(time);
    for (const { values, color } of series) {
      const [x, y] = [plot.x(step), plot.y(values[step])];
      pen.fillStyle = color;
      if (y >= top - 1 && y <= bottom + 1) disc(pen, x, y, 3.2);
      else if (!Number.isNaN(y)) {
        // An arrowhead at the edge says which way the value is off the chart.
        const [edge, way] = y > bottom ? [bottom, -7] : [top, 7];
        pen.fill(new Path2D(`M${x} ${edge}l5 ${way}h-10Z`));
      }
    }
  }
}

/**
 * The loss, the gradient norm and the rate of some runs.
 * @param {() => void} redraw
 * @param {(show: Shown) => Run[]} runsOf
 */
export function runCharts(redraw, runsOf) {
  /** @type {(name: "loss" | "slope", title: string) => Chart} */
  const chart = (name, title) => {
    const describe = (/** @type {Shown} */ show) => {
      const series = runsOf(show).map((run) => ({ ...show.looks[run.index], values: run[name] }));
      return { title, axis: show.result.grid[`${name}Axis`], series };
    };
    return new Chart(name, describe, redraw);
  };
  return [chart("loss", "Loss"), chart("slope", "Gradient norm"), rateChart(redraw, runsOf)];
}

/**
 * The rate of each run, where a schedule changes it.
 * @param {() => void} redraw
 * @param {(show: Shown) => Run[]} runsOf
 */
export function rateChart(redraw, runsOf) {
  /** @param {Shown} show */
  const describe = (show) => {
    const [{ factors }, runs] = [show.result, runsOf(show)];
    if (!factors || !runs.length) return null;
    const series = runs.map((run) => ({
      ...show.looks[run.index],
      values: factors.map((f) => f * run.lr),
    }));
    const high = 1.12 * Math.max(...runs.map(({ lr }) => lr));
    return { title: "Rate η", axis: { low: 0, high, log: false }, series };
  };
  return new Chart("rate", describe, redraw);
}
