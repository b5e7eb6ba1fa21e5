// What can be said of a run or a point without judging it.
import { tr } from "../language.js";
import { number, rounded } from "../numbers.js";

/** In windows: how near a mark a run must end to be called at it, and how far is far outside. */
const AT = 0.002;
const FAR = 10;

/**
 * The marked point or curve within `reach` windows of a place.
 * @type {(grid: Pick<Grid, "points" | "curves" | "x" | "y">, place: ArrayLike<number>, reach: number) =>
 *   MarkedPoint | MarkedCurve | undefined}
 */
export function markAt({ points, curves, x, y }, place, reach) {
  /** @type {(pairs: Float64Array, i: number) => Pair} */
  const offset = (pairs, i) => [
    (pairs[i] - place[0]) / (x[1] - x[0]),
    (pairs[i + 1] - place[1]) / (y[1] - y[0]),
  ];
  /** @param {MarkedCurve} curve */
  const passesBy = ({ positions }) => {
    for (let i = 2; i < positions.length; i += 2) {
      const [[u, v], [s, t]] = [offset(positions, i - 2), offset(positions, i)];
      const along = (u * (u - s) + v * (v - t)) / ((u - s) ** 2 + (v - t) ** 2);
      const share = Math.min(Math.max(along, 0), 1);
      if (Math.hypot(u + share * (s - u), v + share * (t - v)) <= reach) return true;
    }
    return false;
  };
  return (
    points.find(({ position }) => Math.hypot(...offset(position, 0)) <= reach) ??
    curves.find(passesBy)
  );
}

/** @type {(mark: MarkedPoint | MarkedCurve) => string} */
export function markName(mark) {
  if (mark.kind !== "degenerate") return mark.name;
  return "positions" in mark ? tr("curve of critical points") : tr("flat point");
}

/** @type {(place: ArrayLike<number>, grid: {scales: Pair}) => string} */
export const describe = (place, { scales }) =>
  `(${scales.map((scale, i) => rounded(place[i], scale)).join(", ")})`;

/**
 * A run with plain facts in the place of a verdict.
 * @type {(run: RawRun, survey: import("../judging/survey.js").Survey) => RunData}
 */
export function withFacts(run, survey) {
  const { path, loss, slope, broke } = run;
  const last = loss.length - 1;
  const beyond = (/** @type {number} */ step) => survey.beyond(path[2 * step], path[2 * step + 1]);
  const end = path.subarray(-2);
  const mark = markAt(
    { x: survey.x, y: survey.y, curves: survey.marked?.curves ?? [], points: survey.found.points },
    end,
    AT,
  );
  const values = {
    step: last + 1,
    place: survey.describe(end),
    mark: mark ? markName(mark) : "",
    loss: number(loss[last]),
    slope: number(slope[last]),
  };
  const verdict = {
    undefined: tr("At step {step} its numbers are undefined.", values),
    rule: tr("At step {step} its numbers are undefined.", values),
    overflowed: tr("At step {step} its numbers overflow.", values),
    "": mark
      ? tr("Ends at {place}, at the marked {mark}; loss\u00a0{loss}, ‖g‖\u00a0{slope}.", values)
      : tr("Ends at {place}; loss\u00a0{loss}, ‖g‖\u00a0{slope}.", values),
  }[broke];
  // A run that ends far away goes on leaping across the window, so it is drawn until it leaves.
  let gone = last + 1;
  while (gone > 0 && beyond(gone - 1) > 1e-9) gone--;
  const cause = broke === "overflowed" ? tr("overflowed") : tr("undefined");
  const divergedAt = broke || beyond(last) > FAR ? gone : null;
  const unjudged = { kind: "", step: null, overshoots: false, lowest: false };
  return { ...run, ...unjudged, verdict, divergedAt, ending: gone > last ? cause : tr("outside") };
}
