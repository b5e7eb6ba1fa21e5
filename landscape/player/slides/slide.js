// What a lesson or a lecture adds to the stage: its words, its few controls, and a question.

import { Knobs } from "../controls/knobs.js";
import { changes, h, iconButton, write } from "../dom.js";

export class Slide {
  options = h("div", { class: "options" });
  answer = h("p", { class: "answer", role: "status" });
  /** The option that was picked, or −1. */
  guess = -1;
  changed = changes();

  /**
   * @param {Editor} editor
   * @param {SlideData} data
   * @param {() => void} revealed
   */
  constructor(editor, data, revealed) {
    const { words, question, title, text, equation } = data;
    this.editor = editor;
    this.data = data;
    this.revealed = revealed;
    this.unanswered = Boolean(question);
    this.knobs = new Knobs(editor);
    this.full = h("a", { target: "_blank" }, words.open);
    const back = iconButton("back", words.previous, () => this.turn(-1));
    const on = iconButton("forward", words.next, () => this.turn(1));
    [back.disabled, on.disabled] = [!data.before, !data.after && !question];
    const place = h("span", {}, `${data.index + 1} / ${data.count}`);
    this.element = h(
      "header",
      { class: "slide", lang: data.language },
      h(
        "div",
        { class: "head" },
        ...(data.before || data.after ? [h("nav", {}, back, place, on)] : []),
        h("h2", {}, title),
        h("span", { class: "course" }, data.course),
      ),
      h("div", { class: "words" }, h("p", {}, text), h("p", { class: "equation" }, equation)),
    );
    const { actions, choices, sliders } = this.knobs;
    const asked = h("div", { class: "question" }, h("b", {}, question?.text ?? ""), this.options);
    this.panel = h(
      "div",
      { class: "ask", lang: data.language },
      ...(question ? [asked, this.answer] : []),
      h("div", { class: "knobs" }, actions, choices, sliders.element),
      ...(data.note ? [h("p", { class: "recording" }, data.note)] : []),
    );
  }

  /** Going on from a question first reveals its answer. @param {number} by */
  turn(by) {
    if (by > 0 && this.unanswered) this.#reveal(-1);
    else if (by > 0 ? this.data.after : this.data.before) this.editor.turn(by);
  }

  show() {
    const { sliders, choices, actions, question, open, words } = this.data;
    this.knobs.show(sliders, choices, actions);
    if (open) this.full.href = open;
    if (!question || !this.changed(JSON.stringify(question), this.unanswered)) return;
    const buttons = question.options.map((text, i) => {
      const mark = this.unanswered ? "" : i === question.right ? "right" : "other";
      const button = h("button", { class: mark, onclick: () => this.#reveal(i) }, text);
      button.classList.toggle("wrong", mark === "other" && i === this.guess);
      button.disabled = !this.unanswered;
      return button;
    });
    const plain = h("button", { class: "lead", onclick: () => this.#reveal(-1) }, words.reveal);
    this.options.replaceChildren(...buttons, ...(this.unanswered ? [plain] : []));
    write(this.answer, this.unanswered ? "" : question.answer);
  }

  /** @param {number} guess */
  #reveal(guess) {
    [this.guess, this.unanswered] = [guess, false];
    this.revealed();
  }
}
