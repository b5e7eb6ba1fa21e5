import { Form } from "./form.js";
import { Sliders } from "./sliders.js";

/** The sliders, menus and buttons beside a board or on a slide. */
export class ControlGroup {
  /** @param {Editor} editor */
  constructor(editor) {
    this.sliders = new Sliders(editor);
    this.menus = new Form(editor, "choices");
    this.buttons = new Form(editor, "actions");
    this.elements = [this.buttons.element, this.menus.element, this.sliders.element];
  }

  /** @param {SideControls | null} controls */
  show(controls) {
    this.sliders.show(controls?.sliders ?? {});
    this.menus.show(controls?.menus ?? []);
    this.buttons.show(controls?.buttons ?? []);
  }
}

/**
 * A strip of buttons for the values of one path.
 * @type {(editor: Editor, menu: Menu | null) => {elements: HTMLElement[], show(): void}}
 */
export function tabs(editor, menu) {
  const strip = new Form(editor, "switch tabs");
  Object.assign(strip.element, { role: "group", ariaLabel: menu?.label });
  /** @type {Button[]} */
  const buttons = (menu?.options ?? []).map(([value, label]) => ({
    ...{ type: "Button", label, playhead: "", icon: "", disabled: false },
    edits: { [menu?.path ?? ""]: value },
  }));
  return { elements: menu ? [strip.element] : [], show: () => strip.show(buttons) };
}
