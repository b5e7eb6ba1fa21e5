// A number that can be dragged or typed.
import { h } from "./dom.js";
import { number, parse, significant } from "./numbers.js";

/**
 * A box for typing a number. What is not a number within the limits is refused where it stands.
 * @param {string} name its label, which may be changed later
 * @param {() => Pair} limits
 * @param {(value: number) => void} commit
 */
export function numberBox(name, limits, commit) {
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
        `${element.ariaLabel?.replace(", typed", "")} must be a number from ${number(low, 6)} to ${number(high, 6)}.`,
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
      const text = number(value, 6);
      if (text === shown) return;
      shown = text;
      if (!typing || document.activeElement !== element) restore();
    },
  };
}

/**
 * A slider and its box, bound to one path of the scene.
 * @param {Editor} editor
 * @param {string} path
 * @param {string} name what a screen reader calls it
 * @param {Setting} setting
 * @param {() => number} [factor] by which the value shown exceeds the value stored
 */
export function slider(editor, path, name, setting, factor = () => 1) {
  const { step, limits } = setting;
  const warp = step ? (/** @type {number} */ value) => value : Math.log10;
  const [min, max] = (setting.slider ?? limits).map(warp);
  const stored = (/** @type {number} */ value) => significant(value / factor(), 12);
  const dragged = () =>
    stored(step ? range.valueAsNumber : significant(10 ** range.valueAsNumber, 3));
  const range = h("input", {
    type: "range",
    name: path,
    "aria-label": name,
    min,
    max,
    step: step ?? 0.01,
    oninput: () => editor.preview(path, dragged()),
    onchange: () => editor.commit(path, dragged()),
    // No change event comes when a drag ends where it began.
    onpointerup: () => setTimeout(() => editor.release(path)),
  });
  const box = numberBox(
    `${name}, typed`,
    () => [limits[0] * factor(), limits[1] * factor()],
    (value) => editor.commit(path, stored(value)),
  );
  const label = h("span", { class: "name" }, setting.label);
  return {
    range,
    element: h("div", { class: "slider" }, label, range, box.element),
    /** @param {number} value as stored */
    show(value) {
      const shown = value * factor();
      const at = warp(shown);
      if (!(Math.abs(range.valueAsNumber - at) < 0.5 * Number(range.step)))
        range.valueAsNumber = at;
      range.setAttribute("aria-valuetext", number(shown));
      box.show(factor() === 1 ? shown : significant(shown, 3));
    },
  };
}
