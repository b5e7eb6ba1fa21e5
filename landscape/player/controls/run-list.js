// The common rate, and a row for each run.

import { h } from "../dom.js";
import { tr } from "../language.js";
import { addRun } from "./run-chooser.js";
import { RunRow } from "./run-row.js";
import { slider } from "./slider.js";

export class RunList {
  /** @type {RunRow[]} */
  rows = [];
  rowList = h("div", { class: "rows" });
  built = "";
  /** The row that is about to be built opens. */
  added = false;

  /**
   * @param {Editor} editor
   * @param {PageLayout} layout
   * @param {() => void} redraw
   */
  constructor(editor, layout, redraw) {
    this.editor = editor;
    this.layout = layout;
    this.redraw = redraw;
    this.scale = slider(editor, "rate_scale", tr("All learning rates times"), layout.rateScale);
    this.scale.input.name = "lr";
    this.scale.element.classList.add("common");
    const add = () => {
      addRun(editor, layout, this.adder.value);
      this.adder.value = "";
      this.added = true;
    };
    /** @param {boolean} rare */
    const options = (rare) =>
      Object.entries(layout.rules).flatMap(([value, rule]) =>
        rule.rare === rare ? [h("option", { value }, rule.label)] : [],
      );
    this.adder = h(
      "select",
      { "aria-label": tr("Add an optimizer"), onchange: add },
      h("option", { value: "", hidden: "" }, tr("+ Add")),
      ...options(false),
      ...(editor.source.computes ? [h("option", { value: "own" }, tr("Your own rule"))] : []),
      h("optgroup", { label: tr("More") }, ...options(true)),
    );
    this.elements = [h("div", { class: "head" }, this.scale.element, this.adder), this.rowList];
  }

  /**
   * @param {Scene} scene
   * @param {RunLook[]} edited
   * @param {string[]} axes the parameters whose state an open row shows
   */
  showSettings(scene, edited, axes) {
    const wanted = JSON.stringify([edited, axes, scene.runs.map(({ rule }) => rule)]);
    if (wanted !== this.built) {
      this.built = wanted;
      // A row stays open while its text is edited.
      const same = edited.length === this.rows.length && !this.editor.state.restart;
      const open = this.rows.map((row) => same && row.open);
      this.rows = edited.map(
        (look, i) => new RunRow(this.editor, i, look, this.layout, axes, this.redraw),
      );
      this.rowList.replaceChildren(...this.rows.map((row) => row.element));
      for (const row of this.rows) if (open[row.index]) row.unfold(true);
      if (this.added) this.rows.at(-1)?.unfold(true);
      this.added = false;
    }
    this.adder.disabled = scene.runs.length >= this.layout.mostRuns;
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
