// The controls beside the picture: the surface's sliders, the common rate, and a row for each run.
import { slider } from "./controls.js";
import { h } from "./dom.js";
import { Row } from "./row.js";

export class Panel {
  /** @type {Row[]} */
  rows = [];
  /** @type {({name: string} & ReturnType<typeof slider>)[]} */
  shapers = [];
  rowList = h("div", { class: "rows" });
  shaperList = h("div", { class: "shapers" });
  /** What the rows and the surface's sliders were built for. */
  built = { rows: "", shapers: "" };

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
    this.scale.range.name = "lr";
    this.scale.element.classList.add("common");
    const rules = Object.entries(fixtures.rules);
    this.adder = h(
      "select",
      { "aria-label": "Add an optimizer", onchange: () => this.#add(this.adder.value) },
      h("option", { value: "", hidden: "" }, "+ Add"),
      ...rules.map(([value, { label }]) => h("option", { value }, label)),
    );
    const common = h("div", { class: "head" }, this.scale.element, this.adder);
    this.element = h("div", { class: "panel" }, common, this.rowList, this.shaperList);
  }

  /** @param {string} rule */
  #add(rule) {
    const { runs } = this.editor.scene();
    const { settings } = this.fixtures.rules[rule];
    const defaults = Object.entries(settings).map(([k, v]) => [k, v.default]);
    const like = runs.findLast((run) => run.rule === rule);
    // A second run of a rule starts at half the rate, or its path would hide under the first's.
    const lr = like ? Math.max(like.lr / 2, settings.lr.limits[0]) : runs[0].lr;
    this.adder.value = "";
    this.editor.commit("runs", [
      ...runs,
      { ...Object.fromEntries(defaults), ...like, rule, lr, on: true },
    ]);
    this.rows.at(-1)?.unfold(true);
  }

  /** @type {(scene: Scene, terrain: Terrain, looks: Look[]) => void} */
  showSettings(scene, terrain, looks) {
    const rows = JSON.stringify([looks, terrain.axes]);
    if (rows !== this.built.rows) {
      const folded = () => {
        this.editor.wantInner(this.rows.some((row) => row.open));
        this.redraw();
      };
      this.rows = looks.map(
        (look, i) => new Row(this.editor, i, look, this.fixtures, terrain.axes, folded),
      );
      this.rowList.replaceChildren(...this.rows.map((row) => row.element));
    }
    const shapers = JSON.stringify(terrain.settings);
    if (shapers !== this.built.shapers) {
      this.shapers = Object.entries(terrain.settings).map(([name, setting]) => ({
        name,
        ...slider(this.editor, `settings.${name}`, setting.label, setting),
      }));
      this.shaperList.replaceChildren(...this.shapers.map(({ element }) => element));
    }
    this.built = { rows, shapers };
    this.adder.disabled = scene.runs.length >= this.fixtures.mostRuns;
    this.scale.show(scene.rate_scale);
    for (const row of this.rows) row.showSettings(scene);
    for (const { name, show } of this.shapers)
      if (name in scene.settings) show(scene.settings[name]);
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
