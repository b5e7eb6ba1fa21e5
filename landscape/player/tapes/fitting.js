// What a line's loss and window make of its points: the twin of landscape/surfaces/fitting.py.

export const MOST_POINTS = 30;

/** @param {number[]} values */
const mean = (values) => values.reduce((sum, value) => sum + value) / values.length;

/** @param {number[]} points @returns {number[][]} every x, and every y */
export const columnsOf = (points) => [0, 1].map((k) => points.filter((_, i) => i % 2 === k));

/** @param {Scene} scene one with points */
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
  const slope = variance ? mean(across.map((value, i) => value * (y[i] - mean_y))) / variance : 0;
  const least = mean(across.map((value, i) => (y[i] - mean_y - slope * value) ** 2));
  const lowest = [slope, mean_y - slope * mean_x];
  const half = 1.1 * (Math.max(...lowest.map(Math.abs), Math.sqrt(least)) || 1);
  const home = /** @type {Bounds} */ (lowest.flatMap((at) => [at / 2 - half, at / 2 + half]));
  return { shift, scale, lowest, home, settings: { mean_x, mean_y, variance, slope, least } };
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
