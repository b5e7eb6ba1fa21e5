// The picture, in layers of canvases. In 3D, Plotly's surface lies beneath them.

import { blank, changes, h, watchSize } from "../dom.js";
import { tr } from "../language.js";
import { fillFigure } from "../tapes/grids.js";
import { inWindow, toCube } from "./cube.js";
import { flatView } from "./flat-view.js";
import { listen, startHandle } from "./gestures.js";
import { drawBands, drawFlatAxes, drawTiles, FineContours } from "./ground.js";
import { Invitation } from "./invitation.js";
import { around } from "./labels.js";
import { Marks } from "./marks.js";
import { orbitView } from "./orbit-view.js";
import { drawOverlays, drawSwarm } from "./overlays.js";
import { PlotlyLayer } from "./plotly-layer.js";
import { Runners } from "./runners.js";
import { drawCurves, footprint } from "./trails.js";

export class Picture {
  backdrop = new PlotlyLayer(() => this.invalidate());
  contours = new FineContours();
  runners = new Runners();
  /** From the bottom up. Only the paths and the balls are drawn on every frame. */
  layers = {
    background: h("canvas"),
    ahead: h("canvas", { class: "moving" }),
    paths: h("canvas", { class: "moving" }),
    marks: h("canvas", { class: "named" }),
    labels: h("div", { class: "marks" }),
    balls: h("canvas", { class: "moving" }),
  };
  /** @type {import("./trails.js").Trail[]} */
  curves = [];
  /** @type {Pair} */
  size = [0, 0];
  /** Rises when the size, the camera or Plotly's figure changes. */
  epoch = 0;
  changed = {
    background: changes(),
    paths: changes(),
    ahead: changes(),
    marks: changes(),
    frame: changes(),
  };
  /** The result that the labels made way for. @type {Result | null} */
  labelled = null;
  /** @type {(point: ArrayLike<number>) => Pair} the pixel of an x, a y and a loss */
  locate = (point) => this.view.screen(toCube(this.grid, point[0], point[1], point[2]));

  /**
   * @param {Editor} editor
   * @param {SidePanel} side which may bring handles and drawing of its own
   * @param {Grid} grid
   * @param {() => void} redraw asks for a frame
   * @param {import("./pan-zoom.js").PanZoom | null} panZoom null where the window is fixed
   * @param {import("../controls/viewpoint.js").Viewpoint} viewpoint
   */
  constructor(editor, side, grid, redraw, panZoom, viewpoint) {
    this.marks = new Marks(this.layers.labels, editor.state.layout.picture);
    this.viewpoint = viewpoint;
    this.camera = viewpoint.camera;
    this.panZoom = panZoom;
    this.invitation = new Invitation(editor);
    this.side = side;
    this.redraw = redraw;
    this.grid = grid;
    this.view = flatView(grid, this.size, true);
    /** A click on the surface moves the first. */
    this.grips = (side.handles ?? [startHandle()]).map((handle, i) => {
      const label = tr("{handle}: drag it, or use the arrow keys", { handle: handle.name });
      const element = h("button", { class: i ? "handle knob" : "handle", "aria-label": label });
      return { handle, element, point: [0, 0], pixel: /** @type {Pair} */ ([0, 0]) };
    });
    this.element = h(
      "div",
      { class: this.grips.length ? "picture" : "picture fixed" },
      this.backdrop.element,
      ...Object.values(this.layers),
      this.marks.tip,
      this.invitation.element,
      ...this.grips.map(({ element }) => element).reverse(),
    );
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

  resetCamera() {
    this.moveCamera((camera) => Object.assign(camera, { inScene: null }));
  }

  /** @param {(camera: Picture["camera"]) => void} move */
  moveCamera(move) {
    if (!this.view.eye) return;
    move(this.camera);
    this.viewpoint.moved();
    this.invalidate();
  }

  /**
   * One press of a key or a button: it turns and zooms the camera, or pans and zooms the window.
   * @type {(factor: number, right?: number, down?: number) => void}
   */
  nudge(factor, right = 0, down = 0) {
    if (this.view.eye) {
      return this.moveCamera((camera) => {
        camera.zoom(factor);
        camera.turn(12 * right, 12 * down);
      });
    }
    this.panZoom?.move(factor ** 4, undefined, [-0.1 * right, -0.1 * down]);
    this.panZoom?.editor.release();
  }

  /**
   * @param {Shown} show
   * @param {number} time
   * @param {boolean} editing whether a hand is on a control, when whole paths matter most
   */
  draw(show, time, editing) {
    const { result, scene, looks, focus, pointed, theme } = show;
    const { changed, layers, size, side } = this;
    // The fine surface takes more than a frame. Plotly takes too long to draw a grid twice.
    const replaced = scene.view === "3d" && result.awaiting && result.grid.shape.startsWith("own");
    const settled = !editing && !replaced;
    const keys = [result.grid, settled, side.backgroundKey?.(show), scene.view, scene.equal_axes];
    if (changed.background(this.epoch, ...keys, theme)) this.#drawBackground(show, settled);
    const { view, grid } = this;
    if (changed.paths(view, result)) {
      const runs = result.runs.filter(({ index }) => !side.focusedOnly || index === focus);
      this.runners.halo = side.paintBackground && side.focusedOnly ? theme.paper : "";
      this.runners.lay({ ...result, runs }, looks, view);
      this.#placeGrips(result);
    }
    if (changed.ahead(view, result, pointed)) {
      const pen = blank(layers.ahead, size);
      this.runners.drawPaths(pen, show);
      drawOverlays(pen, result.anatomy?.overlays ?? [], grid, view, theme);
    }
    layers.ahead.style.opacity = editing || side.noPlayback ? "1" : "0.5";

    // Labels make way for the paths, but hold still while a hand is moving those.
    const grips = this.grips.map(({ pixel }) => around(pixel, 12));
    const inviting = this.invitation.place(this.grips[0], view.frame, show);
    grips.push(...inviting);
    if (!editing) this.labelled = result;
    if (changed.marks(view, this.labelled, scene.eigenvalues)) {
      const lines = footprint([...this.curves, ...this.runners.all.map(({ trail }) => trail)]);
      const ends = this.runners.all.map(({ trail }) => around(trail.at(1e9).pixel, 20));
      this.marks.eigenvalues = scene.eigenvalues;
      this.marks.reserved = [...grips, ...ends, ...this.runners.bends];
      const taken = [...lines, ...this.#crowd(result.frames ?? [])];
      this.marks.draw(blank(layers.marks, size), grid, view, theme, taken);
    }
    if (
      changed.frame(view, result, this.labelled, time, pointed, scene.eigenvalues, inviting.length)
    ) {
      // Arrows belong to one step, so with them the ball moves a whole step at a time.
      const overlays = result.frames?.[Math.floor(time)];
      const now = side.paintOver || overlays ? Math.floor(time) : time;
      const [under, over] = [blank(layers.paths, size), blank(layers.balls, size)];
      drawSwarm(under, show, view, time);
      drawOverlays(under, overlays ?? [], grid, view, theme);
      this.runners.drawPaths(under, show, now);
      const arrows =
        side.paintOver?.(over, view, show, time).map((pixel) => around(pixel, 9)) ?? [];
      this.runners.drawBalls(over, show, now, view.frame, [
        ...this.marks.taken,
        ...grips,
        ...arrows,
      ]);
    }
  }

  /** A sample of where a swarm goes in its frames. @param {Overlay[][]} frames */
  #crowd(frames) {
    return frames.flat().flatMap(({ style, points }, i) => {
      const first = 3 * (i % (points.length / 3));
      return style === "swarm" ? [around(this.locate(points.subarray(first)), 10)] : [];
    });
  }

  /** @param {Result} result */
  #placeGrips(result) {
    for (const grip of this.grips) {
      const [x, y, loss] = grip.handle.at(result) ?? [];
      const unused = grip.handle.path === "start" && !result.scene.runs.some(({ on }) => on);
      grip.element.hidden = unused || !inWindow(toCube(this.grid, x, y, 0));
      grip.point = [x, y];
      grip.pixel = this.locate([x, y, Number.isFinite(loss) ? loss : this.grid.height.low]);
      grip.element.style.translate = grip.pixel.map((part) => `${part}px`).join(" ");
    }
  }

  /** @type {(show: Shown, settled: boolean) => void} */
  #drawBackground(show, settled) {
    const { result, scene, layout, theme } = show;
    const [{ grid }, name] = [result, scene.view === "3d" ? "3d" : "2d"];
    this.grid = grid;
    this.view =
      scene.view === "3d"
        ? orbitView(grid, this.size, scene.equal_axes, this.camera)
        : flatView(grid, this.size, scene.equal_axes);
    const [{ view, size }, pen] = [this, blank(this.layers.background, this.size)];
    const figure = () => fillFigure(layout.relief, grid);
    const losses = () => result.finer?.() ?? grid.fine ?? grid.losses;
    const fine =
      this.backdrop.show(settled ? figure : null, grid, view, size, theme) ||
      (!view.eye && this.contours.draw(pen, grid, view.frame, theme, settled ? losses : null));
    Object.assign(this.element.dataset, { view: name, surface: fine ? "fine" : "coarse" });
    if (!fine && view.eye) drawTiles(pen, grid, view, view.eye, theme);
    if (!fine && !view.eye) drawBands(pen, grid, view.frame, theme);
    if (!view.eye) drawFlatAxes(pen, grid, view, theme);
    this.side.paintBackground?.(pen, this.view, show);
    drawOverlays(pen, grid.overlays, grid, this.view, theme);
    this.curves = drawCurves(pen, grid, this.view, theme);
  }
}
