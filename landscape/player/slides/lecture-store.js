// The visitor's own lecture, in the browser's storage, which all their tabs share.
//
// Each change names its slide by an id, and is made to what the storage holds at that moment. So
// no tab overwrites another's work.

import { withStorage } from "../language.js";

export const MOST_SLIDES = 100;
const MOST_UNDONE = 50;
/** Changes of the same fields that follow each other this closely are undone together. */
const TYPING_MS = 1500;

/**
 * Makes a change, and gives the one that takes it back, unless its slide has gone.
 * @type {(lecture: OwnLecture, change: LectureChange) => LectureChange[]}
 */
function apply(lecture, { id, fields, insert, to, remove }) {
  const { slides } = lecture;
  const at = slides.findIndex((slide) => slide.id === id);
  if (insert) {
    if (at < 0) slides.splice(to ?? slides.length, 0, structuredClone(insert));
    return [{ id, remove: true }];
  }
  if (id && at < 0) return [];
  if (remove) return [{ id, insert: slides.splice(at, 1)[0], to: at }];
  if (to !== undefined) {
    slides.splice(to, 0, ...slides.splice(at, 1));
    return [{ id, to: at }];
  }
  /** @type {Record<string, unknown>} */
  const holder = id ? slides[at] : lecture;
  const before = Object.fromEntries(Object.keys(fields ?? {}).map((name) => [name, holder[name]]));
  Object.assign(holder, structuredClone(fields));
  return [{ id, fields: before }];
}

export class LectureStore {
  /** Why the last change is only in this tab's memory, if it is. @type {"" | "full" | "forbidden"} */
  trouble = "";
  /** Those that the storage has refused so far. @type {LectureChange[]} */
  #unsaved = [];
  /** This tab's, the latest last. @type {LectureChange[][]} */
  #undoing;
  #last = { kind: "", time: 0 };

  /** @param {string} key */
  constructor(key) {
    this.key = key;
    this.#undoing = JSON.parse(withStorage(() => sessionStorage.getItem(key)) ?? "[]");
    this.lecture = this.#read();
    if (withStorage(() => localStorage.length) === undefined) this.trouble = "forbidden";
  }

  /** @returns {OwnLecture} */
  #read() {
    const stored = JSON.parse(withStorage(() => localStorage.getItem(this.key)) ?? "{}");
    const lecture = { version: 2, title: "", language: "en", slides: [], ...stored };
    for (const change of this.#unsaved) apply(lecture, change);
    return lecture;
  }

  /** Takes up what other tabs have done. */
  reload() {
    this.lecture = this.#read();
  }

  /** @param {LectureChange[]} changes */
  #write(changes) {
    this.reload();
    const back = changes.flatMap((change) => apply(this.lecture, change)).reverse();
    try {
      localStorage.setItem(this.key, JSON.stringify(this.lecture));
      [this.#unsaved, this.trouble] = [[], ""];
    } catch (error) {
      this.#unsaved.push(...changes);
      const full = error instanceof DOMException && error.name === "QuotaExceededError";
      this.trouble = full ? "full" : "forbidden";
    }
    return back;
  }

  /** @param {LectureChange[]} changes which are undone together */
  change(...changes) {
    const [back, [{ id, fields }], time] = [this.#write(changes), changes, performance.now()];
    const kind = fields && changes.length === 1 ? `${id} ${Object.keys(fields)}` : "";
    const typing = kind && kind === this.#last.kind && time - this.#last.time < TYPING_MS;
    this.#last = { kind, time };
    if (back.length && !typing) this.#remember([...this.#undoing, back].slice(-MOST_UNDONE));
  }

  get canUndo() {
    const back = this.#undoing.at(-1);
    const more = back?.filter(({ insert }) => insert).length ?? 0;
    return Boolean(back) && this.lecture.slides.length + more <= MOST_SLIDES;
  }

  /** Gives the id of the slide that it changed. */
  undo() {
    const back = this.#undoing.at(-1) ?? [];
    this.#write(back);
    this.#remember(this.#undoing.slice(0, -1));
    this.#last.kind = "";
    return back[0]?.id;
  }

  /** @param {LectureChange[][]} undoing */
  #remember(undoing) {
    this.#undoing = undoing;
    withStorage(() => sessionStorage.setItem(this.key, JSON.stringify(undoing)));
  }

  /**
   * Puts slides at the end, and gives the first one's id. An empty lecture takes the others' title.
   * @param {{title?: string, language?: string, slides: Omit<OwnSlide, "id">[]}} more
   */
  add({ title, language, slides }) {
    this.reload();
    const changes = slides.map((slide) => {
      const id = crypto.getRandomValues(new Uint32Array(2)).join("-");
      return { id, insert: { ...slide, id } };
    });
    const named = title && !this.lecture.slides.length ? [{ fields: { title, language } }] : [];
    if (changes.length) this.change(...named, ...changes);
    return changes[0]?.id;
  }

  /** As a lecture file has it, with all its slides or only these. */
  asFile(slides = this.lecture.slides) {
    return { ...this.lecture, slides: slides.map(({ id, ...slide }) => slide) };
  }
}
