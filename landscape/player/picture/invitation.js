import { h } from "../dom.js";
import { tr, withStorage } from "../language.js";
import { clamp } from "../numbers.js";

const DONE = "landscape-dragged";
let done = Boolean(withStorage(() => localStorage.getItem(DONE)));

/** The visitor has moved a ring, and need never be asked again. */
export function noteDrag() {
  if (!done) withStorage(() => localStorage.setItem(DONE, "1"));
  done = true;
}

/** One line beside the ring, until the visitor has first moved it. */
export class Invitation {
  element = h("div", { class: "invitation", hidden: "" }, tr("Drag the ring to start elsewhere"));

  /** @param {Editor} editor */
  constructor(editor) {
    this.editor = editor;
  }

  /** @type {(grip: import("./picture.js").Picture["grips"][0] | undefined, frame: Box, show: Shown) => Box[]} where it is */
  place(grip, frame, { result, layout }) {
    const { element, editor } = this;
    const wanted = !done && layout.side === "race" && !grip?.element.hidden;
    const hidden = !wanted || Boolean(editor.state.slide || result.refusal);
    if (element.hidden !== hidden) element.hidden = hidden;
    if (hidden || !grip) return [];
    const [[across, down], width, height] = [grip.pixel, element.offsetWidth, element.offsetHeight];
    const x = clamp(across - width / 2, frame.x + 2, frame.x + frame.width - width - 2);
    const below = down + 20 + height < frame.y + frame.height + 20;
    const y = below ? down + 19 : down - 19 - height;
    element.style.cssText = `translate: ${x}px ${y}px; --at: ${across - x}px; --side: ${below ? 0 : 100}%`;
    return [{ x, y, width, height }];
  }
}
