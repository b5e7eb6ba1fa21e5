// Beside the race: a row for each run, the other sliders, and the curves.
import { runCharts } from "../charts/charts.js";
import { Roster } from "../controls/roster.js";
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
    this.roster = new Roster(editor, fixtures, redraw);
    this.sliders = new Sliders(editor);
    this.charts = runCharts(redraw, (show) => show.result.runs);
    this.element = h(
      "div",
      { class: "side" },
      h("div", { class: "panel" }, ...this.roster.elements, this.sliders.element, this.swarm),
      h("div", { class: "charts" }, ...this.charts.map(({ element }) => element)),
    );
  }

  /** @type {Side["showSettings"]} */
  showSettings({ scene, result, looks }, edited) {
    this.roster.showSettings(scene, edited, result.terrain.axes);
    this.sliders.show(result.sliders);
    const ends = result.swarm?.tally.slice(0, 3).map(({ share, name }) => `${share} ${name}`);
    const { particles } = result.scene;
    const who = `${particles} particles of ${looks[result.focus ?? 0].label}`;
    write(this.swarm, ends?.length ? `Where ${who} end: ${ends.join("; ")}.` : "");
  }

  /** @type {Side["draw"]} */
  draw(show, time) {
    for (const chart of this.charts) chart.draw(show, time);
    this.roster.showRuns(show.result, Math.floor(time));
  }
}
