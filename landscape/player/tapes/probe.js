// The saddles page's point from tapes, laid out as landscape/views/surfaces/saddles.py lays out the server's.

import { axis, panel, series } from "../charts/series.js";
import { aboutPoint } from "../judging/answers.js";
import { tr } from "../language.js";
import { cleaned, largest, number, signed, significant } from "../numbers.js";
import { findContours } from "../picture/contours.js";
import { level } from "../picture/cube.js";
import { describe, markAt, markName } from "./facts.js";
import { lossAt, nearZero, quantiles, spaced } from "./grids.js";
import { TapeRunner } from "./tape.js";

const TAYLOR_RADIUS = 0.27;
const ESCAPE_ERROR = 0.1;
const [MUTED, BLUE, ORANGE] = ["#7d8899 #8592a6", "#2f6fb3 #6fa8e6", "#d2620f #ffa04f"].map(
  (pair) => pair.split(" "),
);
const GAP = [Number.NaN, Number.NaN, Number.NaN];

/** A point's derivatives, and its Taylor quadratic. */
class Point {
  /**
   * @param {Pair} position
   * @param {Grid} grid
   * @param {SurfaceRunners} surface
   * @param {CommonTapes} common
   */
  constructor(position, grid, surface, common) {
    this.position = position;
    this.surface = surface;
    this.size = [grid.x[1] - grid.x[0], grid.y[1] - grid.y[0]];
    this.mark = markAt(grid, position, 1e-12);
    const [loss, ...gradient] = surface.gradient.at(...position);
    this.loss = this.mark?.loss ?? loss;
    // At a critical point, what was computed is rounding error.
    this.gradient = this.mark ? [0, 0] : gradient;
    this.hessian = [...surface.hessian.at(...position)];
    const [low, high, ...vectors] = new TapeRunner(common.eigenpairs).call(this.hessian);
    // The smaller one is the determinant over the larger, and is lost only if that has cancelled.
    const [a, b, , c] = this.hessian;
    const terms = (Math.abs(a * c) + b * b) / largest([low, high]);
    const computed = [low, high].map((value) => cleaned(value, terms));
    this.values = this.mark && "eigenvalues" in this.mark ? [...this.mark.eigenvalues] : computed;
    // Either sign is an eigenvector; these point right, or else up.
    this.vectors = [vectors.slice(0, 2), vectors.slice(2)].map(([x, y]) =>
      x + 1e-6 * y < 0 ? [-x, -y] : [x, y],
    );
    this.quadratic = new TapeRunner(common.taylor);
    this.quadratic.call([0, 0, loss, ...this.gradient, ...this.hessian]);
  }

  /** @type {(direction: number[], s: number) => number[]} x, y, and the true and predicted loss */
  along([dx, dy], s) {
    const [x, y] = [this.position[0] + s * dx, this.position[1] + s * dy];
    return [x, y, this.surface.loss.at(x, y)[0], this.quadratic.at(s * dx, s * dy)[0]];
  }

  /** The size of the Taylor terms at a distance, against which rounding error is judged. @param {number} s */
  scale(s) {
    return Math.abs(this.loss) + largest(this.gradient) * s + largest(this.hessian) * s * s;
  }

  /** @param {number[]} direction */
  slope([dx, dy]) {
    return dx * this.gradient[0] + dy * this.gradient[1];
  }

  /** The downhill eigenvector of negative curvature, and a step along it that the quadratic predicts. */
  escape() {
    if (!(this.values[0] < 0)) return { wayOut: null, escapeLength: null };
    const way = this.vectors[0].map((part) => (this.slope(this.vectors[0]) > 0 ? -part : part));
    const longest = 0.124999 / Math.hypot(way[0] / this.size[0], way[1] / this.size[1]);
    const lengths = Array.from({ length: 160 }, (_, i) => significant(longest * 0.9 ** i, 2));
    const holds = lengths.map((s) => {
      const [, , real, predicted] = this.along(way, s);
      return Math.abs(real - predicted) <= ESCAPE_ERROR * (this.loss - predicted);
    });
    const scores = holds.slice(23).map((_, i) => holds.slice(i, i + 24).filter(Boolean).length);
    const wayOut = Number(((Math.atan2(way[1], way[0]) * 180) / Math.PI).toFixed(9));
    return { wayOut, escapeLength: lengths[scores.indexOf(Math.max(...scores))] };
  }
}

/**
 * @type {(scene: Scene, position: Pair, grid: Grid, surface: SurfaceRunners,
 *   common: CommonTapes) => Partial<Result>}
 */
export function examinePoint(scene, position, grid, surface, common) {
  const mark = markAt(grid, position, 1e-9);
  if (mark && "kink" in mark && mark.kink) {
    const values = { place: mark.where, mark: mark.name };
    return { refusal: tr("The {mark} {place} has no Hessian, and so no eigenvalues.", values) };
  }
  const at = new Point(position, grid, surface, common);
  const onSeam = surface.loss.at(...position).includes(0, 1);
  if (onSeam || ![at.loss, ...at.gradient, ...at.hessian].every(Number.isFinite)) {
    return {
      refusal: tr("The loss is undefined or may have a kink at {place}.", {
        place: describe(position, grid),
      }),
    };
  }
  const angle = (scene.angle * Math.PI) / 180;
  const direction = [Math.cos(angle), Math.sin(angle)];
  const way = at.escape();
  const closer = at.mark?.kind === "saddle" && way.escapeLength ? 3 * way.escapeLength : Infinity;
  const half = Math.max(1.25 * scene.reach, Math.min(Math.min(...at.size) / 4, closer));
  const rows = cutRows(at, direction, half);
  const [real, taylor] = [2, 3].map((column) => Float64Array.from(rows, (row) => row[column]));
  const step = at.along(direction, scene.reach);
  /** @param {number} loss */
  const change = (loss) => {
    const [value, by] = [loss, loss - at.loss].map((part) => cleaned(part, at.scale(scene.reach)));
    return Number.isFinite(loss) ? [number(value, 4), signed(by, 4)] : [tr("undefined"), ""];
  };
  const cut = { style: "cut", points: Float64Array.from(rows.flatMap((row) => row.slice(0, 3))) };
  const slope = number(Math.hypot(...at.gradient));
  const [along, up] = [spaced([-half, half], real.length), range(real, taylor, at.scale(half))];
  const marks = [
    series("line", [0, 0], [up.low, up.high], MUTED, { width: 0.5 }),
    series("line", along, real, BLUE, { label: tr("true") }),
    series("line", along, taylor, ORANGE, { label: tr("Taylor"), dash: [7, 6], width: 1.5 }),
    series("ball", [scene.reach], [step[2]], BLUE),
    series("halo", [scene.reach], [step[3]], ORANGE),
  ];
  const anatomy = {
    ...numbers(at),
    ...way,
    verdict: at.mark
      ? tr("At the marked {mark}.", { mark: markName(at.mark) })
      : tr("Here ‖g‖ is {slope}.", { slope }),
    alongCut: alongCut(at, direction),
    overlays: [cut, ...(scene.taylor ? [taylorOverlay(at, grid, scene.view)] : [])],
    cut: panel(tr("Loss along the cut, by s"), axis(-half, half), { y: up, series: marks }),
    step: Float64Array.from(step),
    predicted: change(step[3]),
    real: change(step[2]),
  };
  return {
    anatomy,
    answers: aboutPoint(at.mark && ("positions" in at.mark ? "degenerate" : at.mark.kind), common),
  };
}

/** @type {(at: Point, direction: number[], half: number) => number[][]} with a gap at each seam */
function cutRows(at, direction, half) {
  const samples = spaced([-half, half], 161).map((s) => ({
    row: at.along(direction, s),
    seams: at.surface.loss.out.slice(1),
  }));
  return samples.map(({ row, seams }, i) => {
    const [before, after] = [i - 1, i + 1].map((k) => samples[k]?.seams ?? seams);
    const broken = seams.some((value, k) => nearZero(before[k], value, after[k]));
    return broken || !(Math.abs(row[2]) < 1e290) ? row.with(2, Number.NaN) : row;
  });
}

/** @param {Point} at */
function numbers(at) {
  /** @type {(values: number[]) => string[]} */
  const tidy = (values) => values.map((value) => number(cleaned(value, largest(values)), 4));
  const [low, high] = at.values;
  const terms = [cleaned(-(low + high), largest(at.hessian)), low * high].map((value, i) =>
    value ? ` ${value < 0 ? "−" : "+"} ${number(Math.abs(value), 4)}${i ? "" : "λ"}` : "",
  );
  const [x, y] = at.position.map((part, i) => Math.abs(part * at.gradient[i]));
  return {
    loss: number(cleaned(at.loss, x + y), 4),
    gradient: tidy(at.gradient),
    hessian: tidy(at.hessian),
    equation: `λ²${terms.join("")} = 0`,
    eigenpairs: at.vectors.map((vector, i) => {
      const parts = vector.map((part) => number(Number(part.toFixed(3))));
      return /** @type {[string, string]} */ ([signed(at.values[i], 4), `(${parts.join(", ")})`]);
    }),
  };
}

/** @type {(at: Point, direction: number[]) => string} */
function alongCut(at, [dx, dy]) {
  const [first, second] = at.vectors.map(([x, y], i) => (dx * x + dy * y) ** 2 * at.values[i]);
  const curvature = signed(cleaned(first + second, 1e4 * largest(at.values)));
  const slope = signed(cleaned(at.slope([dx, dy]), largest(at.gradient)));
  return tr("Along this cut the slope is {slope} and the curvature {curvature}.", {
    slope,
    curvature,
  });
}

/** @type {(real: Float64Array, taylor: Float64Array, scale: number) => Axis} */
function range(real, taylor, scale) {
  // Beside a pole the loss has no bound, so it is left to run off the chart.
  const spare = real.includes(Number.NaN) ? 0.03 : 0;
  const ends = [spare, 1 - spare].map(quantiles(real)).concat([0, 1].map(quantiles(taylor)));
  const [low, high] = [Math.min(...ends), Math.max(...ends)];
  const margin = (cleaned(high - low, 100 * scale) || scale || 1) / 20;
  return axis(low - margin, high + margin);
}

/**
 * The quadratic near the point: in 2D as contours at the surface's own levels, in 3D as a mesh.
 * @type {(at: Point, grid: Grid, view: string) => Overlay}
 */
function taylorOverlay(at, { shade, height, bands }, view) {
  const sides = spaced([-1, 1], 61);
  const grid = sides.map((v) =>
    sides.map((u) => {
      const [dx, dy] = [u * TAYLOR_RADIUS * at.size[0], v * TAYLOR_RADIUS * at.size[1]];
      const value = Math.hypot(u, v) <= 1 ? at.quadratic.at(dx, dy)[0] : Number.NaN;
      return [at.position[0] + dx, at.position[1] + dy, value];
    }),
  );
  /** @type {number[]} */
  const points = [];
  if (view === "3d") {
    for (let i = 0; i < sides.length; i += 5) {
      for (const row of [...grid[i], GAP, ...grid.map((line) => line[i]), GAP]) {
        points.push(...(row[2] >= height.low && row[2] <= height.high ? row : GAP));
      }
    }
  } else {
    /** @type {(share: number, axis: number) => number} */
    const place = (share, axis) =>
      at.position[axis] + (2 * share - 1) * TAYLOR_RADIUS * at.size[axis];
    const levels = Float64Array.from(grid.flat(), (row) => level(shade, row[2]));
    findContours(levels, bands, (u, v, s, t, share) => {
      const loss = lossAt(shade, share);
      points.push(place(u, 0), place(v, 1), loss, place(s, 0), place(t, 1), loss, ...GAP);
    });
  }
  return { style: `taylor-${view}`, points: Float64Array.from(points) };
}
