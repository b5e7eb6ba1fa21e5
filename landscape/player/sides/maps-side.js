// Beside the Maps page. A map of starts lies on the picture, and any other is a panel here.

import { Panels } from "../charts/panels.js";
import { disc } from "../charts/plot.js";
import { chartsFor, RunPanels } from "../charts/run-panels.js";
import { cellImage, inTheme, series } from "../charts/series.js";
import { RunChooser } from "../controls/run-chooser.js";
import { tabs } from "../controls/side-controls.js";
import { changes, h, pointerOn, write } from "../dom.js";
import { joined, tr } from "../language.js";
import { significant } from "../numbers.js";
import { sampler } from "../picture/cube.js";
import { startHandle } from "../picture/gestures.js";
import { css } from "../theme.js";

/** @type {(values: ArrayLike<number>, away: (value: number) => number) => number} */
const nearest = (values, away) =>
  Array.from(values, away).reduce(
    (best, d, i, all) => (Math.abs(d) < Math.abs(all[best]) ? i : best),
    0,
  );

/** @implements {SidePanel} */
export class MapsSide {
  focusedOnly = true;
  caption = h("p", { class: "caption" });
  key = h("ul", { class: "legend" });
  changed = changes();
  /** Null while the scene has moved on from the last one. @type {MapData | null} */
  map = null;
  /** @type {Panel[]} */
  panels = [];

  /**
   * @param {Editor} editor
   * @param {PageLayout} layout
   * @param {() => void} redraw
   */
  constructor(editor, layout, redraw) {
    this.editor = editor;
    this.layout = layout;
    this.chooser = new RunChooser(editor, layout);
    this.tabs = tabs(editor, layout.tabs);
    const tune = () => {
      editor.commit("rate_scale", 1);
      for (const [index, rate] of this.map?.best ?? []) editor.commit(`runs.${index}.lr`, rate);
    };
    this.tune = h("button", { class: "lead", onclick: tune, hidden: "" }, tr("Tune each fairly"));
    this.plot = new Panels(redraw);
    this.plot.element.classList.add("map");
    this.plot.element.onclick = (event) => {
      for (const [path, value] of Object.entries(this.#editsAt(event))) editor.commit(path, value);
    };
    this.charts = new RunPanels(redraw);
    const foot = h("div", { class: "head spaced" }, this.key, this.tune);
    this.body = h("div", { class: "mapped" }, this.caption, this.plot.element, foot);
    const parts = [...this.tabs.elements, this.chooser.element, this.body, this.charts.element];
    this.element = h("div", { class: "side" }, ...parts);
    /** A click takes the middle of its cell, so that the race is the very run the cell stands for. @type {Handle[]} */
    this.handles = [{ ...startHandle(), edits: (point) => ({ start: this.#cellMiddle(point) }) }];
  }

  /** @param {number[]} point */
  #cellMiddle(point) {
    if (!this.map?.cells) return point;
    return [this.map.x, this.map.y].map((all, i) => all[nearest(all, (at) => at - point[i])]);
  }

  /** The run that a click on the momentum map sets: momentum's, a new one, or in a full race the last. */
  get #momentumRun() {
    const { runs } = this.editor.scene();
    const index = runs.findIndex(({ rule }) => rule === "momentum");
    return index < 0 ? Math.min(runs.length, this.layout.mostRuns - 1) : index;
  }

  /** @type {(event: MouseEvent) => object} */
  #editsAt(event) {
    const [{ map }, [{ plot, body }], scene] = [this, this.plot.views, this.editor.scene()];
    if (!map?.panel || !plot) return {};
    const [x, y] = pointerOn(body, event);
    const column = nearest(map.x, (at) => plot.x(at) - x);
    const lr = significant(map.x[column] / scene.rate_scale, 12);
    if (map.kind === "escape")
      return { start: [...map.starts.subarray(2 * column, 2 * column + 2)] };
    const count = map.runs.length;
    const heights = count ? map.y.subarray(count * column, count * (column + 1)) : map.y;
    const row = nearest(heights, (at) => plot.y(at) - y);
    if (count) return { [`runs.${map.runs[row]}.lr`]: lr, focus: map.runs[row] };
    const run = { rule: "momentum", on: true, lr, beta: heights[row] };
    return { runs: scene.runs.toSpliced(this.#momentumRun, 1, run), focus: this.#momentumRun };
  }

  /** @type {SidePanel["parts"]} */
  parts(result, layout) {
    return this.focusedOnly ? chartsFor(layout, result, result.runs[0]) : [];
  }

  /** @type {SidePanel["showSettings"]} */
  showSettings(shown, edited) {
    this.tabs.show();
    this.focusedOnly = ["ends", "time"].includes(shown.result.scene.map);
    this.chooser.show(shown, edited, shown.controls.sliders);
  }

  /** @type {SidePanel["draw"]} */
  draw(shown, time) {
    const { result, theme, focus } = shown;
    this.charts.element.hidden = !this.focusedOnly;
    this.plot.element.hidden = this.focusedOnly;
    this.body.classList.toggle("brief", this.focusedOnly);
    this.map = result.map;
    this.body.ariaBusy = String(!this.map);
    // Until the sweep has tried a run's own rate, its best one might be worse.
    this.tune.disabled = !result.runs.every(({ lr }) => !lr || this.map?.x.includes(lr));
    if (this.changed(result, theme)) this.#describe(shown);
    if (!this.focusedOnly) this.plot.draw(this.panels, shown, 0, 0);
    else
      this.charts.drawRuns(
        shown,
        result.runs.filter(({ index }) => index === focus),
        time,
      );
  }

  /** @param {Shown} shown */
  #describe({ result, looks, theme }) {
    const { map, runs, scene } = result;
    if (!map && !this.editor.source.online) {
      write(
        this.caption,
        tr("The map is for the first settings. Another one needs the app's server."),
      );
    }
    if (!map) return;
    const replaced = map.kind === "momentum" && looks[this.#momentumRun];
    const invitation = replaced
      ? tr("Click for that race, in place of {run}'s.", { run: replaced.label })
      : tr("Click for that race.");
    write(this.caption, map.kind === "none" ? map.caption : joined([map.caption, invitation]));
    this.tune.hidden = map.kind !== "sweep";
    this.key.classList.toggle("inline", map.kind !== "sweep" && scene.map !== "ends");
    this.key.replaceChildren(
      ...map.legend.map(([label, text, look]) => {
        const swatch = look ? [h("i", { style: `background: ${inTheme(look, theme).color}` })] : [];
        return h("li", {}, ...swatch, ...(label ? [h("b", {}, label)] : []), text);
      }),
    );
    // Where the race's own runs stand on the map.
    const marks = runs.flatMap(({ index, lr }) => {
      if (!lr) return [];
      const [{ rule, beta = 0 }, { color }] = [scene.runs[index], looks[index]];
      const { low = 0, high = 1 } = map.panel?.y ?? {};
      if (map.kind === "sweep") {
        return [
          series("line", [lr, lr], [low, high], [color, color], { dash: [2, 6], width: 1.2 }),
        ];
      }
      if (map.kind !== "momentum" || !["gd", "momentum"].includes(rule)) return [];
      return [
        series("halo", [lr], [beta], [theme.ink, theme.ink]),
        series("ball", [lr], [beta], [color, color]),
      ];
    });
    this.panels = map.panel ? [{ ...map.panel, series: [...map.panel.series, ...marks] }] : [];
  }

  /** @type {NonNullable<SidePanel["backgroundKey"]>} */
  backgroundKey({ result }) {
    return result.map?.cells;
  }

  /** @type {NonNullable<SidePanel["paintBackground"]>} */
  paintBackground(pen, view, { result, theme }) {
    const cells = result.map?.cells;
    if (!cells) return;
    const [{ canvas, image }, side] = [cellImage(cells, 0, theme), cells.rows];
    pen.save();
    pen.globalAlpha = 0.78;
    pen.imageSmoothingEnabled = false;
    const { x, y, width, height } = view.frame;
    if (!view.eye) pen.drawImage(canvas, x, y, width, height);
    const heightAt = sampler(result.grid, result.grid.height);
    for (let i = 0; view.eye && i < 64 * 64; i++) {
      const [column, row] = [i % 64, Math.floor(i / 64)].map((at) => ((at + 0.5) * side) / 64);
      const [u, v] = [(column + 0.5) / side, (row + 0.5) / side];
      const at = 4 * ((side - 1 - row) * side + column);
      /** @type {Cube} */
      const point = [u, v, heightAt(u, v)];
      pen.fillStyle = css([...image.data.subarray(at, at + 3)]);
      pen.globalAlpha = (0.78 * image.data[at + 3]) / 255;
      if (!view.hidden(point)) disc(pen, ...view.screen(point), 2.6);
    }
    pen.restore();
  }
}
