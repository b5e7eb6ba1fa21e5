// Critical points: a shape for the kind, an arrow for each eigenvector, and a label if it fits.

import { h } from "../dom.js";
import { tr } from "../language.js";
import { clamp, mix } from "../numbers.js";
import { toCube } from "./cube.js";
import { apart, around, findRoom } from "./labels.js";

/** Outlines in a box of 16. */
const SHAPES = {
  minimum: "M-5.5 0a5.5 5.5 0 1 0 11 0a5.5 5.5 0 1 0-11 0",
  saddle: "M0-7.5L7.5 0L0 7.5L-7.5 0Z",
  maximum: "M0-7L6.5 5H-6.5Z",
  degenerate: "M-5-5H5V5H-5Z",
};
/** Within a shape, it marks a kink. */
const DOT = "M-1 0a1 1 0 1 0 2 0a1 1 0 1 0-2 0";
/** With more points than this, arrows would only blacken the picture. */
const THRONG = 200;
const FAINT = 0.3;

export class Marks {
  /** @type {{point: MarkedPoint, at: Pair, hidden: boolean}[]} */
  spots = [];
  /** What other labels should keep clear of. @type {Box[]} */
  taken = [];
  /** What these labels must keep clear of. @type {Box[]} */
  reserved = [];
  /** Whether the labels give them. */
  eigenvalues = true;
  tip = h("div", { class: "label tip", hidden: "" });

  /**
   * @param {HTMLElement} element for the labels
   * @param {PictureRules} rules
   */
  constructor(element, rules) {
    this.element = element;
    this.rules = rules;
  }

  /** @type {(pen: CanvasRenderingContext2D, grid: Grid, view: View, theme: Theme, paths: Box[]) => void} */
  draw(pen, grid, view, theme, paths) {
    this.spots = grid.points.map((point) => {
      const cube = toCube(grid, point.position[0], point.position[1], point.loss);
      return { point, at: view.screen(cube), hidden: view.hidden(cube) };
    });
    const size = this.spots.length > this.rules.crowd ? 0.72 : 1;
    this.taken = this.spots.map(({ at }) => around(at, 7 * size));
    for (const { point, at, hidden } of this.spots) {
      pen.globalAlpha = hidden ? FAINT : 1;
      if (this.spots.length > THRONG) {
        drawShape(pen, point, at, 0.4, theme);
        continue;
      }
      const others = this.spots.filter((other) => other.at !== at);
      const room = Math.min(...others.map((other) => apart(at, other.at)));
      const reach = clamp(room * (size < 1 ? 0.36 : 0.45), 20 * size, 46);
      const tips = drawArrows(pen, grid, view, theme, point, at, reach, reach < 26 ? 0.72 : 1);
      if (size === 1) this.taken.push(...tips.map((tip) => around(tip, 5)));
      drawShape(pen, point, at, size, theme);
    }
    pen.globalAlpha = 1;
    this.#label(pen, grid, view, theme, paths);
  }

  /**
   * Shows all the numbers of the point under the pointer.
   * @param {Pair | null} pixel
   * @param {Box} frame
   */
  hover(pixel, frame) {
    const away = (/** @type {Pair} */ at) => (pixel ? apart(at, pixel) : 99);
    const [spot] = this.spots
      .filter(({ at }) => away(at) < 14)
      .sort((a, b) => away(a.at) - away(b.at));
    this.tip.hidden = !spot;
    if (!spot) return;
    const { name, where, value, spectrum, kink } = spot.point;
    const lines = [
      tr("at {place}", { place: where }),
      kink ? tr("no eigenvalues") : `λ = ${spectrum}`,
      tr("loss {loss}", { loss: value }),
    ];
    this.tip.replaceChildren(h("b", {}, name), ` ${lines.join("\n")}`);
    const size = /** @type {Pair} */ ([this.tip.offsetWidth, this.tip.offsetHeight]);
    place(this.tip, findRoom(spot.at, size, [16], [], frame).box);
  }

  /**
   * Labels the points that can be labelled without doubt as to which is meant.
   * @type {(pen: CanvasRenderingContext2D, grid: Grid, view: View, theme: Theme, paths: Box[]) => void}
   */
  #label(pen, grid, view, theme, paths) {
    const few = this.spots.length <= this.rules.fewPoints;
    /** @type {HTMLElement[]} */
    const labels = [];
    // After a change to the page, any text on a canvas makes the browser work out the styles again.
    queueMicrotask(() => {
      this.element.classList.toggle("many", !few);
      this.element.replaceChildren(...labels);
      this.tip.hidden = true;
    });
    if (!this.spots.length && !grid.curves.length) return;
    pen.font = `${few ? 14 : theme.small}px ${theme.font}`;
    pen.strokeStyle = theme.ink;
    pen.lineWidth = 1;
    pen.setLineDash([2, 2]);

    /** @type {(at: Pair, name: string, text: string) => void} */
    const add = (at, name, text) => {
      const width = pen.measureText(`${name} ${text}`.trim()).width + (name ? 14 : 8);
      const box = this.#room(at, [width, few ? 20 : 16], view.frame, paths, name);
      if (!box) return;
      const edge = [
        clamp(at[0], box.x, box.x + box.width),
        clamp(at[1], box.y, box.y + box.height),
      ];
      const far = Math.hypot(edge[0] - at[0], edge[1] - at[1]);
      pen.stroke(new Path2D(`M${mix(at, edge, 7 / far).join(" ")}L${edge.join(" ")}`));
      const label = h("div", { class: "label" }, ...(name ? [h("b", {}, name), " "] : []), text);
      place(label, box);
      labels.push(label);
      this.taken.push(box);
    };
    const crowd = this.spots.length > (view.eye ? this.rules.crowdIn3D : this.rules.crowd);
    for (const { point, at } of worthLabels(this.spots, crowd)) {
      const name = few || crowd || point.kink ? point.name : "";
      if (this.eigenvalues && !point.kink) add(at, name, `λ = ${point.spectrum}`);
      else if (name) add(at, name, "");
    }
    for (const { positions, loss, name } of grid.curves.slice(0, 4)) {
      const i = 2 * Math.floor(positions.length / 16);
      const cube = toCube(grid, positions[i], positions[i + 1], loss);
      if (!view.hidden(cube)) add(view.screen(cube), "", name);
    }
  }

  /**
   * Room for a label, off the paths if possible, and never nearer to another point than its own.
   * In a crowd no such place exists, so a label that names its kind may cover other points.
   * @type {(at: Pair, size: Pair, frame: Box, paths: Box[], name: string) => Box | undefined}
   */
  #room(at, size, frame, paths, name) {
    const others = this.spots.filter((other) => other.at !== at);
    for (const lines of [paths, []]) {
      for (const gap of [9, 18, 30, 44, 60]) {
        const rivals = others.map((other) => around(other.at, gap + 3));
        const { box, free } = findRoom(
          at,
          size,
          [gap],
          [...this.taken, ...this.reserved, ...rivals, ...lines],
          frame,
        );
        if (free) return box;
      }
    }
    if (!name || this.spots.length <= this.rules.crowd) return;
    const labels = this.taken.slice(this.spots.length);
    const { box, free } = findRoom(
      at,
      size,
      [9, 18],
      [...labels, ...this.reserved, around(at, 5)],
      frame,
    );
    return free ? box : undefined;
  }
}

/**
 * Every point while they are few. In a crowd, the lowest of each kind: the rest answer to a hover.
 * @param {Marks["spots"]} spots
 * @param {boolean} crowd
 */
function worthLabels(spots, crowd) {
  const kinds = ["saddle", "degenerate", "minimum", "maximum"].map((kind) =>
    spots.filter(({ point }) => point.kind === kind).sort((a, b) => a.point.loss - b.point.loss),
  );
  return kinds.flatMap((kind) =>
    kind.filter(({ hidden }) => !hidden).slice(0, crowd ? 1 : undefined),
  );
}

/** @type {(element: HTMLElement, box: Box) => void} */
function place(element, { x, y }) {
  element.style.translate = `${Math.round(x)}px ${Math.round(y)}px`;
}

/** @type {(point: MarkedPoint) => string} shared with the key under the picture */
export const outlineOf = ({ kind, kink }) => SHAPES[kind] + (kink ? DOT : "");

/** @type {(pen: CanvasRenderingContext2D, point: MarkedPoint, at: Pair, size: number, theme: Theme) => void} */
export function drawShape(pen, point, at, size, theme) {
  const [{ kind }, shape] = [point, new Path2D(outlineOf(point))];
  pen.save();
  pen.translate(...at);
  pen.scale(size, size);
  pen.fillStyle = kind === "saddle" ? theme.ink : theme.paper;
  pen.strokeStyle = kind === "saddle" ? theme.paper : theme.ink;
  pen.lineWidth = kind === "saddle" ? 1.2 : 1.8;
  pen.fill(shape);
  pen.stroke(shape);
  pen.restore();
}

/**
 * Arrows point downhill: thin and inwards where λ > 0, bold and outwards where λ < 0.
 * A zero eigenvalue has no arrow, since the Hessian does not say which way is down.
 * @type {(pen: CanvasRenderingContext2D, grid: Grid, view: View, theme: Theme,
 *   point: MarkedPoint, at: Pair, reach: number, size: number) => Pair[]} points they cover
 */
function drawArrows(
  pen,
  grid,
  view,
  theme,
  { position, loss, eigenvalues, eigenvectors },
  at,
  reach,
  size,
) {
  const nudge = 1e-4 * Math.min(grid.x[1] - grid.x[0], grid.y[1] - grid.y[0]);
  /** @type {Pair[]} */
  const covered = [];
  eigenvalues.forEach((eigenvalue, i) => {
    if (eigenvalue === 0) return;
    const [x, y] = [
      position[0] + nudge * eigenvectors[i],
      position[1] + nudge * eigenvectors[2 + i],
    ];
    const ahead = view.screen(toCube(grid, x, y, loss));
    const angle = Math.atan2(ahead[1] - at[1], ahead[0] - at[0]);
    const leaves = eigenvalue < 0;
    const [near, far] = [9 * size, leaves ? reach : Math.max(reach * 0.7, 9 * size + 5)];
    pen.strokeStyle = pen.fillStyle = leaves ? theme.ink : theme.muted;
    pen.lineWidth = (leaves ? 2.4 : 1.1) * size;
    for (const way of [angle, angle + Math.PI]) {
      /** @type {(distance: number) => Pair} */
      const along = (distance) => [
        at[0] + distance * Math.cos(way),
        at[1] + distance * Math.sin(way),
      ];
      const [from, to] = leaves ? [along(near), along(far)] : [along(far), along(near)];
      drawArrow(pen, from, to, (leaves ? 9 : 5.5) * size);
      covered.push(along(far - 3), along((near + far) / 2));
    }
  });
  return covered;
}

/** @type {(pen: CanvasRenderingContext2D, from: Pair, to: Pair, head: number) => void} */
export function drawArrow(pen, from, to, head) {
  pen.save();
  pen.translate(...to);
  pen.rotate(Math.atan2(to[1] - from[1], to[0] - from[0]));
  pen.stroke(new Path2D(`M${-Math.hypot(to[0] - from[0], to[1] - from[1])} 0H${-head}`));
  pen.fill(new Path2D(`M0 0l${-head} ${head / 2}v${-head}Z`));
  pen.restore();
}
