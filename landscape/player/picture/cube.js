// The unit cube in which everything is laid out before a view puts it on the screen.
import { clamp, mix } from "../numbers.js";

/**
 * Where a loss lies on a scale. The twin of `Scale` in landscape/figures/scales.py.
 * @param {Scale} scale
 * @param {number} loss
 */
export function level({ low, high, knee }, loss) {
  return Math.log1p(Math.max(loss - low, 0) / knee) / Math.log1p((high - low) / knee);
}

/** @type {(grid: Grid, x: number, y: number, loss: number) => Cube} */
export function toCube(grid, x, y, loss) {
  const height = Math.min(level(grid.height, loss), 1);
  return [shareOf(grid.x, x), shareOf(grid.y, y), height];
}

/** @type {(range: Pair, value: number) => number} */
const shareOf = (range, value) => (value - range[0]) / (range[1] - range[0]);

/** @type {(point: Cube | Pair) => boolean} */
export const inWindow = (at) => Math.abs(at[0] - 0.5) < 0.5001 && Math.abs(at[1] - 0.5) < 0.5001;

/**
 * The shares of the way from `a` to `b` between which the segment is over the window.
 * @param {Cube} a
 * @param {Cube} b
 * @returns {Pair | null}
 */
export function overWindow(a, b) {
  let [enter, leave] = [0, 1];
  for (const axis of [0, 1]) {
    const run = b[axis] - a[axis];
    const [first, second] = [-a[axis] / run, (1 - a[axis]) / run];
    if (run !== 0) {
      enter = Math.max(enter, Math.min(first, second));
      leave = Math.min(leave, Math.max(first, second));
    } else if (a[axis] < 0 || a[axis] > 1) return null;
  }
  return enter < leave ? [enter, leave] : null;
}

/** @type {(point: Cube) => Cube} */
export const ontoWindow = ([u, v, height]) => [clamp(u, 0, 1), clamp(v, 0, 1), height];

/** @type {WeakMap<Scale, Float64Array>} */
const gridLevels = new WeakMap();

/** @type {(grid: Grid, scale: Scale) => Float64Array} at each point of its coarse grid */
export function levelsOf({ losses }, scale) {
  let levels = gridLevels.get(scale);
  if (!levels) {
    levels = new Float64Array(losses.length);
    for (let i = 0; i < losses.length; i++) levels[i] = level(scale, losses[i]);
    gridLevels.set(scale, levels);
  }
  return levels;
}

/**
 * A grid's place on a scale anywhere in the window, between the points of its coarse grid.
 * @param {Grid} grid
 * @param {Scale} scale
 * @returns {(u: number, v: number) => number}
 */
export function sampler(grid, scale) {
  const levels = levelsOf(grid, scale);
  const side = Math.sqrt(levels.length);
  return (u, v) => {
    const x = clamp(u * (side - 1), 0, side - 1.001);
    const y = clamp(v * (side - 1), 0, side - 1.001);
    const across = x - Math.floor(x);
    const up = y - Math.floor(y);
    const at = Math.floor(y) * side + Math.floor(x);
    const below = levels[at] * (1 - across) + levels[at + 1] * across;
    const above = levels[at + side] * (1 - across) + levels[at + side + 1] * across;
    return below * (1 - up) + above * up;
  };
}

/**
 * The first point on the way from `a` to `b`, over the window, that is `depth` under the ground.
 * @param {(u: number, v: number) => number} ground
 * @param {Cube} a
 * @param {Cube} b
 * @param {number} samples
 * @param {number} depth
 */
export function firstHit(ground, a, b, samples, depth) {
  const [enter, leave] = overWindow(a, b) ?? [0, 0];
  for (let i = 1; i <= samples && enter < leave; i++) {
    const share = enter + ((leave - enter) * i) / samples;
    const u = a[0] + (b[0] - a[0]) * share;
    const v = a[1] + (b[1] - a[1]) * share;
    if (a[2] + (b[2] - a[2]) * share < ground(u, v) - depth) return mix(a, b, share);
  }
  return null;
}
