// A quick stand-in for Plotly's surface, shown while a slider reshapes it.
import { sampler } from "./cube.js";
import { h } from "./dom.js";
import { css, shade } from "./theme.js";

const PIXELS = 300;
const TILES = 40;

/** @type {(pen: CanvasRenderingContext2D, terrain: Terrain, view: View, theme: Theme) => void} */
export function drawCoarse(pen, terrain, view, theme) {
  if (view.eye) drawTiles(pen, terrain, view, view.eye, theme);
  else drawBands(pen, terrain, view.frame, theme);
}

/** @type {(pen: CanvasRenderingContext2D, terrain: Terrain, frame: Box, theme: Theme) => void} */
function drawBands(pen, terrain, { x, y, width, height }, theme) {
  const [level, { bands }] = [sampler(terrain, terrain.shade), terrain];
  const bytes = Array.from({ length: bands }, (_, i) => [...shade(theme, (i + 0.5) / bands), 255]);
  const colors = new Uint32Array(Uint8ClampedArray.from(bytes.flat()).buffer);
  const image = new ImageData(PIXELS, PIXELS);
  const pixels = new Uint32Array(image.data.buffer);
  for (let i = 0; i < PIXELS * PIXELS; i++) {
    const at = level(((i % PIXELS) + 0.5) / PIXELS, 1 - (Math.floor(i / PIXELS) + 0.5) / PIXELS);
    const color = colors[Math.min(Math.floor(at * bands), bands - 1)];
    if (color) pixels[i] = color;
  }
  const canvas = h("canvas", { width: PIXELS, height: PIXELS });
  canvas.getContext("2d")?.putImageData(image, 0, 0);
  pen.fillStyle = theme.mask;
  pen.fillRect(x, y, width, height);
  pen.drawImage(canvas, x, y, width, height);
}

/** @type {(pen: CanvasRenderingContext2D, terrain: Terrain, view: View, eye: Cube, theme: Theme) => void} */
function drawTiles(pen, terrain, view, eye, theme) {
  const [ground, level] = [sampler(terrain, terrain.height), sampler(terrain, terrain.shade)];
  // On a height field, drawing from the far rows and columns inwards hides what should be hidden.
  /** @type {(from: number) => number[]} */
  const farFirst = (from) =>
    Array.from({ length: TILES }, (_, i) => (i + 0.5) / TILES).sort(
      (a, b) => Math.abs(b - from) - Math.abs(a - from),
    );
  const half = 0.5 / TILES;
  const columns = farFirst(eye[0]);
  pen.lineWidth = 0.5;
  pen.strokeStyle = theme.contour;
  for (const v of farFirst(eye[1])) {
    for (const u of columns) {
      if (Number.isNaN(ground(u, v))) continue;
      pen.beginPath();
      for (const [a, b] of [
        [u - half, v - half],
        [u + half, v - half],
        [u + half, v + half],
        [u - half, v + half],
      ]) {
        pen.lineTo(...view.screen([a, b, ground(a, b)]));
      }
      pen.closePath();
      pen.fillStyle = css(shade(theme, level(u, v)));
      pen.fill();
      pen.stroke();
    }
  }
}
