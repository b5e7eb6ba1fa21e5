// Axes for the small plots beside the picture.
import { clamp, number, power, significant } from "./numbers.js";

const MARGIN = { left: 44, right: 10, top: 19, bottom: 18 };

/** Maps data to pixels and back, for a plot of a given size. */
export class Plot {
  /**
   * @param {Pair} size
   * @param {Axis} across
   * @param {Axis} up
   * @param {number} [foot] extra room beneath, for a title
   */
  constructor([width, height], across, up, foot = 0) {
    this.across = across;
    this.up = up;
    this.left = MARGIN.left;
    this.top = MARGIN.top;
    this.right = width - MARGIN.right;
    this.bottom = height - MARGIN.bottom - foot;
  }

  /** @param {number} value */
  x(value) {
    return this.left + (this.right - this.left) * share(this.across, value);
  }

  /** @param {number} value */
  y(value) {
    return this.bottom - (this.bottom - this.top) * share(this.up, value);
  }

  /** @param {CanvasRenderingContext2D} pen */
  clip(pen) {
    pen.clip(
      new Path2D(
        `M${this.left - 3} ${this.top - 2}H${this.right + 3}V${this.bottom + 2}H${this.left - 3}Z`,
      ),
    );
  }

  /**
   * Strokes a curve, leaving a gap where it has no value.
   * @param {CanvasRenderingContext2D} pen
   * @param {(i: number) => number} xAt
   * @param {ArrayLike<number>} values
   * @param {{color: string, dash: number[]}} look
   */
  curve(pen, xAt, values, { color, dash }) {
    pen.strokeStyle = color;
    pen.setLineDash(dash.map((part) => part * 0.7));
    pen.beginPath();
    for (let i = 0; i < values.length; i++) {
      if (Number.isNaN(values[i - 1])) pen.moveTo(this.x(xAt(i)), this.y(values[i]));
      else pen.lineTo(this.x(xAt(i)), this.y(values[i]));
    }
    pen.stroke();
    pen.setLineDash([]);
  }

  /**
   * @param {CanvasRenderingContext2D} pen
   * @param {Theme} theme
   * @param {{title: string, aside?: string, foot?: string, floor?: boolean}} text
   *   `floor` marks the bottom of a log axis with "≤", where it holds smaller values
   */
  drawAxes(pen, theme, { title, aside = "", foot, floor }) {
    const { left, right, bottom, up, across } = this;
    pen.textBaseline = "middle";
    pen.font = `600 13px ${theme.font}`;
    pen.fillStyle = theme.ink;
    pen.textAlign = "left";
    pen.fillText(title, 0, 8);
    const room = right - pen.measureText(title).width - 6;
    pen.font = `11px ${theme.font}`;
    pen.textAlign = "right";
    for (const value of ticks(up, Math.max(2, Math.min(5, (bottom - this.top) / 24)))) {
      pen.fillStyle = theme.rule;
      pen.fillRect(left, Math.round(this.y(value)), right - left, 1);
      pen.fillStyle = theme.muted;
      const prefix = floor && up.log && value <= up.low ? "≤" : "";
      pen.fillText(prefix + tickText(up, value), left - 4, this.y(value), left - 4);
    }
    pen.fillStyle = theme.muted;
    if (pen.measureText(aside).width < room) pen.fillText(aside, right, 8);
    pen.textAlign = "center";
    for (const value of ticks(across, Math.max(2, (right - left) / 55))) {
      pen.fillText(tickText(across, value), Math.min(this.x(value), right - 2), bottom + 11);
    }
    pen.font = `13px ${theme.font}`;
    if (foot) pen.fillText(foot, (left + right) / 2, bottom + 27);
  }
}

/** @type {(pen: CanvasRenderingContext2D, x: number, y: number, radius: number) => void} */
export function disc(pen, x, y, radius) {
  pen.beginPath();
  pen.arc(x, y, radius, 0, 2 * Math.PI);
  pen.fill();
}

/** @type {(axis: Axis, value: number) => number} A log axis holds smaller values on its floor. */
function share({ low, high, log }, value) {
  if (log) return Math.min(Math.log(Math.max(value, low) / low) / Math.log(high / low), 100);
  return clamp((value - low) / (high - low), -100, 100);
}

/** @type {(axis: Axis, value: number) => string} */
function tickText({ log }, value) {
  const exponent = Math.round(Math.log10(value));
  return log && Math.abs(exponent) > 2 ? power(exponent) : number(value, 6);
}

/** @type {(axis: Axis, most: number) => number[]} round values, about `most` intervals apart */
function ticks({ low, high, log }, most) {
  const [from, to] = log ? [Math.log10(low), Math.log10(high)] : [low, high];
  const least = (to - from) / most;
  const unit = 10 ** Math.floor(Math.log10(least));
  const stride = log ? Math.ceil(least) : unit * ([1, 2, 5].find((n) => n * unit >= least) ?? 10);
  const first = log ? Math.ceil(from - 1e-9) : Math.ceil(from / stride) * stride;
  return Array.from({ length: Math.floor(most) + 1 }, (_, i) => first + i * stride)
    .filter((at) => at <= to + 1e-9 * stride)
    .map((at) => (log ? 10 ** at : significant(Math.round(at / stride) * stride, 12)));
}
