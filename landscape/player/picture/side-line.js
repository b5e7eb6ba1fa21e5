// The numbers of the side view. landscape/export/pictures/side_view.py has the same for pictures.

import { clamp } from "../numbers.js";

const SAMPLES = 401;
/** In windows: how near the line must pass a critical point to show it. */
const ON_LINE = 0.02;

/** A direction across the window. A point's place is how far along that direction it lies. */
export class SideLine {
  /** @param {Result} result */
  constructor(result) {
    const { grid, scene, runs, point } = result;
    const [wide, tall] = [grid.x[1] - grid.x[0], grid.y[1] - grid.y[0]];
    const way = { x: [1, 0], y: [0, 1], rising: [wide, tall], falling: [wide, -tall] }[scene.along];
    this.result = result;
    this.way = way.map((part) => part / Math.hypot(...way));
    const corners = grid.x.flatMap((x) => grid.y.map((y) => this.placeOf([x, y])));
    const [first, last] = [Math.min(...corners), Math.max(...corners)];
    /** @type {Pair} */
    this.across = [first, last];
    this.places = Float64Array.from(
      { length: SAMPLES },
      (_, i) => first + ((last - first) * i) / (SAMPLES - 1),
    );

    // One scale serves the whole race: it holds the start, most of its line, and where the runs end.
    const line = this.through(point).filter(Number.isFinite).sort();
    const ends = runs.flatMap(({ loss, path, divergedAt }) => {
      const place = this.placeOf(path.subarray(-2));
      return divergedAt === null && place >= first && place <= last ? [loss[loss.length - 1]] : [];
    });
    const low = Math.min(line[0] ?? 0, ...ends.filter(Number.isFinite));
    const most = Math.max(line[Math.floor(0.7 * line.length)] - low, 1.15 * (point[2] - low) || 0);
    const span = Math.min(line[line.length - 1] - low, 2.5 * most) || 1;
    /** @type {Pair} */
    this.up = [low - 0.08 * span, low + 1.05 * span];
  }

  /** @param {ArrayLike<number>} point */
  placeOf(point) {
    return point[0] * this.way[0] + point[1] * this.way[1];
  }

  /** @type {(through: ArrayLike<number>, place: number) => number[]} */
  pointAt(through, place) {
    return this.way.map((part, i) => through[i] + (place - this.placeOf(through)) * part);
  }

  /** The loss at each of `places`, on the line through a point. @param {ArrayLike<number>} point */
  through(point) {
    return this.places.map((place) => {
      const [x, y] = this.pointAt(point, place);
      return this.result.lossAt?.(x, y) ?? Number.NaN;
    });
  }

  /** The critical points on the line through a point. @param {ArrayLike<number>} point */
  marksOn(point) {
    const { x, y, points } = this.result.grid;
    return points.filter(({ position }) => {
      const [u, v] = this.pointAt(point, this.placeOf(position)).map((at, i) => at - position[i]);
      return Math.hypot(u / (x[1] - x[0]), v / (y[1] - y[0])) < ON_LINE;
    });
  }

  /** The start, moved along its line and kept in the window. @param {number} place */
  startAt(place) {
    const { grid, scene } = this.result;
    return this.pointAt(scene.start, place).map((value, i) => {
      const [low, high] = i ? grid.y : grid.x;
      const decimals = clamp(Math.ceil(2.6 - Math.log10(high - low)), 0, 20);
      return this.way[i] ? clamp(Number(value.toFixed(decimals)), low, high) : value;
    });
  }

  /**
   * Along the line: the slope; −ηg, the momentum (NaN without any) and the step; and the longest
   * of those three while the run is in view.
   * @type {(run: RunData, step: number) => {slope: number, arrows: number[], longest: number}}
   */
  movesOf({ inner, lr, path, loss, divergedAt }, step) {
    /** @type {(values: Float64Array | undefined, t: number) => number} */
    const along = (values, t) => (values ? this.placeOf(values.subarray(2 * t)) : Number.NaN);
    const arrowsAt = (/** @type {number} */ t) => [
      -lr * (this.result.factors?.[t] ?? 1) * along(inner.gradient, t),
      along(inner.carried, t),
      along(inner.step, t),
    ];
    let longest = 0;
    for (let t = 0; t < (divergedAt ?? loss.length); t++) {
      if (along(path, t) < this.across[0] || along(path, t) > this.across[1]) continue;
      for (const arrow of arrowsAt(t)) longest = Math.max(longest, Math.abs(arrow) || 0);
    }
    // From the loss itself, since the run's gradient may have noise in it.
    const [here, nudge] = [along(path, step), 1e-6 * (this.across[1] - this.across[0])];
    const [before, after] = [-nudge, nudge].map((by) => {
      const [x, y] = this.pointAt(path.subarray(2 * step), here + by);
      return this.result.lossAt?.(x, y) ?? Number.NaN;
    });
    return { slope: (after - before) / (2 * nudge), arrows: arrowsAt(step), longest };
  }
}
