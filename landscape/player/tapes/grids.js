// A surface's tape sampled on a grid, for the picture. The scales follow landscape/figures/scales.py.

import { axis } from "../charts/series.js";
import { tr } from "../language.js";
import { number } from "../numbers.js";
import { level } from "../picture/cube.js";

const COARSE = 81;
export const FINE = 241;
const LARGEST = 1e290;

/** @type {(ends: Pair, count: number) => number[]} */
export const spaced = ([low, high], count) =>
  Array.from({ length: count }, (_, i) => low + ((high - low) * i) / (count - 1));

/**
 * Losses by rows from the lowest y; NaN where undefined, or nearest to a kink, a pole or an edge.
 * @type {(surface: SurfaceRunners, x: Pair, y: Pair, side: number) => Float64Array}
 */
export function sample({ loss }, x, y, side) {
  const [losses, ...seams] = Array.from(loss.out, () => new Float64Array(side * side));
  const [xs, ys] = [spaced(x, side), spaced(y, side)];
  for (let i = 0; i < losses.length; i++) {
    const out = loss.at(xs[i % side], ys[Math.floor(i / side)]);
    losses[i] = Math.abs(out[0]) < LARGEST ? out[0] : Number.NaN;
    for (let k = 0; k < seams.length; k++) seams[k][i] = out[k + 1];
  }
  for (const seam of seams) {
    for (let i = 0; i < losses.length; i++) {
      const [left, right] = [i % side ? i - 1 : i, (i + 1) % side ? i + 1 : i];
      const [below, above] = [seam[i - side] ?? seam[i], seam[i + side] ?? seam[i]];
      if (nearZero(seam[left], seam[i], seam[right]) || nearZero(below, seam[i], above)) {
        losses[i] = Number.NaN;
      }
    }
  }
  return losses;
}

/** @type {(before: number, here: number, after: number) => boolean} */
export function nearZero(before, here, after) {
  const change = Math.max(Math.abs(before - here), Math.abs(after - here));
  const size = Math.abs(here);
  return size <= Math.min(Math.abs(before), Math.abs(after)) && size < 0.51 * change;
}

/** @type {(values: Float64Array) => (share: number) => number} among those that are finite */
export function quantiles(values) {
  let [sorted, count] = [new Float64Array(values.length), 0];
  for (let i = 0; i < values.length; i++) {
    if (Math.abs(values[i]) < LARGEST) sorted[count++] = values[i];
  }
  sorted = sorted.subarray(0, count).sort();
  return (share) => sorted[Math.round(share * (sorted.length - 1))] ?? 0;
}

/**
 * A grid with nothing marked on it.
 * @type {(surface: SurfaceRunners, bounds: Bounds, log: boolean) =>
 *   Omit<Grid, "shape" | "axes" | "bands">}
 */
export function sampleGrid(surface, [left, right, bottom, top], log) {
  /** @type {Pair[]} */
  const [x, y] = [
    [left, right],
    [bottom, top],
  ];
  const losses = sample(surface, x, y, COARSE);
  const [quantile, masked] = [quantiles(losses), losses.includes(Number.NaN)];
  let [low, high] = [quantile(0), quantile(1)];
  const inner = quantile(0.98) - quantile(0.02);
  if (masked && inner > 0 && high - low > 3 * inner) {
    // Beside a pole the loss has no bound, so the scale stops short of it.
    [low, high] = [quantile(0.02) - low > inner ? quantile(0.02) : low, quantile(0.98)];
  }
  const [shade, height] = [0.3, log ? 0.72 : 1].map((share) => scale(low, high, share, quantile));
  const [xs, ys] = [spaced(x, 27), spaced(y, 27)];
  const slopes = quantiles(
    new Float64Array(27 * 27).map((_, i) => {
      const out = surface.gradient.at(xs[i % 27], ys[Math.floor(i / 27)]);
      return Math.hypot(out[1], out[2]);
    }),
  );
  const steepest = Math.max(slopes(1), 1e-280 * Math.sign(slopes(1))) || 1;
  const signed = shade.low < -1e-9 * shade.high || quantile(0.1) <= 0;
  return {
    ...{ x, y, losses, shade, height, ticks: ticks(shade) },
    scales: [right - left, top - bottom],
    masked: masked ? tr("undefined, kink or pole") : "",
    compressed: height.knee < 1e3 * (height.high - height.low),
    lossAxis: signed
      ? axis(shade.low, shade.high)
      : decades(Math.max(shade.low, 2e-3 * quantile(0.1)), shade.high),
    slopeAxis: decades(5e-4 * Math.max(slopes(0.1), 1e-6 * steepest), steepest),
    ...{
      complete: true,
      overlays: [],
      layers: [],
      points: [],
      curves: [],
      fine: null,
      table: null,
    },
  };
}

/**
 * The grid's loss axis, made to start below a minimum's loss; or if that is 0, below its valley.
 * @type {(minimum: MarkedPoint, grid: Grid) => Axis}
 */
export function downTo({ loss, eigenvalues }, { x, y, lossAxis, shade }) {
  const alongFloor = (eigenvalues[0] * (Math.min(x[1] - x[0], y[1] - y[0]) / 32) ** 2) / 2;
  return decades(0.99 * loss || Math.min(lossAxis.low, alongFloor), shade.high);
}

/**
 * The lowest `share` of the losses takes at least half of the scale.
 * @type {(low: number, high: number, share: number, quantile: (share: number) => number) => Scale}
 */
function scale(low, high, share, quantile) {
  const relief =
    high > low ? Math.max(high - low, 1e-12 * Math.abs(low), 1e-280) : 1 + Math.abs(low);
  const middle = Math.max(quantile(share) - low, 1e-6 * relief);
  const bent = share < 1 && middle < 0.4 * relief;
  return { low, high: low + relief, knee: bent ? middle / (relief / middle - 2) : 1e9 * relief };
}

/** @type {(scale: Scale, place: number) => number} the loss at a place on a scale */
export const lossAt = ({ low, high, knee }, place) =>
  low + knee * Math.expm1(place * Math.log1p((high - low) / knee));

/** @type {(low: number, high: number) => Axis} */
const decades = (low, high) => axis(10 ** Math.floor(Math.log10(low)), 1.5 * high, true);

/** @type {(scale: Scale) => [number, string][]} about five round losses, and where each lies */
function ticks(scale) {
  const marks = spaced([0, 1], 5).map((place) => lossAt(scale, place));
  const values = marks.map((mark, i) => {
    const gap = i ? mark - marks[i - 1] : marks[1] - mark;
    const unit = 10 ** Math.floor(Math.log10(Math.max(gap, 1e-300)));
    const whole = [Math.ceil(mark / unit - 1e-6), Math.floor(mark / unit + 1e-6)][i / 4];
    return unit * (whole ?? Math.round(mark / unit));
  });
  return [...new Set(values)].map((value) => [level(scale, value), number(value, 6)]);
}

/**
 * Plotly's 3D figure of a grid, from the blank one that landscape/figures/grid.py styles.
 * @type {(blank: string, grid: Grid) => object}
 */
export function fillFigure(blank, { x, y, axes, shade, height, losses }) {
  const figure = JSON.parse(blank);
  const [[trace], { scene }] = [figure.data, figure.layout];
  const side = Math.sqrt(losses.length);
  /** @type {(scale: Scale) => number[][]} */
  const rows = (scale) =>
    Array.from({ length: side }, (_, row) =>
      Array.from(losses.subarray(row * side, (row + 1) * side), (loss) =>
        Math.min(level(scale, loss), 1.1),
      ),
    );
  Object.assign(trace, {
    x: spaced(x, side),
    y: spaced(y, side),
    z: rows(height),
    surfacecolor: rows(shade),
  });
  [x, y].forEach((range, i) => {
    Object.assign(scene[i ? "yaxis" : "xaxis"], { range: [...range], title: { text: axes[i] } });
  });
  // A tick at the very foot would be printed over the last tick of a level axis.
  const marks = ticks(height).filter(([place]) => place > 0.2);
  const [tickvals, ticktext] = [0, 1].map((i) => marks.map((mark) => mark[i]));
  Object.assign(scene.zaxis, { tickvals, ticktext });
  return figure;
}
