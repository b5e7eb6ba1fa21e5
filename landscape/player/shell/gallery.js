// Every lesson, example and experiment as a small picture, with a search over them.

import { changes, h } from "../dom.js";
import { language, tr, translated } from "../language.js";
import { folder } from "../sources/stored.js";
import { link } from "./navigation.js";

/** @param {string} text */
const folded = (text) => text.normalize("NFKC").toLowerCase();

export class Gallery {
  element = h("div", { class: "gallery", hidden: "" });
  search = h("input", { type: "search", maxlength: 100 });
  none = h("p", { role: "status" });
  /** @type {{words: string, element: HTMLElement}[]} */
  cards = [];
  changed = changes();

  /** @param {Editor} editor */
  constructor(editor) {
    this.editor = editor;
    this.search.oninput = () => {
      this.#filter();
      editor.shell.changed();
    };
  }

  get query() {
    return this.search.value && String(new URLSearchParams({ q: this.search.value }));
  }

  /** @param {StageState} state */
  follow({ gallery, restart }) {
    const { shell } = this.editor;
    this.element.hidden = !gallery.length;
    if (restart) this.search.value = new URLSearchParams(location.search).get("q") ?? "";
    if (gallery.length && this.changed(gallery, language)) {
      this.cards = translated(gallery).map(({ title, line, page, name, picture, words }) => {
        const image = h("img", {
          loading: "lazy",
          alt: "",
          src: `${folder}thumbnails/${picture}`,
        });
        const parts = [image, h("b", {}, title), h("span", {}, line)];
        const element = link(shell, shell.linkTo(page, name) ?? "", ...parts);
        return { words: folded(words), element };
      });
      const sections = translated(shell.host.pages ?? []).flatMap(({ name, title, group }) => {
        const own = this.cards
          .filter((_, i) => gallery[i].page === name)
          .map(({ element }) => element);
        const heading = h("h2", {}, title, h("small", {}, group));
        return own.length ? [h("section", {}, heading, h("div", {}, ...own))] : [];
      });
      this.search.placeholder = tr("Search: momentum, saddle, Adam…");
      this.search.ariaLabel = tr("Search the gallery");
      const header = h("header", {}, h("h1", {}, tr("Gallery")), this.search);
      this.element.replaceChildren(header, this.none, ...sections);
    }
    this.#filter();
  }

  #filter() {
    const wanted = folded(this.search.value).split(/[\s,，、]+/);
    for (const { words, element } of this.cards) {
      element.hidden = !wanted.every((word) => words.includes(word));
    }
    const found = this.cards.some(({ element }) => !element.hidden);
    this.none.textContent = found ? "" : tr("Nothing matches. Try fewer words.");
  }
}
