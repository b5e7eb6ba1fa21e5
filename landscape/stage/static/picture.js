// The picture, in layers: Plotly's surface at the bottom, and canvases above it.
import { Backdrop } from "./backdrop.js";
import { drawCoarse } from "./coarse.js";
import { toCube } from "./cube.js";
import { blank, h, watchSize } from "./dom.js";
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
  /** What the ground layer was drawn for; empty when it must be drawn again. */
  groundKey = "";
  /** @type {Result | null} */
  laid = null;
  /** @type {Result | null} */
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
    this.groundKey = "";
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
    const key = [result.terrain.key, figures.key, scene.view, scene.equal_axes, theme.dark].join();
    if (key !== this.groundKey) {
      this.groundKey = key;
      this.laid = this.labelled = null;
      this.#drawGround(show);
    }
    if (this.laid !== result) {
      this.laid = result;
      this.runners.lay(result, looks, this.view);
      this.runners.drawPaths(blank(this.layers.ahead, this.size), Number.POSITIVE_INFINITY, 0.9);
    }
    this.layers.ahead.style.opacity = editing ? "1" : "0.5";

    // The flat view needs no height, so there the handle need not wait for the result.
    const start = this.view.eye ? result.scene.start : scene.start;
    this.startPixel = this.view.screen(toCube(this.terrain, ...start, result.startLoss));
    this.handle.style.translate = this.startPixel.map((part) => `${part}px`).join(" ");

    // Labels make way for the paths, but hold still while a hand is moving those.
    if (!this.labelled || (this.labelled !== result && !editing)) {
      this.labelled = result;
      const lines = footprint([...this.curves, ...this.runners.all.map(({ trail }) => trail)]);
      this.marks.draw(blank(this.layers.marks, this.size), this.terrain, this.view, theme, lines);
    }
    const avoid = [...this.marks.taken, around(this.startPixel, 11)];
    this.runners.drawPaths(blank(this.layers.paths, this.size), time, 1);
    this.runners.drawBalls(
      blank(this.layers.balls, this.size),
      time,
      this.view.frame,
      avoid,
      theme,
    );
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
