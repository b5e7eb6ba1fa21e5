// What a line's loss and window make of its points: the twin of landscape/surfaces/fitting.py.

import { tr } from "../language.js";
import { cleaned, largest, number, rounded } from "../numbers.js";

export const MOST_POINTS = 30;

/** @param {number[]} values */
const mean = (values) => values.reduce((sum, value) => sum + value) / values.length;

/** @param {number[]} points @returns {number[][]} every x, and every y */
export const columnsOf = (points) => [0, 1].map((k) => points.filter((_, i) => i % 2 === k));

/** @param {Pick<Scene, "points" | "settings">} scene one with points */
export function fitOf({ points, settings }) {
  const [given, y] = columnsOf(points ?? []);
  const varies = given.some((value) => value !== given[0]);
  const shift = settings.standardize ? mean(given) : 0;
  const scale =
    settings.standardize && varies ? Math.sqrt(mean(given.map((v) => (v - shift) ** 2))) : 1;
  const x = given.map((value) => (value - shift) / scale);
  const [mean_x, mean_y] = [mean(x), mean(y)];
  const across = x.map((value) => (varies ? value - mean_x : 0));
  const variance = mean(across.map((value) => value ** 2));
  const deviation = Math.sqrt(variance);
  const covariance = mean(across.map((value, i) => value * (y[i] - mean_y)));
  const slope = variance ? cleaned(covariance, deviation * largest(y)) / variance : 0;
  const miss = Math.sqrt(mean(across.map((value, i) => (y[i] - mean_y - slope * value) ** 2)));
  const least = cleaned(miss, (largest(y) + Math.abs(slope) * largest(x)) / 100) ** 2;
  const lever = variance ? 1 + Math.abs(mean_x) / deviation : 1;
  const lowest = [slope, cleaned(mean_y - slope * mean_x, (Math.abs(mean_y) * lever) / 100)];
  const half = 1.1 * (Math.max(largest(lowest), Math.sqrt(least)) || 1);
  const home = /** @type {Bounds} */ (lowest.flatMap((at) => [at / 2 - half, at / 2 + half]));
  const rise = 10 * Math.sqrt(least) || Math.abs(slope) * deviation || Math.abs(mean_y) || 1;
  /** @type {Pair} */
  const scales = [rise / (Math.hypot(mean_x, deviation) || 1), rise];
  const summary = { mean_x, mean_y, variance, slope, least };
  return { shift, scale, lowest, home, scales, settings: summary };
}

/** Writes out the best line in the points' own x. @param {number[]} points */
export function describeFit(points) {
  const { lowest, scales, settings } = fitOf({ points, settings: {} });
  if (!settings.variance) return tr("The points share one x, so no one line fits best.");
  const [w, b] = lowest.map((value, i) => rounded(value, scales[i]));
  const term = { 0: "", 1: "x", "−1": "−x" }[w] ?? (w.includes("×") ? `${w}·x` : `${w}x`);
  const sum = b === "0" ? term : `${term} + ${b}`.replace("+ −", "− ");
  return tr("Best fit: {equation}, with loss {loss}.", {
    equation: `y = ${term ? sum : b}`,
    loss: number(settings.least),
  });
}

/** @type {(scene: Scene) => Record<string, number>} those that the surface's tapes take */
export const settingsOf = (scene) => (scene.points ? fitOf(scene).settings : scene.settings);

/** @type {(scene: Scene, surface: LiveSurface) => Bounds} the window before any panning or zooming */
export const homeOf = (scene, { home }) => (scene.points ? fitOf(scene).home : home);

/** A start that a line's new window does not hold goes to the origin. @param {Scene} scene */
export function keepStartInView(scene) {
  if (!scene.points || scene.window) return;
  const { home } = fitOf(scene);
  if (scene.start.every((at, i) => at >= home[2 * i] && at <= home[2 * i + 1])) return;
  Object.assign(scene, { start: [0, 0], probe: null });
}
