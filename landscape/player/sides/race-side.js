// Beside the race: a row for each run, the other sliders, and the curves.

import { FitPanel } from "../charts/fit-panel.js";
import { chartsFor, RunPanels } from "../charts/run-panels.js";
import { RunList } from "../controls/run-list.js";
import { Sliders } from "../controls/sliders.js";
import { h, write } from "../dom.js";
import { plural, tr, withSemicolons } from "../language.js";
import { describeFit } from "../tapes/fitting.js";

/** @implements {SidePanel} */
export class RaceSide {
  swarm = h("p", { class: "caption" });
  equation = h("p", { class: "best-fit" });

  /**
   * @param {Editor} editor
   * @param {PageLayout} layout
   * @param {() => void} redraw
   */
  constructor(editor, layout, redraw) {
    this.runList = new RunList(editor, layout, redraw);
    this.sliders = new Sliders(editor);
    this.fit = new FitPanel(editor, redraw);
    this.charts = new RunPanels(redraw);
    this.element = h(
      "div",
      { class: "side" },
      h("div", { class: "panel" }, ...this.runList.elements, this.sliders.element, this.swarm),
      this.fit.element,
      this.equation,
      this.charts.element,
    );
  }

  /** @type {SidePanel["parts"]} */
  parts(result, layout) {
    const verdicts = { name: "verdicts", title: tr("Verdicts"), element: this.runList.rowList };
    const points = result.scene.points ? [{ name: "points", title: tr("Points and lines") }] : [];
    return [verdicts, ...points, ...chartsFor(layout, result, result.runs[0])];
  }

  /** @type {SidePanel["showSettings"]} */
  showSettings({ scene, result, controls, looks, focus }, edited) {
    this.runList.showSettings(scene, edited, result.grid.axes);
    this.sliders.show(controls.sliders);
    const ends = result.swarm?.ends.slice(0, 3).map(([share, name]) => `${share} ${name}`);
    const values = { run: looks[focus ?? 0].label, places: withSemicolons(ends ?? []) };
    const said = plural(
      "Where {count} particle of {run} ends: {places}.",
      "Where {count} particles of {run} end: {places}.",
      result.scene.particles,
      values,
    );
    write(this.swarm, ends?.length ? said : "");
  }

  /** @type {SidePanel["draw"]} */
  draw(show, time) {
    const { points } = show.result.scene;
    write(this.equation, points && show.chosen.has("points") ? describeFit(points) : "");
    this.fit.drawFit(show, time);
    this.charts.drawRuns(show, show.result.runs, time);
    this.runList.showRuns(show.result, Math.floor(time));
  }
}
