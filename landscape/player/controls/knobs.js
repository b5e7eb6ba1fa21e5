// The sliders, menus and buttons that the server describes.

import { valueAt } from "../connection/links.js";
import { changes, h, write } from "../dom.js";
import { Sliders } from "./sliders.js";

export class Knobs {
  choices = h("div", { class: "choices" });
  actions = h("div", { class: "actions" });
  /** @type {HTMLSelectElement[]} */
  selects = [];
  /** Rebuilding a control takes the focus from it, so that waits for a real change. */
  changed = { choices: changes(), actions: changes() };
  /** The update at the playhead, for buttons that take it. */
  update = 0;

  /** @param {Editor} editor */
  constructor(editor) {
    this.editor = editor;
    this.sliders = new Sliders(editor);
  }

  /** @type {(sliders: Record<string, Setting>, choices: Choice[], actions: Action[]) => void} */
  show(sliders, choices, actions) {
    const { editor } = this;
    const scene = editor.scene();
    this.sliders.show(sliders);
    if (this.changed.choices(JSON.stringify(choices))) this.#buildMenus(choices);
    choices.forEach(([path, , options], i) => {
      const chosen = options.findIndex(([value]) => value === valueAt(scene, path));
      this.selects[i].selectedIndex = Math.max(chosen, 0);
    });

    if (this.changed.actions(actions.length)) {
      this.actions.replaceChildren(...actions.map(() => h("button")));
    }
    actions.forEach(([label, edits, playhead], i) => {
      const button = /** @type {HTMLElement} */ (this.actions.children[i]);
      const held = Object.entries(edits).every(
        ([path, value]) => JSON.stringify(valueAt(scene, path)) === JSON.stringify(value),
      );
      write(button, label);
      button.ariaPressed = playhead ? null : String(held);
      button.onclick = () => {
        const all = playhead ? { ...edits, [playhead]: this.update } : edits;
        for (const [path, value] of Object.entries(all)) editor.commit(path, value);
      };
    });
  }

  /** @param {Choice[]} choices */
  #buildMenus(choices) {
    this.selects = choices.map(([path, , options], i) => {
      const onchange = () => this.editor.commit(path, options[this.selects[i].selectedIndex][0]);
      return h("select", { onchange }, ...options.map(([, text]) => h("option", {}, text)));
    });
    this.choices.replaceChildren(
      ...choices.map(([, label], i) => h("label", {}, h("span", {}, label), this.selects[i])),
    );
  }
}
