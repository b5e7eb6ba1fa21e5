import { withStorage } from "../language.js";

/** The links that a tab has left on its pages, so that they are there when the visitor returns. */
export class Visited {
  /** The latest last. @type {{field: string, value: string, page: string, link: string}[]} */
  #entries;

  /** @param {string} key under which the tab's storage keeps them, if it does */
  constructor(key) {
    this.key = key;
    this.#entries = JSON.parse(withStorage(() => sessionStorage.getItem(key)) ?? "[]");
  }

  /** @type {(page: string, field: string, value: string, link: string) => void} */
  remember(page, field, value, link) {
    if (this.#entries.at(-1)?.link === link) return;
    const others = this.#entries.filter((one) => one.field !== field || one.value !== value);
    this.#entries = [...others, { field, value, page, link }];
    if (this.key)
      withStorage(() => sessionStorage.setItem(this.key, JSON.stringify(this.#entries)));
  }

  /** Pages about one kind of subject share a scene, but each experiment belongs to one page. @type {(page: string, field: string) => string} */
  onPage(page, field) {
    const own = this.#entries.filter((one) => one.field === field);
    return own.findLast((one) => field !== "experiment" || one.page === page)?.link ?? "";
  }

  /** @type {(field: string, value: string) => string | undefined} */
  about(field, value) {
    return this.#entries.find((one) => one.field === field && one.value === value)?.link;
  }
}
