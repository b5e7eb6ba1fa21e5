// The 3D view. The stage owns the camera and hands it to Plotly, so the two cannot drift apart.

import { clamp, mix } from "../numbers.js";
import { firstHit, sampler } from "./cube.js";

const HALF_FIELD = Math.PI / 8; // Plotly's vertical field of view is 45 degrees.
const TALLNESS = 0.5;
const CENTRE = [0, 0, -0.14];

export class Camera {
  /** @param {number[]} usual its azimuth, elevation and distance, where a scene has none */
  constructor(usual) {
    this.usual = usual;
    this.azimuth = usual[0];
    this.elevation = usual[1];
    this.distance = usual[2];
  }

  /** As a scene holds it: null for the usual one. */
  get inScene() {
    const turned = Math.atan2(Math.sin(this.azimuth), Math.cos(this.azimuth));
    const values = [turned, this.elevation, this.distance].map((one) => Number(one.toFixed(3)));
    return String(values) === String(this.usual) ? null : values;
  }

  set inScene(values) {
    // Its own place, rounded, would make it jump.
    if (values && String(values) === String(this.inScene)) return;
    [this.azimuth, this.elevation, this.distance] = values ?? this.usual;
  }

  /** @type {(right: number, down: number) => void} in pixels of drag */
  turn(right, down) {
    this.azimuth -= right * 0.008;
    this.elevation = clamp(this.elevation + down * 0.008, 0.02, 1.55);
  }

  /** @param {number} factor */
  zoom(factor) {
    this.distance = clamp(this.distance / factor, 0.95, 5);
  }
}

/** @type {(a: number[], b: number[]) => number} */
const dot = (a, b) => a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
/** @type {(a: number[]) => {x: number, y: number, z: number}} */
const named = ([x, y, z]) => ({ x, y, z });

/**
 * @param {Grid} grid
 * @param {Pair} size
 * @param {boolean} equal whether a unit is as long on both level axes
 * @param {Camera} camera
 * @returns {View}
 */
export function orbitView(grid, [width, height], equal, { azimuth, elevation, distance }) {
  const spans = equal ? [grid.x[1] - grid.x[0], grid.y[1] - grid.y[0]] : [1, 1];
  const box = [...spans.map((span) => (1.46 * span) / Math.hypot(...spans)), TALLNESS];
  const [cosA, sinA] = [Math.cos(azimuth), Math.sin(azimuth)];
  const [cosE, sinE] = [Math.cos(elevation), Math.sin(elevation)];
  const back = [cosE * cosA, cosE * sinA, sinE];
  const right = [-sinA, cosA, 0];
  const up = [-sinE * cosA, -sinE * sinA, cosE];
  const away = distance * Math.max(1, (1.05 * height) / width);
  const place = back.map((part, i) => CENTRE[i] + part * away);
  const focal = height / 2 / Math.tan(HALF_FIELD);

  /** @type {(world: number[]) => Cube} */
  const toCube = (world) => /** @type {Cube} */ (world.map((part, i) => part / box[i] + 0.5));
  const eye = toCube(place);
  const ground = sampler(grid, grid.height);
  const ray = [0, 0, 0];

  return {
    frame: { x: 0, y: 0, width, height },
    eye,
    screen(point) {
      for (let i = 0; i < 3; i++) ray[i] = (point[i] - 0.5) * box[i] - place[i];
      const scale = focal / -dot(ray, back);
      return [width / 2 + dot(ray, right) * scale, height / 2 - dot(ray, up) * scale];
    },
    pick([x, y]) {
      const [across, above] = [(x - width / 2) / focal, (height / 2 - y) / focal];
      const along = place.map((part, i) => part + right[i] * across + up[i] * above - back[i]);
      const hit = firstHit(ground, eye, mix(eye, toCube(along), away + 1), 2000, 0);
      return hit && [hit[0], hit[1]];
    },
    // The allowance covers the grid's coarseness, so that a point never hides itself.
    hidden: (point) => firstHit(ground, point, eye, 32, 0.04) !== null,
    scene: {
      aspectmode: "manual",
      aspectratio: named(box),
      camera: { eye: named(place), center: named(CENTRE), up: named([0, 0, 1]) },
    },
  };
}
