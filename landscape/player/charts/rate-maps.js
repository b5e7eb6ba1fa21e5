// The maps that have axes of their own. Each draws itself, and says what a click on it changes.

import { significant } from "../numbers.js";
import { paintCells } from "./cells.js";
import { disc, FOOT, Plot } from "./plot.js";

const SHELF = 18;

/** @typedef {(pixel: Pair) => Record<string, unknown> | null} Click */
/** @typedef {(pen: CanvasRenderingContext2D, size: Pair, atlas: Atlas, show: Shown, palette: import("./cells.js").Palette) => Click} Drawing */

/** @type {(values: ArrayLike<number>) => Axis} a log axis with half a cell to spare at each end */
function spanning(values) {
  const half = (values[values.length - 1] / values[0]) ** (0.5 / (values.length - 1));
  return { low: values[0] / half, high: values[values.length - 1] * half, log: true };
}

/** @type {(scene: Scene, rate: number) => number} the stored rate that runs at this one */
const stored = (scene, rate) => significant(rate / scene.rate_scale, 12);

/** @type {(pen: CanvasRenderingContext2D, x: number, y: number, color: string, theme: Theme) => void} */
function ring(pen, x, y, color, theme) {
  pen.fillStyle = theme.paper;
  disc(pen, x, y, 7.5);
  pen.fillStyle = color;
  disc(pen, x, y, 5.5);
}

/** @type {Drawing} */
export function momentumMap(pen, size, atlas, { scene, result, looks, theme, mostRuns }, palette) {
  const { x: rates = [], y: betas = [], boundary = [] } = atlas;
  const half = betas[1] / 2;
  const plot = new Plot(size, spanning(rates), { low: -half, high: 1 - half, log: false }, FOOT);
  const [width, height] = [plot.right - plot.left, plot.bottom - plot.top];
  plot.drawAxes(pen, theme, { title: "Momentum β", foot: "rate η" });
  plot.clip(pen);
  pen.imageSmoothingEnabled = false;
  pen.drawImage(paintCells(atlas, palette), plot.left, plot.top, width, height);
  for (const [color, thickness] of /** @type {const} */ ([
    [theme.paper, 4],
    [theme.ink, 2],
  ])) {
    pen.lineWidth = thickness;
    plot.curve(pen, (i) => boundary[i], betas, { color, dash: [] });
  }
  for (const { index, lr } of result.runs) {
    const { rule, beta = 0 } = result.scene.runs[index];
    if (rule === "momentum" || rule === "gd")
      ring(pen, plot.x(lr), plot.y(beta), looks[index].color, theme);
  }
  return ([x, y]) => {
    const rate = rates[Math.floor(((x - plot.left) / width) * rates.length)];
    const beta = betas[Math.floor(((plot.bottom - y) / height) * betas.length)];
    if (rate === undefined || beta === undefined) return null;
    const run = { rule: "momentum", on: true, lr: stored(scene, rate), beta };
    const index = placeForMomentum(scene, mostRuns);
    return { runs: scene.runs.toSpliced(index, 1, run), focus: index };
  };
}

/**
 * The run that a click on the momentum map sets: momentum's, a new one, or in a full race the last.
 * @type {(scene: Scene, mostRuns: number) => number}
 */
export function placeForMomentum({ runs }, mostRuns) {
  const index = runs.findIndex(({ rule }) => rule === "momentum");
  return index < 0 ? Math.min(runs.length, mostRuns - 1) : index;
}

/** @type {Drawing} */
export function sweepMap(pen, size, atlas, show) {
  const { result, scene, looks, theme } = show;
  const fewest = Math.min(
    100,
    ...(atlas.series ?? []).flatMap(({ steps }) => [...steps].filter((n) => n >= 0)),
  );
  const up = { low: fewest < 10 ? 1 : 10, high: Math.max(result.scene.steps, 20), log: true };
  const titles = [atlas.title ?? "", "rate η"];
  const { plot, nearest } = drawSeries(pen, size, atlas, show, up, titles);
  for (const { index, lr } of result.runs) {
    pen.fillStyle = looks[index].color;
    pen.fill(new Path2D(`M${plot.x(lr)} ${plot.bottom - 8}l5 8h-10Z`));
  }
  for (const { index, steps, best } of atlas.series ?? []) {
    if (!best) continue;
    const at = steps[[...(atlas.x ?? [])].indexOf(best)];
    if (looks[index] && !Number.isNaN(at))
      ring(pen, plot.x(best), plot.y(at), looks[index].color, theme);
  }
  return (pixel) => {
    const { index, cell } = nearest(pixel);
    return { [`runs.${index}.lr`]: stored(scene, atlas.x?.[cell] ?? 0), focus: index };
  };
}

/** @type {Drawing} */
export function escapeMap(pen, size, atlas, show) {
  const { x = [], theory, starts = [], series = [] } = atlas;
  const high =
    1.05 * Math.max(10, ...series.flatMap(({ steps }) => [...steps].filter(Number.isFinite)));
  const titles = ["Steps to escape", "distance δ from the stable curve"];
  const { plot, nearest } = drawSeries(
    pen,
    size,
    atlas,
    show,
    { low: 0, high, log: false },
    titles,
  );
  plot.clip(pen);
  pen.lineWidth = 1.6;
  if (theory) plot.curve(pen, (i) => x[i], theory, { color: show.theme.ink, dash: [1, 6] });
  return (pixel) => {
    const { cell } = nearest(pixel);
    return { start: [starts[2 * cell], starts[2 * cell + 1]] };
  };
}

/**
 * A curve for each run, with a shelf above for the cases that never finish.
 * @param {CanvasRenderingContext2D} pen
 * @param {Pair} size
 * @param {Atlas} atlas
 * @param {Shown} show
 * @param {Axis} up
 * @param {string[]} titles
 */
function drawSeries(
  pen,
  size,
  { x = new Float64Array(), series = [] },
  { looks, theme },
  up,
  [title, foot],
) {
  const plot = new Plot(size, spanning(x), up, FOOT);
  const shelf = plot.top;
  plot.top += SHELF + 6;
  plot.drawAxes(pen, theme, { title, foot });
  pen.font = `11px ${theme.font}`;
  pen.textAlign = "right";
  pen.fillText("not in time", plot.left - 3, shelf + SHELF / 2, plot.left - 3);
  pen.lineWidth = 2;
  const points = series
    .filter(({ index }) => looks[index])
    .flatMap(({ index, steps }, row) => {
      plot.curve(pen, (i) => x[i], steps, looks[index]);
      pen.fillStyle = looks[index].color;
      return Array.from(steps, (value, cell) => {
        const y = Number.isNaN(value)
          ? shelf + (SHELF * (row + 0.5)) / series.length
          : plot.y(value);
        disc(pen, plot.x(x[cell]), y, Number.isNaN(value) ? 1.2 : 2.2);
        return { index, cell, at: [plot.x(x[cell]), y] };
      });
    });
  /** @param {Pair} pixel */
  const nearest = (pixel) => {
    const away = (/** @type {number[]} */ at) => Math.hypot(at[0] - pixel[0], at[1] - pixel[1]);
    return points.reduce((a, b) => (away(b.at) < away(a.at) ? b : a));
  };
  return { plot, nearest };
}
