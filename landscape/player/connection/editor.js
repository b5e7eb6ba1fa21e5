// What the app's player and an exported one share: the edits, and the stage that shows them.

import { Stage } from "../stage.js";
import { Live } from "../tapes/live.js";
import { Edits } from "./edits.js";

/** @implements {Editor} */
export class SceneEditor {
  /** Null for a board, which only Python can compute. @type {Live | null} */
  live = null;
  /** @type {CommonTapes | null} */
  common = null;
  #queued = false;

  /**
   * @param {HTMLElement} element
   * @param {Payload} payload
   */
  constructor(element, payload) {
    this.element = element;
    this.edits = new Edits(payload.scene);
    this.stage = this.build(payload);
  }

  /** Whether a server will judge the scene. */
  get served() {
    return false;
  }

  /** A new stage, for the first payload or another slide's. @param {Payload} payload */
  build(payload) {
    const { name } = payload.page;
    this.live = payload.live ? new Live(name, payload, () => this.refresh()) : null;
    return new Stage(this.element, this, payload, payload, name);
  }

  scene() {
    return this.edits.scene;
  }

  /** @type {Editor["preview"]} */
  preview(path, value) {
    this.edits.hold(path, value);
    this.#changed();
  }

  /** @type {Editor["commit"]} */
  commit(path, value) {
    this.edits.commit(path, value);
    this.stage.warn(this.stage.result.warning ?? "");
    this.#changed();
  }

  release() {
    for (const [path, value] of [...this.edits.held]) this.commit(path, value);
  }

  /** @type {Editor["turn"]} */
  turn(_) {}

  /** Follows all the edits that one event has made. */
  edited() {
    this.stage.editing = this.edits.held.size > 0;
    this.refresh();
  }

  /** Shows the scene as it has been edited. */
  refresh() {
    if (this.stage.ended.signal.aborted) return;
    if (!this.live) return this.stage.showSettings();
    this.live.common = this.common;
    this.stage.show(this.live.resultFor(this.scene(), this.edits.held.size > 0, this.served));
  }

  #changed() {
    if (this.#queued) return;
    this.#queued = true;
    queueMicrotask(() => {
      this.#queued = false;
      this.edited();
    });
  }
}
