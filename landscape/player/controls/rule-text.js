import { changes, h, write } from "../dom.js";
import { tr } from "../language.js";
import { isTyped, ruleOf } from "../rules.js";

/** A typed rule's lines, or a button that opens a built-in rule as such. Only the app reads them. */
export class RuleText {
  box = h("textarea", {
    "aria-label": tr("The rule's lines"),
    spellcheck: "false",
    autocapitalize: "off",
  });
  note = h("p", { class: "caption", role: "status" });
  changed = changes();

  /** @param {Editor} editor */
  constructor(editor) {
    this.editor = editor;
    this.index = 0;
    /** @param {string | null} text */
    const send = (text) => editor.request({ kind: "rule", run: this.index, text });
    this.box.onchange = () => send(this.box.value.trim().replace(/;?[ \t]*\n/g, "\n"));
    this.box.oninput = () => this.#fit();
    this.box.onkeydown = ({ key, ctrlKey, metaKey }) =>
      key === "Enter" && (ctrlKey || metaKey) ? this.box.blur() : undefined;
    // Leaving the box applies it, so the button has only to be there to click.
    this.form = h(
      "div",
      {},
      this.box,
      h("div", { class: "head" }, h("button", {}, tr("Apply")), this.note),
    );
    this.opener = h("button", { onclick: () => send(null) }, tr("Edit as text"));
    this.element = h("div", { class: "rule-text" }, this.form, this.opener);
  }

  #fit() {
    this.box.rows = Math.min(this.box.value.split("\n").length, 12);
  }

  /** @type {(index: number, rule: string) => void} */
  show(index, rule) {
    const { source, state } = this.editor;
    const mistake = state.ruleMistake?.[0] === index ? state.ruleMistake : null;
    this.index = index;
    this.element.hidden = !source.computes;
    this.form.hidden = !isTyped(rule);
    this.opener.hidden = !ruleOf(state.layout, rule).editable;
    if (!this.changed(index, rule, String(mistake))) return;
    this.box.value = mistake?.[1] ?? (rule.includes("\n") ? rule : rule.replace(/;\s*/g, "\n"));
    this.#fit();
    const hint = tr(
      "It knows g, θ (theta), η (lr) and t. What you set is kept, from 0. Other names become sliders.",
    );
    const { settings, reading } = ruleOf(state.layout, rule);
    const unrated = tr("It has no learning rate, so a schedule changes nothing.");
    write(this.note, mistake?.[2] ?? (reading || (settings.lr ? hint : unrated)));
    this.note.classList.toggle("mistake", Boolean(mistake));
    if (typeof mistake?.[3] !== "number") return;
    this.box.focus();
    this.box.setSelectionRange(mistake[3], mistake[3] + 1);
  }
}
