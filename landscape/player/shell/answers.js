// What a visitor has done on each slide. The browser keeps exercises for good, and other slides
// for as long as the tab. landscape/lessons/codes.py describes and reads the code to hand in.

import { presenting } from "../dom.js";
import { withStorage } from "../language.js";

/**
 * `changes` are the fields of a link. `guess` is the option that is marked, or −1 for an answer
 * that was revealed; and `first` is the first option chosen, which is the one that counts.
 * @typedef {{changes?: string, guess?: number, first?: number, met?: boolean}} Work
 * @typedef {PlacedSlide["deck"]["slides"][number]} AnySlide
 */

const PREFIX = "landscape.slide";

/** @param {AnySlide} slide */
const isChoice = ({ question }) => question?.kind === "choice";
/** @param {AnySlide} slide */
export const isExercise = (slide) => Boolean(slide.goal) || isChoice(slide);

export class Answers {
  /** What the storage has refused. @type {Map<string, Work>} */
  #unsaved = new Map();

  /** @param {() => void} changed called when another tab has worked on an exercise */
  constructor(changed) {
    addEventListener("storage", ({ key }) => key?.startsWith(PREFIX) && changed());
  }

  /** @type {(slide: AnySlide, index: number) => [() => Storage, string]} */
  #placeOf(slide, index) {
    return isExercise(slide)
      ? [() => localStorage, `${PREFIX} ${slide.key}`]
      : [() => sessionStorage, `${PREFIX} ${slide.key} ${index}`];
  }

  /** @type {(slide: AnySlide, index?: number) => Work} */
  of(slide, index = 0) {
    const [storage, name] = this.#placeOf(slide, index);
    const stored = () => JSON.parse(storage().getItem(name) ?? "{}");
    return (slide.key && (this.#unsaved.get(name) ?? withStorage(stored))) || {};
  }

  /** @type {(slide: AnySlide, index: number, work: Work) => void} */
  keep(slide, index, work) {
    if (!slide.key) return;
    const [storage, name] = this.#placeOf(slide, index);
    const chosen = Number(work.guess) >= 0 && !presenting() ? work.guess : undefined;
    const whole = { ...work, first: this.of(slide, index).first ?? chosen };
    this.#unsaved.set(name, whole);
    withStorage(() => {
      storage().setItem(name, JSON.stringify(whole));
      this.#unsaved.delete(name);
    });
  }

  /** @type {(slide: AnySlide) => ListedExercise["mark"]} */
  markOf(slide) {
    const { met, first } = this.of(slide);
    if (isChoice(slide) && first !== slide.question?.right)
      return first === undefined ? "" : "wrong";
    return !slide.goal || met ? "done" : "";
  }

  /** @type {(slides: AnySlide[], layout: PageLayout) => string} */
  codeOf(slides, { convention }) {
    const answers = slides.filter(isExercise).map((slide) => {
      const { changes, first = "" } = this.of(slide);
      const fields = new URLSearchParams(changes);
      const values = ((slide.goal && slide.controls) || []).map((path) => {
        const text = fields.get(path) ?? "";
        const option = convention.options.findIndex(([value]) => value === text);
        return option < 0 ? text : option;
      });
      return slide.key + [...values, first].join("n").replace(/n+$/, "");
    });
    const body = answers
      .join("x")
      .replace(/[.,+-]/g, (sign) => ({ ".": "p", "-": "m", ",": "k" })[sign] ?? "");
    return body && `LS1-${body}z${crc32(body).toString(16).padStart(8, "0")}`;
  }
}

/** @param {string} text in ASCII */
function crc32(text) {
  let sum = -1;
  for (const letter of text) {
    sum ^= letter.charCodeAt(0);
    for (let bit = 0; bit < 8; bit++) sum = (sum >>> 1) ^ (sum & 1 ? 0xedb88320 : 0);
  }
  return ~sum >>> 0;
}
