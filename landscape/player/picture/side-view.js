// The surface from the side, as on a blackboard: the loss along a line, with the balls on it.

import { disc, Plot } from "../charts/plot.js";
import { axis, drawSeries, panel } from "../charts/series.js";
import { blank, changes, h, pointerOn, watchSize, write } from "../dom.js";
import { joined, tr } from "../language.js";
import { clamp, number, roundedDown, significant } from "../numbers.js";
import { css, shade } from "../theme.js";
import { Balls } from "./balls.js";
import { toCube } from "./cube.js";
import { drawBands } from "./ground.js";
import { noteDrag } from "./invitation.js";
import { around } from "./labels.js";
import { drawArrow, drawShape } from "./marks.js";
import { ballText } from "./runners.js";
import { SideLine } from "./side-line.js";

/** @typedef {CanvasRenderingContext2D} Pen */

/** In pixels. */
const ARROW_ROW = 31;
const LONGEST_ARROW = 170;
const BALL = 10;

export class SideView {
  canvas = h("canvas");
  area = h(
    "div",
    { class: "chart", role: "img", "aria-label": tr("The loss along a line") },
    this.canvas,
  );
  caption = h("p", { class: "caption" });
  element = h("div", { class: "side-view" }, this.area, this.caption);
  /** The small map, which changes only with the surface. */
  map = h("canvas");
  balls = new Balls();
  /** @type {Pair} */
  size = [0, 0];
  changed = { line: changes(), map: changes() };
  /** @type {SideLine | null} */
  line = null;
  /** @type {Plot | null} */
  plot = null;

  /**
   * @param {Editor} editor
   * @param {SidePanel} side
   * @param {() => void} redraw
   */
  constructor(editor, side, redraw) {
    this.editor = editor;
    this.side = side;
    watchSize(this.area, (size) => {
      this.size = size;
      redraw();
    });
    const { area } = this;
    area.onpointerdown = (event) => {
      area.setPointerCapture(event.pointerId);
      if (event.pointerType !== "touch") this.#carry(event);
    };
    area.onpointermove = (event) => area.hasPointerCapture(event.pointerId) && this.#carry(event);
    area.onpointerup = (event) => {
      this.#carry(event);
      editor.release();
    };
    area.onpointercancel = () => editor.release();
  }

  /** Moves the start along the line; or on the saddles page, the end of the step. @param {PointerEvent} event */
  #carry(event) {
    const { plot, line, editor } = this;
    const [x] = pointerOn(this.area, event);
    if (!plot || event.button > 0 || (x > plot.right + 12 && !editor.edits.held.size)) return;
    const { low, high } = plot.across;
    const place = low + clamp((x - plot.left) / (plot.right - plot.left), 0, 1) * (high - low);
    noteDrag();
    if (line) editor.preview("start", line.startAt(place));
    // The cut grows with the step, and would run away from a hand at its end.
    else editor.preview("reach", significant(clamp(place, 0, 0.8 * high), 3));
  }

  /** @type {(show: Shown, time: number) => void} */
  draw(show, time) {
    const { result, scene, layout, theme } = show;
    const [[width, height], pen] = [this.size, blank(this.canvas, this.size)];
    // A phone has no room for the small map.
    const inset = width < 420 ? 0 : Math.min(0.2 * width, 0.4 * height, 190);
    if (this.changed.line(result))
      this.line = layout.side === "saddles" ? null : new SideLine(result);
    const { line } = this;
    const foot =
      { x: result.grid.axes[0], y: result.grid.axes[1] }[String(scene.along)] ??
      tr("position along the diagonal");
    const chart = line
      ? panel("", axis(...line.across), { y: axis(...line.up), foot })
      : result.anatomy && { ...result.anatomy.cut, foot: tr("step length s") };
    this.plot = chart && new Plot([width - inset - 8, height], chart, theme);
    if (!this.plot) return;
    const rows = line ? 2 + Number(result.runs.some(({ inner }) => inner.carried)) : 0.5;
    this.plot.top = rows * ARROW_ROW + 12;
    this.plot.drawAxes(pen, theme);
    pen.textAlign = "left";
    pen.fillText(tr("loss"), 0, this.plot.top - 16);
    const map = { x: width - inset, y: this.plot.bottom - inset, width: inset - 1, height: inset };
    if (line) this.#drawRace(pen, this.plot, line, map, show, Math.floor(time));
    else this.#drawCut(pen, this.plot, map, show);
  }

  /** @type {(pen: Pen, plot: Plot, map: Box, show: Shown) => void} */
  #drawCut(pen, plot, map, show) {
    const { result, theme } = show;
    const { cut, step, overlays } = /** @type {AnatomyData} */ (result.anatomy);
    const [, real, ...others] = cut.series;
    drawGround(pen, plot, real.x, real.y, theme);
    pen.save();
    plot.clip(pen);
    for (const one of show.scene.taylor ? others : []) drawSeries(pen, plot, one, 0, theme);
    pen.fillStyle = theme.ink;
    disc(pen, plot.x(0), plot.y(result.point[2]), 6);
    pen.fillStyle = real.look.colors[Number(theme.dark)];
    disc(pen, plot.x(result.scene.reach), plot.y(step[2]), BALL);
    pen.restore();
    const { points } = overlays[0];
    this.#drawMap(
      pen,
      map,
      show,
      [points, points.subarray(-3)],
      [[step, String(real.look.colors[Number(theme.dark)])]],
    );
    const taylor = show.scene.taylor ? tr("The dashed curve is the Taylor quadratic.") : "";
    write(this.caption, joined([tr("The loss along the cut through the point."), taylor]));
  }

  /** @type {(pen: Pen, plot: Plot, line: SideLine, map: Box, show: Shown, step: number) => void} */
  #drawRace(pen, plot, line, map, show, step) {
    const { result, looks, pointed, theme } = show;
    const leading = pointed ?? show.focus;
    const runs = result.runs.filter(({ index }) => !this.side.focusedOnly || index === show.focus);
    const states = runs.map((run) => {
      const last = Math.min(step, run.divergedAt ?? step, run.loss.length - 1);
      return { run, last, look: looks[run.index], point: run.path.subarray(2 * last) };
    });
    const lead = states.find(({ run }) => run.index === leading);
    const ground = line.through(lead?.point ?? result.point);
    drawGround(pen, plot, line.places, ground, theme);
    drawMarks(pen, plot, line, line.marksOn(lead?.point ?? result.point), theme);

    pen.save();
    plot.clip(pen);
    let apart = false;
    for (const { run, last, look, point } of states) {
      Object.assign(pen, { fillStyle: look.color, lineWidth: 1.2 });
      pen.globalAlpha = pointed === null || run.index === pointed ? 0.75 : 0.15;
      const own = run === lead?.run ? ground : line.through(point);
      if (own.some((loss, i) => Math.abs(plot.y(loss) - plot.y(ground[i])) > 2)) {
        plot.curve(pen, (i) => line.places[i], own, { ...look, dash: [2, 5] });
        apart = true;
      }
      const places = Array.from({ length: last + 1 }, (_, t) =>
        line.placeOf(run.path.subarray(2 * t)),
      );
      // A long step is a leap through the air, and short ones would only hide the ground.
      const pixels = places.slice(0, 600).map((place, t) => [plot.x(place), plot.y(run.loss[t])]);
      pen.strokeStyle = look.color;
      pixels.forEach(([x, y], t) => {
        disc(pen, x, y, 2.6);
        const from = pixels[t - 1] ?? [x, y];
        if (Math.abs(x - from[0]) > 30) pen.stroke(new Path2D(`M${from.join(" ")}L${x} ${y}`));
      });
    }
    pen.restore();
    /** @type {(point: ArrayLike<number>, loss: number) => {pixel: Pair, inside: boolean}} */
    const locate = (point, loss) => {
      const [x, y] = [plot.x(line.placeOf(point)), plot.y(loss)];
      const pixel = /** @type {Pair} */ ([
        clamp(x, plot.left, plot.right),
        clamp(y || 0, plot.top, plot.bottom),
      ]);
      return { pixel, inside: Math.hypot(pixel[0] - x, pixel[1] - y) < 1 };
    };
    const start = locate(result.point, result.point[2]);
    Object.assign(pen, { strokeStyle: theme.ink, lineWidth: 2.5 });
    pen.beginPath();
    if (start.inside) pen.arc(...start.pixel, BALL + 4, 0, 2 * Math.PI);
    pen.stroke();

    const balls = states.map(({ run, last, look, point }) => {
      const [{ pixel, inside }, over] = [
        locate(point, run.loss[last]),
        last < step || last === run.divergedAt,
      ];
      const faint = pointed !== null && pointed !== run.index;
      return { look, pixel, faint, text: ballText(run, look, over, inside), real: inside && !over };
    });
    const ball = lead && balls[states.indexOf(lead)];
    const secret = this.editor.stage?.slide?.unanswered;
    const zoom =
      ball?.real && lead && !secret
        ? drawArrows(pen, plot, line, show, lead.run, step, ball.pixel)
        : 0;
    const frame = {
      x: plot.left,
      y: plot.top,
      width: plot.right - plot.left,
      height: plot.bottom - plot.top,
    };
    const hill = [...line.places.keys()]
      .filter((i) => i % 8 === 0)
      .map((i) => ({
        x: plot.x(line.places[i]) - 4,
        y: plot.y(ground[i]) - 4 || 0,
        width: 8,
        height: 8,
      }));
    this.balls.draw(pen, balls, frame, [around(start.pixel, BALL + 5), ...hill], theme, BALL);

    const through = lead?.point ?? result.point;
    const ends = line.across.map((place) => line.pointAt(through, place));
    this.#drawMap(
      pen,
      map,
      show,
      ends,
      states.map(({ point, look }) => [point, look.color]),
    );
    const said = [
      lead
        ? tr("The loss along the line through the ball of {run}.", { run: lead.look.label })
        : "",
      apart ? tr("Dotted: the lines of the others.") : "",
      zoom > 1 ? tr("Arrows are drawn ×{factor}.", { factor: number(zoom) }) : "",
    ];
    write(this.caption, joined(said));
  }

  /** The surface from above, with the line and the balls. @type {(pen: Pen, room: Box, show: Shown, ends: ArrayLike<number>[], dots: [ArrayLike<number>, string][]) => void} */
  #drawMap(pen, room, { result: { grid }, theme }, ends, dots) {
    if (!room.height) return;
    const shape = clamp((grid.y[1] - grid.y[0]) / (grid.x[1] - grid.x[0]), 0.4, 1);
    const [width, height] = [room.width, room.width * shape];
    const [x, y] = [room.x, room.y + room.height - height];
    if (this.changed.map(grid, theme, width)) {
      drawBands(blank(this.map, [width, height]), grid, { x: 0, y: 0, width, height }, theme);
    }
    pen.save();
    pen.drawImage(this.map, x, y, width, height);
    Object.assign(pen, { font: `${theme.small}px ${theme.font}`, textAlign: "center" });
    Object.assign(pen, { fillStyle: theme.muted, strokeStyle: theme.rule, lineWidth: 1 });
    pen.fillText(tr("from above"), x + width / 2, y - 11);
    pen.strokeRect(x, y, width, height);
    pen.clip(new Path2D(`M${x} ${y}h${width}v${height}h${-width}Z`));
    /** @type {(point: ArrayLike<number>) => Pair} */
    const pixel = (point) => {
      const [u, v] = toCube(grid, point[0], point[1], 0);
      return [x + u * width, y + (1 - v) * height];
    };
    Object.assign(pen, { strokeStyle: theme.ink, lineWidth: 2 });
    pen.stroke(new Path2D(`M${ends.map((end) => pixel(end).join(" ")).join("L")}`));
    for (const point of grid.points.length <= this.editor.state.layout.picture.crowd
      ? grid.points
      : []) {
      drawShape(pen, point, pixel(point.position), 0.72, theme);
    }
    for (const [point, color] of dots) {
      pen.fillStyle = color;
      disc(pen, ...pixel(point), 4.5);
    }
    pen.restore();
  }
}

/** @type {(pen: Pen, plot: Plot, places: Float64Array, losses: Float64Array, theme: Theme) => void} */
function drawGround(pen, plot, places, losses, theme) {
  pen.save();
  plot.clip(pen);
  Object.assign(pen, { fillStyle: css(shade(theme, Number(theme.dark))), globalAlpha: 0.45 });
  pen.beginPath();
  for (const [i, loss] of losses.entries()) {
    if (!Number.isFinite(loss + losses[i + 1])) continue;
    pen.moveTo(plot.x(places[i]), plot.bottom);
    for (const at of [i, i + 1]) pen.lineTo(plot.x(places[at]), plot.y(losses[at]));
    pen.lineTo(plot.x(places[i + 1]), plot.bottom);
  }
  pen.fill();
  pen.globalAlpha = 1;
  pen.lineWidth = 3;
  plot.curve(pen, (i) => places[i], losses, { color: theme.ink, dash: [] });
  pen.restore();
}

/**
 * Critical points on the line. While they are few, one at a kink has its name beneath it.
 * @type {(pen: Pen, plot: Plot, line: SideLine, points: MarkedPoint[], theme: Theme) => void}
 */
function drawMarks(pen, plot, line, points, theme) {
  pen.save();
  plot.clip(pen);
  Object.assign(pen, { font: `600 13px ${theme.font}`, textAlign: "center", fillStyle: theme.ink });
  for (const point of points) {
    const [x, y] = [plot.x(line.placeOf(point.position)), plot.y(point.loss)];
    drawShape(pen, point, [x, y], 1, theme);
    if (point.kink && points.length <= 3) pen.fillText(point.name, x, y + BALL + 11);
  }
  pen.restore();
}

/**
 * The slope at the ball, and above it the parts of the next step that lie along the line. One
 * magnification serves the whole run, so that a plateau's arrows are seen to be short.
 * @type {(pen: Pen, plot: Plot, line: SideLine, show: Shown, run: RunData, step: number, ball: Pair) => number} the magnification
 */
function drawArrows(pen, plot, line, { looks, theme }, run, step, [x, y]) {
  const { slope, arrows, longest } = line.movesOf(run, step);
  const unit = (plot.right - plot.left) / (plot.across.high - plot.across.low);
  const zoom =
    unit * longest > LONGEST_ARROW / 5 ? 1 : roundedDown(LONGEST_ARROW / (unit * longest)) || 1;
  if (!Number.isFinite(zoom + slope)) return 0;
  const rise = (slope * (plot.top - plot.bottom)) / (plot.up.high - plot.up.low);
  const [across, down] = [unit, rise].map((part) => (52 * part) / Math.hypot(unit, rise));
  pen.save();
  Object.assign(pen, { strokeStyle: looks[run.index].color, lineWidth: 2.5 });
  pen.stroke(new Path2D(`M${x - across} ${y - down}L${x + across} ${y + down}`));
  Object.assign(pen, { strokeStyle: theme.muted, lineWidth: 0.6 });
  pen.stroke(new Path2D(`M${x} 4V${y}`));
  const toLeft = x > (plot.left + plot.right) / 2;
  Object.assign(pen, { font: `600 14px ${theme.font}`, textAlign: "left" });
  const rows = /** @type {const} */ ([
    [tr("−η × gradient"), theme.ink, 2.5],
    [tr("momentum"), theme.muted, 2.5],
    [tr("step taken"), looks[run.index].color, 5],
  ]);
  rows.forEach(([name, color, lineWidth], i) => {
    if (Number.isNaN(arrows[i])) return;
    const row = i - Number(i === 2 && Number.isNaN(arrows[1]));
    const [level, length] = [ARROW_ROW * (row + 1) - 3, zoom * unit * arrows[i]];
    pen.fillStyle = theme.ink;
    const text = `${name} = ${number(arrows[i], 2)}`;
    const { width } = pen.measureText(text);
    const left = clamp(toLeft ? x - 6 - width : x + 6, plot.left, plot.right + 8 - width);
    pen.clearRect(left, level - 21, width, 16);
    pen.fillText(text, left, level - 13);
    Object.assign(pen, { fillStyle: color, strokeStyle: color, lineWidth, lineCap: "butt" });
    const head = Math.min(7 + 1.5 * lineWidth, Math.abs(length));
    if (head > 1) drawArrow(pen, [x, level], [x + length, level], head);
  });
  pen.restore();
  return zoom;
}
