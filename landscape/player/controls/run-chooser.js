import { h } from "../dom.js";
import { tr } from "../language.js";
import { ruleOf } from "../rules.js";
import { defaults } from "../scene/links.js";
import { focusOf } from "../tapes/live.js";
import { RuleText } from "./rule-text.js";
import { Sliders } from "./sliders.js";

/** Picks the one run that a page is about, and offers its settings and its verdict. */
export class RunChooser {
  verdict = h("p", { class: "summary" });
  built = "";

  /**
   * @param {Editor} editor
   * @param {PageLayout} layout
   */
  constructor(editor, layout) {
    this.layout = layout;
    this.text = new RuleText(editor);
    this.text.opener.remove();
    this.sliders = new Sliders(editor);
    this.select = h("select", {
      "aria-label": tr("Optimizer"),
      onchange: () => {
        const [kind, value] = this.select.value.split(":");
        const { runs } = editor.scene();
        if (kind === "add") addRun(editor, layout, value);
        else if (!runs[Number(value)].on) editor.commit(`runs.${value}.on`, true);
        editor.commit("focus", kind === "add" ? runs.length : Number(value));
      },
    });
    this.element = h(
      "div",
      { class: "chooser" },
      h("div", { class: "head" }, this.select, this.verdict),
      this.text.element,
      this.sliders.element,
    );
  }

  /**
   * It follows the scene as edited, since that one's result may be a long time coming.
   * @type {(shown: Shown, looks: RunLook[], sliders: Record<string, Setting>) => void}
   */
  show({ scene, result: { runs }, layout: { mostRuns } }, looks, sliders) {
    const focus = focusOf(scene);
    const wanted = JSON.stringify(looks);
    if (wanted !== this.built) {
      this.built = wanted;
      const absent = Object.entries(this.layout.rules).filter(
        ([name]) => !scene.runs.some(({ rule }) => rule === name),
      );
      const more = absent.map(([name, { label }]) => h("option", { value: `add:${name}` }, label));
      this.select.replaceChildren(
        ...looks.map(({ label }, i) => h("option", { value: `run:${i}` }, label)),
        ...(looks.length < mostRuns ? [h("optgroup", { label: tr("Add") }, ...more)] : []),
      );
    }
    this.select.value = `run:${focus}`;
    this.verdict.textContent = runs.find(({ index }) => index === focus)?.verdict ?? "";
    this.text.element.hidden = true;
    if (focus === null) return this.sliders.show(sliders);
    this.element.style.setProperty("--run", looks[focus].color);
    const own = Object.entries(ruleOf(this.layout, scene.runs[focus].rule).settings);
    this.text.show(focus, scene.runs[focus].rule);
    const paths = Object.fromEntries(
      own.map(([name, setting]) => [`runs.${focus}.${name}`, setting]),
    );
    this.sliders.show({ ...paths, ...sliders });
  }
}

/**
 * Adds a run at a rate that makes it visible beside the others.
 * @type {(editor: Editor, layout: PageLayout, rule: string) => void}
 */
export function addRun(editor, layout, rule) {
  const { runs } = editor.scene();
  if (rule === "own") return void editor.request({ kind: "rule", run: runs.length });
  const { settings } = layout.rules[rule];
  const usual = defaults(settings);
  const like = runs.findLast((run) => run.rule === rule);
  // Rates carry over between rules whose defaults agree; Newton's is a share of its own step.
  const peer = runs.find((run) => ruleOf(layout, run.rule).settings.lr?.default === usual.lr);
  // A second run of a rule starts at half the rate, or its path would hide under the first's.
  const lr = like ? Math.max(like.lr / 2, settings.lr.limits[0]) : (peer ?? usual).lr;
  editor.commit("runs", [
    ...runs,
    Object.assign({ rule, on: true }, usual, like, { lr, on: true }),
  ]);
}
