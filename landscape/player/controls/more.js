// "More", beside the picture: the rare sliders, and the choice of panels.

import { changes, h } from "../dom.js";
import { tr } from "../language.js";
import { valueAt } from "../scene/links.js";
import { Sliders } from "./sliders.js";

/**
 * The names that the scene chooses; or the usual ones, if it names none or one that is not here.
 * @type {(parts: Part[], scene: Scene) => Set<string>}
 */
export function chosenParts(parts, { panels }) {
  const fits = panels.length && panels.every((name) => parts.some((part) => part.name === name));
  return new Set(fits ? panels : parts.filter(({ rare }) => !rare).map(({ name }) => name));
}

export class More {
  boxes = h("div", { class: "shown-parts", role: "group", "aria-label": tr("Panels") });
  changed = { parts: changes(), state: changes() };

  /** @param {Editor} editor */
  constructor(editor) {
    this.editor = editor;
    this.sliders = new Sliders(editor);
    const title = h("summary", {}, tr("More"));
    this.element = h("details", { class: "more" }, title, this.sliders.element, this.boxes);
  }

  /** @type {(parts: Part[], sliders: Record<string, Setting>, shown: Shown) => void} */
  show(parts, sliders, { chosen, scene }) {
    const { editor } = this;
    const rare = Object.entries(sliders).filter(([, { rare }]) => rare);
    this.sliders.show(Object.fromEntries(rare));
    // An example that is about a rare setting shows that slider.
    if (this.changed.state(editor.state) && editor.state.restart) {
      this.element.open ||= rare.some(([path, spec]) => valueAt(scene, path) !== spec.default);
    }
    this.boxes.hidden = parts.length < 2;
    this.element.hidden = this.boxes.hidden && !rare.length;
    if (this.changed.parts(String(parts.map(({ name, title, rare }) => [name, title, rare])))) {
      const usual = parts.filter(({ rare }) => !rare).map(({ name }) => name);
      const onchange = () => {
        const names = this.#inputs.filter(({ checked }) => checked).map(({ value }) => value);
        editor.commit("panels", String(names) === String(usual) ? [] : names);
      };
      this.boxes.replaceChildren(
        ...parts.map(({ name: value, title }) =>
          h("label", {}, h("input", { type: "checkbox", value, onchange }), title),
        ),
      );
    }
    for (const input of this.#inputs) {
      input.checked = chosen.has(input.value);
      input.disabled = input.checked && chosen.size === 1;
    }
  }

  get #inputs() {
    return [...this.boxes.querySelectorAll("input")];
  }
}
