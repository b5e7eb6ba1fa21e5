// The sidebar in which a visitor edits their own lecture. The server is told of one slide at a time.

import { differences, fieldsOf, isLike, writeLink } from "../connection/links.js";
import { describe, formOver } from "../controls/form.js";
import { changes, download, h, presenting, write } from "../dom.js";
import { plural, tr } from "../language.js";
import { clamp } from "../numbers.js";
import { focusOf } from "../tapes/live.js";
import { LectureStore, MOST_SLIDES } from "./lecture-store.js";
import { LONGEST_TITLE, MOST_CONTROLS, slideFields } from "./slide-fields.js";
import { SlideList } from "./slide-list.js";

/** A table's limit, which is above a lecture's. The server refuses what is over either. */
const MOST_BYTES = 5_000_000;
const { button, group, text } = describe;

/** @type {(one: Scene, other: Scene) => boolean} */
const differ = (one, other) => differences(fieldsOf(one), fieldsOf(other)).length > 0;

export class LectureEditor {
  warning = h("small", { class: "mistake", role: "alert" });
  /** The open slide's. */
  id = "";
  /** The open slide's scene, as this tab last read or kept it. @type {Scene | undefined} */
  #kept;
  #changed = { mode: changes(), excerpt: changes() };

  /** @param {import("../connection/app.js").App} app */
  constructor(app) {
    this.app = app;
    this.player = app.player;
    this.store = new LectureStore(`landscape.lecture ${app.root}`);
    const move = (/** @type {string} */ id, /** @type {number} */ to) => this.#change({ id, to });
    this.list = new SlideList({ open: (id) => this.open(id), move }, (key, slide) =>
      app.tell("thumbnail", { key, slide }),
    );
    const form = () =>
      formOver(
        () => this.#values(),
        (path, value) => this.#edit(path, value),
      );
    this.top = form();
    this.rest = form();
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
    return this.app.page === "lecture";
  }

  /** See `Excerpt` in landscape/server/own_slide.py. */
  get excerpt() {
    const index = Math.max(this.#index, 0);
    const lecture = this.store.asFile(this.#slides.slice(index, index + 2));
    return { lecture, index, count: this.#slides.length };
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
    [this.id, this.#kept] = [slide?.id ?? "", slide?.scene];
    this.#changed.excerpt(this.#words);
    this.player.edits.held.clear();
    this.player.commit("open", { page: "lecture", query: "", slide: this.excerpt });
    this.#show();
  }

  /** All of the excerpt that is not the open slide's scene. */
  get #words() {
    const { excerpt } = this;
    const [open, next] = excerpt.lecture.slides;
    return JSON.stringify([
      { ...excerpt, lecture: excerpt.lecture.title },
      { ...open, scene: 0 },
      next,
    ]);
  }

  /** After another tab's change, or an undo. */
  #takeUp(id = this.id, index = this.#index) {
    this.store.reload();
    if (!this.#active) return;
    const at = this.#slides.findIndex((slide) => slide.id === id);
    const same =
      id === this.id && at >= 0 && this.#kept && !differ(this.#slides[at].scene, this.#kept);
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
    return {
      "": "",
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
    this.#keepScene();
    this.#show();
  }

  keepAll() {
    this.player.stage?.viewpoint.save();
    this.#keepScene();
  }

  #keepScene() {
    const [{ edits, state }, slide, kept] = [this.player, this.#slide, this.#kept];
    const scene = edits.committed;
    const edited = this.#active && state.slide?.offered && !this.app.entering && !presenting();
    if (!edited || !slide || !kept || !differ(scene, kept)) return;
    const { question } = slide;
    const outdated = question && !question.written_for && !isLike(scene, kept);
    const written_for = writeLink(fieldsOf(kept));
    this.#kept = scene;
    const more = outdated ? { question: { ...question, written_for } } : {};
    this.store.change({ id: this.id, fields: { scene, ...more } });
  }

  /** @param {LectureChange} change */
  #change(change) {
    this.store.change(change);
    this.#show();
  }

  /** What the forms show, by path. */
  #values() {
    const [slide, { stage }] = [this.#slide, this.player];
    return {
      ...slide,
      course: this.store.lecture.title,
      allControls: !slide?.controls,
      kind: slide?.question?.kind ?? "",
      focus: stage && focusOf(this.player.scene()),
      panels: [...(stage?.chosenPanels ?? [])],
    };
  }

  /** @type {(path: string, value: any) => void} */
  #edit(path, value) {
    const { id, player, store } = this;
    const set = (/** @type {Partial<OwnSlide>} */ fields) => this.#change({ id, fields });
    const [index, question] = [this.#index, this.#slide?.question];
    /** @param {object} words */
    const ask = (words) => {
      const written_for = writeLink(fieldsOf(this.#kept ?? player.scene()));
      set({ question: { kind: "", text: "", answer: "", ...question, ...words, written_for } });
    };
    /** @param {string} format */
    const save = (format) => {
      this.keepAll();
      const lecture = store.asFile();
      if (format !== "json") return player.commit("export", { format, lecture });
      download("lecture.json", new Blob([`${JSON.stringify(lecture, null, 2)}\n`]));
    };
    /** @type {Record<string, () => void>} */
    const actions = {
      course: () => this.#change({ fields: { title: value } }),
      move: () => this.#change({ id, to: index + value }),
      remove: () => {
        store.change({ id, remove: true });
        this.#openAt(index);
      },
      undo: () => this.#takeUp(store.undo(), index),
      save: () => save(value),
      // A table that is dropped here is for the open slide.
      file: () => player.commit(/\.(csv|tsv|xlsx)$/i.test(value.name) ? "table" : "file", value),
      allControls: () => set({ controls: value ? null : [] }),
      controls: () =>
        set({ controls: value.length > MOST_CONTROLS ? this.#slide?.controls : value }),
      panels: () => player.commit(path, value),
      focus: () => player.commit(path, value),
      // Words that were written for one kind would be false of another.
      kind: () => (value ? ask({ kind: value, text: "", answer: "" }) : set({ question: null })),
      "question.text": () => ask({ text: value }),
      "question.answer": () => ask({ answer: value }),
      holds: () => ask({}),
    };
    (actions[path] ?? (() => set({ [path]: value })))();
  }

  #show() {
    const [{ stage }, slide, index] = [this.player, this.#slide, this.#index];
    this.element.hidden = !this.#active;
    // Until the server brings the open slide, an edit of the last one's picture would land on it.
    const stale = this.#active && this.app.entering;
    for (const part of stage ? [stage.main, stage.side.element, this.player.sidebar.element] : []) {
      if (part.inert !== stale) part.inert = stale;
    }
    if (!this.#active || !stage) return;
    if (this.#changed.excerpt(this.#words)) this.player.commit("slide", this.excerpt);
    write(this.warning, this.#trouble);
    this.top.show(slide ? [text("course", tr("Lecture"), LONGEST_TITLE, 1, tr("Its title"))] : []);
    this.list.show(this.#slides, this.id, this.app.table?.name ?? "");
    const arranging = [
      button(tr("Move up"), "move", -1, "up", index < 1),
      button(tr("Move down"), "move", 1, "down", index === this.#slides.length - 1),
      button(tr("Remove"), "remove", true, "remove", !slide),
      button(tr("Undo"), "undo", true, "undo", !this.store.canUndo),
    ];
    const saving = [
      button(tr("Save"), "save", "json"),
      button("PPTX", "save", "pptx"),
      button("HTML", "save", "html"),
    ];
    const label = tr("Add the slides of a lecture or scene file");
    this.rest.show([
      ...(slide || this.store.canUndo ? [group(arranging)] : []),
      ...(slide ? [...slideFields(slide, stage), group(saving)] : []),
      { type: "FileButton", path: "file", label, mostBytes: MOST_BYTES },
    ]);
  }
}
