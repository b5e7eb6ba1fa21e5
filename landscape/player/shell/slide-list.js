// A lecture's slides as small pictures, which can be dragged into order.

import { h, write } from "../dom.js";
import { fieldsOf, writeLink } from "../scene/links.js";

export class SlideList {
  element = h("div", { class: "slide-list" });
  /** By the slide's id. @type {Map<string, HTMLButtonElement>} */
  #cards = new Map();
  /** Addresses of pictures, by the page and the link of their scenes. @type {Map<string, string>} */
  #pictures = new Map();
  /** The key of the picture that the server is drawing. */
  asked = "";
  #dragged = "";
  #chosen = "";

  /**
   * @param {{open(id: string): void, move(id: string, to: number): void}} actions
   * @param {(key: string, slide: Omit<OwnSlide, "id">) => void} ask for a slide's picture
   */
  constructor(actions, ask) {
    this.actions = actions;
    this.ask = ask;
  }

  /** @param {Thumbnail} drawn */
  receive({ key, data }) {
    const blob = new Blob([data], { type: "image/webp" });
    this.#pictures.set(key, data.length ? URL.createObjectURL(blob) : "");
    this.asked = "";
  }

  /** @type {(slides: OwnSlide[], chosen: string, table: string) => void} */
  show(slides, chosen, table) {
    for (const [id, card] of this.#cards) {
      if (!slides.some((slide) => slide.id === id) && this.#cards.delete(id)) card.remove();
    }
    slides.forEach(({ id, ...slide }, i) => {
      const card = this.#cards.get(id) ?? this.#card(id);
      const there = this.element.children[i] ?? null;
      if (there !== card) this.element.insertBefore(card, there);
      const [image, caption] = card.children;
      card.ariaCurrent = id === chosen ? "true" : null;
      card.title = slide.title;
      write(caption, `${i + 1}. ${slide.title}`);
      card.classList.toggle("text-only", Boolean(slide.text_only));
      if (slide.text_only) image.removeAttribute("src");
      if (slide.text_only) return;
      const link = writeLink(fieldsOf({ ...slide.scene, playhead: null }));
      const key = `${slide.page} ${link} ${link.includes("data=table") ? table : ""}`;
      const picture = this.#pictures.get(key);
      if (picture && image.getAttribute("src") !== picture) image.setAttribute("src", picture);
      if (picture !== undefined || this.asked) return;
      this.asked = key;
      this.ask(key, slide);
    });
    const card = this.#cards.get(chosen);
    if (card && chosen !== this.#chosen) this.element.scrollTop = card.offsetTop - 70;
    this.#chosen = chosen;
  }

  /** @param {string} id */
  #card(id) {
    const place = (/** @type {string} */ of) =>
      [...this.element.children].indexOf(/** @type {Element} */ (this.#cards.get(of)));
    const unmark = () => card.removeAttribute("data-drop");
    const card = h(
      "button",
      {
        draggable: "true",
        onclick: () => this.actions.open(id),
        ondragstart: (event) => {
          this.#dragged = id;
          event.dataTransfer.setData("application/x-landscape-slide", id);
          event.dataTransfer.effectAllowed = "move";
        },
        ondragover: (event) => {
          if (!this.#dragged || this.#dragged === id) return;
          event.preventDefault();
          card.dataset.drop = place(this.#dragged) < place(id) ? "after" : "before";
        },
        ondragleave: unmark,
        ondrop: (event) => {
          event.preventDefault();
          unmark();
          this.actions.move(this.#dragged, place(id));
        },
        ondragend: () => {
          this.#dragged = "";
        },
      },
      h("img", { alt: "", draggable: "false" }),
      h("span"),
    );
    this.#cards.set(id, card);
    return card;
  }
}
