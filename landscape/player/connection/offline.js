// The player with no server. It recomputes races from their tapes, and replays everything else.
import { h } from "../dom.js";
import { SceneEditor } from "./editor.js";
import { differences, fieldsOf } from "./links.js";
import { unpack } from "./wire.js";

/** The fields that change no answer to a slide's question. */
const LOOKS = /^(view|height|equal_axes|layers|home|window)$/;

/** @type {Map<string, Promise<any>>} */
const loaded = new Map();

/**
 * A message that landscape/export/pages.py stored: in the page itself, or in a script beside it.
 * @type {(name: string) => Promise<any>}
 */
export function load(name) {
  /** @returns {string | undefined} */
  const stored = () => Reflect.get(window, "landscapeData")?.[name];
  const read = async () => {
    if (!stored()) {
      await new Promise((onload, fail) => {
        const onerror = () => {
          loaded.delete(name);
          fail(
            new Error("Part of this site could not be loaded. Check the connection and try again."),
          );
        };
        document.head.append(h("script", { src: `data/${name}.js`, onload, onerror }));
      });
    }
    const text = atob(stored() ?? "");
    return unpack(new Uint8Array(text.length).map((_, i) => text.charCodeAt(i)));
  };
  if (!loaded.has(name)) loaded.set(name, read());
  return /** @type {Promise<any>} */ (loaded.get(name));
}

export class Offline extends SceneEditor {
  /** @type {(result: Result) => void} called when a hand lets go */
  changed = () => {};

  /**
   * @param {HTMLElement} element
   * @param {Payload[]} recorded the scene's payload, and those of an experiment's other cases
   * @param {CommonTapes | null} common
   * @param {Scene} scene
   */
  constructor(element, recorded, common, scene = recorded[0].scene) {
    super(element, recorded[0]);
    this.recorded = recorded;
    this.common = common;
    this.edits.rebase(scene, ["", 0]);
    if (!this.live) this.stage.root.classList.add("bare", "frozen");
    this.refresh();
    this.stage.restart();
  }

  refresh() {
    const [{ stage, recorded }, fields] = [this, fieldsOf(this.scene())];
    /** @param {Payload} one */
    const fits = ({ scene }) =>
      differences(fieldsOf(scene), fields).every((path) => LOOKS.test(path));
    const [{ slide }] = recorded;
    if (stage.slide && slide?.question) {
      const preface = fits(recorded[0]) ? "" : `${slide.words.changed} `;
      const question = { ...slide.question, answer: preface + slide.question.answer };
      stage.slide.data = { ...stage.slide.data, question };
    }
    const recording = this.live ? null : recorded.find(fits);
    if (recording && (recording !== stage.result || !stage.revision)) stage.show(recording);
    super.refresh();
    if (!this.edits.held.size) this.changed(stage.result);
  }
}

/** A lecture's slides, each loaded when it is turned to. */
export class Deck {
  /** @type {Offline | null} */
  player = null;
  #wanted = "";

  /** @param {HTMLElement} element */
  constructor(element) {
    this.element = element;
  }

  /**
   * @param {string} name
   * @param {number} index
   * @param {(index: number) => void} turn asked for another slide, which may lie outside this deck
   * @param {{before?: boolean, after?: boolean}} [beyond] whether there are decks around this one
   * @returns {Promise<Offline | undefined>} nothing, if another slide has been asked for since
   */
  async open(name, index, turn, beyond = {}) {
    this.#wanted = `${name} ${index}`;
    const { slide, page, contents } = (await load(name)).slides[index];
    const results = await Promise.all(contents.map(load));
    const common = results[0].common ? await load(results[0].common) : null;
    if (this.#wanted !== `${name} ${index}`) return;
    const ends = { before: slide.before || beyond.before, after: slide.after || beyond.after };
    const own = { slide: { ...slide, ...ends }, page: { name: page } };
    this.player?.stage.dispose();
    this.player = new Offline(
      this.element,
      results.map((result) => ({ ...result, ...own })),
      common,
    );
    // Quick presses all count, though a slide takes a moment to load.
    let at = index;
    this.player.turn = (by) => {
      at += by;
      turn(at);
    };
    return this.player;
  }
}

/** @type {(element: HTMLElement, options: {deck: string}) => Promise<void>} an exported file's page */
export async function start(element, options) {
  const [deck, { slides }] = [new Deck(element), await load(options.deck)];
  /** @param {number} index */
  const turn = (index) => void (slides[index] && deck.open(options.deck, index, turn));
  turn(0);
}
