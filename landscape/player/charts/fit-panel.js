// The points that a line is fitted to, which can be dragged, and each run's line at the playhead.

import { pointerOn } from "../dom.js";
import { tr } from "../language.js";
import { clamp } from "../numbers.js";
import { columnsOf, fitOf, MOST_POINTS } from "../tapes/fitting.js";
import { Panels } from "./panels.js";
import { axis, panel, series } from "./series.js";

/** In pixels. */
const REACH = 16;

export class FitPanel extends Panels {
  /** Under a hand, the axes and the surface's window hold still. @type {{index: number, window: Bounds | null, axes: Axis[]} | null} */
  #held = null;
  /** A double click that made a point must not take it away again. */
  #added = 0;

  /** @param {Editor} editor @param {() => void} redraw */
  constructor(editor, redraw) {
    super(redraw);
    this.editor = editor;
    const { element } = this;
    element.classList.add("map", "points");
    // A finger on a point drags it. Elsewhere it may be scrolling, so only a tap adds a point.
    /** @param {PointerEvent} event */
    const waits = (event) => event.pointerType === "touch" && this.#pointAt(event) < 0;
    element.onpointerdown = (event) => waits(event) || this.#take(event);
    element.addEventListener("touchmove", (event) => this.#held && event.preventDefault());
    element.onpointermove = (event) => this.#carry(event);
    element.onpointerup = element.onpointercancel = (event) => {
      if (event.type === "pointerup" && !this.#held && waits(event)) this.#take(event);
      if (this.#held) editor.preview("window", this.#held.window);
      this.#held = null;
      editor.release();
    };
    element.ondblclick = (event) => {
      const [points, index] = [editor.scene().points ?? [], this.#pointAt(event)];
      if (index < 0 || points.length < 4 || event.timeStamp - this.#added < 600) return;
      editor.commit("points", points.toSpliced(2 * index, 2));
    };
  }

  /** The nearest within reach, or −1. @param {MouseEvent} event */
  #pointAt(event) {
    const [{ plot, body }] = this.views;
    const [[across, down], [x, y]] = [
      pointerOn(body, event),
      columnsOf(this.editor.scene().points ?? []),
    ];
    const away = x.map((_, i) =>
      plot ? Math.hypot(plot.x(x[i]) - across, plot.y(y[i]) - down) : REACH,
    );
    return Math.min(...away) < REACH ? away.indexOf(Math.min(...away)) : -1;
  }

  /** @param {PointerEvent} event */
  #take(event) {
    const [[view], { points, window }] = [this.views, this.editor.scene()];
    if (
      event.button ||
      !points ||
      !view?.plot ||
      !view.body.contains(/** @type {Node} */ (event.target))
    )
      return;
    const index = this.#pointAt(event);
    if (index < 0 && points.length >= 2 * MOST_POINTS) {
      return this.editor.stage?.warn(
        tr("A line takes up to {limit} points.", { limit: MOST_POINTS }),
      );
    }
    view.body.setPointerCapture(event.pointerId);
    this.#held = {
      index: index < 0 ? points.length / 2 : index,
      window,
      axes: [view.plot.across, view.plot.up],
    };
    if (index >= 0) return;
    this.#added = event.timeStamp;
    this.#carry(event);
  }

  /** @param {PointerEvent} event */
  #carry(event) {
    const [[view], { editor }] = [this.views, this];
    if (!this.#held || !view?.plot) return;
    const [{ left, right, top, bottom }, [across, down]] = [view.plot, pointerOn(view.body, event)];
    const point = [(across - left) / (right - left), (bottom - down) / (bottom - top)].map(
      (share, i) => {
        const { low, high } = this.#held?.axes[i] ?? axis(0, 1);
        const decimals = clamp(Math.ceil(2.3 - Math.log10(high - low)), 0, 20);
        return clamp(
          Number((low + clamp(share, 0, 1) * (high - low)).toFixed(decimals)),
          -1e6,
          1e6,
        );
      },
    );
    const before = editor.scene();
    const points = (before.points ?? []).toSpliced(2 * this.#held.index, 2, ...point);
    const [window, { lowest, home }] = [
      before.window ?? fitOf(before).home,
      fitOf({ ...before, points }),
    ];
    const holds = lowest.every((at, i) => at > window[2 * i] && at < window[2 * i + 1]);
    const wanted = holds || this.#held.window ? window : home;
    editor.preview("window", wanted.every((end) => Math.abs(end) <= 1e6) ? wanted : null);
    editor.preview("points", points);
  }

  /** @type {(shown: Shown, time: number) => void} */
  drawFit(shown, time) {
    const { result, looks, theme, chosen } = shown;
    const { scene } = result;
    if (!scene.points || !chosen.has("points")) return this.draw([], shown, 0, 0);
    const [[x, y], { shift, scale }] = [columnsOf(scene.points), fitOf(scene)];
    const [across, up] =
      this.#held?.axes ??
      [x, y].map((values) => {
        const [low, high] = [Math.min(...values), Math.max(...values)];
        const margin = 0.25 * (high - low || Math.abs(low) || 1);
        return axis(low - margin, high + margin);
      });
    const ends = [across.low, across.high];
    const lines = result.runs.flatMap(({ path, index }) => {
      const [w, b] = path.subarray(2 * Math.floor(time));
      // Each miss is squared in the loss, so the leading run's are drawn.
      const at = (/** @type {number} */ value) => (w * (value - shift)) / scale + b;
      const [{ color, dash }, leading] = [looks[index], index === (shown.pointed ?? shown.focus)];
      const misses = series(
        "line",
        x.flatMap((v) => [v, v, v]),
        x.flatMap((v, i) => [y[i], at(v), Number.NaN]),
        [color, color],
        { width: 1 },
      );
      return [
        series("line", ends, ends.map(at), [color, color], { dash, width: 2.5 }),
        ...(leading ? [misses] : []),
      ];
    });
    const marks = [...lines, series("ball", x, y, [theme.ink, theme.ink], { width: 5.5 })];
    const aside = this.editor.allows("points")
      ? tr("drag, click to add, double-click to remove")
      : "";
    this.draw(
      [panel(tr("Points and lines"), across, { y: up, series: marks, aside })],
      shown,
      0,
      0,
    );
  }
}
