// The surface on a canvas: its contours from above, and in 3D a quick stand-in for Plotly's.

import { roundValues } from "../charts/plot.js";
import { blank, h } from "../dom.js";
import { number } from "../numbers.js";
import { css, shade } from "../theme.js";
import { findContours } from "./contours.js";
import { levelsOf, sampler } from "./cube.js";

const COARSE_PIXELS = 300;
const TILES = 32;
const canvas = h("canvas");

/** The closely sampled contours, which are drawn once for each surface, window, size and theme. */
export class FineContours {
  #canvas = h("canvas");
  #drawn = "";

  /**
   * Says whether it has drawn them. With no `losses`, it draws only what it has ready.
   * @type {(pen: CanvasRenderingContext2D, grid: Grid, frame: Box, theme: Theme,
   *   losses: (() => Float64Array) | null) => boolean}
   */
  draw(pen, grid, { x, y, width, height }, theme, losses) {
    const wanted = JSON.stringify([grid.shape, width, height, theme, pen.getTransform().a]);
    if (wanted !== this.#drawn) {
      if (!losses || width < 1 || height < 1) return false;
      const [own, fine] = [
        blank(this.#canvas, [width, height]),
        { ...grid, shade: { ...grid.shade }, losses: losses() },
      ];
      drawBands(
        own,
        fine,
        { x: 0, y: 0, width, height },
        theme,
        Math.round(Math.max(width, height)),
      );
      findContours(levelsOf(fine, fine.shade), grid.bands, (u, v, s, t) => {
        own.moveTo(u * width, (1 - v) * height);
        own.lineTo(s * width, (1 - t) * height);
      });
      Object.assign(own, {
        strokeStyle: theme.contour,
        lineWidth: theme.hall ? 1 : 0.6,
        lineCap: "butt",
      });
      own.stroke();
      this.#drawn = wanted;
    }
    pen.drawImage(this.#canvas, x, y, width, height);
    return true;
  }
}

/** @type {(pen: CanvasRenderingContext2D, grid: Grid, view: View, theme: Theme) => void} */
export function drawFlatAxes(pen, grid, { frame, screen }, theme) {
  const { x, y, width, height } = frame;
  Object.assign(pen, {
    font: `${Math.max(theme.small, 13)}px ${theme.font}`,
    textBaseline: "middle",
    lineWidth: 1,
  });
  Object.assign(pen, { fillStyle: theme.muted, strokeStyle: theme.rule });
  pen.strokeRect(x - 0.5, y - 0.5, width + 1, height + 1);
  let widest = 0;
  [grid.x, grid.y].forEach(([low, high], upright) => {
    pen.textAlign = upright ? "right" : "center";
    const most = Math.max(upright ? height / 55 : width / 65, 4);
    for (const value of roundValues({ low, high, log: false }, most)) {
      const share = (value - low) / (high - low);
      const [across, down] = screen([share, share, 0]);
      const [u, v] = upright ? [x - 6, down] : [across, y + height + 14];
      pen.fillText(number(value, 8), u, v);
      pen.stroke(new Path2D(upright ? `M${x} ${down}h-4` : `M${across} ${y + height}v4`));
      if (upright) widest = Math.max(widest, pen.measureText(number(value, 8)).width);
    }
  });
  pen.textAlign = "center";
  pen.fillText(grid.axes[0], x + width / 2, y + height + 31);
  pen.save();
  pen.translate(x - widest - 20, y + height / 2);
  pen.rotate(-Math.PI / 2);
  pen.fillText(grid.axes[1], 0, 0);
  pen.restore();
}

/** @type {(pen: CanvasRenderingContext2D, grid: Grid, frame: Box, theme: Theme, count?: number) => void} */
export function drawBands(pen, grid, { x, y, width, height }, theme, count = COARSE_PIXELS) {
  const [levels, { bands }] = [levelsOf(grid, grid.shade), grid];
  const bytes = Array.from({ length: bands }, (_, i) => [...shade(theme, (i + 0.5) / bands), 255]);
  const colors = new Uint32Array(Uint8ClampedArray.from(bytes.flat()).buffer);
  const image = new ImageData(count, count);
  const pixels = new Uint32Array(image.data.buffer);
  const side = Math.sqrt(levels.length);
  const [row, stride] = [new Float64Array(side), (side - 1) / count];
  // Between two rows of the grid, and then along that row.
  for (let down = 0; down < count; down++) {
    const v = (count - 0.5 - down) * stride;
    const below = Math.floor(v);
    for (let i = 0, at = below * side; i < side; i++, at++) {
      row[i] = bands * (levels[at] + (levels[at + side] - levels[at]) * (v - below));
    }
    for (let across = 0; across < count; across++) {
      const u = (across + 0.5) * stride;
      const left = u | 0;
      const band = row[left] + (row[left + 1] - row[left]) * (u - left);
      if (band >= 0) pixels[down * count + across] = colors[Math.min(band, bands - 1) | 0];
    }
  }
  if (canvas.width !== count || canvas.height !== count) canvas.width = canvas.height = count;
  canvas.getContext("2d")?.putImageData(image, 0, 0);
  pen.fillStyle = theme.mask;
  pen.fillRect(x, y, width, height);
  pen.drawImage(canvas, x, y, width, height);
}

/** @type {(pen: CanvasRenderingContext2D, grid: Grid, view: View, eye: Cube, theme: Theme) => void} */
export function drawTiles(pen, grid, view, eye, theme) {
  const [ground, level] = [sampler(grid, grid.height), sampler(grid, grid.shade)];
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
