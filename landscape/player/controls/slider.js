// A number that can be dragged or typed.

import { changes, h } from "../dom.js";
import { explained } from "../glossary.js";
import { tr } from "../language.js";
import { clamp, compact, number, parse, significant } from "../numbers.js";
import { valueAt } from "../scene/links.js";

/**
 * A box for typing a number. What is not a number within the limits is refused where it stands.
 * @param {string} name its label, which may be changed later
 * @param {() => Pair} limits
 * @param {(value: number) => void} commit
 * @param {string} [subject] what a refusal calls it, if not by its label
 */
export function numberBox(name, limits, commit, subject) {
  const element = h("input", { class: "value", "aria-label": name, autocomplete: "off" });
  let [shown, typing] = ["", false];
  const restore = () => {
    typing = false;
    element.value = shown;
    element.setCustomValidity("");
  };
  element.addEventListener("input", () => {
    typing = true;
    element.setCustomValidity("");
  });
  element.addEventListener("change", () => {
    const [value, [low, high]] = [parse(element.value), limits()];
    if (value >= low && value <= high) {
      commit(value);
      restore();
    } else {
      element.setCustomValidity(
        tr("{label} must be a number from {low} to {high}.", {
          label: subject ?? String(element.ariaLabel),
          low: number(low, 6),
          high: number(high, 6),
        }),
      );
      element.reportValidity();
    }
  });
  element.addEventListener("focus", () => element.select());
  element.addEventListener("blur", () => element.validity.valid && restore());
  element.addEventListener("keydown", ({ key }) => key === "Escape" && restore());
  return {
    element,
    /** @param {number} value */
    show(value) {
      if (element.title === String(value)) return;
      const text = compact(value);
      element.title = String(value);
      if (text === shown) return;
      shown = text;
      if (!typing || document.activeElement !== element) restore();
    },
  };
}

/**
 * The control for one path of the scene: a slider and its box, or a checkbox for a switch.
 * @param {Editor} editor
 * @param {string} path
 * @param {string} name what a screen reader calls it
 * @param {Setting} setting
 */
export function slider(editor, path, name, setting) {
  /** @returns {number | undefined} nothing, just after the scene has lost this path */
  const read = () => valueAt(editor.scene(), path);
  if (setting.switch) {
    const onchange = () => editor.commit(path, Number(input.checked));
    const input = h("input", { type: "checkbox", "aria-label": name, onchange });
    const show = () => {
      input.checked = Boolean(read());
    };
    return {
      input,
      show,
      element: h("label", { class: "slider" }, input, h("span", {}, ...explained(setting.label))),
    };
  }

  // A rate is shown as it runs, with the common factor in it.
  const factor = () => (path.endsWith(".lr") ? editor.scene().rate_scale : 1);
  const { step, limits } = setting;
  const warp = step ? (/** @type {number} */ value) => value : Math.log10;
  const [min, max] = (setting.slider ?? limits).map(warp);
  const stored = (/** @type {number} */ value) => significant(value / factor(), 12);
  const dragged = () =>
    stored(step ? input.valueAsNumber : significant(10 ** input.valueAsNumber, 3));
  const input = h("input", {
    type: "range",
    name: path,
    "aria-label": name,
    min,
    max,
    step: step ?? 0.01,
    oninput: () => editor.preview(path, dragged()),
    onchange: () => editor.commit(path, dragged()),
    // No change event comes when a drag ends where it began.
    onpointerup: () => setTimeout(() => editor.release()),
  });
  const box = numberBox(
    tr("{name}, typed", { name }),
    () => [limits[0] * factor(), limits[1] * factor()],
    (value) => editor.commit(path, stored(value)),
    name,
  );
  box.element.dataset.path = path;
  const changed = changes();
  const show = () => {
    const shown = (read() ?? Number.NaN) * factor();
    if (Number.isNaN(shown) || !changed(shown, input.value)) return;
    const at = clamp(warp(shown), min, max);
    if (!(Math.abs(input.valueAsNumber - at) < 0.5 * Number(input.step))) input.valueAsNumber = at;
    input.setAttribute("aria-valuetext", number(shown));
    box.show(factor() === 1 ? shown : significant(shown, 3));
  };
  const label = h("span", { class: "name" }, ...explained(setting.label));
  return { input, show, element: h("div", { class: "slider" }, label, input, box.element) };
}
