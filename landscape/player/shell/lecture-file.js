// Keeps the lecture of the person who started the app alike in this browser and in their data
// folder. landscape/server/own_lecture.py is the other side.

import { withStorage } from "../language.js";
import { EMPTY } from "./lecture-store.js";
import { merged, same } from "./merge.js";

const KEY = "landscape.owner";
const REST_MS = 300;

/** The command puts it into the address that it opens, from which the app then removes it. */
const given = new URLSearchParams(location.hash.slice(1)).get("owner");
if (given) withStorage(() => localStorage.setItem(KEY, given));

export class LectureFile {
  /** The server could not read or write it. */
  failed = false;
  #timer = 0;
  #queue = Promise.resolve();

  /**
   * @param {string} address
   * @param {import("./lecture-store.js").LectureStore} store
   * @param {() => void} synced
   */
  constructor(address, store, synced) {
    this.address = address;
    this.store = store;
    this.synced = synced;
    addEventListener("focus", () => this.sync(0));
  }

  sync(delay = REST_MS) {
    const key = given ?? withStorage(() => localStorage.getItem(KEY));
    clearTimeout(this.#timer);
    if (!key) return;
    this.#timer = window.setTimeout(() => {
      // With no connection, it is done again when one opens.
      this.#queue = this.#queue.then(() => this.#exchange(key)).then(this.synced, () => {});
    }, delay);
  }

  /** @param {string} key */
  async #exchange(key) {
    const { store, address } = this;
    const read = await fetch(address, { headers: { "Owner-Key": key } });
    this.failed = read.status === 500;
    if (!read.ok) return;
    const filed = await read.json();
    store.reload();
    const { lastFiled, ...own } = store.lecture;
    // A file that has gone takes no slide with it.
    const both = filed ? merged(JSON.parse(lastFiled ?? "null") ?? EMPTY, own, filed, true) : own;
    if (!same(both, filed ?? EMPTY)) {
      const version = read.headers.get("Lecture-Version") ?? "";
      const headers = { "Owner-Key": key, "Lecture-Version": version };
      const written = await fetch(address, { method: "PUT", headers, body: JSON.stringify(both) });
      if (written.status === 412) return this.sync();
      this.failed = !written.ok;
      if (this.failed) return;
    }
    const text = JSON.stringify(both);
    if (text === lastFiled && same(own, both)) return;
    store.write((now) => ({ ...merged(own, now, both, true), lastFiled: text }));
  }
}
