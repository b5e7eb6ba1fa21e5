// Loss and gradient norm against the step, following the playhead.
import { blank, changes, h, watchSize } from "./dom.js";
import { clamp, number, power, significant } from "./numbers.js";

const MARGIN = { left: 42, right: 10, top: 18, bottom: 17 };

export class Chart {
  /** The whole curves, drawn once for each result. */
  curves = h("canvas");
  axes = h("canvas");
  moving = h("canvas");
  /** @type {Pair} */
  size = [0, 0];
  axesChanged = changes();
  curvesChanged = changes();
  frameChanged = changes();

  /**
   * @param {string} title
   * @param {"loss" | "slope"} series
   * @param {() => void} redraw
   */
  constructor(title, series, redraw) {
    this.title = title;
    this.series = series;
    const about = { class: "chart", role: "img", "aria-label": `${title} at each step` };
    this.element = h("div", { ...about, "data-series": series }, this.axes, this.moving);
    watchSize(this.element, (size) => {
      this.size = size;
      redraw();
    });
  }

  /** @type {(show: import("./picture.js").Show, time: number) => void} */
  draw({ result, looks, theme }, time) {
    if (!this.frameChanged(result, theme, this.size, time)) return;
    const axis = result.terrain[`${this.series}Axis`];
    const [width, height] = this.size;
    const [right, bottom] = [width - MARGIN.right, height - MARGIN.bottom];
    const warp = axis.log ? Math.log : (/** @type {number} */ value) => value;
    /** @type {(step: number) => number} */
    const x = (step) => MARGIN.left + ((right - MARGIN.left) * step) / result.scene.steps;
    /** @type {(value: number) => number} A log axis's floor is labelled "≤", and holds all below. */
    const y = (value) => {
      const held = axis.log ? Math.max(value, axis.low) : value;
      const share = (warp(held) - warp(axis.low)) / (warp(axis.high) - warp(axis.low));
      return bottom - (bottom - MARGIN.top) * clamp(share, -100, 100);
    };

    if (this.axesChanged(axis, result.scene.steps, theme, this.size)) {
      this.#drawAxes(axis, result.scene.steps, x, y, theme);
    }
    if (this.curvesChanged(result, theme, this.size)) {
      const pen = blank(this.curves, this.size);
      pen.clip(new Path2D(`M0 ${MARGIN.top - 1}H${width}V${bottom + 2}H0Z`));
      pen.lineWidth = 1.8;
      for (const run of result.runs) {
        pen.strokeStyle = looks[run.index].color;
        pen.setLineDash(looks[run.index].dash.map((part) => part * 0.7));
        pen.beginPath();
        for (const [step, value] of run[this.series].entries()) pen.lineTo(x(step), y(value));
        pen.stroke();
      }
    }

    const pen = blank(this.moving, this.size);
    pen.globalAlpha = 0.28;
    pen.drawImage(this.curves, 0, 0, width, height);
    pen.globalAlpha = 1;
    pen.fillStyle = theme.muted;
    pen.fillRect(x(time) - 0.5, MARGIN.top, 1, bottom - MARGIN.top);
    pen.save();
    pen.clip(new Path2D(`M0 0H${x(time)}V${height}H0Z`));
    pen.drawImage(this.curves, 0, 0, width, height);
    pen.restore();
    const step = Math.floor(time);
    for (const run of result.runs) {
      const at = y(run[this.series][step]);
      pen.fillStyle = looks[run.index].color;
      if (!(at >= MARGIN.top - 1 && at <= bottom + 1)) {
        // An arrowhead at the edge says which way the value is off the chart.
        const [edge, way] = at > bottom ? [bottom, -7] : [MARGIN.top, 7];
        if (!Number.isNaN(at)) pen.fill(new Path2D(`M${x(step)} ${edge}l5 ${way}h-10Z`));
        continue;
      }
      pen.beginPath();
      pen.arc(x(step), at, 3.2, 0, 2 * Math.PI);
      pen.fill();
    }
  }

  /** @type {(axis: Axis, steps: number, x: (step: number) => number, y: (value: number) => number, theme: Theme) => void} */
  #drawAxes(axis, steps, x, y, theme) {
    const pen = blank(this.axes, this.size);
    pen.textBaseline = "middle";
    pen.font = `600 13px ${theme.font}`;
    pen.fillStyle = theme.ink;
    pen.fillText(this.title, 0, 8);
    pen.font = `11px ${theme.font}`;
    pen.textAlign = "right";
    for (const value of ticks(axis)) {
      const exponent = Math.round(Math.log10(value));
      const text = axis.log && Math.abs(exponent) > 2 ? power(exponent) : number(value);
      pen.fillStyle = theme.rule;
      pen.fillRect(x(0), Math.round(y(value)), x(steps) - x(0), 1);
      pen.fillStyle = theme.muted;
      pen.fillText(axis.log && value === axis.low ? `≤${text}` : text, x(0) - 4, y(value));
    }
    if (axis.log) pen.fillText("log scale", x(steps), 8);
    const baseline = this.size[1] - 6;
    pen.fillText(`step ${steps}`, x(steps), baseline);
    pen.textAlign = "center";
    pen.fillText("0", x(0), baseline);
  }
}

/** @type {(axis: Axis) => number[]} at most five round values */
function ticks({ low, high, log }) {
  if (log) {
    const decades = Math.floor(Math.log10(high / low));
    const stride = Math.ceil((decades + 1) / 4);
    const count = Math.floor(decades / stride) + 1;
    return Array.from({ length: count }, (_, i) => low * 10 ** (i * stride));
  }
  const unit = 10 ** Math.floor(Math.log10((high - low) / 4));
  const stride = unit * ([1, 2, 5].find((n) => n * unit >= (high - low) / 4) ?? 10);
  const first = Math.ceil(low / stride);
  return [0, 1, 2, 3, 4]
    .map((i) => significant((first + i) * stride, 12))
    .filter((at) => at <= high);
}
