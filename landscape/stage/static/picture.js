// The picture, in layers: Plotly's surface at the bottom, and canvases above it.
import { Backdrop } from "./backdrop.js";
import { drawCoarse } from "./coarse.js";
import { toCube } from "./cube.js";
import { blank, changes, h, watchSize } from "./dom.js";
import { flatView } from "./flat-view.js";
import { listen } from "./gestures.js";
import { around } from "./labels.js";
import { Marks } from "./marks.js";
import { Camera, orbitView } from "./orbit-view.js";
import { Runners } from "./runners.js";
import { drawCurves, footprint } from "./trails.js";

/** @typedef {{result: Result, scene: Scene, figures: Figures, looks: Look[], theme: Theme}} Show */

export class Picture {
  backdrop = new Backdrop(() => this.invalidate());
  marks = new Marks();
  runners = new Runners();
  camera = new Camera();
  /** From the bottom up. Only the paths and the balls are drawn on every frame. */
  layers = {
    ground: h("canvas"),
    ahead: h("canvas"),
    paths: h("canvas"),
    marks: h("canvas"),
    labels: this.marks.element,
    balls: h("canvas"),
  };
  /** @type {import("./trails.js").Trail[]} */
  curves = [];
  handle = h("button", { class: "handle", "aria-label": "Start: drag it, or use the arrow keys" });
  element = h(
    "div",
    { class: "picture" },
    this.backdrop.element,
    ...Object.values(this.layers),
    this.marks.tip,
    this.handle,
  );
  /** @type {Pair} */
  size = [0, 0];
  /** @type {Pair} */
  startPixel = [0, 0];
  /** Rises when the size, the camera or Plotly's figure changes. */
  epoch = 0;
  changed = { ground: changes(), paths: changes(), marks: changes(), frame: changes() };
  /** The result that the labels made way for. @type {Result | null} */
  labelled = null;

  /**
   * @param {Editor} editor
   * @param {Terrain} terrain
   * @param {() => void} redraw asks for a frame
   */
  constructor(editor, terrain, redraw) {
    this.redraw = redraw;
    this.terrain = terrain;
    this.view = flatView(terrain, this.size, true);
    listen(this, editor);
    watchSize(this.element, (size) => {
      this.size = size;
      this.invalidate();
    });
  }

  invalidate() {
    this.epoch++;
    this.redraw();
  }

  /** @param {(camera: Camera) => void} move */
  moveCamera(move) {
    if (!this.view.eye) return;
    move(this.camera);
    this.invalidate();
  }

  /**
   * @param {Show} show
   * @param {number} time
   * @param {boolean} editing whether a hand is on a control, when whole paths matter most
   */
  draw(show, time, editing) {
    const { result, scene, figures, looks, theme } = show;
    const { changed, layers, size } = this;
    const { key } = result.terrain;
    if (changed.ground(this.epoch, key, figures.key, scene.view, scene.equal_axes, theme)) {
      this.#drawGround(show);
    }
    const { view, terrain } = this;
    if (changed.paths(view, result)) {
      this.runners.lay(result, looks, view);
      this.runners.drawPaths(blank(layers.ahead, size), Number.POSITIVE_INFINITY, 0.9);
    }
    layers.ahead.style.opacity = editing ? "1" : "0.5";

    // The flat view needs no height, so there the handle need not wait for the result.
    const start = view.eye ? result.scene.start : scene.start;
    this.startPixel = view.screen(toCube(terrain, ...start, result.startLoss));
    this.handle.style.translate = this.startPixel.map((part) => `${part}px`).join(" ");

    // Labels make way for the paths, but hold still while a hand is moving those.
    if (!editing) this.labelled = result;
    if (changed.marks(view, this.labelled)) {
      const lines = footprint([...this.curves, ...this.runners.all.map(({ trail }) => trail)]);
      const busy = [...lines, around(this.startPixel, 12)];
      this.marks.draw(blank(layers.marks, size), terrain, view, theme, busy);
    }
    if (changed.frame(view, result, this.labelled, time)) {
      const avoid = [...this.marks.taken, around(this.startPixel, 11)];
      this.runners.drawPaths(blank(layers.paths, size), time, 1);
      this.runners.drawBalls(blank(layers.balls, size), time, view.frame, avoid, theme);
    }
  }

  /** @param {Show} show */
  #drawGround({ result: { terrain }, scene, figures, theme }) {
    this.terrain = terrain;
    this.view =
      scene.view === "3d"
        ? orbitView(terrain, this.size, scene.equal_axes, this.camera)
        : flatView(terrain, this.size, scene.equal_axes);
    const fine = this.backdrop.show(figures, terrain, this.view, this.size, theme);
    this.element.dataset.view = scene.view;
    this.element.dataset.surface = fine ? "fine" : "coarse";
    const pen = blank(this.layers.ground, this.size);
    if (!fine) drawCoarse(pen, terrain, this.view, theme);
    this.curves = drawCurves(pen, terrain, this.view, theme);
  }
}
