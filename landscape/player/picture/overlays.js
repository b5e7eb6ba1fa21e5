// The lines, arrows and dots that landscape/figures/layers.py lays on the surface.

import { disc } from "../charts/plot.js";
import { tr } from "../language.js";
import { inWindow, sampler, toCube } from "./cube.js";
import { drawArrow } from "./marks.js";
import { Trail } from "./trails.js";

const TAYLOR = ["#c2570c", "#ffa45c"];
const CONCAVE = ["#b0487f", "#e58fbc"];

/**
 * Colours are for a light page and a dark one. A style with a name appears in the key.
 * @type {Record<string, {colors: string[], width: number, dash?: number[], as?: "arrows" | "dots" | "cross",
 *   view?: string, name?: () => string, layer?: string}>}
 */
export const STYLES = {
  field: {
    colors: ["#5d7394", "#93aac4"],
    width: 1.1,
    as: "arrows",
    name: () => tr("direction of −g"),
    layer: "field",
  },
  concave: {
    colors: CONCAVE,
    width: 1.1,
    as: "dots",
    name: () => tr("some λ < 0"),
    layer: "concave",
  },
  "concave-edge": { colors: CONCAVE, width: 1.3, layer: "concave" },
  stable: {
    colors: ["#1b2533", "#e8edf4"],
    width: 1.5,
    dash: [5, 5],
    name: () => tr("stable"),
    layer: "curves",
  },
  unstable: {
    colors: ["#1b2533", "#e8edf4"],
    width: 1.5,
    name: () => tr("unstable"),
    layer: "curves",
  },
  centre: { colors: ["#1b2533", "#e8edf4"], width: 11, as: "cross", name: () => tr("centre") },
  start: { colors: ["#1b2533", "#e8edf4"], width: 5, as: "dots", name: () => tr("start") },
  cut: { colors: ["#1f5fa8", "#7fb0e6"], width: 2.4 },
  batch: { colors: TAYLOR, width: 1.2, name: () => tr("this batch's loss") },
  swarm: { colors: TAYLOR, width: 2.4, as: "dots", name: () => tr("runs") },
  "taylor-2d": { colors: TAYLOR, width: 1.3, view: "2d", name: () => tr("Taylor") },
  "taylor-3d": { colors: TAYLOR, width: 1.1, view: "3d", name: () => tr("Taylor") },
};

/** @type {(overlays: Overlay[], view: string) => Overlay[]} */
export const inView = (overlays, view) =>
  overlays.filter(({ style }) => STYLES[style].view !== (view === "3d" ? "2d" : "3d"));

/** @type {(pen: CanvasRenderingContext2D, overlays: Overlay[], grid: Grid, view: View, theme: Theme) => void} */
export function drawOverlays(pen, overlays, grid, view, theme) {
  pen.save();
  for (const { style, points } of inView(overlays, view.eye ? "3d" : "2d")) {
    const { colors, width, dash = [], as } = STYLES[style];
    pen.strokeStyle = pen.fillStyle = colors[Number(theme.dark)];
    pen.lineWidth = width;
    pen.setLineDash(dash);
    if (!as) {
      const positions = points.filter((_, i) => i % 3 < 2);
      new Trail(positions, (i) => points[3 * i + 2], grid, view).stroke(
        pen,
        Number.POSITIVE_INFINITY,
      );
      continue;
    }
    const cube = (/** @type {number} */ i) => toCube(grid, points[i], points[i + 1], points[i + 2]);
    for (let i = 0; i < points.length; i += as === "arrows" ? 6 : 3) {
      if (!inWindow(cube(i)) || view.hidden(cube(i))) continue;
      const [x, y] = view.screen(cube(i));
      if (as === "dots") disc(pen, x, y, width);
      else if (as === "cross") {
        pen.lineWidth = 1.5;
        pen.stroke(new Path2D(`M${x - width} ${y}h${2 * width}M${x} ${y - width}v${2 * width}`));
      } else {
        const tip = view.screen(cube(i + 3));
        const scale = 7 / Math.hypot(tip[0] - x, tip[1] - y);
        const [dx, dy] = [(tip[0] - x) * scale, (tip[1] - y) * scale];
        drawArrow(pen, [x - dx, y - dy], [x + dx, y + dy], 5);
      }
    }
  }
  pen.restore();
}

/**
 * The swarm at the last step for which it has a frame.
 * @type {(pen: CanvasRenderingContext2D, show: Shown, view: View, time: number) => void}
 */
export function drawSwarm(pen, { result, looks, focus }, view, time) {
  const { swarm, scene, grid } = result;
  if (!swarm || focus === null) return;
  const frame =
    time >= scene.steps ? Math.ceil(scene.steps / swarm.stride) : Math.floor(time / swarm.stride);
  const heightAt = sampler(grid, grid.height);
  pen.fillStyle = looks[focus].color;
  for (let i = 2 * frame * scene.particles; i < 2 * (frame + 1) * scene.particles; i += 2) {
    const [u, v] = [swarm.frames[i] / swarm.units, swarm.frames[i + 1] / swarm.units];
    if (u < 0) continue;
    /** @type {Cube} */
    const point = [u, v, view.eye ? heightAt(u, v) : 0];
    pen.globalAlpha = view.hidden(point) ? 0.15 : 0.6;
    disc(pen, ...view.screen(point), 2.2);
  }
  pen.globalAlpha = 1;
}
