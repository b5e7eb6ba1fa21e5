import { setField } from "./links.js";

/** The source's scene, with the edits that it has not yet acknowledged on top. */
export class Edits {
  count = 0;
  /** @type {PlayerRequest[]} */
  pending = [];
  /** Values under a hand that has not let go. @type {Map<string, unknown>} */
  held = new Map();
  scene = /** @type {Scene} */ ({});
  /** As the scene will be if the hand lets go of nothing more. */
  committed = this.scene;
  /** @type {PageLayout["schedules"]} */
  #schedules = {};
  #sent = 0;
  #moved = false;

  /** @type {(path: string, value: unknown) => void} */
  hold(path, value) {
    this.held.set(path, value);
    this.#moved = true;
    this.scene = this.#with(this.committed, this.held);
  }

  /** @type {(path: string, value: unknown) => void} */
  commit(path, value) {
    this.#add(path, value, this.held.delete(path));
  }

  /** Makes requests of the held values, if they have moved since the last time. */
  offerHeld() {
    if (this.#moved) for (const [path, value] of this.held) this.#add(path, value, true);
    this.#moved = false;
  }

  /** Returns its number. @param {{kind: string, [field: string]: any}} request */
  request(request) {
    this.pending.push({ ...request, number: ++this.count });
    return this.count;
  }

  takeUnsent() {
    const unsent = this.pending.filter(({ number }) => number > this.#sent);
    this.#sent = this.count;
    return unsent;
  }

  /** @param {number} last */
  acknowledge(last) {
    this.pending = this.pending.filter(({ number }) => number > last);
  }

  /** @param {PageState} state */
  rebase({ scene, acknowledged, layout }) {
    this.#schedules = layout.schedules;
    this.acknowledge(acknowledged);
    this.committed = this.#with(
      scene,
      this.pending.flatMap((one) => (one.kind === "edit" ? [[one.path, one.value]] : [])),
    );
    this.scene = this.#with(this.committed, this.held);
  }

  /** @type {(path: string, value: unknown, dragged: boolean) => void} */
  #add(path, value, dragged) {
    this.request({ kind: "edit", path, value, dragged });
    this.committed = this.#with(this.committed, [[path, value]]);
    this.scene = this.#with(this.committed, this.held);
  }

  /** @type {(base: Scene, edits: Iterable<any[]>) => Scene} */
  #with(base, edits) {
    const scene = structuredClone(base);
    for (const [path, value] of edits) setField(scene, path, value, this.#schedules);
    return scene;
  }
}
