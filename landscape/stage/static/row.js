// One optimizer's row: its switch, rate and verdict, and folded beneath them its inner workings.
import { slider } from "./controls.js";
import { h, iconButton, write } from "./dom.js";
import { number } from "./numbers.js";

export class Row {
  verdict = h("p", { class: "verdict" });
  equations = h("div", { class: "equations" });
  caption = h("th", { scope: "col" });
  open = false;

  /**
   * @param {Editor} editor
   * @param {number} index
   * @param {Look} look
   * @param {Fixtures} fixtures
   * @param {string[]} axes
   * @param {() => void} folded called when the row opens or closes
   */
  constructor(editor, index, look, fixtures, axes, folded) {
    const { runs } = editor.scene();
    const path = `runs.${index}`;
    this.index = index;
    this.rule = fixtures.rules[runs[index].rule];
    this.toggle = h("input", {
      type: "checkbox",
      onchange: () => editor.commit(`${path}.on`, this.toggle.checked),
    });
    this.sliders = Object.entries(this.rule.settings).map(([name, setting]) => {
      const factor = name === "lr" ? () => editor.scene().rate_scale : undefined;
      const title = `${look.label} ${setting.label}`;
      return { name, ...slider(editor, `${path}.${name}`, title, setting, factor) };
    });
    const [rate, ...others] = this.sliders.map(({ element }) => element);

    const symbols = { path: "θ", gradient: "g", ...this.rule.shows, step: "Δθ" };
    this.cells = Object.entries(symbols).map(([name, symbol]) => {
      const cells = [h("td"), h("td")];
      return { name, cells, element: h("tr", {}, h("th", { scope: "row" }, symbol), ...cells) };
    });
    const head = h("tr", {}, this.caption, ...axes.map((axis) => h("th", { scope: "col" }, axis)));

    /** @type {(text: string, enabled: boolean, change: (runs: Entrant[]) => Entrant[]) => Node} */
    const action = (text, enabled, change) =>
      Object.assign(
        h("button", { onclick: () => editor.commit("runs", change(editor.scene().runs)) }, text),
        {
          disabled: !enabled,
        },
      );
    const details = h(
      "div",
      { class: "details", hidden: "" },
      ...others,
      this.equations,
      h("table", {}, head, ...this.cells.map(({ element }) => element)),
      h(
        "div",
        { class: "actions" },
        action("Add a copy", runs.length < fixtures.mostRuns, (all) => [
          ...all,
          { ...all[index], on: true },
        ]),
        action("Remove", runs.length > 1, (all) => all.filter((_, i) => i !== index)),
      ),
    );
    const fold = iconButton("fold", `${look.label} settings and state`, () => {
      this.open = !this.open;
      details.hidden = !this.open;
      fold.ariaExpanded = String(this.open);
      folded();
      if (this.open) this.element.scrollIntoView({ block: "nearest" });
    });
    fold.ariaExpanded = "false";
    const name = h("label", { class: look.dash.length ? "dashed" : "" }, this.toggle, look.label);
    this.element = h(
      "div",
      { class: "row", style: `--run: ${look.color}`, "data-run": look.label },
      h("div", { class: "head" }, name, rate, fold),
      this.verdict,
      details,
    );
  }

  /** @param {Scene} scene */
  showSettings(scene) {
    const entrant = scene.runs[this.index];
    this.toggle.checked = entrant.on;
    this.element.classList.toggle("off", !entrant.on);
    for (const { name, show } of this.sliders) show(entrant[name]);
    write(this.equations, this.rule.equations[scene.convention].join("\n"));
  }

  /** @type {(run: Run | undefined, step: number) => void} */
  showRun(run, step) {
    write(this.verdict, run?.verdict ?? "");
    this.verdict.dataset.kind = run?.kind ?? "";
    if (!this.open) return;
    write(this.caption, `t = ${step}`);
    for (const { name, cells } of this.cells) {
      const values = name === "path" ? run?.path : run?.inner?.[name];
      cells.forEach((cell, axis) => {
        const value = values?.[2 * step + axis];
        write(cell, value === undefined ? "–" : number(value, 4));
      });
    }
  }
}
