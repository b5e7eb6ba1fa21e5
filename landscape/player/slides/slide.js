// What a lesson or a lecture adds to the stage: its words, its few controls, and a question or a goal.

import { ControlGroup } from "../controls/side-controls.js";
import { changes, h, iconButton, presenting, rename, watchSize, write } from "../dom.js";
import { joined, language, tr, translated } from "../language.js";
import { isLike } from "../scene/links.js";
import { labelsOf } from "../theme.js";
import { ExerciseList } from "./exercise-list.js";
import { GoalPanel } from "./goal-panel.js";
import { standardQuestion } from "./question.js";
import { chosenControls, possibleControls } from "./slide-controls.js";
import { typeset } from "./typesetting.js";

export class Slide {
  element = h("header", { class: "slide" });
  asked = h("b");
  options = h("div", { class: "options" });
  question = h("div", { class: "question" }, this.asked, this.options);
  answer = h("p", { class: "answer", role: "status" });
  note = h("p", { class: "recording" });
  unanswered = false;
  /** The option that was picked, or −1. */
  guess = -1;
  /** The scene of which it was picked. @type {Scene | null} */
  #guessed = null;
  goal = new GoalPanel();
  reset = h("button", { class: "again", onclick: () => this.editor.shell.resetSlide() });
  changed = { words: changes(), question: changes() };

  /**
   * @param {Editor} editor
   * @param {SlideState} data
   * @param {() => void} revealed
   */
  constructor(editor, data, revealed) {
    this.editor = editor;
    this.data = data;
    this.revealed = revealed;
    this.controls = new ControlGroup(editor);
    const knobs = h("div", { class: "knobs" }, ...this.controls.elements);
    this.list = new ExerciseList(editor.shell);
    this.panel = h(
      "div",
      { class: "ask" },
      this.question,
      this.answer,
      knobs,
      this.goal.element,
      this.note,
    );
    this.back = iconButton("back", "", () => this.turn(-1));
    this.on = iconButton("forward", "", () => this.turn(1));
    this.parts = [
      h("span"),
      h("h2"),
      h("span", { class: "course" }),
      h("div", { class: "notes typeset" }),
      h("div", { class: "equation typeset" }),
    ];
    const [place, title, course, text, equation] = this.parts;
    this.rest = h("button", {
      class: "rest",
      hidden: "",
      onclick: () => this.#pageNote(1) || text.scrollTo(0, 0),
    });
    text.onscroll = () => this.#countPages();
    watchSize(text, () => this.#countPages());
    this.nav = h("nav", {}, this.back, place, this.on);
    this.element.append(
      h("div", { class: "head" }, this.nav, title, course),
      h("div", { class: "words" }, text, this.rest, equation),
    );
  }

  /** @type {(data: SlideState, turned: boolean) => void} */
  follow(data, turned) {
    const { question, before, after } = data;
    this.data = data;
    // Whoever is editing a slide needs to see its result.
    const asking = Boolean(question) && (!data.editable || presenting());
    this.unanswered = asking && (turned ? data.guess === undefined : this.unanswered);
    if (turned) [this.guess, this.#guessed] = [data.guess ?? -1, this.editor.scene()];
    if (turned) this.goal.showHint(false);
    this.list.show(data);
    write(this.reset, tr("Reset"));
    if (data.goal && this.reset.parentNode !== this.goal.buttons)
      this.goal.buttons.append(this.reset);
    if (!data.goal && this.parts[1].nextSibling !== this.reset) this.parts[1].after(this.reset);
    const texts = [`${data.index + 1} / ${data.count}`, data.title, data.course];
    for (const [i, text] of texts.entries()) write(this.parts[i], text);
    const loaded = () => {
      this.#countPages();
      this.editor.refresh();
    };
    for (const [i, text] of [data.notes, data.equation].entries())
      typeset(this.parts[3 + i], text, Boolean(data.plain), loaded);
    this.element.classList.toggle("editable", data.editable && !presenting());
    if (turned) this.parts[3].scrollTop = 0;
    write(this.note, data.note);
    rename(this.back, tr("Previous"));
    rename(this.on, tr("Next"));
    // A lecture that was never told its language says English, whatever it is written in.
    this.element.lang = this.panel.lang = data.language === "en" ? language : data.language;
    this.nav.hidden = !before && !after;
    this.question.hidden = this.answer.hidden = !question;
    this.note.hidden = !data.note;
    this.#countPages();
  }

  /** Says what is wrong with each formula that cannot be typeset. */
  get mistakes() {
    const bad = [this.element, this.goal.hint].flatMap((part) => [
      ...part.querySelectorAll(".bad-formula"),
    ]);
    return bad.map((one) =>
      tr("The formula {source} cannot be read: {reason}", {
        source: String(one.textContent).slice(0, 40),
        reason: String(one.getAttribute("title")),
      }),
    );
  }

  get #isChoice() {
    return this.data.question?.kind === "choice";
  }

  get hidesResult() {
    return this.unanswered && (!this.#isChoice || Boolean(this.data.question?.hides_result));
  }

  /** A student who passes over a multiple-choice question may want to come back to it. */
  get #revealable() {
    return this.unanswered && (!this.#isChoice || presenting());
  }

  /** Pages of text alone overlap, so that a line or a matrix that one cuts is whole on the next. */
  get #pageStep() {
    return this.parts[3].clientHeight * (this.element.closest(".stage.empty") ? 0.75 : 1);
  }

  #countPages() {
    const { scrollTop, scrollHeight, clientHeight } = this.parts[3];
    const [page, pages] = [scrollTop, scrollHeight - clientHeight].map(
      (to) => 1 + Math.ceil((to - 6) / this.#pageStep),
    );
    this.rest.hidden = !(pages > 1);
    write(this.rest, pages > 1 ? `${page} / ${pages} ▾` : "");
    rename(this.rest, tr("More of the note"));
    this.on.disabled = !this.data.after && !this.#revealable && !(page < pages);
    this.back.disabled = !this.data.before && !scrollTop;
  }

  /** Says whether the note had more that way. @param {number} by */
  #pageNote(by) {
    const text = this.parts[3];
    const before = text.scrollTop;
    if (!this.rest.hidden) text.scrollTop += by * this.#pageStep;
    return Math.abs(text.scrollTop - before) > 6;
  }

  remove() {
    this.element.remove();
    this.panel.remove();
    this.list.element.remove();
  }

  /** Going on first shows the rest of a long note, and then reveals any answer. @param {number} by */
  turn(by) {
    const turning = this.editor.shell.entering;
    if (!turning && this.#pageNote(by)) return;
    if (by > 0 && this.#revealable && !turning) this.#reveal(-1);
    else if (turning || (by > 0 ? this.data.after : this.data.before)) this.editor.shell.turn(by);
  }

  /** @param {Shown} shown */
  show({ result, scene, layout }) {
    const { controls, question, goal, editable, scene: own } = this.data;
    const labels = labelsOf(scene.runs ?? [], layout);
    const possible = controls && possibleControls(this.editor.state, scene, labels);
    this.controls.show(possible && chosenControls(controls, possible));
    this.goal.show(this.data, result, this.editor.live);
    const touched = goal || !isLike(scene, own) || (question && !this.unanswered);
    this.reset.hidden = !touched || !this.editor.shell.canReset || (editable && !presenting());
    if (question) this.#ask(question, result, scene, labels);
  }

  /** @type {(question: Record<string, any>, result: Result, scene: Scene, labels: string[]) => void} */
  #ask(question, result, scene, labels) {
    // Its own words are known to be true of one scene only, and the mark is of the scene as it is.
    const [{ kind, text, answer }, own] = [question, this.data.scene];
    const written = question.written_for || own;
    const holds = this.#isChoice || isLike(scene, written);
    write(this.asked, (holds && text) || standardQuestion(kind, scene, labels));
    const marked = isLike(result.scene, scene) ? result.answers[kind] : undefined;
    /** @type {Answer} */
    const [options, right] = this.#isChoice
      ? [question.options ?? [], question.right ?? 0]
      : translated(marked ?? [[], null]);
    if (!this.#isChoice && !isLike(scene, this.#guessed ?? scene)) this.guess = -1;
    const before = answer && isLike(own, written) && !this.data.editable;
    const said = holds ? answer : before ? tr("Before your change: {answer}", { answer }) : "";
    const { first = this.guess } = this.data;
    const again = this.#isChoice && first !== this.guess && !presenting();
    const counts = again
      ? tr("Only your first answer counts, and it was “{option}”.", { option: options[first] })
      : "";
    write(this.answer, joined([this.unanswered ? "" : said, counts]));
    const state = [right, this.unanswered, this.#revealable, this.guess, language];
    if (!this.changed.question(String(options), ...state)) return;
    this.options.classList.toggle("own", this.#isChoice);
    const buttons = options.map((text, i) => {
      const mark = this.unanswered || right === null ? "" : i === right ? "right" : "other";
      const button = h("button", { class: mark, onclick: () => this.#reveal(i) }, text);
      button.classList.toggle("wrong", mark === "other" && i === this.guess);
      button.disabled = !this.unanswered;
      return button;
    });
    const plain = h("button", { class: "lead", onclick: () => this.#reveal(-1) }, tr("Reveal"));
    this.options.replaceChildren(...buttons, ...(this.#revealable ? [plain] : []));
    this.#countPages();
  }

  /** @param {number} guess */
  #reveal(guess) {
    [this.guess, this.#guessed, this.unanswered] = [guess, this.editor.scene(), false];
    this.revealed();
  }
}
