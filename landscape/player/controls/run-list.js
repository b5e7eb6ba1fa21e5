// The common rate, and a row for each run.

import { h } from "../dom.js";
import { slider } from "./controls.js";
import { addRun } from "./run-chooser.js";
import { RunRow } from "./run-row.js";

export class RunList {
  /** @type {RunRow[]} */
  rows = [];
  rowList = h("div", { class: "rows" });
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
    this.elements = [h("div", { class: "head" }, this.scale.element, this.adder), this.rowList];
  }

  /**
   * @param {Scene} scene
   * @param {Look[]} edited
   * @param {string[]} axes the parameters whose state an open row shows
   */
  showSettings(scene, edited, axes) {
    const wanted = JSON.stringify([edited, axes]);
    if (wanted !== this.built) {
      this.built = wanted;
      this.rows = edited.map(
        (look, i) => new RunRow(this.editor, i, look, this.fixtures, axes, this.redraw),
      );
      this.rowList.replaceChildren(...this.rows.map((row) => row.element));
    }
    this.adder.disabled = scene.runs.length >= this.fixtures.mostRuns;
    this.scale.show();
    for (const row of this.rows) row.showSettings(scene);
  }

  /** @type {(result: Result, step: number) => void} */
  showRuns({ runs, scene }, step) {
    // Just after a run is added or removed, the result still counts the rows the old way.
    const aligned = scene.runs.length === this.rows.length;
    for (const row of this.rows) {
      row.showRun(aligned ? runs.find(({ index }) => index === row.index) : undefined, step);
    }
  }
}
