// Joins the stage to Streamlit, which owns the scene, and to the preview socket.
import { Edits } from "./edits.js";
import { Previews } from "./previews.js";
import { writeAddress } from "./screen.js";
import { Stage } from "./stage.js";
import { unpack } from "./wire.js";

/** @typedef {Result & Fixtures & {page: Page, edition?: string}} Payload */
/** @typedef {(name: string, value: unknown) => void} Trigger */

const POST_MS = 500;
const RESEND_MS = 1000;
const PATIENCE = 8;

/** @type {WeakMap<HTMLElement, Host>} */
const hosts = new WeakMap();
/** The last surface that came with an edition. The server leaves it out once it knows that. */
let kept = { edition: "", surface: {} };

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

/** @implements {Editor} */
class Host {
  take = -1;
  resending = 0;
  /** The number of the last edit that went with the preview in flight. */
  posting = 0;
  troubled = false;
  private = false;
  link = "";

  /** @type {Page["serial"]} */
  serial = ["", 0];

  /**
   * @param {HTMLElement} element
   * @param {Payload} payload
   * @param {Trigger} trigger
   */
  constructor(element, payload, trigger) {
    this.element = element;
    this.trigger = trigger;
    this.page = payload.page;
    this.edits = new Edits(payload.scene);
    this.stage = new Stage(element, this, payload, payload, payload.page.name);
    this.previews = this.#connect();
  }

  #connect() {
    const { stage, page } = this;
    this.inner = page.name === "update";
    addEventListener("resize", () => this.#writeAddress(), { signal: stage.ended.signal });
    return new Previews(
      page.socket,
      (moving) => {
        const { desk } = this.page;
        const posting = desk && !moving && this.resending && this.edits.pending.length;
        this.posting = posting ? this.edits.count : 0;
        return {
          scene: this.scene(),
          page: page.name,
          terrain: stage.result.terrain,
          inner: Boolean(this.inner),
          ...(posting ? { desk, edits: this.#patches() } : {}),
        };
      },
      (reply) => this.#answered(reply),
      stage.ended.signal,
    );
  }

  /** Each turn has a path of its own, so that quick presses all count. @type {Editor["turn"]} */
  turn(by) {
    this.edits.commit(`turn.${this.edits.count}`, by);
    this.#sendIn(0, 0);
  }

  shared() {
    const own = this.stage.slide?.data.shared ?? `?${this.link}`;
    const address = new URL(own, location.href).href;
    return { address, image: `${this.page.qr}?${new URLSearchParams({ address })}` };
  }

  scene() {
    return this.edits.scene;
  }

  /** @type {Editor["preview"]} */
  preview(path, value) {
    this.edits.hold(path, value);
    this.#edited();
  }

  /** @type {Editor["commit"]} */
  commit(path, value) {
    this.edits.commit(path, value);
    this.stage.warn(this.stage.result.warning ?? "");
    this.#send();
    this.#edited();
  }

  /** @type {Editor["release"]} */
  release() {
    for (const [path, value] of [...this.edits.held]) this.commit(path, value);
  }

  /** @type {Editor["wantInner"]} */
  wantInner(wanted) {
    this.inner = wanted;
    if (wanted && !this.edits.settled && !this.private) this.#ask();
  }

  /** @param {Payload} payload */
  receive(payload) {
    const { acknowledged, notice, take, serial, name } = payload.page;
    // Streamlit loads a fresh module for each payload, so one can overtake another.
    if (serial[0] === this.serial[0] && serial[1] < this.serial[1]) return;
    const { edition, terrain, figures } = payload;
    if (edition) kept = { edition, surface: { terrain, figures } };
    const turned = payload.slide?.key !== this.stage.slide?.data.key;
    const elsewhere = take > this.take || turned;
    [this.serial, this.page] = [serial, payload.page];
    window.onbeforeunload = payload.page.precious ? (event) => event.preventDefault() : null;
    if (turned) this.edits.held.clear();
    this.edits.rebase(payload.scene, acknowledged);
    if (turned) {
      this.previews.cancel();
      this.stage.dispose();
      this.stage = new Stage(this.element, this, payload, payload, name);
      this.previews = this.#connect();
    }
    if (payload.slide && this.stage.slide) this.stage.slide.data = payload.slide;
    this.private = Boolean(payload.private);
    this.stage.figures = payload.figures ?? this.stage.figures;
    this.stage.atlas = payload.atlas;
    if (this.edits.settled || elsewhere || !this.previews.open || this.private) {
      this.previews.cancel();
      this.#show(payload);
    }
    if (this.edits.pending.length && !this.resending) this.#send();
    if (!this.edits.settled) this.#edited();
    if (notice || this.troubled || elsewhere) this.stage.warn(notice || (payload.warning ?? ""));
    if (elsewhere) this.stage.restart();
    [this.take, this.troubled] = [take, false];
  }

  /** @param {Result | {error: string}} reply */
  #answered(reply) {
    if (this.posting === this.edits.count && this.posting) {
      // Posted edits stay pending, until a rerun that something else causes acknowledges them.
      if ("error" in reply || !reply.posted) this.#sendIn(0, 0);
      else this.#stopSending();
    }
    if ("error" in reply) return this.stage.warn(`${reply.error}.`);
    this.#show(reply);
    // Asking again keeps a long job alive. Once an edit is committed, Streamlit waits for it.
    if (reply.pending && this.edits.held.size) this.#ask();
  }

  #ask() {
    this.previews.request(this.edits.held.size > 0);
  }

  #edited() {
    this.stage.editing = this.edits.held.size > 0;
    if (!this.private) this.#ask();
    this.stage.showSettings();
  }

  /** @param {Result} result */
  #show(result) {
    this.stage.show(result);
    this.link = result.link || this.link;
    // Browsers ration these calls, so the address waits for the hand to let go.
    if (!this.edits.held.size) this.#writeAddress();
  }

  #writeAddress() {
    writeAddress(this.stage.slide?.data.link ?? this.link);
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
        this.stage.warn(
          "No answer from the server. The picture does not show your last change yet.",
        );
      }
      this.#sendIn(RESEND_MS * Math.min(attempt + 1, PATIENCE), attempt + 1);
    }, delay);
  }
}
