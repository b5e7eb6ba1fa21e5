/** @typedef {{number: number, path: string, value: unknown}} Patch */

/** The server's scene, with this stage's edits that the server has not yet acknowledged on top. */
export class Edits {
  id = Math.random().toString(36).slice(2);
  count = 0;
  /** @type {Patch[]} */
  pending = [];
  /** Values under a hand that has not let go. @type {Map<string, unknown>} */
  held = new Map();

  /** @param {Scene} base */
  constructor(base) {
    this.base = base;
    this.scene = base;
  }

  get settled() {
    return !this.pending.length && !this.held.size;
  }

  /** @type {(path: string, value: unknown) => void} */
  hold(path, value) {
    this.held.set(path, value);
    this.#rebuild();
  }

  /** @type {(path: string, value: unknown) => void} */
  commit(path, value) {
    this.held.delete(path);
    // A later value for a path replaces an earlier one, so a held key cannot pile patches up.
    this.pending = this.pending.filter((patch) => !`${patch.path}.`.startsWith(`${path}.`));
    this.pending.push({ number: ++this.count, path, value });
    this.#rebuild();
  }

  /** @type {(base: Scene, acknowledged: [string, number]) => void} */
  rebase(base, [id, number]) {
    this.base = base;
    if (id === this.id) this.pending = this.pending.filter((patch) => patch.number > number);
    this.#rebuild();
  }

  #rebuild() {
    this.scene = structuredClone(this.base);
    const pending = this.pending.map(({ path, value }) => /** @type {const} */ ([path, value]));
    for (const [path, value] of [...pending, ...this.held]) {
      const names = path.split(".");
      const last = /** @type {string} */ (names.pop());
      const holder = names.reduce((part, name) => part?.[name], /** @type {any} */ (this.scene));
      // A preset may have replaced what the edit was aimed at. The server refuses it, and says so.
      if (holder && last in holder) holder[last] = structuredClone(value);
    }
  }
}
