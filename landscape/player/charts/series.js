// Draws the series and the cells of landscape/figures/panels.py.
import { h } from "../dom.js";
import { disc } from "./plot.js";

const CELL_RANGE = 1024;

/** @typedef {import("./plot.js").Plot} Plot */
/** @typedef {CanvasRenderingContext2D} Pen */

/** @type {(ink: RunStyle, theme: Theme) => RunLook} */
export const inTheme = ({ label, colors, dash }, { dark }) => ({
  label,
  dash,
  color: colors[Number(dark)],
});

/** @type {(low: number, high: number, log?: boolean) => Axis} */
export const axis = (low, high, log = false) => ({ low, high, log, knee: 0, ticks: [] });

/** @type {(kind: Series["kind"], x: ArrayLike<number>, y: ArrayLike<number>, colors: string[], look?: Partial<RunStyle>) => Series} */
export const series = (kind, x, y, [light, dark], look) => ({
  ...{ kind, x: Float64Array.from(x), y: Float64Array.from(y), base: null, count: y.length },
  look: { colors: [light, dark], label: "", dash: [], width: 2, ...look },
});

/** @type {(title: string, x: Axis, rest: Partial<Panel> & {y: Axis}) => Panel} */
export const panel = (title, x, rest) => ({
  ...{ title, x, series: [], foot: "", aside: "", timed: false, equal: false, floor: false },
  ...{ cells: null, look: null, ending: null, name: "", ...rest },
});

/**
 * One frame's part of an array. The last frame stands for all that follow it.
 * @template {Float64Array | Int16Array} T
 * @param {T} values
 * @param {number} length
 * @param {number} frame
 */
function rowOf(values, length, frame) {
  const first = length * Math.min(frame, values.length / length - 1);
  return /** @type {T} */ (values.subarray(first, first + length));
}

/** @type {(series: Series) => boolean} */
export const moves = ({ kind, x, y, count }) =>
  y.length > count || x.length > count + Number(kind === "bars");

/** @type {(pen: Pen, plot: Plot, series: Series, frame: number, theme: Theme) => void} */
export function drawSeries(pen, plot, series, frame, theme) {
  const { kind, count, look } = series;
  if (!count) return;
  const x = rowOf(series.x, count + Number(kind === "bars"), frame);
  const [y, base] = [series.y, series.base ?? series.y].map((all) => rowOf(all, count, frame));
  pen.fillStyle = pen.strokeStyle = inTheme(look, theme).color;
  pen.lineWidth = look.width * (theme.hall ? 1.3 : 1);
  if (kind === "line") return plot.curve(pen, (i) => x[i], y, inTheme(look, theme));
  pen.save();
  pen.beginPath();
  const real = [...y.keys()].filter((i) => !Number.isNaN(x[i] + y[i] + base[i]));
  if (kind === "band") {
    // A piece for each pair of neighbours, so that a gap stays one.
    for (const i of real.filter((at, k) => real[k + 1] === at + 1)) {
      pen.moveTo(plot.x(x[i]), plot.y(base[i]));
      for (const at of [i, i + 1]) pen.lineTo(plot.x(x[at]), plot.y(y[at]));
      pen.lineTo(plot.x(x[i + 1]), plot.y(base[i + 1]));
    }
    pen.globalAlpha *= 0.2;
    pen.fill();
  } else if (kind === "bars") {
    for (const i of real) {
      const [left, width] = [plot.x(x[i]), plot.x(x[i + 1]) - plot.x(x[i])];
      const gap = width < 4 ? -0.2 : Math.min(0.08 * width, 6);
      pen.rect(left + gap, plot.y(y[i]), width - 2 * gap, plot.y(base[i]) - plot.y(y[i]));
    }
    pen.fill();
  } else if (kind === "crosses") {
    for (const i of real) {
      pen.stroke(new Path2D(`M${plot.x(x[i]) - 4} ${plot.y(y[i]) - 4}l8 8m0-8l-8 8`));
    }
  } else {
    const radius =
      kind === "halo" ? 8 : kind === "ball" || count <= 30 ? Math.max(look.width, 4) : 2.4;
    for (const i of real) {
      pen.moveTo(plot.x(x[i]) + radius, plot.y(y[i]));
      pen.arc(plot.x(x[i]), plot.y(y[i]), radius, 0, 2 * Math.PI);
    }
    pen.lineWidth = kind === "halo" ? 2 : 1.1;
    if (kind === "rings" || kind === "halo") pen.stroke();
    else pen.fill();
  }
  pen.restore();
}

/** @type {(pen: Pen, plot: Plot, series: Series, now: number, theme: Theme) => void} */
export function drawHead(pen, plot, { kind, x, y, look }, now, theme) {
  if (kind !== "line" || look.width < 2 || !(now < x[x.length - 1] + 1)) return;
  const i = x.findLastIndex((at) => at <= now);
  pen.fillStyle = inTheme(look, theme).color;
  const [across, down] = [plot.x(x[i]), plot.y(y[i])];
  if (down >= plot.top - 1 && down <= plot.bottom + 1) disc(pen, across, down, 4);
  else if (!Number.isNaN(down)) {
    // An arrowhead at the edge says which way the value is off the chart.
    const [edge, way] = down > plot.bottom ? [plot.bottom, -7] : [plot.top, 7];
    pen.fill(new Path2D(`M${across} ${edge}l5 ${way}h-10Z`));
  }
}

/** @type {(cells: Cells, frame: number, theme: Theme) => {canvas: HTMLCanvasElement, image: ImageData}} a pixel each */
export function cellImage(cells, frame, theme) {
  const { kind, rows, columns } = cells;
  const values = rowOf(cells.values, rows * columns, frame);
  const [scale] = rowOf(cells.scales, 1, frame);
  /** @type {(level: number) => number} */
  const strength = {
    // For two classes this is the difference between their probabilities.
    regions: (/** @type {number} */ level) => 0.42 * Math.tanh((scale * level) / CELL_RANGE / 2),
    field: (/** @type {number} */ level) => level / scale,
    colors: () => 1,
    shades: (/** @type {number} */ level) => level / scale,
    counts: (/** @type {number} */ level) => (level ? 0.16 + (0.5 * level) / scale : 0),
  }[kind];
  const hues = cells.looks.map((look) =>
    [1, 3, 5].map((i) => Number.parseInt(inTheme(look, theme).color.slice(i, i + 2), 16)),
  );
  const image = new ImageData(columns, rows);
  values.forEach((value, i) => {
    const at = 4 * ((rows - 1 - Math.floor(i / columns)) * columns + (i % columns));
    if (value < 0) return;
    const own = () => [10, 5, 0].map((shift) => (((value >> shift) & 31) * 255) / 31);
    image.data.set(kind === "colors" ? own() : hues[Math.floor(value / CELL_RANGE)], at);
    image.data[at + 3] = 255 * strength(value % CELL_RANGE);
  });
  const canvas = h("canvas", { width: columns, height: rows });
  canvas.getContext("2d")?.putImageData(image, 0, 0);
  return { canvas, image };
}

/** @type {(pen: Pen, plot: Plot, cells: Cells, frame: number, theme: Theme) => void} */
export function drawCells(pen, plot, cells, frame, theme) {
  const { kind, rows, columns } = cells;
  const [values, { canvas }] = [
    rowOf(cells.values, rows * columns, frame),
    cellImage(cells, frame, theme),
  ];
  // Points are sampled from edge to edge, so half of each outer cell is cut off.
  const inset = kind === "regions" || kind === "field" ? 0.5 : 0;
  const [width, height] = [plot.right - plot.left, plot.bottom - plot.top];
  const [across, up] = [columns - 2 * inset, rows - 2 * inset];
  pen.imageSmoothingEnabled = inset > 0;
  pen.drawImage(canvas, inset, inset, across, up, plot.left, plot.top, width, height);
  /** @type {(column: number, row: number) => Pair} */
  const pixel = (column, row) => [
    plot.left + (width * (column + 0.5 - inset)) / across,
    plot.bottom - (height * (row + 0.5 - inset)) / up,
  ];
  pen.fillStyle = pen.strokeStyle = theme.ink;
  if (kind === "regions") drawBorders(pen, values, columns, pixel);
  const size = Math.min(0.5 * (width / columns) + 2, 18);
  if (kind !== "counts" || size < (theme.hall ? theme.small : 7.5)) return;
  pen.font = `${size}px ${theme.font}`;
  Object.assign(pen, { textAlign: "center", textBaseline: "middle" });
  values.forEach((value, i) => {
    const count = value % CELL_RANGE;
    if (count) pen.fillText(String(count), ...pixel(i % columns, Math.floor(i / columns)));
  });
}

/**
 * Marching squares. Between two points of different classes, the margin is taken to be linear.
 * @type {(pen: Pen, values: Int16Array, columns: number, pixel: (x: number, y: number) => Pair) => void}
 */
function drawBorders(pen, values, columns, pixel) {
  pen.beginPath();
  for (let i = 0; i < values.length - columns; i++) {
    if (i % columns === columns - 1) continue;
    const corners = [i, i + 1, i + 1 + columns, i + columns];
    const crossings = corners.flatMap((a, k) => {
      const b = corners[(k + 1) % 4];
      if (Math.floor(values[a] / CELL_RANGE) === Math.floor(values[b] / CELL_RANGE)) return [];
      const [near, far] = [a, b].map((at) => (values[at] % CELL_RANGE) + 1e-3);
      const between = (/** @type {(at: number) => number} */ part) =>
        (part(a) * far + part(b) * near) / (near + far);
      return [
        pixel(
          between((at) => at % columns),
          between((at) => Math.floor(at / columns)),
        ),
      ];
    });
    const [x, y] = [0, 1].map((axis) => crossings.reduce((sum, at) => sum + at[axis], 0));
    for (const crossing of crossings) {
      pen.moveTo(...crossing);
      pen.lineTo(x / crossings.length, y / crossings.length);
    }
  }
  pen.lineWidth = 1.6;
  pen.stroke();
}
