// Colours for maps made of cells, one run to a cell, and their keys.
import { h } from "../dom.js";
import { mix } from "../numbers.js";
import { css } from "../theme.js";

/** Hues that colour-blind eyes tell apart, from Paul Tol's "light" scheme. */
const HUES = ["77aadd", "ee8866", "44bb99", "eedd88", "ffaabb", "99ddff", "bbcc33", "aaaa00"];
/** From quick to slow. */
const PACE = ["fdf0c8", "f8b96e", "dc695a", "823773", "3c2864"];
/** For every critical point that is not a minimum. */
const STALLED = "7a3fa0";
const OUTSIDE = -2;

/** @type {(hex: string) => number[]} */
const rgb = (hex) => [0, 2, 4].map((i) => Number.parseInt(hex.slice(i, i + 2), 16));
/** @type {(place: number, theme: Theme) => number[]} for a run that has not settled */
const grey = (place, theme) =>
  rgb(place === OUTSIDE ? theme.paper.slice(1) : theme.dark ? "464e5a" : "c8ccd2");

/** @typedef {{color: (place: number, steps: number) => number[], key: Node[]}} Palette */

/** @type {(color: number[], ...text: (Node | string)[]) => Node} */
const swatch = (color, ...text) =>
  h("li", {}, h("i", { style: `background: ${css(color)}` }), ...text);

/**
 * A hue for each minimum, paler where a run is near it but not settled.
 * @type {(atlas: Atlas, grid: Grid, theme: Theme) => Palette}
 */
export function byPlace({ tally = [] }, { points, curves }, theme) {
  // Minima take the hues in a fixed order, so each keeps its colour as the settings change.
  const order = [...points, ...curves].flatMap(({ kind }, place) =>
    kind === "minimum" ? [place] : [],
  );
  /** @type {Palette["color"]} */
  const color = (place, steps) => {
    if (place < 0) return grey(place, theme);
    const hue = rgb(order.includes(place) ? HUES[order.indexOf(place) % HUES.length] : STALLED);
    return steps < 0 ? mix(hue, grey(OUTSIDE, theme), 0.55) : hue;
  };
  const key = tally
    .slice(0, 9)
    .map(({ place, share, name }) => swatch(color(place, 0), h("b", {}, share), name));
  const more = tally.length > 9 ? `${tally.length - 9} more places. ` : "";
  const repeats = tally.some(({ place }) => order.indexOf(place) >= HUES.length)
    ? "Colours repeat. "
    : "";
  return {
    color,
    key: [...key, h("li", {}, `${more}${repeats}Faded: near there, but not settled.`)],
  };
}

/**
 * The steps taken to settle, on a log scale.
 * @type {(atlas: Atlas, grid: Grid, theme: Theme) => Palette}
 */
export function byPace({ steps: all = new Int16Array() }, { masked }, theme) {
  const settled = all.filter((steps) => steps >= 0).sort();
  const [least, most] = [settled[Math.floor(settled.length / 100)] ?? 0, settled.at(-1) ?? 1];
  const [low, high, stops] = [Math.log1p(least), Math.log1p(most) + 1e-6, PACE.map(rgb)];
  /** @type {Palette["color"]} */
  const color = (place, steps) => {
    if (steps < 0) return grey(place, theme);
    const at = (Math.max(Math.log1p(steps) - low, 0) / (high - low)) * (stops.length - 1);
    return mix(stops[Math.floor(at)], stops[Math.floor(at) + 1], at % 1);
  };
  const ramp = h("i", {
    class: "ramp",
    style: `background: linear-gradient(90deg, ${stops.map(css)})`,
  });
  const scale = settled.length ? [h("li", {}, `≤${least}`, ramp, `${most} steps, log scale`)] : [];
  const greys = [
    swatch(grey(-1, theme), "not settled"),
    swatch(grey(OUTSIDE, theme), `outside the window${masked ? ", or undefined" : ""}`),
  ];
  return { color, key: [...scale, ...greys] };
}

/** @type {(atlas: Atlas, palette: Palette) => HTMLCanvasElement} a pixel for each cell, y upwards */
export function paintCells({ x = [], y = [], place = [], steps = [] }, { color }) {
  const image = new ImageData(x.length, y.length);
  for (let i = 0; i < place.length; i++) {
    const flipped = (y.length - 1 - Math.floor(i / x.length)) * x.length + (i % x.length);
    image.data.set([...color(place[i], steps[i]), 255], 4 * flipped);
  }
  const canvas = h("canvas", { width: x.length, height: y.length });
  canvas.getContext("2d")?.putImageData(image, 0, 0);
  return canvas;
}
