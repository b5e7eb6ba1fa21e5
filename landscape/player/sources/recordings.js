// The source of a player with no server. Races are recomputed from tapes, and the rest is replayed.

import { isLike } from "../scene/links.js";
import { load } from "./stored.js";

/** @typedef {{recording: StoredRecording, scene: Scene, notice: string}} Found */

/** @implements {Source} */
export class Recordings {
  online = false;
  computes = false;
  /** The scene's payload, and those of an experiment's other cases. @type {Payload[]} */
  #payloads = [];
  /** The request that is being loaded. @type {PlayerRequest | null} */
  #opening = null;

  /**
   * @param {Shell} shell
   * @param {(request: any) => Found} [find] gives the recording for a link
   */
  constructor(shell, find) {
    this.shell = shell;
    this.find = find;
  }

  /** @param {PlayerRequest[]} requests */
  send(requests) {
    const { player } = this.shell;
    const opening = requests.findLast((request) => request.kind === "open");
    if (opening) this.#open(opening).catch((error) => this.#failed(opening, error));
    if (this.#opening) return;
    const { committed: scene, count: acknowledged } = player.edits;
    const fitting = this.#payloads.find((one) => isLike(one.scene, scene));
    player.receive({ state: { scene, acknowledged }, payload: player.live ? undefined : fitting });
  }

  /** @param {PlayerRequest} request */
  async #open(request) {
    const { player } = this.shell;
    this.#opening = request;
    const found = /** @type {Found} */ (request.recording ? request : this.find?.(request));
    const { recording, scene, notice = "" } = found;
    const { state, common, payloads } = recording;
    const loading = [load(state), common ? load(common) : null, ...payloads.map(load)];
    const [stored, tapes, ...recorded] = await Promise.all(loading);
    if (this.#opening !== request) return;
    [this.#opening, this.#payloads] = [null, recorded];
    const own = { common: tapes, scene, notice, idle: Boolean(request.idle) };
    player.receive({
      state: { ...stored, ...own, acknowledged: player.edits.count },
      payload: recorded[0],
    });
  }

  /** @type {(request: PlayerRequest, error: Error) => void} */
  #failed(request, error) {
    if (this.#opening !== request) return;
    this.#opening = null;
    this.shell.failed(error);
  }
}
