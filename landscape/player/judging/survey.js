// The critical points of a surface in one window: those that Python has marked, and the ordinary
// ones, which Newton's method finds on the tapes. Lengths are in windows.

import { tr } from "../language.js";
import { cleaned, length, number, signed } from "../numbers.js";
import { describe, markAt } from "../tapes/facts.js";
import { quantiles, sample, spaced } from "../tapes/grids.js";
import { TapeRunner } from "../tapes/tape.js";

const SIDE = 41;
const MOST_SEEDS = 300;
/** A point is critical if Newton's step is shorter than the first, and is not if longer than the second. */
const [SETTLED, SLOPING] = [1e-11, 1e-8];
/** At this distance from an ordinary point, its Hessian predicts the gradient to within `MISS`. */
const [BESIDE, MISS] = [1e-6, 0.01];
const SAME_POINT = 1e-6;
const ON_CURVE = 0.002;

/**
 * A critical point near a run. Its kind is "" where only Python can tell whether it is one.
 * @typedef {{position: ArrayLike<number>, loss: number, kind: string, kink?: boolean, onCurve?: boolean}} Site
 */

export class Survey {
  /** @type {{points: MarkedPoint[], complete: boolean, ordinary: boolean} | undefined} */
  #found;
  /** @type {{lowest: number, relief: number} | undefined} */
  #levels;

  /**
   * @param {SurfaceRunners} surface
   * @param {Bounds} bounds
   * @param {{common: CommonTapes, smooth: boolean, grids: Grid[], scales?: Pair}} known
   *   `grids` are Python's of the same loss, in any windows
   */
  constructor(surface, [left, right, bottom, top], { common, smooth, grids, scales }) {
    this.surface = surface;
    this.common = common;
    this.smooth = smooth;
    this.x = /** @type {Pair} */ ([left, right]);
    this.y = /** @type {Pair} */ ([bottom, top]);
    this.size = /** @type {Pair} */ ([right - left, top - bottom]);
    this.scales = scales ?? this.size;
    const holding = grids.find(
      ({ x, y }) => x[0] <= left && x[1] >= right && y[0] <= bottom && y[1] >= top,
    );
    /** Python has searched all of this window. */
    this.searched = Boolean(holding);
    /** @type {Grid | undefined} */
    this.marked = holding ?? grids[0];
    this.step = new TapeRunner(common.newtonStep);
    this.eigenpairs = new TapeRunner(common.eigenpairs);
  }

  /** @type {(x: number, y: number) => number} how far outside a point is; negative inside */
  beyond(x, y) {
    const [u, v] = [(x - this.x[0]) / this.size[0], (y - this.y[0]) / this.size[1]];
    return Math.max(Math.abs(u - 0.5), Math.abs(v - 0.5)) - 0.5;
  }

  /** @type {(a: ArrayLike<number>, b: ArrayLike<number>) => number} */
  distance(a, b) {
    return length((a[0] - b[0]) / this.size[0], (a[1] - b[1]) / this.size[1]);
  }

  /** @param {ArrayLike<number>} place */
  describe(place) {
    return describe(place, this);
  }

  /** @type {(x: number, y: number) => number[]} */
  gradient(x, y) {
    const out = this.surface.gradient.at(x, y);
    return [out[1] * this.size[0], out[2] * this.size[1]];
  }

  /** @type {(x: number, y: number) => number[]} */
  hessian(x, y) {
    const [out, [across, up]] = [this.surface.hessian.at(x, y), this.size];
    return [out[0] * across ** 2, out[1] * across * up, out[2] * across * up, out[3] * up ** 2];
  }

  /** Where a point comes to rest, as in landscape/surfaces/settle.py. @param {ArrayLike<number>} from */
  settle(from) {
    const { trust, shrink, still } = this.common.judging.criteria;
    let [x, y, stride, shortest] = [from[0], from[1], trust, Infinity];
    let best = [x, y];
    for (let allowance = 2 * trust; stride > still && stride < allowance; allowance *= shrink) {
      const step = this.step.call([...this.gradient(x, y), ...this.hessian(x, y)]);
      x += step[0] * this.size[0];
      y += step[1] * this.size[1];
      stride = Math.max(Math.abs(step[0]), Math.abs(step[1]));
      if (stride < shortest) [best, shortest] = [[x, y], stride];
    }
    return best.map((at, i) => cleaned(at, this.size[i]));
  }

  /** Returns null for a point that is surely not critical. @type {(position: number[]) => Site | null} */
  #examine(position) {
    const [x, y] = position;
    const [gradient, hessian] = [this.gradient(x, y), this.hessian(x, y)];
    const [low, high, ...vectors] = this.eigenpairs.call(hessian);
    const [slope, steepest] = [length(gradient[0], gradient[1]), Math.max(-low, high)];
    if (slope > SLOPING * steepest || (this.smooth && !Number.isFinite(slope + steepest)))
      return null;
    const [lowIsSteady, highIsSteady] = [low, high].map((value, i) => {
      const [u, v] = vectors.slice(2 * i);
      const predicts = (/** @type {number} */ by) => {
        const [gx, gy] = this.gradient(x + by * u * this.size[0], y + by * v * this.size[1]);
        return length(gx - by * value * u, gy - by * value * v) < MISS * Math.abs(by * value);
      };
      return slope < SETTLED * Math.abs(value) && predicts(BESIDE) && predicts(-BESIDE);
    });
    const site = { position, loss: cleaned(this.surface.loss.at(x, y)[0], steepest / 100) };
    if (lowIsSteady && highIsSteady)
      return { ...site, kind: low > 0 ? "minimum" : high < 0 ? "maximum" : "saddle" };
    const { marked } = this;
    const alone = marked?.points.find((one) => this.distance(one.position, position) < SETTLED);
    if (alone) return alone;
    const curve = marked && markAt({ ...marked, points: [] }, position, ON_CURVE);
    const level = Math.min(Math.abs(low), Math.abs(high)) < SETTLED * steepest;
    const across = highIsSteady && high > 0 ? "minimum" : lowIsSteady && low < 0 ? "maximum" : "";
    return { ...site, kind: level && curve?.kind === across ? across : "", onCurve: true };
  }

  /** The critical point that a point settles on, or a kink if that is nearer. @param {ArrayLike<number>} point */
  siteNear(point) {
    /** @type {(Site | null)[]} */
    const sites = [this.#examine(this.settle(point))];
    sites.push(...(this.marked?.points.filter(({ kink }) => kink) ?? []));
    const away = (/** @type {Site} */ site) => this.distance(site.position, point);
    return sites.filter((site) => site !== null).sort((a, b) => away(a) - away(b))[0];
  }

  /** The points in the window. `ordinary` is false if there may be kinks, curves or flat points besides. */
  get found() {
    this.#found ??= this.#search();
    return this.#found;
  }

  #search() {
    const inside = (/** @type {Site} */ { position }) =>
      this.beyond(position[0], position[1]) <= 1e-9;
    const points = this.marked?.points.filter(inside) ?? [];
    if (this.searched) return { points, complete: Boolean(this.marked?.complete), ordinary: true };
    const seeds = this.#seeds();
    let ordinary = this.smooth;
    for (let i = 0; i < Math.min(seeds.length, MOST_SEEDS); i++) {
      const landed = this.settle(seeds[i]);
      if (points.some(({ position }) => this.distance(position, landed) < SAME_POINT)) continue;
      const site = this.#examine(landed);
      if (!site || !inside(site)) continue;
      if (site.onCurve) ordinary = false;
      else points.push(this.mark(site));
      // Two points that are about to meet share a cell, and lie along an eigenvector.
      if (!site.onCurve && points.length < 10) seeds.push(...this.#beside(landed));
    }
    points.sort((a, b) => a.position[0] - b.position[0] || a.position[1] - b.position[1]);
    return { points, complete: seeds.length <= MOST_SEEDS, ordinary };
  }

  /** @param {number[]} point */
  #beside([x, y]) {
    const [low, high, ...vectors] = this.eigenpairs.call(this.hessian(x, y));
    const [u, v] = vectors.slice(Math.abs(low) < Math.abs(high) ? 0 : 2);
    return [-1, 1].map((by) => [
      x + (by * u * this.size[0]) / SIDE,
      y + (by * v * this.size[1]) / SIDE,
    ]);
  }

  /** The cells of a grid in which both slopes change sign, and the points where the gradient's length dips. */
  #seeds() {
    const [xs, ys] = [spaced(this.x, SIDE), spaced(this.y, SIDE)];
    const [signs, slopes] = [new Uint8Array(SIDE * SIDE), new Float64Array(SIDE * SIDE)];
    for (let i = 0; i < signs.length; i++) {
      const out = this.surface.gradient.at(xs[i % SIDE], ys[Math.floor(i / SIDE)]);
      signs[i] = +(out[1] <= 0) + 2 * +(out[1] >= 0) + 4 * +(out[2] <= 0) + 8 * +(out[2] >= 0);
      slopes[i] = length(out[1] * this.size[0], out[2] * this.size[1]);
    }
    const [crossings, dips] = [[], []].map((list) => /** @type {number[][]} */ (list));
    for (let i = 0; i < signs.length; i++) {
      const [column, row] = [i % SIDE, Math.floor(i / SIDE)];
      const [before, after] = [slopes[column ? i - 1 : i], slopes[column < SIDE - 1 ? i + 1 : i]];
      const [below, above] = [slopes[row ? i - SIDE : i], slopes[row < SIDE - 1 ? i + SIDE : i]];
      const cell = column && row && signs[i] | signs[i - 1] | signs[i - SIDE] | signs[i - SIDE - 1];
      if (cell === 15 && slopes[i] + before + below > 0)
        crossings.push([(xs[column] + xs[column - 1]) / 2, (ys[row] + ys[row - 1]) / 2]);
      else if (
        slopes[i] <= Math.min(before, after, below, above) &&
        slopes[i] < 0.999 * Math.max(before, after, below, above)
      )
        dips.push([xs[column], ys[row]]);
    }
    return [...crossings, ...dips];
  }

  /** Describes an ordinary point as Python's grid would. @type {(site: Site) => MarkedPoint} */
  mark({ position, loss, kind }) {
    const [low, high, a, b, c, d] = this.eigenpairs.call(
      this.surface.hessian.at(position[0], position[1]),
    );
    return {
      ...{ kind: /** @type {MarkedPoint["kind"]} */ (kind), kink: false, loss },
      name: { minimum: tr("minimum"), maximum: tr("maximum") }[kind] ?? tr("saddle"),
      position: Float64Array.from(position),
      ...{ eigenvalues: Float64Array.of(low, high), eigenvectors: Float64Array.of(a, c, b, d) },
      ...{ where: this.describe(position), value: number(loss) },
      spectrum: `${signed(low)}, ${signed(high)}`,
    };
  }

  /** The lowest loss on a grid of the window, and the highest less that. */
  get levels() {
    if (!this.#levels) {
      const [lowest, highest] = [0, 1].map(quantiles(sample(this.surface, this.x, this.y, SIDE)));
      this.#levels = { lowest, relief: highest - lowest };
    }
    return this.#levels;
  }

  /** Tells whether a minimum in the window is lower than a site; or with `anywhere`, any place. */
  hasLower(/** @type {Site} */ site, anywhere = false) {
    const places = [...this.found.points, ...(this.marked?.curves ?? [])];
    const { lowest, relief } = this.levels;
    const losses = places.map(({ kind, loss }) =>
      anywhere || kind === "minimum" ? loss : Infinity,
    );
    const least = Math.min(anywhere ? lowest : Infinity, ...losses);
    return least < site.loss - this.common.judging.criteria.sameLoss * relief;
  }
}
