// Beside the maps page. Maps of starts lie on the picture; the others are drawn here.
import { byPace, byPlace, paintCells } from "../charts/cells.js";
import { runCharts } from "../charts/charts.js";
import { disc } from "../charts/plot.js";
import { escapeMap, momentumMap, placeForMomentum, sweepMap } from "../charts/rate-maps.js";
import { RunChooser } from "../controls/run-chooser.js";
import { blank, changes, h, pointerOn, watchSize, write } from "../dom.js";
import { number } from "../numbers.js";
import { sampler } from "../picture/cube.js";
import { START } from "../picture/gestures.js";
import { css } from "../theme.js";

const TABS = { ends: "Ends", time: "Time", momentum: "Rate × β", sweep: "Sweep", escape: "Escape" };
/** @type {Record<string, import("../charts/rate-maps.js").Drawing>} */
const DRAWINGS = { momentum: momentumMap, sweep: sweepMap, escape: escapeMap };

/** @type {(scene: Scene) => boolean} */
const ofStarts = ({ map }) => map === "ends" || map === "time";
/** @type {(show: Shown) => Atlas | null} the map, unless the scene has moved on from it */
const current = ({ atlas, result }) => (atlas?.key === result.mapKey ? atlas : null);

/** @implements {Side} */
export class MapsSide {
  focusedOnly = true;
  caption = h("p", { class: "caption" });
  key = h("ul", { class: "legend" });
  canvas = h("canvas");
  /** @type {Pair} */
  size = [0, 0];
  changed = changes();
  /** @type {import("../charts/rate-maps.js").Click | null} */
  click = null;
  /** @type {Atlas | null} */
  atlas = null;

  /**
   * @param {Editor} editor
   * @param {Fixtures} fixtures
   * @param {() => void} redraw
   */
  constructor(editor, fixtures, redraw) {
    this.fixtures = fixtures;
    this.chooser = new RunChooser(editor, fixtures.rules);
    this.tabs = Object.entries(TABS).map(([value, text]) =>
      h("button", { value, onclick: () => editor.commit("map", value) }, text),
    );
    const tune = () => {
      editor.commit("rate_scale", 1);
      for (const { index, best } of this.atlas?.series ?? [])
        if (best) editor.commit(`runs.${index}.lr`, best);
    };
    this.tune = h("button", { class: "lead", onclick: tune }, "Tune each fairly");
    const onclick = (/** @type {MouseEvent} */ event) => {
      const edits = this.click?.(pointerOn(this.plot, event)) ?? {};
      for (const [path, value] of Object.entries(edits)) editor.commit(path, value);
    };
    this.plot = h("div", { class: "chart map", role: "img", onclick }, this.canvas);
    watchSize(this.plot, (size) => {
      this.size = size;
      redraw();
    });
    this.charts = runCharts(redraw, ({ result }) =>
      result.runs.filter(({ index }) => index === result.focus),
    );
    this.chartBox = h("div", { class: "charts" }, ...this.charts.map(({ element }) => element));
    this.body = h(
      "div",
      { class: "atlas" },
      this.caption,
      this.plot,
      h("div", { class: "head spaced" }, this.key, this.tune),
    );
    this.element = h(
      "div",
      { class: "side" },
      h("div", { class: "switch tabs", role: "group", "aria-label": "Map" }, ...this.tabs),
      this.chooser.element,
      this.body,
      this.chartBox,
    );
    /** A click takes the middle of its cell, so that the race is the very run the cell stands for. @type {Handle[]} */
    this.handles = [{ ...START, edits: (point) => ({ start: this.#cellMiddle(point) }) }];
  }

  /** @param {number[]} point */
  #cellMiddle(point) {
    if (this.atlas?.kind !== "ends") return point;
    return [this.atlas.x ?? [], this.atlas.y ?? []].map((middles, axis) =>
      [...middles].reduce((a, b) =>
        Math.abs(b - point[axis]) < Math.abs(a - point[axis]) ? b : a,
      ),
    );
  }

  /** @type {Side["showSettings"]} */
  showSettings({ scene, result, looks }) {
    for (const tab of this.tabs) tab.ariaPressed = String(tab.value === scene.map);
    this.focusedOnly = ofStarts(result.scene);
    this.chooser.show(result, looks, this.fixtures.mostRuns);
  }

  /** @type {Side["draw"]} */
  draw(show, time) {
    this.chartBox.hidden = !this.focusedOnly;
    this.body.classList.toggle("brief", this.focusedOnly);
    if (this.focusedOnly) for (const chart of this.charts) chart.draw(show, time);
    const { atlas, result, theme, looks } = show;
    this.atlas = current(show);
    this.body.ariaBusy = String(!this.atlas);
    if (!this.atlas) this.click = null;
    if (!this.atlas && !result.awaiting) {
      this.changed(null);
      write(this.caption, "The map is for the first settings. Another one needs the app's server.");
    }
    this.tune.disabled = !this.atlas;
    if (!atlas || !this.atlas || !this.changed(atlas, result, theme, this.size)) return;

    const palette = paletteOf(atlas, show);
    const drawing = DRAWINGS[atlas.kind];
    this.plot.hidden = !drawing;
    this.plot.ariaLabel = atlas.caption;
    this.tune.hidden = atlas.kind !== "sweep";
    this.click = drawing?.(blank(this.canvas, this.size), this.size, atlas, show, palette) ?? null;
    const replaced =
      atlas.kind === "momentum" && looks[placeForMomentum(show.scene, show.mostRuns)];
    const invitation = `Click for that race${replaced ? `, in place of ${replaced.label}'s` : ""}.`;
    write(this.caption, atlas.kind === "none" ? atlas.caption : `${atlas.caption} ${invitation}`);
    const lines = atlas.series?.map(({ index, best, score }) => {
      const { label, color } = looks[index];
      const tuned = best ? `best η ${number(best)}: ${score}` : (score ?? "");
      return h("li", {}, h("i", { style: `background: ${color}` }), h("b", {}, label), tuned);
    });
    this.key.classList.toggle("inline", atlas.kind === "momentum" || atlas.kind === "escape");
    this.key.replaceChildren(...(lines ?? (atlas.place ? palette.key : [])));
  }

  /** @type {NonNullable<Side["backgroundKey"]>} */
  backgroundKey(show) {
    return `${current(show)?.kind === "ends" && show.atlas?.key} ${show.result.scene.map}`;
  }

  /** @type {NonNullable<Side["paintBackground"]>} */
  paintBackground(pen, view, show) {
    const atlas = current(show);
    if (atlas?.kind !== "ends") return;
    const palette = paletteOf(atlas, show);
    pen.save();
    pen.globalAlpha = 0.78;
    if (view.eye) {
      const { x = [], place = [], steps = [] } = atlas;
      const [ground, stride] = [sampler(show.result.grid, show.result.grid.height), x.length / 64];
      for (let row = stride / 2; row < x.length; row += stride) {
        for (let column = stride / 2; column < x.length; column += stride) {
          const [u, v, cell] = [
            (column + 0.5) / x.length,
            (row + 0.5) / x.length,
            row * x.length + column,
          ];
          /** @type {Cube} */
          const point = [u, v, ground(u, v)];
          pen.fillStyle = css(palette.color(place[cell], steps[cell]));
          if (!view.hidden(point)) disc(pen, ...view.screen(point), 2.6);
        }
      }
    } else {
      const { x, y, width, height } = view.frame;
      pen.imageSmoothingEnabled = false;
      pen.drawImage(paintCells(atlas, palette), x, y, width, height);
    }
    pen.restore();
  }
}

/** @type {(atlas: Atlas, show: Shown) => import("../charts/cells.js").Palette} */
const paletteOf = (atlas, { result, theme }) =>
  (result.scene.map === "ends" ? byPlace : byPace)(atlas, result.grid, theme);
