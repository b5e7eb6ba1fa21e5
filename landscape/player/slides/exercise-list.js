// Beneath a slide: which of its deck's exercises are done and the code to hand in, or at a lesson's
// end the exercises that practise it.

import { changes, copyFrom, h, write } from "../dom.js";
import { language, tr } from "../language.js";
import { link } from "../shell/navigation.js";

export class ExerciseList {
  element = h("div", { class: "exercises" });
  code = h("input", { class: "code-box", readonly: "", onfocus: () => this.code.select() });
  said = h("small", { role: "status" });
  #changed = changes();

  /** @param {Shell} shell */
  constructor(shell) {
    this.shell = shell;
  }

  /** @param {SlideState} slide */
  show({ exercises, practice, code, index }) {
    const { shell } = this;
    if (!this.#changed(JSON.stringify([exercises, practice]), code, index, language)) return;
    const course = shell.linkTo("exercises");
    const links = (practice ?? []).map(({ step, title, mark }) =>
      link(
        shell,
        `${course}${course?.includes("?") ? "&" : "?"}step=${step}`,
        title,
        mark === "done" ? " ✓" : "",
      ),
    );
    if (practice && course) {
      const all = link(shell, course, tr("All the exercises"));
      return this.element.replaceChildren(
        h("b", {}, tr("Now try it:")),
        ...(links.length ? links : [all]),
      );
    }
    const buttons = exercises.map(({ step, title, mark }) => {
      const state = { done: tr("solved"), wrong: tr("answered wrongly"), "": tr("not solved") }[
        mark
      ];
      const onclick = () => shell.showSlide(step - 1);
      const button = h(
        "button",
        { class: mark, title, onclick, "aria-label": `${step}. ${title}: ${state}` },
        String(step),
      );
      return Object.assign(button, { ariaCurrent: step === index + 1 ? "step" : null });
    });
    const counts = {
      done: exercises.filter(({ mark }) => mark === "done").length,
      count: exercises.length,
    };
    write(this.said, tr("{done} of {count} solved", counts));
    Object.assign(this.code, { value: code, hidden: true, ariaLabel: tr("Your code") });
    const copy = h(
      "button",
      { class: "hand-in", onclick: () => this.#copy() },
      tr("Copy my answers"),
    );
    const parts = [h("div", { class: "steps" }, ...buttons), copy, this.said, this.code];
    this.element.replaceChildren(...(exercises.length ? parts : []));
  }

  #copy() {
    this.code.hidden = false;
    const copied = copyFrom(this.code);
    this.code.scrollIntoView({ block: "nearest" });
    write(
      this.said,
      copied ? tr("Copied. Paste it where you hand in.") : tr("Copy this code, and hand it in."),
    );
  }
}
