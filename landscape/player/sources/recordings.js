// The source of a player with no server. Races are recomputed from tapes, and the rest is replayed.

import { tr } from "../language.js";
import { fieldsOf, isLike, writeLink } from "../scene/links.js";
import { applyFields, noticeOfProblems } from "./read-link.js";
import { load } from "./stored.js";

/** @typedef {{recording: StoredRecording, scene: Scene, notice: string}} Found */

/** @implements {Source} */
export class Recordings {
  online = false;
  computes = false;
  /** The scene's payload, and those of an experiment's other cases. @type {Payload[]} */
  #payloads = [];
  /** The name of the draws for noise, until they are asked for. */
  #noise = "";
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
    if (opening) {
      this.#open(opening).then(
        (message) => message && player.receive(message),
        (error) => this.#failed(opening, error),
      );
    }
    if (this.#opening) return;
    const { committed: scene, count: acknowledged } = player.edits;
    if (player.live && scene.noise && this.#noise) this.#loadNoise();
    if (player.live || player.state.idle) return player.receive({ state: { scene, acknowledged } });
    // An edit that leads to no recording is undone.
    const payload = this.#payloads.find((one) => isLike(one.scene, scene));
    player.receive({
      state: { scene: payload ? scene : player.state.scene, acknowledged },
      payload,
    });
  }

  /** Returns the message that shows it, unless it has been replaced. @param {PlayerRequest} request */
  async #open(request) {
    const { player } = this.shell;
    this.#opening = request;
    const found = /** @type {Found} */ (request.recording ? request : this.find?.(request));
    const { recording } = found;
    const [common, noise = ""] = recording.tapes ?? [];
    // A Streamlit script sends the messages themselves, and any other host their names.
    const loading = [recording.state, common, ...recording.payloads].map((one) =>
      typeof one === "string" ? load(one) : one,
    );
    const [stored, tapes = stored.common, ...recorded] = await Promise.all(loading);
    const { scene, notice, payload } = changed(found, request.changes, stored, recorded);
    const noisy = noise && (scene.noise || payload.scene.noise);
    const whole = noisy ? { ...tapes, noise: await load(noise) } : tapes;
    if (this.#opening !== request) return;
    [this.#opening, this.#payloads, this.#noise] = [null, recorded, noisy ? "" : noise];
    const own = { common: whole, scene, notice, idle: Boolean(request.idle) };
    return { state: { ...stored, ...own, acknowledged: player.edits.count }, payload };
  }

  async #loadNoise() {
    const [{ player }, name] = [this.shell, this.#noise];
    const noise = await load(name).catch((error) => player.stage?.warn(error.message));
    const { common } = player.state;
    if (!noise || !common || name !== this.#noise) return;
    this.#noise = "";
    player.receive({ state: { common: { ...common, noise } } });
  }

  /** @type {(request: PlayerRequest, error: Error) => void} */
  #failed(request, error) {
    if (this.#opening !== request) return;
    this.#opening = null;
    this.shell.failed(error);
  }
}

/**
 * Lays a visitor's changes over a scene: any on a surface, and elsewhere those that were recorded.
 * @type {(found: Found, changes: string | undefined, state: PageState, payloads: Payload[]) =>
 *   {scene: Scene, notice: string, payload: Payload}}
 */
function changed({ scene, notice = "" }, changes, { live, layout, controls }, payloads) {
  const fields = new Map(new URLSearchParams(changes));
  if (!fields.size) return { scene, notice, payload: payloads[0] };
  if (!live) {
    const wanted = writeLink(new Map([...fieldsOf(scene), ...fields]));
    const payload = payloads.find((one) => isLike(one.scene, wanted));
    const missing = tr("This link's settings were not recorded, so the slide's own are shown.");
    return payload
      ? { scene: payload.scene, notice, payload }
      : { scene, notice: missing, payload: payloads[0] };
  }
  const own = structuredClone(scene);
  const problems = applyFields(own, fields, {
    layout,
    sliders: controls.side.sliders,
    home: live.home,
  });
  return { scene: own, notice: noticeOfProblems(problems), payload: payloads[0] };
}
