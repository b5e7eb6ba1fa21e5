// The source of a player with no server. It recomputes races from their tapes, and replays the rest.

import { CATALOGUES } from "../catalogues.js";
import { h } from "../dom.js";
import { startLanguage, tr } from "../language.js";
import { clamp } from "../numbers.js";
import { Player } from "../player.js";
import { isLike } from "./links.js";
import { unpack } from "./wire.js";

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
            new Error(
              tr("Part of this site could not be loaded. Check the connection and try again."),
            ),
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

/** @implements {Source} */
export class Recordings {
  online = false;
  player = new Player(this);
  /** The scene's payload, and those of an experiment's other cases. @type {Payload[]} */
  payloads = [];
  /** The slide that was last asked for, so that quick presses all count. */
  index = 0;
  deck = "";
  #opened = 0;

  /** @param {HTMLElement} element */
  constructor(element) {
    element.append(this.player.element);
  }

  /** @param {Patch[]} patches */
  send(patches) {
    const { committed: scene, count: acknowledged } = this.player.edits;
    const commands = patches.filter(({ path }) => !(path.split(".")[0] in scene));
    for (const { path, value } of commands) this.command(path, value);
    // What a command opens acknowledges it.
    if (commands.length) return;
    const fitting = this.player.live
      ? undefined
      : this.payloads.find((one) => isLike(one.scene, scene));
    this.player.receive({ state: { scene, acknowledged }, payload: fitting });
  }

  /** @type {(path: string, value: any) => void} */
  command(path, value) {
    if (path === "turn") this.openSlide(this.deck, this.index + value);
  }

  /**
   * Loads some stored messages and shows them, unless others have been asked for since.
   * @param {Pick<StoredSlide, "state" | "payloads" | "common">} names
   * @param {Partial<PageState>} own
   */
  async open({ state, payloads, common }, own) {
    const turn = ++this.#opened;
    const loading = [load(state), common ? load(common) : null, ...payloads.map(load)];
    const [stored, tapes, ...recorded] = await Promise.all(loading);
    if (turn !== this.#opened) return;
    this.payloads = recorded;
    const acknowledged = this.player.edits.count;
    this.player.receive({
      state: { ...stored, common: tapes, acknowledged, ...own },
      payload: recorded[0],
    });
  }

  /** @type {(deck: string, index: number, own?: (slide: SlideState) => Partial<PageState>) => Promise<void>} */
  async openSlide(deck, index, own) {
    [this.deck, this.index] = [deck, index];
    /** @type {StoredSlide[]} */
    const slides = await load(deck);
    if (deck !== this.deck) return;
    this.index = clamp(this.index, 0, slides.length - 1);
    const { slide, ...names } = slides[this.index];
    await this.open(names, own?.(slide) ?? { slide });
  }
}

/** @type {(element: HTMLElement, options: {deck: string, language: string | null}) => Promise<void>} an exported file's page */
export function start(element, { deck, language }) {
  startLanguage(CATALOGUES, language);
  return new Recordings(element).openSlide(deck, 0);
}
