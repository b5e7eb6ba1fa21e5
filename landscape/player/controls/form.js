// Draws the controls that landscape/views/controls.py describes.

import { changes, h, iconButton, randomName, rename, write } from "../dom.js";
import { explained } from "../glossary.js";
import { tr } from "../language.js";
import { clamp, significant } from "../numbers.js";
import { isLike, valueAt } from "../scene/links.js";
import { pointsBox } from "./points-box.js";

/**
 * @template {Control} C
 * @typedef {(editor: Editor, control: C) => {element: HTMLElement, show?(control: C): void}} Maker
 */

/** A control is built again only if it changes in more than these, since that takes its focus. */
const MAY_CHANGE = ["value", "controls", "edits", "disabled", "on", "placeholder"];
/** Commands that the second half of a double click does not repeat. */
const ONCE = ["remove", "collect", "copy", "save", "download"];
/** @type {WeakMap<Control, string>} */
const keys = new WeakMap();

/** @param {Control} control */
function keyOf(control) {
  const fixed = Object.entries(control).filter(([name]) => !MAY_CHANGE.includes(name));
  if (!keys.has(control))
    keys.set(control, control.type === "Button" ? control.icon : JSON.stringify(fixed));
  return keys.get(control);
}

export class Form {
  /** @type {{key: string | undefined, element: HTMLElement, show?(control: any): void}[]} */
  #widgets = [];

  /** @param {Editor} editor */
  constructor(editor, className = "form") {
    this.editor = editor;
    this.element = h("div", { class: className });
  }

  /** @param {Control[]} controls */
  show(controls) {
    const unused = this.#widgets;
    this.#widgets = controls.map((control) => {
      const key = keyOf(control);
      const at = unused.findIndex((widget) => widget.key === key);
      const make = /** @type {Maker<any>} */ (MAKERS[control.type]);
      return at < 0 ? { key, ...make(this.editor, control) } : unused.splice(at, 1)[0];
    });
    for (const { element } of unused) element.remove();
    this.#widgets.forEach(({ element, show }, i) => {
      const there = this.element.children[i] ?? null;
      if (there !== element) this.element.insertBefore(element, there);
      show?.(controls[i]);
    });
  }
}

/**
 * A form for values that are no part of the scene.
 * @type {(read: () => object, commit: (path: string, value: any) => void) => Form}
 */
export const formOver = (read, commit) =>
  new Form(/** @type {any} */ ({ scene: read, commit, commanded: new Map() }));

/** For such a form. */
export const describe = {
  /** @type {(path: string, label: string, longest: number, rows?: number, placeholder?: string) => Control} */
  text: (path, label, longest, rows = 1, placeholder = "") => ({
    ...{ type: "TextBox", path, label, longest, rows, placeholder, value: "", onEnter: false },
  }),
  /** @type {(path: string, label: string, options: Menu["options"]) => Control} */
  menu: (path, label, options) => ({
    ...{ type: "Menu", path, label, options, value: null, style: "menu", help: "", notes: {} },
  }),
  /** @type {(path: string, label: string, on?: string | boolean) => Control} */
  toggle: (path, label, on = true) => ({ type: "Switch", path, label, on, off: false, per: "" }),
  /** @type {(label: string, path: string, value?: unknown, icon?: string, disabled?: boolean) => Control} */
  button: (label, path, value = true, icon = "", disabled = false) => ({
    ...{ type: "Button", label, edits: { [path]: value }, playhead: "", icon, disabled },
  }),
  /** @type {(parts: Control[], title?: string, open?: boolean) => Control} */
  group: (parts, title = "", open = false) => ({ type: "Group", controls: parts, title, open }),
  /** @type {(text: string) => Control} */
  note: (text) => ({ type: "Note", text }),
};

/** @type {(editor: Editor, control: {path: string, value: any}) => any} */
const shownValue = (editor, { path, value }) =>
  valueAt(editor.scene(), path) ?? editor.commanded.get(path) ?? value;

/** @type {(label: string, ...inputs: Node[]) => HTMLElement} */
const field = (label, ...inputs) =>
  h("div", { class: "field" }, h("span", {}, ...explained(label)), ...inputs);

/** @type {Maker<Menu>} */
function menu(editor, { path, label, options, style, help, notes }) {
  const choose = (/** @type {number} */ i) => editor.commit(path, options[i][0]);
  const onchange = () => choose(select.selectedIndex);
  const select = h("select", { class: "box", "aria-label": label, onchange });
  // Several stages may share a page, and radio buttons with one name are one group.
  const name = `${path} ${randomName()}`;
  const radios = options.map((_, i) =>
    h("input", { type: "radio", name, onchange: () => choose(i) }),
  );
  const group = h("div", { class: style, role: "radiogroup", "aria-label": label });
  options.forEach(([, text], i) => {
    if (style === "menu") select.append(h("option", { value: String(options[i][0]) }, text));
    else group.append(h("label", {}, radios[i], text));
  });
  const note = h("small");
  const element = field(label, style === "menu" ? select : group, note);
  element.title = help;
  return {
    element,
    show(control) {
      const value = shownValue(editor, control);
      const chosen = options.findIndex(([option]) => option === value);
      if (select.selectedIndex !== chosen) select.selectedIndex = Math.max(chosen, 0);
      for (const [i, radio] of radios.entries()) radio.checked = i === chosen;
      write(note, Object.hasOwn(notes, value) ? notes[value] : "");
    },
  };
}

/** @type {Maker<Switch>} */
function toggle(editor, { path, label, off, per }) {
  const input = h("input", { type: "checkbox" });
  return {
    element: h("label", {}, input, h("span", {}, ...explained(label))),
    show({ on }) {
      const [scene, value] = [editor.scene(), valueAt(editor.scene(), path)];
      const others = Array.isArray(value) ? value.filter((part) => part !== on) : null;
      const count = per && Math.max(Math.floor(Number(on) * valueAt(scene, per) + 1e-9), 1);
      input.checked = others ? others.length < value.length : value !== off;
      input.onchange = () =>
        editor.commit(
          path,
          input.checked ? (others?.concat(on).sort() ?? (count || on)) : (others ?? off),
        );
    },
  };
}

/** @type {Maker<NumberBox>} */
function numberBox(editor, { path, label, limits: [min, max], step, whole }) {
  let shown = Number.NaN;
  const onchange = () => {
    const value = input.valueAsNumber;
    const sound = value >= min && value <= max && (!whole || Number.isInteger(value));
    const limits = { label, low: min, high: max };
    const rule = whole
      ? tr("{label} must be a whole number from {low} to {high}.", limits)
      : tr("{label} must be a number from {low} to {high}.", limits);
    input.setCustomValidity(sound ? "" : rule);
    if (input.reportValidity() && value !== shown) editor.commit(path, value);
  };
  const input = h("input", {
    type: "number",
    "aria-label": label,
    step: whole ? 1 : "any",
    onchange,
  });
  const buttons = (step ? [-step, step] : []).map((by) => {
    const onclick = () => {
      input.valueAsNumber = clamp(significant(shown + by, 12), min, max);
      onchange();
    };
    const name = by < 0 ? tr("Subtract {step}", { step }) : tr("Add {step}", { step });
    return h("button", { onclick, "aria-label": name }, by < 0 ? "−" : "+");
  });
  return {
    element: field(label, h("div", { class: "box" }, input, ...buttons)),
    show(control) {
      if (shownValue(editor, control) === shown) return;
      shown = input.valueAsNumber = shownValue(editor, control);
      input.setCustomValidity("");
    },
  };
}

/** @type {Maker<TextBox>} */
function textBox(editor, { path, label, longest, rows, onEnter }) {
  const attributes = { class: "box", "aria-label": label, maxlength: longest };
  const input = rows > 1 ? h("textarea", { ...attributes, rows }) : h("input", attributes);
  input.addEventListener(onEnter ? "change" : "input", () => editor.commit(path, input.value));
  Object.assign(input, {
    spellcheck: !onEnter,
    autocapitalize: onEnter ? "off" : "",
    autocomplete: "off",
  });
  const changed = changes();
  return {
    element: field(label, input),
    show(control) {
      const value = shownValue(editor, control);
      input.placeholder = control.placeholder;
      if (changed(value) && input.value !== value) input.value = value;
    },
  };
}

/** @type {Maker<Button>} */
function button(editor, { icon, label }) {
  const element = icon ? iconButton(icon, label, () => {}) : h("button");
  return {
    element,
    show({ label, edits, playhead, disabled }) {
      const now = Object.keys(edits).map((path) => valueAt(editor.scene(), path));
      const holds = JSON.stringify(now) === JSON.stringify(Object.values(edits));
      (icon ? rename : write)(element, label);
      element.ariaPressed = playhead || now.includes(undefined) ? null : String(holds);
      element.disabled = disabled;
      element.onclick = ({ detail }) => {
        if (detail > 1 && Object.keys(edits).some((path) => ONCE.includes(path.replace("!", ""))))
          return;
        for (const [path, value] of Object.entries(edits)) editor.commit(path, value);
        if (playhead) editor.commit(playhead, editor.stage?.timeline.update);
      };
    },
  };
}

/** @type {Maker<FileButton>} */
function fileButton(editor, { path, label, mostBytes }) {
  const onchange = () => {
    const [[file], reader] = [input.files ?? [], new FileReader()];
    reader.onload = () => {
      const data = String(reader.result).split(",")[1] ?? "";
      editor.commit(path, { name: file.name.replace(/\p{Surrogate}/gu, "?"), data });
      input.value = "";
    };
    if (file) reader.readAsDataURL(file.slice(0, mostBytes + 1));
  };
  const input = h("input", { type: "file", onchange });
  return { element: h("label", { class: "file" }, label, input) };
}

/** @type {Maker<TextTable>} */
function table(_, { title, head, rows, notes, wide }) {
  /** @type {(cells: string[], tag: "th" | "td") => Node} */
  const row = (cells, tag) => h("tr", {}, ...cells.map((cell) => h(tag, {}, cell)));
  const lines = rows.length ? [row(head, "th"), ...rows.map((cells) => row(cells, "td"))] : [];
  const body = h(
    "div",
    { class: "table" },
    h("table", {}, ...lines),
    ...notes.map((text) => h("p", {}, text)),
  );
  if (!wide) return { element: h("details", {}, h("summary", {}, title), body) };
  const close = h("button", { class: "close", onclick: () => dialog.close() }, tr("Close"));
  const dialog = h("dialog", {}, close, body);
  dialog.onclick = ({ target }) => target === dialog && dialog.close();
  const opener = h("button", { onclick: () => dialog.showModal() }, title);
  return { element: h("div", {}, opener, dialog) };
}

/** @type {Maker<Group>} */
function group(editor, { title, open }) {
  const form = new Form(editor, title ? "" : "across");
  const fold =
    title && h("details", open ? { open: "" } : {}, h("summary", {}, title), form.element);
  return { element: fold || form.element, show: ({ controls }) => form.show(controls) };
}

/** @type {Maker<Examples>} */
function examples(editor, { examples }) {
  /** @type {Menu} */
  const list = {
    ...{
      type: "Menu",
      path: "!example",
      label: tr("Example"),
      style: "radios",
      help: "",
      notes: {},
    },
    options: examples.map(([name, title]) => [name, title]),
    value: null,
  };
  const { element, show } = menu(editor, list);
  const text = h("small");
  const back = h(
    "button",
    { onclick: () => editor.commit("!example", list.value) },
    tr("Back to the example"),
  );
  element.append(h("div", { class: "example-note" }, text, back));
  element.hidden = !examples.length;
  const changed = changes();
  return {
    element,
    show() {
      const [name, , note = ""] = examples.find((one) => isLike(one[3], editor.scene())) ?? [];
      const replaced = changed(editor.state) && editor.state.restart;
      list.value = name ?? (replaced ? null : list.value);
      show?.(list);
      write(text, note);
      back.hidden = Boolean(name) || !list.value;
    },
  };
}

/** @type {{[Name in Control["type"]]: Maker<Extract<Control, {type: Name}>>}} */
const MAKERS = {
  Menu: menu,
  Switch: toggle,
  NumberBox: numberBox,
  TextBox: textBox,
  Button: button,
  FileButton: fileButton,
  PointsBox: pointsBox,
  Note: (_, { text }) => ({ element: h("small", { class: "note" }, text) }),
  TextTable: table,
  Group: group,
  Examples: examples,
};
