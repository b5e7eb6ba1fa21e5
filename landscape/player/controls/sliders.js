import { h } from "../dom.js";
import { slider } from "./controls.js";

/** A slider for each of some paths of the scene. */
export class Sliders {
  element = h("div", { class: "shapers" });
  /** @type {({path: string} & ReturnType<typeof slider>)[]} */
  all = [];
  built = "";

  /** @param {Editor} editor */
  constructor(editor) {
    this.editor = editor;
  }

  /** @param {Record<string, Setting>} settings by path */
  show(settings) {
    const { editor } = this;
    const wanted = JSON.stringify(settings);
    if (wanted !== this.built) {
      this.built = wanted;
      this.all = Object.entries(settings).map(([path, setting]) => ({
        path,
        ...slider(editor, path, setting.label, setting),
      }));
      this.element.replaceChildren(...this.all.map(({ element }) => element));
    }
    for (const { show } of this.all) show();
  }
}
