// Lines on the surface: the runs' paths, and curves of critical points.

import { mix } from "../numbers.js";
import { inWindow, ontoWindow, overWindow, toCube } from "./cube.js";
import { around } from "./labels.js";

const CELL = 10;
const WHOLE = [0, 1];

/** @typedef {{step: number, from: Pair, to: Pair, hidden: boolean, joined: boolean, under: number}} Piece `under` counts the paths on top of it */

/** A sequence of points, cut to the window and projected once for all the frames that draw it. */
export class Trail {
  /** @type {Piece[]} */
  pieces = [];

  /**
   * @param {Float64Array} positions
   * @param {(step: number) => number} loss
   * @param {Grid} grid
   * @param {View} view
   */
  constructor(positions, loss, grid, view) {
    this.view = view;
    /** @type {Cube[]} */
    this.points = [];
    for (let i = 0; i < positions.length; i += 2) {
      this.points.push(toCube(grid, positions[i], positions[i + 1], loss(i / 2)));
    }
    /** @type {Piece | undefined} */
    let last;
    for (let step = 1; step < this.points.length; step++) {
      const a = this.points[step - 1];
      const b = this.points[step];
      const over = inWindow(a) && inWindow(b) ? WHOLE : overWindow(a, b);
      if (!over || Number.isNaN(a[2] + b[2])) {
        last = undefined;
        continue;
      }
      const end = over === WHOLE ? b : ontoWindow(mix(a, b, over[1]));
      const joined = last !== undefined && over[0] === 0;
      const from = joined && last ? last.to : view.screen(ontoWindow(mix(a, b, over[0])));
      const to = view.screen(end);
      // Steps of less than a pixel are gathered into the next piece.
      if (joined && over[1] === 1 && (to[0] - from[0]) ** 2 + (to[1] - from[1]) ** 2 < 1) continue;
      last = { step, from, to, hidden: view.hidden(end), joined, under: 0 };
      this.pieces.push(last);
    }
  }

  /**
   * Where the ball is at a time between steps. Outside the window it waits where it left.
   * @param {number} time
   */
  at(time) {
    const step = Math.min(Math.floor(time), this.points.length - 1);
    const point = mix(this.points[step], this.points[step + 1] ?? this.points[step], time % 1);
    if (inWindow(point)) {
      return { pixel: this.view.screen(point), inside: true, hidden: this.view.hidden(point) };
    }
    const exit = this.pieces.findLast((piece) => piece.step <= Math.ceil(time));
    return { pixel: exit?.to ?? this.view.screen(this.points[0]), inside: false, hidden: false };
  }

  /**
   * Strokes the trail as far as `time`, faintly where a hill hides it.
   * @param {CanvasRenderingContext2D} pen
   * @param {number} time
   * @param {number} [widening] added to the pen's width for each path that lies on top
   */
  stroke(pen, time, widening = 0) {
    /** By twice the number of paths on top, plus one if it is hidden. @type {Path2D[]} */
    const lines = [];
    let last = -1;
    for (const piece of this.pieces) {
      if (piece.step - 1 >= time) break;
      const ball = piece.step > time ? this.at(time) : null;
      if (ball && !ball.inside && !piece.joined) break;
      const kind = 2 * piece.under + Number(piece.hidden);
      lines[kind] ??= new Path2D();
      if (kind !== last || !piece.joined) lines[kind].moveTo(...piece.from);
      lines[kind].lineTo(...(ball?.inside ? ball.pixel : piece.to));
      last = kind;
    }
    lines.forEach((line, kind) => {
      pen.save();
      pen.globalAlpha *= kind % 2 ? 0.25 : 1;
      pen.lineWidth += widening * (kind >> 1);
      pen.stroke(line);
      pen.restore();
    });
  }

  /** Where it turns sharply, for labels to avoid. */
  bends() {
    /** @type {Pair[]} */
    const spots = [];
    for (const { to } of this.pieces.slice(0, 300)) {
      const last = spots.at(-1);
      if (!last || Math.hypot(to[0] - last[0], to[1] - last[1]) > 14) spots.push(to);
    }
    const ways = spots.slice(1).map(([x, y], i) => Math.atan2(y - spots[i][1], x - spots[i][0]));
    return spots.filter((_, i) => Math.cos(ways[i] - ways[i - 1]) < 0.9).slice(0, 30);
  }

  /**
   * Dots the points reached by `time` that lie far enough apart to tell the steps from the line.
   * @param {CanvasRenderingContext2D} pen
   * @param {number} time
   * @param {number} radius
   */
  dot(pen, time, radius) {
    const dots = new Path2D();
    for (const { step, from, to, hidden, under } of this.pieces.slice(0, 400)) {
      const apart = Math.hypot(to[0] - from[0], to[1] - from[1]) > 9;
      if (step <= time && apart && !hidden && !under && inWindow(this.points[step])) {
        dots.moveTo(...to);
        dots.arc(...to, radius, 0, 2 * Math.PI);
      }
    }
    pen.fill(dots);
  }
}

/** @type {(pen: CanvasRenderingContext2D, grid: Grid, view: View, theme: Theme) => Trail[]} */
export function drawCurves(pen, grid, view, theme) {
  pen.save();
  const trails = grid.curves.map(({ positions, loss, kind }) => {
    const trail = new Trail(positions, () => loss, grid, view);
    pen.setLineDash({ minimum: [], saddle: [], maximum: [9, 7], degenerate: [1, 7] }[kind]);
    // Paper inside ink, like the marker of a single minimum drawn out into a line.
    for (const [color, width] of /** @type {const} */ ([
      [theme.ink, 4.4],
      [theme.paper, 2.2],
    ])) {
      pen.strokeStyle = color;
      pen.lineWidth = width;
      trail.stroke(pen, Number.POSITIVE_INFINITY);
    }
    return trail;
  });
  pen.restore();
  return trails;
}

/** @type {(trails: Trail[]) => Box[]} small boxes that cover the trails, for labels to avoid */
export function footprint(trails) {
  const cells = new Map();
  for (const { from, to } of trails.flatMap(({ pieces }) => pieces.slice(0, 600))) {
    const count = Math.ceil(Math.hypot(to[0] - from[0], to[1] - from[1]) / CELL);
    for (let i = 1; i <= count; i++) {
      const [x, y] = mix(from, to, i / count).map((part) => Math.round(part / CELL));
      cells.set(x * 4096 + y, around([x * CELL, y * CELL], CELL / 2));
    }
  }
  return [...cells.values()];
}
