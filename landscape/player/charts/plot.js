// Axes for the small plots beside the picture.
import { clamp, number, power, significant } from "../numbers.js";

/** Maps a panel's data to pixels. It is square if its axes are to be equal. */
export class Plot {
  /**
   * @param {Pair} size
   * @param {Panel} panel
   * @param {Theme} theme
   */
  constructor([width, height], panel, { small }) {
    const { x, y, foot, equal } = panel;
    const longest = Math.max(
      0,
      ...y.ticks.map(([, text]) => text.replace(/[\u2e80-\u9fff]/g, "--").length),
    );
    this.panel = panel;
    this.across = x;
    this.up = y;
    this.floored = panel.floor && y.log;
    this.left = clamp(0.56 * longest + 0.7, equal ? 2.6 : 3.8, 7) * small;
    this.top = 0.6 * small;
    this.right = width - 10;
    this.bottom = height - (foot ? 3 : 1.6) * small;
    if (!equal) return;
    const side = Math.min(this.right - this.left, this.bottom - this.top);
    this.left += Math.floor((this.right - this.left - side) / 2);
    [this.right, this.bottom] = [this.left + side, this.top + side];
  }

  /** @param {number} value */
  x(value) {
    return this.left + (this.right - this.left) * share(this.across, value);
  }

  /** @param {number} value */
  y(value) {
    const held = this.floored ? Math.max(value, this.up.low) : value;
    return this.bottom - (this.bottom - this.top) * share(this.up, held);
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
    const pixels = [];
    for (let i = 0; i < values.length; i++) pixels.push(this.x(xAt(i)), this.y(values[i]));
    traceLine(pen, pixels);
    pen.stroke();
    pen.setLineDash([]);
  }

  /** @type {(pen: CanvasRenderingContext2D, theme: Theme) => void} */
  drawAxes(pen, theme) {
    const { left, right, bottom, up, across } = this;
    const [{ foot }, framed] = [this.panel, this.panel.equal || this.panel.cells];
    pen.textBaseline = "middle";
    const { small } = theme;
    pen.font = `${small}px ${theme.font}`;
    pen.textAlign = "right";
    pen.strokeStyle = theme.rule;
    if (framed) pen.strokeRect(left - 0.5, this.top - 0.5, right - left + 1, bottom - this.top + 1);
    const upright = ticks(up, Math.max(2, Math.min(5, (bottom - this.top) / (2.2 * small))));
    for (const [value, text] of spaced(upright, ([at]) => [this.y(at), small])) {
      pen.fillStyle = theme.rule;
      if (!framed) pen.fillRect(left, Math.round(this.y(value)), right - left, 1);
      pen.fillStyle = theme.muted;
      const prefix = this.floored && value <= up.low ? "≤" : "";
      pen.fillText(prefix + text, left - 4, this.y(value), left - 4);
    }
    pen.fillStyle = theme.muted;
    pen.textAlign = "center";
    const level = ticks(across, Math.max(2, (right - left) / (5 * small)));
    const width = (/** @type {string} */ text) => pen.measureText(text).width;
    for (const [value, text] of spaced(level, ([at, text]) => [this.x(at), width(text) + 3])) {
      pen.fillText(text, Math.min(this.x(value), right + 9 - width(text) / 2), bottom + small);
    }
    pen.font = `${Math.max(small, 13)}px ${theme.font}`;
    const room = pen.measureText(foot).width < right - left + 18 ? left : 0;
    if (foot) pen.fillText(foot, (room + right) / 2, bottom + 2.3 * small, right - room + 18);
  }
}

/**
 * Adds a line to the pen's path, with a gap at each NaN. Corners are slow to draw, so a point is
 * left out while the line stays within a tenth of a pixel of all those that it passes.
 * @type {(pen: CanvasRenderingContext2D, pixels: number[]) => void} x and y in turn
 */
function traceLine(pen, pixels) {
  // The last corner, and the slopes from it that pass every point since.
  let [x, y, lowest, highest] = [Number.NaN, Number.NaN, 0, 0];
  for (let i = 0; i < pixels.length; i += 2) {
    const run = pixels[i] - x;
    const rise = pixels[i + 1] - y;
    lowest = Math.max(lowest, (rise - 0.1) / run);
    highest = Math.min(highest, (rise + 0.1) / run);
    const next = (pixels[i + 3] - y) / (pixels[i + 2] - x);
    if (run > 0 && pixels[i + 2] > pixels[i] && next >= lowest && next <= highest) continue;
    if (Number.isNaN(y)) pen.moveTo(pixels[i], pixels[i + 1]);
    else pen.lineTo(pixels[i], pixels[i + 1]);
    x = pixels[i];
    y = pixels[i + 1];
    lowest = -Infinity;
    highest = Infinity;
  }
}

/** @type {(pen: CanvasRenderingContext2D, x: number, y: number, radius: number) => void} */
export function disc(pen, x, y, radius) {
  pen.beginPath();
  pen.arc(x, y, radius, 0, 2 * Math.PI);
  pen.fill();
}

/** @type {(axis: Axis, value: number) => number} */
function share({ low, high, log, knee }, value) {
  if (knee) {
    const [from, to, at] = [low, high, value].map((part) => Math.asinh(part / knee));
    return (at - from) / (to - from);
  }
  if (log) return clamp(Math.log(Math.max(value, 0) / low) / Math.log(high / low), -100, 100);
  return clamp((value - low) / (high - low), -100, 100);
}

/** @type {(axis: Axis, value: number) => string} */
function tickText({ log }, value) {
  const exponent = significant(Math.log10(value), 12);
  return log && Math.abs(exponent) > 2 && exponent % 1 === 0 ? power(exponent) : number(value, 6);
}

/** @typedef {[number, string]} Tick */

/**
 * The ticks that do not run into an earlier one.
 * @type {(all: Tick[], extent: (tick: Tick) => Pair) => Tick[]} `extent` is a middle and a length
 */
function spaced(all, extent) {
  /** @type {Pair[]} */
  const taken = [];
  return all.filter((tick) => {
    const [at, length] = extent(tick);
    const free = taken.every(([other, size]) => Math.abs(at - other) >= (length + size) / 2);
    return free && taken.push([at, length]);
  });
}

/** @type {(axis: Axis, most: number) => Tick[]} */
function ticks(axis, most) {
  if (axis.ticks.length) return axis.ticks;
  // One tick gives no scale.
  const round =
    [1, 1.5, 2.5, 4]
      .map((more) => roundValues(axis, more * most))
      .find(({ length }) => length > 1) ?? roundValues(axis, most);
  if (axis.log && axis.high < 200 * axis.low) {
    // Less than two decades hold too few powers of ten to read a scale from.
    const first = 10 ** Math.floor(Math.log10(axis.low));
    const more = [3, 30, 300].map((times) => significant(times * first, 12));
    round.push(...more.filter((value) => value >= axis.low && value <= axis.high));
  }
  if (axis.log && round.length < 2) return ticks({ ...axis, log: false }, most);
  return round.map((value) => [value, tickText(axis, value)]);
}

/** @type {(axis: Pick<Axis, "low" | "high" | "log">, most: number) => number[]} about `most` intervals apart */
export function roundValues({ low, high, log }, most) {
  const [from, to] = log ? [Math.log10(low), Math.log10(high)] : [low, high];
  const least = (to - from) / most;
  const unit = 10 ** Math.floor(Math.log10(least));
  const stride = log ? Math.ceil(least) : unit * ([1, 2, 5].find((n) => n * unit >= least) ?? 10);
  const first = log ? Math.ceil(from - 1e-9) : Math.ceil(from / stride) * stride;
  return Array.from({ length: Math.floor(most) + 1 }, (_, i) => first + i * stride)
    .filter((at) => at <= to + 1e-9 * stride)
    .map((at) => (log ? 10 ** at : significant(Math.round(at / stride) * stride, 12)));
}
