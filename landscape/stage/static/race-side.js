// Beside the race: the common rate, a row for each run, the other sliders, and the curves.
import { runCharts } from "./charts.js";
import { addRun } from "./chooser.js";
import { slider } from "./controls.js";
import { h, write } from "./dom.js";
import { Row } from "./row.js";
import { Sliders } from "./sliders.js";

/** @implements {Side} */
export class RaceSide {
  /** @type {Row[]} */
  rows = [];
  rowList = h("div", { class: "rows" });
  swarm = h("p", { class: "caption" });
  built = "";

  /**
   * @param {Editor} editor
   * @param {Fixtures} fixtures
   * @param {() => void} redraw
   */
  constructor(editor, fixtures, redraw) {
    this.editor = editor;
    this.fixtures = fixtures;
    this.redraw = redraw;
    this.scale = slider(editor, "rate_scale", "All rates times", fixtures.rateScale);
    this.scale.input.name = "lr";
    this.scale.element.classList.add("common");
    this.sliders = new Sliders(editor);
    const add = () => {
      addRun(editor, fixtures.rules, this.adder.value);
      this.adder.value = "";
      this.rows.at(-1)?.unfold(true);
    };
    this.adder = h(
      "select",
      { "aria-label": "Add an optimizer", onchange: add },
      h("option", { value: "", hidden: "" }, "+ Add"),
      ...Object.entries(fixtures.rules).map(([value, { label }]) => h("option", { value }, label)),
    );

    this.charts = runCharts(redraw, (show) => show.result.runs);
    const common = h("div", { class: "head" }, this.scale.element, this.adder);
    this.element = h(
      "div",
      { class: "side" },
      h("div", { class: "panel" }, common, this.rowList, this.sliders.element, this.swarm),
      h("div", { class: "charts" }, ...this.charts.map(({ element }) => element)),
    );
  }

  /** @type {Side["showSettings"]} */
  showSettings({ scene, result, looks }, edited) {
    const { axes } = result.terrain;
    const wanted = JSON.stringify([edited, axes]);
    if (wanted !== this.built) {
      this.built = wanted;
      const folded = () => {
        this.editor.wantInner(this.rows.some((row) => row.open));
        this.redraw();
      };
      this.rows = edited.map(
        (look, i) => new Row(this.editor, i, look, this.fixtures, axes, folded),
      );
      this.rowList.replaceChildren(...this.rows.map((row) => row.element));
    }
    this.adder.disabled = scene.runs.length >= this.fixtures.mostRuns;
    this.scale.show();
    for (const row of this.rows) row.showSettings(scene);
    this.sliders.show(result.sliders);
    const ends = result.swarm?.tally.slice(0, 3).map(({ share, name }) => `${share} ${name}`);
    const { particles } = result.scene;
    const who = `${particles} particles of ${looks[result.focus ?? 0].label}`;
    write(this.swarm, ends ? `Where ${who} end: ${ends.join("; ")}.` : "");
  }

  /** @type {Side["draw"]} */
  draw(show, time) {
    const { runs, scene } = show.result;
    // Just after a run is added or removed, the result still counts the rows the old way.
    const aligned = scene.runs.length === this.rows.length;
    for (const row of this.rows) {
      const run = aligned ? runs.find(({ index }) => index === row.index) : undefined;
      row.showRun(run, Math.floor(time));
    }
    for (const chart of this.charts) chart.draw(show, time);
  }
}
