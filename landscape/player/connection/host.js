// Joins the stage to Streamlit, which owns the scene, and to the socket, which judges it.
import { lendPlace } from "../controls/conditions.js";
import { writeAddress } from "../slides/screen.js";
import { SceneEditor } from "./editor.js";
import { Previews } from "./previews.js";
import { unpack } from "./wire.js";

/** @typedef {(name: string, value: unknown) => void} Trigger */

/** A hand that has been still this long has paused. */
const PAUSE_MS = 250;
const POST_MS = 500;
const RESEND_MS = 1000;
const PATIENCE = 8;
/** The static site's pages, by the app's. */
const ON_THE_SITE = new Map([
  ["race", ""],
  ["saddles", "saddles.html"],
  ["update", "update.html"],
]);

/** @type {WeakMap<HTMLElement, Host>} */
const hosts = new WeakMap();
/** The last grid that came with an edition. The server leaves it out once it knows that. */
let kept = { edition: "", surface: {} };
/** @type {{seed: number, tapes: Promise<CommonTapes>} | null} */
let fetched = null;

/**
 * Streamlit calls this with each new payload.
 * @param {{parentElement: HTMLElement, data: Uint8Array, setTriggerValue: Trigger}} component
 */
export function render({ parentElement, data, setTriggerValue }) {
  const payload = unpack(data);
  if (payload.edition && payload.edition === kept.edition) Object.assign(payload, kept.surface);
  let host = hosts.get(parentElement);
  if (!host?.stage.root.isConnected) {
    host = new Host(parentElement, payload, setTriggerValue);
    hosts.set(parentElement, host);
  }
  host.trigger = setTriggerValue;
  host.receive(payload);
}

/** Streamlit calls this with the place that its sidebar keeps for the player's controls. */
export const lendSidebar = (/** @type {{parentElement: HTMLElement}} */ { parentElement }) =>
  lendPlace(parentElement);

class Host extends SceneEditor {
  take = -1;
  pause = 0;
  resending = 0;
  /** The number of the last edit that went with the request in flight. */
  posting = 0;
  troubled = false;
  private = false;

  /** @type {Page["serial"]} */
  serial = ["", 0];

  /**
   * @param {HTMLElement} element
   * @param {Payload} payload
   * @param {Trigger} trigger
   */
  constructor(element, payload, trigger) {
    super(element, payload);
    this.trigger = trigger;
    this.page = payload.page;
    this.previews = this.#connect();
  }

  get served() {
    return !this.previews.lost;
  }

  #connect() {
    const { stage, page } = this;
    addEventListener("resize", () => this.#writeAddress(), { signal: stage.ended.signal });
    const request = () => {
      const { desk } = this.page;
      const posting = desk && this.resending && this.edits.pending.length;
      this.posting = posting ? this.edits.count : 0;
      return {
        scene: this.scene(),
        page: page.name,
        grid: this.live?.judged[0]?.result.grid,
        ...(posting ? { desk, edits: this.#patches() } : {}),
      };
    };
    const listeners = { answered: this.#answered.bind(this), switched: () => this.#switched() };
    return new Previews(page.socket, request, listeners, stage.ended.signal);
  }

  /** The socket was lost or is back. A picture of our own says more while nobody will judge it. */
  #switched() {
    this.#loadTapes();
    if (this.live) this.refresh();
  }

  /** Each turn has a path of its own, so that quick presses all count. @type {Editor["turn"]} */
  turn(by) {
    this.edits.commit(`turn.${this.edits.count}`, by);
    this.#sendIn(0, 0);
  }

  /** On the static site, if there is one and it can show this scene. */
  shared() {
    const { site, name } = this.page;
    const { link, scene } = this.stage.result;
    const own = this.stage.slide?.data.shared ?? `?${link}`;
    const lesson = own.startsWith("?lesson=");
    const seeded = scene.seed && (scene.noise || scene.particles);
    const there = lesson ? "lessons.html" : scene.formula || seeded ? null : ON_THE_SITE.get(name);
    const address =
      site && typeof there === "string"
        ? `${site}${there}${lesson ? own : `?${link}`}`
        : new URL(own, location.href).href;
    return { address, image: `${this.page.qr}?${new URLSearchParams({ address })}` };
  }

  /** @type {Editor["commit"]} */
  commit(path, value) {
    super.commit(path, value);
    this.#send();
  }

  /** On a surface the server hears nothing while the hand moves. A board needs it all along. */
  edited() {
    super.edited();
    this.#loadTapes();
    clearTimeout(this.pause);
    if (this.live && this.edits.held.size) {
      this.previews.cancel();
      this.pause = window.setTimeout(() => this.previews.request(), PAUSE_MS);
    } else if (!this.private) this.previews.request();
  }

  refresh() {
    super.refresh();
    if (this.live) this.#writeAddress();
  }

  /** @param {Payload} payload */
  receive(payload) {
    const { acknowledged, notice, take, serial } = payload.page;
    // Streamlit loads a fresh module for each payload, so one can overtake another.
    if (serial[0] === this.serial[0] && serial[1] < this.serial[1]) return;
    const { edition, grid } = payload;
    if (edition) kept = { edition, surface: { grid } };
    const turned = payload.slide?.key !== this.stage.slide?.data.key;
    const elsewhere = take > this.take || turned;
    [this.serial, this.page] = [serial, payload.page];
    window.onbeforeunload = payload.page.precious ? (event) => event.preventDefault() : null;
    if (turned) this.edits.held.clear();
    this.edits.rebase(payload.scene, acknowledged);
    if (turned) {
      this.previews.cancel();
      this.stage.dispose();
      this.stage = this.build(payload);
      this.previews = this.#connect();
    }
    if (payload.slide && this.stage.slide) this.stage.slide.data = payload.slide;
    this.private = Boolean(payload.private);
    this.stage.atlas = payload.atlas;
    this.stage.home = payload.live?.home ?? null;
    if (this.live) {
      this.live.receive(payload);
      this.#loadTapes();
      this.refresh();
    } else if (this.edits.settled || elsewhere || !this.previews.open || this.private) {
      this.previews.cancel();
      this.#showBoard(payload);
    }
    if (this.edits.pending.length && !this.resending) this.#send();
    if (!this.edits.settled && !(this.live && this.edits.held.size)) this.edited();
    const warning = this.stage.result.warning ?? "";
    if (notice || this.troubled || elsewhere) this.stage.warn(notice || warning);
    if (elsewhere) this.stage.restart();
    [this.take, this.troubled] = [take, false];
  }

  async #loadTapes() {
    const { seed } = this.scene();
    if (!this.live || this.common?.seed === seed) return;
    if (fetched?.seed !== seed) {
      const reply = fetch(new URL(`../common/${seed}`, import.meta.url));
      fetched = { seed, tapes: reply.then((file) => file.arrayBuffer()).then(unpack) };
    }
    try {
      const common = await fetched.tapes;
      if (common.seed !== this.scene().seed) return;
      this.common = common;
      this.refresh();
    } catch {
      // The server's own results serve meanwhile, and the next edit asks again.
      fetched = null;
    }
  }

  /** @type {(reply: Result | {error: string}, outdated: boolean) => void} */
  #answered(reply, outdated) {
    if (this.posting === this.edits.count && this.posting) {
      // Posted edits stay pending, until a rerun that something else causes acknowledges them.
      if ("error" in reply || !reply.posted) this.#sendIn(0, 0);
      else this.#stopSending();
    }
    if ("error" in reply) {
      if (!outdated) this.stage.warn(`${reply.error}.`);
    } else if (this.live) {
      this.live.learn(reply);
      this.refresh();
    } else if (!outdated) {
      this.#showBoard(reply);
      // Asking again keeps a long job alive. Once an edit is committed, Streamlit waits for it.
      if (reply.pending && this.edits.held.size) this.previews.request();
    }
  }

  /** @param {Result} result */
  #showBoard(result) {
    this.stage.show(result);
    this.#writeAddress(result.link);
  }

  #writeAddress(link = this.stage.result.link) {
    // Browsers ration these calls, so the address waits for the hand to let go.
    if (!this.edits.held.size) writeAddress(this.stage.slide?.data.link ?? link);
  }

  #patches() {
    return { stage: this.edits.id, patches: this.edits.pending, edition: kept.edition };
  }

  /** Gives the socket its chance first, or at least the frame that shows the edit. */
  #send() {
    this.#sendIn(this.page.desk && this.previews.open ? POST_MS : 40, 0);
  }

  #stopSending() {
    clearTimeout(this.resending);
    this.resending = 0;
  }

  /**
   * Sends every pending patch, again and again until it is acknowledged: Streamlit drops a
   * trigger that meets a rerun or a broken connection.
   * @type {(delay: number, attempt: number) => void}
   */
  #sendIn(delay, attempt) {
    clearTimeout(this.resending);
    this.resending = window.setTimeout(() => {
      if (!this.edits.pending.length || this.stage.ended.signal.aborted) {
        return this.#stopSending();
      }
      this.trigger("patches", this.#patches());
      if (attempt === 3 && !this.previews.open) {
        this.troubled = true;
        const lack = this.live
          ? "Verdicts and critical points will follow when it is back."
          : "The picture does not show your last change yet.";
        this.stage.warn(`No answer from the server. ${lack}`);
      }
      this.#sendIn(RESEND_MS * Math.min(attempt + 1, PATIENCE), attempt + 1);
    }, delay);
  }
}
