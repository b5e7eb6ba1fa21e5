// One optimizer's row: its switch, rate and verdict, and folded beneath them its inner workings.

import { h, iconButton, write } from "../dom.js";
import { explanationOf } from "../glossary.js";
import { tr } from "../language.js";
import { number } from "../numbers.js";
import { isTyped, ruleOf } from "../rules.js";
import { inForce, inSymbols, switchesOf } from "./equations.js";
import { RuleText } from "./rule-text.js";
import { slider } from "./slider.js";

export class RunRow {
  verdict = h("span", { class: "verdict" });
  /** The folded settings in which it differs from another run of the same rule. */
  contrast = h("b");
  /** Stands in for the rate's slider where controls are hidden. */
  rate = h("span", { class: "rate" });
  equations = h("div", { class: "equations" });
  caption = h("th", { scope: "col" });
  open = false;

  /**
   * @param {Editor} editor
   * @param {number} index
   * @param {RunLook} look
   * @param {PageLayout} layout
   * @param {string[]} axes
   * @param {() => void} folded called when the row opens or closes
   */
  constructor(editor, index, look, layout, axes, folded) {
    const { runs } = editor.scene();
    const path = `runs.${index}`;
    this.index = index;
    this.rule = ruleOf(layout, runs[index].rule);
    this.text = new RuleText(editor);
    this.equations.hidden = isTyped(runs[index].rule) && editor.source.computes;
    this.toggle = h("input", {
      type: "checkbox",
      onchange: () => editor.commit(`${path}.on`, this.toggle.checked),
    });
    this.sliders = Object.entries(this.rule.settings).map(([name, setting]) =>
      slider(
        editor,
        `${path}.${name}`,
        `${look.label} ${setting.label}`,
        name === "lr" ? { ...setting, label: setting.symbol } : setting,
      ),
    );
    const rest = this.sliders.map(({ element }) => element);
    const rate = this.rule.settings.lr ? rest.splice(0, 1) : [];

    const symbols = { path: "θ", gradient: "g", ...this.rule.shows, step: "Δθ" };
    if ("rate" in symbols) symbols.rate = tr("rate");
    this.cells = Object.entries(symbols).map(([name, symbol]) => {
      const cells = [h("td"), h("td")];
      return { name, cells, element: h("tr", {}, h("th", { scope: "row" }, symbol), ...cells) };
    });
    const head = h("tr", {}, this.caption, ...axes.map((axis) => h("th", { scope: "col" }, axis)));

    const others = () => editor.scene().runs.filter((_, i) => i !== index);
    const remove = h("button", { onclick: () => editor.commit("runs", others()) }, tr("Remove"));
    remove.disabled = runs.length === 1;
    this.details = h(
      "div",
      { class: "details", hidden: "" },
      h("p", { class: "caption" }, explanationOf(this.rule.label)),
      this.equations,
      this.text.element,
      ...rest,
      ...(axes.length ? [h("table", {}, head, ...this.cells.map(({ element }) => element))] : []),
      remove,
    );
    this.folded = folded;
    this.fold = iconButton("fold", tr("{run} settings and state", { run: look.label }), () =>
      this.unfold(!this.open),
    );
    this.fold.ariaExpanded = "false";
    const name = h(
      "label",
      {},
      this.toggle,
      h("span", { style: underline(look), "data-term": this.rule.label }, look.label),
    );
    const point = (/** @type {number | null} */ at) => () => editor.stage?.pointAt(at);
    this.element = h(
      "div",
      {
        class: "row",
        style: `--run: ${look.color}`,
        "data-run": look.label,
        onpointerenter: point(index),
        onpointerleave: point(null),
      },
      h("div", { class: "head" }, name, ...rate, this.rate, this.fold),
      h("p", { class: "summary" }, this.contrast, this.verdict),
      this.details,
    );
    this.toggle.onfocus = () => this.toggle.matches(":focus-visible") && point(index)();
    this.toggle.onblur = point(null);
  }

  /** @param {boolean} open */
  unfold(open) {
    this.open = open;
    this.details.hidden = !open;
    this.fold.ariaExpanded = String(open);
    this.folded();
    if (open) this.element.scrollIntoView({ block: "nearest" });
  }

  /** @param {Scene} scene */
  showSettings(scene) {
    const own = scene.runs[this.index];
    this.toggle.checked = own.on;
    this.element.classList.toggle("off", !own.on);
    for (const { show } of this.sliders) show();
    this.text.show(this.index, own.rule);
    const twins = scene.runs.filter((run) => run.rule === own.rule);
    const folded = Object.entries(this.rule.settings).filter(
      ([name]) => name !== "lr" && twins.some((twin) => twin[name] !== own[name]),
    );
    const told = folded.map(
      ([name, { label, symbol }]) => `${/^[a-z]*$/.test(symbol) ? label : symbol} ${own[name]}`,
    );
    write(this.contrast, told.map((text) => `${text} · `).join(""));
    const rate = own.lr ? [`η ${number(own.lr * scene.rate_scale)}`] : [];
    write(this.rate, [...rate, ...told].join(" · "));
    const lines = inForce(this.rule, switchesOf(scene, own));
    write(
      this.equations,
      lines.map((line) => [inSymbols(line), line[2]].filter(Boolean).join(", ")).join("\n"),
    );
  }

  /** @type {(run: RunData | undefined, step: number) => void} */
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

/** @type {(look: RunLook) => string} a sample of a dashed line, to run beneath its name */
function underline({ dash }) {
  let at = 0;
  const stops = dash.map((length, i) => {
    at += length + (i % 2 ? -2 : 2);
    return `${i % 2 ? "transparent" : "var(--run)"} 0 ${at}px`;
  });
  return at
    ? `background: repeating-linear-gradient(90deg, ${stops}) bottom / 100% 2px no-repeat`
    : "";
}
