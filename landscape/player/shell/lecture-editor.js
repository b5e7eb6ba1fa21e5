// Where a visitor edits their own lecture: its slides in the sidebar, and their words under the stage.

import { describe, formOver } from "../controls/form.js";
import { changes, download, h, presenting, write } from "../dom.js";
import { language, plural, tr } from "../language.js";
import { clamp } from "../numbers.js";
import { differences, fieldsOf, isLike, writeLink } from "../scene/links.js";
import { GoalSearch } from "../slides/goal-search.js";
import { focusOf } from "../tapes/live.js";
import { askForExport } from "./commands.js";
import { LectureFile } from "./lecture-file.js";
import { LectureStore, MOST_SLIDES, VERSION } from "./lecture-store.js";
import { merged } from "./merge.js";
import {
  LONGEST_TITLE,
  MOST_CONTROLS,
  MOST_OPTIONS,
  slideFields,
  wordFields,
} from "./slide-fields.js";
import { SlideList } from "./slide-list.js";

/** A table's limit, which is above a lecture's. The server refuses what is over either. */
const MOST_BYTES = 5_000_000;
const { button, group, text } = describe;

/** @type {(one: Scene, other: Scene) => boolean} */
const differ = (one, other) => differences(fieldsOf(one), fieldsOf(other)).length > 0;

const BLANK_QUESTION = { text: "", answer: "", options: [], right: 0, hides_result: false };

/** @param {string} text */
const optionsIn = (text) =>
  text
    .split("\n")
    .map((line) => line.trim())
    .filter(Boolean)
    .slice(0, MOST_OPTIONS);

const emptyLecture = () => ({
  title: tr("Your own lecture"),
  notes: tr(
    "1. On any page, set up a scene, open Share, and add it with a title and notes. A whole lesson can be copied too.\n2. Come back here to edit the slides and put them in order, and press Present.\n3. This browser keeps the lecture. Save it as a file to take it elsewhere.",
  ),
});

export class LectureEditor {
  warning = h("small", { class: "mistake", role: "alert" });
  /** The open slide's. */
  id = "";
  /** The open slide's scene, as this tab last read or kept it. @type {Scene | undefined} */
  #stored;
  /** The same as the player has it, which an older format may spell otherwise. @type {Scene | undefined} */
  #kept;
  /** The lecture that the server is bringing up to the present format. @type {{number: number, lecture: OwnLecture} | null} */
  #upgrading = null;
  #changed = { mode: changes(), words: changes(), outdated: changes(), goal: changes() };
  search = new GoalSearch(() => this.#show());
  /** The open slide's options as they are being typed, blank lines included. */
  #typedOptions = "";

  /**
   * @param {Shell} shell
   * @param {string} routes the path of the server's
   */
  constructor(shell, routes) {
    this.shell = shell;
    this.player = shell.player;
    this.store = new LectureStore(`landscape.lecture ${routes}`, () => this.file.sync());
    this.file = new LectureFile(`${routes}/lecture`, this.store, () => this.#takeUp());
    const move = (/** @type {string} */ id, /** @type {number} */ to) => this.#move(id, to);
    // A picture that a break loses is asked for again, so its request needs no number.
    this.list = new SlideList({ open: (id) => this.open(id), move }, (key, { page, scene }) =>
      shell.source.send([{ kind: "thumbnail", number: 0, key, page, scene }]),
    );
    const form = () =>
      formOver(
        () => this.#values(),
        (path, value) => this.#edit(path, value),
      );
    this.top = form();
    this.rest = form();
    this.words = form();
    this.words.element.classList.add("slide-words");
    this.element = h(
      "div",
      { class: "form lecture", hidden: "" },
      ...[this.warning, this.top.element, this.list.element, this.rest.element],
    );
    this.#changed.mode(presenting());
    addEventListener("storage", ({ key }) => key === this.store.key && this.#takeUp());
    // A page that comes back from the browser's cache has heard of no change.
    addEventListener("pageshow", () => this.#takeUp());
    for (const leaving of ["pagehide", "presenting"])
      addEventListener(leaving, () => this.keepAll());
    addEventListener("beforeunload", (event) => {
      if (this.store.trouble && this.#slides.length) event.preventDefault();
    });
  }

  get #slides() {
    return this.store.lecture.slides;
  }

  get #index() {
    return this.#slides.findIndex(({ id }) => id === this.id);
  }

  /** @returns {OwnSlide | undefined} */
  get #slide() {
    return this.#slides[this.#index];
  }

  get #active() {
    return this.shell.page === "lecture";
  }

  /** @returns {PlacedSlide} */
  get #placed() {
    const [{ title, language }, slides, index] = [this.store.lecture, this.#slides, this.#index];
    const deck = { title, language, slides };
    if (index < 0) return { deck, index: 0, address: "", words: emptyLecture() };
    const ends = { before: index > 0, after: index < slides.length - 1 };
    return { deck, index, ...ends, address: `step=${index + 1}`, editable: true };
  }

  connected() {
    this.list.asked = "";
    this.file.sync(0);
  }

  /** @param {Message} message */
  received({ thumbnail, state }) {
    if (thumbnail) this.list.receive(thumbnail);
    if (thumbnail) this.#show();
    const upgrading = this.#upgrading;
    if (upgrading && upgrading.number <= (state?.acknowledged ?? 0)) {
      this.#upgrading = null;
      if (state?.added) this.#takeUpgraded(upgrading.lecture, JSON.parse(state.added).slides);
    } else if (state?.added) this.add(JSON.parse(state.added));
  }

  /** Has the server respell the slides that an earlier release stored. */
  #upgrade() {
    const { lecture } = this.store;
    const outdated = lecture.slides.filter(({ scene }) => scene.version < VERSION);
    if (!outdated.length || !this.#changed.outdated(String(outdated.map(({ id }) => id)))) return;
    // Text was plain in version 1.
    const slides = lecture.slides.map((one) => ({ plain: outdated.includes(one), ...one }));
    const number = this.player.request({
      kind: "read",
      lecture: this.store.asFile({ ...lecture, slides }),
    });
    this.#upgrading = { number, lecture };
  }

  /** @type {(old: OwnLecture, slides: Omit<OwnSlide, "id">[]) => void} */
  #takeUpgraded(old, slides) {
    const upgraded = { ...old, slides: slides.map((one, i) => ({ ...one, id: old.slides[i].id })) };
    this.store.write((lecture) => merged(old, lecture, upgraded));
    this.file.sync();
    this.#takeUp();
  }

  /** With no step, at the slide that was last open or added. @param {number} step */
  enter(step) {
    this.store.reload();
    this.#openAt(step ? step - 1 : this.#index);
  }

  /** @param {number} by */
  turn(by) {
    this.open(this.#slides[this.#index + by]?.id ?? this.id);
  }

  /** @param {string} id */
  open(id) {
    if (id === this.id) return;
    this.keepAll();
    this.#openAt(this.#slides.findIndex((slide) => slide.id === id));
  }

  /** @param {number} index */
  #openAt(index) {
    const slide = this.#slides[clamp(index, 0, this.#slides.length - 1)];
    [this.id, this.#stored, this.#kept] = [slide?.id ?? "", slide?.scene, undefined];
    const { page = "race", scene, text_only: idle = !slide } = slide ?? {};
    const request = { page, scene, idle };
    this.shell.open(request, { slide: this.#placed });
    this.shell.prepare(this.#slides[this.#index + 1]);
    this.#show();
  }

  /** After another tab's change, or an undo. */
  #takeUp(id = this.id, index = this.#index) {
    this.store.reload();
    if (!this.#active) return;
    const at = this.#slides.findIndex((slide) => slide.id === id);
    const same =
      id === this.id &&
      at >= 0 &&
      this.#stored &&
      !differ(this.#slides[at].scene, this.#stored) &&
      Boolean(this.#slides[at].text_only) === this.player.state.idle;
    if (same || !(this.id || this.#slides.length)) this.player.refresh();
    else this.#openAt(at < 0 ? index : at);
  }

  /** @param {Parameters<LectureStore["add"]>[0]} more */
  add(more) {
    this.store.reload();
    const count = this.#slides.length + more.slides.length;
    if (count > MOST_SLIDES) {
      const limits = { count, limit: MOST_SLIDES };
      const reason = tr("that makes {count} slides, and the limit is {limit}", limits);
      return this.player.stage?.warn(tr("Nothing was added: {reason}.", { reason }));
    }
    const first = this.store.add(more) ?? this.id;
    if (this.#active) return this.open(first);
    this.id = first;
    const slides = plural("{count} slide", "{count} slides", count);
    this.player.stage?.warn(this.#trouble || tr("My lecture now has {slides}.", { slides }));
  }

  get #trouble() {
    const unfiled = tr(
      "The lecture could not be written to its file, so only this browser has it.",
    );
    return {
      "": this.file.failed ? unfiled : "",
      full: tr(
        "This browser's storage is full, so your last changes to the lecture live only in this tab. Save it as a file.",
      ),
      forbidden: tr(
        "This browser forbids storage, so the lecture lives only in this tab. Save it as a file.",
      ),
    }[this.store.trouble];
  }

  /** Called with each change of the player. */
  follow() {
    // What is changed before a hall is not kept, so each way in or out starts from the slide.
    if (this.#changed.mode(presenting()) && this.#active) return this.#openAt(this.#index);
    this.#upgrade();
    this.#keepScene();
    this.#show();
  }

  keepAll() {
    this.player.stage?.viewpoint.save();
    this.#keepScene();
  }

  #keepScene() {
    const { edits, state } = this.player;
    if (!this.#active || !state.slide?.editable || this.shell.entering || state.idle) return;
    this.#kept ??= this.shell.place.scene;
    const [scene, kept] = [edits.committed, this.#kept];
    if (presenting() || !kept || !differ(scene, kept)) return;
    this.store.reload();
    if (!this.#slide) return;
    const { question, scene: stored } = this.#slide;
    const outdated = question && !question.written_for && !isLike(scene, kept);
    const written_for = writeLink(fieldsOf(kept));
    this.#kept = this.#stored = scene;
    const more = outdated ? { question: { ...question, written_for } } : {};
    this.store.changeSlide(this.id, { scene: merged(kept, scene, stored), ...more });
  }

  /** @type {(id: string, to: number) => void} */
  #move(id, to) {
    this.store.change(({ slides }) => {
      const at = slides.findIndex((slide) => slide.id === id);
      if (at >= 0) slides.splice(to, 0, ...slides.splice(at, 1));
    });
    this.#show();
  }

  /** What the forms show, by path. */
  #values() {
    const [slide, { stage }] = [this.#slide, this.player];
    const options = slide?.question?.options ?? [];
    return {
      ...slide,
      course: this.store.lecture.title,
      allControls: !slide?.controls,
      kind: slide?.question?.kind ?? "",
      options:
        String(optionsIn(this.#typedOptions)) === String(options)
          ? this.#typedOptions
          : options.join("\n"),
      goal: { ends: slide?.goal ? "minimum" : "", lowest: false, ...slide?.goal },
      timed: typeof slide?.goal?.within === "number",
      ...{ hint: slide?.hint ?? "", speaker_notes: slide?.speaker_notes ?? "" },
      text_only: Boolean(slide?.text_only),
      focus: stage && focusOf(this.player.scene()),
      panels: [...(stage?.chosenPanels ?? [])],
    };
  }

  /** @type {(path: string, value: any) => void} */
  #edit(path, value) {
    const { id, player, store } = this;
    const set = (/** @type {Partial<OwnSlide>} */ fields) => store.changeSlide(id, fields);
    const [index, question] = [this.#index, this.#slide?.question];
    /** @param {object} words */
    const ask = (words) => {
      const written_for = writeLink(fieldsOf(this.#kept ?? player.scene()));
      set({ question: { kind: "", text: "", answer: "", ...question, ...words, written_for } });
    };
    /** @param {Goal} changed */
    const setGoal = (changed) => set({ goal: { ...this.#slide?.goal, ...changed } });
    /** @param {string} format */
    const save = (format) => {
      this.keepAll();
      const lecture = store.asFile();
      if (format !== "json") return askForExport(this.shell, { format, lecture, name: "lecture" });
      download("lecture.json", new Blob([`${JSON.stringify(lecture, null, 2)}\n`]));
    };
    /** @type {Record<string, () => void>} */
    const actions = {
      course: () => store.change((lecture) => Object.assign(lecture, { title: value }), path),
      move: () => this.#move(id, index + value),
      remove: () => {
        store.change((lecture) => {
          lecture.slides = lecture.slides.filter((slide) => slide.id !== id);
        });
        this.#openAt(index);
      },
      undo: () => this.#takeUp(store.takeBack("undo"), index),
      redo: () => this.#takeUp(store.takeBack("redo"), index),
      save: () => save(value),
      // A table that is dropped here is for the open slide.
      file: () =>
        /\.(csv|tsv|xlsx)$/i.test(value.name)
          ? player.commit("!table", value)
          : player.request({ kind: "read", file: value, language }),
      allControls: () => set({ controls: value ? null : [] }),
      controls: () =>
        set({ controls: value.length > MOST_CONTROLS ? this.#slide?.controls : value }),
      panels: () => player.commit(path, value),
      focus: () => player.commit(path, value),
      // Words that were written for one kind would be false of another.
      kind: () => (value ? ask({ ...BLANK_QUESTION, kind: value }) : set({ question: null })),
      holds: () => ask({}),
      text_only: () => {
        set({ text_only: value });
        this.#openAt(index);
      },
      addText: () => {
        const words = { title: "", notes: "", equation: "", controls: null, question: null };
        const [page, scene] = [player.state.layout.name, player.scene()];
        this.add({ slides: [{ ...words, text_only: true, page, scene }] });
        if (index >= 0) this.#move(this.id, index + 1);
      },
      options: () => {
        const options = optionsIn(value);
        this.#typedOptions = value;
        ask({ options, right: clamp(question?.right ?? 0, 0, Math.max(options.length - 1, 0)) });
      },
      // The other conditions belong to one kind of ending.
      "goal.ends": () =>
        set(
          value ? { goal: { ends: value }, controls: this.#slide?.controls ?? [] } : { goal: null },
        ),
      timed: () => setGoal({ within: value ? Math.ceil(player.scene().steps / 2) : null }),
    };
    const [whole, part] = path.split(".");
    if (actions[path]) actions[path]();
    else if (whole === "question") ask({ [part]: value });
    else if (whole === "goal") setGoal({ [part]: value });
    else set({ [path]: value });
    this.#show();
  }

  /** Looks for a solution whenever the exercise changes. @param {OwnSlide} [slide] */
  #search(slide) {
    const [{ live, state }, { goal, controls = null } = {}] = [this.player, slide];
    const task =
      goal && live && JSON.stringify([goal, controls, { ...state.scene, playhead: null }]);
    // Python's marks may let more of the tries be judged.
    if (!this.#changed.goal(task, task && live?.judged)) return;
    if (task) this.search.start({ goal, controls, scene: state.scene }, live);
    else this.search.stop();
  }

  #show() {
    const [{ stage }, slide, index] = [this.player, this.#slide, this.#index];
    this.element.hidden = !this.#active;
    const writing = Boolean(this.#active && slide && stage && !presenting());
    this.player.element.classList.toggle("editing", writing);
    if (!writing) this.words.element.remove();
    else if (!this.words.element.parentNode) stage?.root.after(this.words.element);
    // Until the server brings the open slide, an edit of the last one's picture would land on it.
    const stale = this.#active && this.shell.entering;
    for (const part of stage ? [stage.main, stage.side.element, this.player.sidebar.element] : []) {
      if (part.inert !== stale) part.inert = stale;
    }
    this.#search(this.#active && !stale && !presenting() ? slide : undefined);
    if (!this.#active || !stage) return;
    const reworded = !stale && this.#changed.words(this.store.lecture, this.shell.place, language);
    if (reworded) return this.shell.reword({ slide: this.#placed });
    write(this.warning, this.#trouble);
    this.list.show(this.#slides, this.id, this.shell.source.table?.name ?? "");
    const arranging = [
      button(tr("Move up"), "move", -1, "up", index < 1),
      button(tr("Move down"), "move", 1, "down", index === this.#slides.length - 1),
      button(tr("Remove"), "remove", true, "remove", !slide),
      button(tr("Undo"), "undo", true, "undo", !this.store.can("undo")),
      button(tr("Redo"), "redo", true, "redo", !this.store.can("redo")),
    ];
    const saving = [
      button(tr("Save"), "save", "json"),
      button("PPTX", "save", "pptx"),
      button("HTML", "save", "html"),
    ];
    const label = tr("Add the slides of a lecture or scene file");
    const course = text("course", tr("Lecture"), LONGEST_TITLE, 1, tr("Its title"));
    this.top.show(slide ? [course, group(saving)] : []);
    this.words.show(slide ? wordFields(slide, stage.slide?.mistakes ?? []) : []);
    this.rest.show([
      ...(slide || this.store.can("undo") || this.store.can("redo") ? [group(arranging)] : []),
      ...(slide ? slideFields(slide, stage, this.search) : []),
      button(tr("Add a slide of text"), "addText"),
      { type: "FileButton", path: "file", label, mostBytes: MOST_BYTES },
    ]);
  }
}
