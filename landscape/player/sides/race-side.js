// Beside the race: a row for each run, the other sliders, and the curves.
import { runCharts } from "../charts/charts.js";
import { RunList } from "../controls/run-list.js";
import { Sliders } from "../controls/sliders.js";
import { h, write } from "../dom.js";

/** @implements {Side} */
export class RaceSide {
  swarm = h("p", { class: "caption" });

  /**
   * @param {Editor} editor
   * @param {Fixtures} fixtures
   * @param {() => void} redraw
   */
  constructor(editor, fixtures, redraw) {
    this.runList = new RunList(editor, fixtures, redraw);
    this.sliders = new Sliders(editor);
    this.charts = runCharts(redraw, (show) => show.result.runs);
    this.element = h(
      "div",
      { class: "side" },
      h("div", { class: "panel" }, ...this.runList.elements, this.sliders.element, this.swarm),
      h("div", { class: "charts" }, ...this.charts.map(({ element }) => element)),
    );
  }

  /** @type {Side["showSettings"]} */
  showSettings({ scene, result, looks }, edited) {
    this.runList.showSettings(scene, edited, result.grid.axes);
    this.sliders.show(result.sliders);
    const ends = result.swarm?.tally.slice(0, 3).map(({ share, name }) => `${share} ${name}`);
    const { particles } = result.scene;
    const who = `${particles} particles of ${looks[result.focus ?? 0].label}`;
    write(this.swarm, ends?.length ? `Where ${who} end: ${ends.join("; ")}.` : "");
  }

  /** @type {Side["draw"]} */
  draw(show, time) {
    for (const chart of this.charts) chart.draw(show, time);
    this.runList.showRuns(show.result, Math.floor(time));
  }
}
