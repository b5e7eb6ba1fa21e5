// The visitor's own lecture, in the browser's storage, which all their tabs share.
//
// A change is the lecture before it and after it, and is merged into what the storage holds at that
// moment. So no tab overwrites another's work, and Undo takes back only its own.

import { randomName } from "../dom.js";
import { withStorage } from "../language.js";
import { merged, same } from "./merge.js";

export const MOST_SLIDES = 100;
export const VERSION = 2;
/** @type {OwnLecture} */
export const EMPTY = { title: "", language: "en", slides: [] };
const MOST_UNDONE = 50;
/** Changes of the same kind that follow each other this closely are undone together. */
const TYPING_MS = 1500;

/** @typedef {{before: OwnLecture, after: OwnLecture}} Change */

/** Keeps only the ids of the slides that it leaves alone. @type {(change: Change) => Change} */
function brief({ before, after }) {
  /** @type {(lecture: OwnLecture, other: OwnLecture) => OwnLecture} */
  const cut = ({ title, language, slides }, other) => {
    /** @param {OwnSlide} slide */
    const unchanged = (slide) =>
      same(
        slide,
        other.slides.find(({ id }) => id === slide.id),
      );
    const kept = slides.map((slide) => (unchanged(slide) ? { id: slide.id } : slide));
    return { title, language, slides: /** @type {OwnSlide[]} */ (kept) };
  };
  return { before: cut(before, after), after: cut(after, before) };
}

export class LectureStore {
  /** Why the last change is only in this tab's memory, if it is. @type {"" | "full" | "forbidden"} */
  trouble = "";
  /** What the storage has refused so far, as one change. @type {Change | null} */
  #unsaved = null;
  /** This tab's changes, the latest last. @type {{undo: Change[], redo: Change[]}} */
  #steps;
  #last = { kind: "", time: 0 };

  /**
   * @param {string} key
   * @param {() => void} changed
   */
  constructor(key, changed) {
    this.key = key;
    this.changed = changed;
    const steps = JSON.parse(withStorage(() => sessionStorage.getItem(`${key} steps`)) ?? "{}");
    this.#steps = { undo: [], redo: [], ...steps };
    this.lecture = this.#stored();
    if (withStorage(() => localStorage.length) === undefined) this.trouble = "forbidden";
  }

  /** Each scene says which format it has, so the lecture needs no version. @returns {OwnLecture} */
  #stored() {
    const { version, ...stored } = JSON.parse(
      withStorage(() => localStorage.getItem(this.key)) ?? "{}",
    );
    return { ...EMPTY, ...stored };
  }

  /** Takes up what other tabs have done. */
  reload() {
    const [stored, unsaved] = [this.#stored(), this.#unsaved];
    this.lecture = unsaved ? merged(unsaved.before, unsaved.after, stored) : stored;
  }

  /** Stores a change that is not to be undone. @type {(change: (lecture: OwnLecture) => OwnLecture) => Change} */
  write(change) {
    this.reload();
    const [before, after] = [this.lecture, change(structuredClone(this.lecture))];
    this.lecture = after;
    try {
      localStorage.setItem(this.key, JSON.stringify(after));
      [this.#unsaved, this.trouble] = [null, ""];
    } catch (error) {
      this.#unsaved = { before: this.#stored(), after };
      const full = error instanceof DOMException && error.name === "QuotaExceededError";
      this.trouble = full ? "full" : "forbidden";
    }
    return brief({ before, after });
  }

  /**
   * @param {(lecture: OwnLecture) => unknown} edit changes the lecture in place
   * @param {string} [kind] is the same for the changes of one stretch of typing
   */
  change(edit, kind = "") {
    const made = this.write((lecture) => {
      edit(lecture);
      return lecture;
    });
    if (same(made.before, made.after)) return;
    const [{ undo }, time] = [this.#steps, performance.now()];
    const typing = kind && kind === this.#last.kind && time - this.#last.time < TYPING_MS;
    const { before, after } = (typing && undo.pop()) || { ...made, after: made.before };
    this.#last = { kind, time };
    const step = { before, after: merged(made.before, made.after, after) };
    this.#remember({ undo: [...undo, step].slice(-MOST_UNDONE), redo: [] });
  }

  /** @type {(id: string, fields: Partial<OwnSlide>) => void} */
  changeSlide(id, fields) {
    this.change(
      ({ slides }) => Object.assign(slides.find((slide) => slide.id === id) ?? {}, fields),
      `${id} ${Object.keys(fields)}`,
    );
  }

  /** @param {"undo" | "redo"} way */
  can(way) {
    const step = this.#steps[way].at(-1);
    const more = step ? step.before.slides.length - step.after.slides.length : 0;
    return Boolean(step) && this.lecture.slides.length + more <= MOST_SLIDES;
  }

  /** Takes back this tab's last change, or its last undo. Gives the slide that it changed. @param {"undo" | "redo"} way */
  takeBack(way) {
    const step = this.#steps[way].pop();
    if (!step) return;
    const made = this.write((lecture) => merged(step.after, lecture, step.before));
    this.#steps[way === "undo" ? "redo" : "undo"].push(made);
    this.#last.kind = "";
    this.#remember(this.#steps);
    return made.after.slides.find((slide) => slide.page)?.id;
  }

  /** @param {{undo: Change[], redo: Change[]}} steps */
  #remember(steps) {
    this.#steps = steps;
    withStorage(() => sessionStorage.setItem(`${this.key} steps`, JSON.stringify(steps)));
    this.changed();
  }

  /**
   * Puts slides at the end, and gives the first one's id. An empty lecture takes the others' title.
   * @param {{title?: string, language?: string, slides: Omit<OwnSlide, "id">[]}} more
   */
  add({ title, language, slides }) {
    const added = slides.map((slide) => ({ ...slide, id: randomName() }));
    this.change((lecture) => {
      if (title && !lecture.slides.length) Object.assign(lecture, { title, language });
      lecture.slides.push(...added);
    });
    return added[0]?.id;
  }

  /** Returns the lecture as its file has it. */
  asFile({ title, language, slides } = this.lecture) {
    return { version: VERSION, title, language, slides: slides.map(({ id, ...slide }) => slide) };
  }
}
