// The controls for what all runs share, and for the picture's layers. A sidebar lends them a place.
import { h, write } from "../dom.js";

/** @type {HTMLElement | null} */
let place = null;
/** @type {Conditions | null} */
let latest = null;

/** @param {HTMLElement} element */
export function lendPlace(element) {
  place = element;
  if (latest && latest.element.parentElement !== place) place.replaceChildren(latest.element);
}

export class Conditions {
  /** Each brings one control into line with the scene. @type {((scene: Scene) => void)[]} */
  #updates = [];
  element = h("div", { class: "conditions" });

  /**
   * @param {Editor} editor
   * @param {Fixtures} fixtures
   * @param {PageName} page
   */
  constructor(editor, fixtures, page) {
    this.editor = editor;
    this.fixtures = fixtures;
    const racing = page !== "saddles";
    /** @type {(title: string, open: boolean, controls: Node[]) => Node} */
    const fold = (title, open, controls) =>
      h("details", open ? { open: "" } : {}, h("summary", {}, title), h("div", {}, ...controls));
    const race = () => [
      this.#number("steps", "Steps", 100),
      this.#convention(),
      fold("Schedule, noise, swarm", false, this.#noiseAndSchedule()),
    ];
    const parts = [...(racing ? race() : []), fold("Layers and scales", !racing, this.#layers())];
    this.element.append(...parts);
    if (fixtures.slide) return;
    latest = this;
    if (place) lendPlace(place);
  }

  /** @param {Scene} scene */
  show(scene) {
    for (const update of this.#updates) update(scene);
  }

  /** @type {(path: "steps" | "particles" | "seed", label: string, stride: number) => Node} */
  #number(path, label, stride) {
    const [min, max] = this.fixtures.limits[path];
    let shown = Number.NaN;
    /** @param {number} value */
    const set = (value) => {
      const sound = Number.isInteger(value) && value >= min && value <= max;
      input.setCustomValidity(
        sound ? "" : `${label} must be a whole number from ${min} to ${max}.`,
      );
      if (input.reportValidity() && value !== shown) this.editor.commit(path, value);
    };
    const onchange = () => set(input.valueAsNumber);
    const input = h("input", { type: "number", "aria-label": label, min, max, onchange });
    const [less, more] = [-stride, stride].map((by) => {
      const onclick = () => {
        input.valueAsNumber = Math.min(Math.max(shown + by, min), max);
        onchange();
      };
      const name = `${by < 0 ? "Subtract" : "Add"} ${stride}`;
      return h("button", { onclick, "aria-label": name }, by < 0 ? "−" : "+");
    });
    this.#updates.push((scene) => {
      if (scene[path] === shown) return;
      shown = input.valueAsNumber = scene[path];
      input.setCustomValidity("");
    });
    return h("div", {}, label, h("div", { class: "box" }, input, less, more));
  }

  /** @type {(label: string, read: (scene: Scene) => unknown, edit: (on: boolean, scene: Scene) => [string, unknown]) => Node} */
  #toggle(label, read, edit) {
    const onchange = () => this.editor.commit(...edit(input.checked, this.editor.scene()));
    const input = h("input", { type: "checkbox", onchange });
    this.#updates.push((scene) => {
      input.checked = Boolean(read(scene));
    });
    return h("label", {}, input, label);
  }

  #convention() {
    const radios = Object.entries(this.fixtures.conventions).map(([value, text]) => {
      const onchange = () => this.editor.commit("convention", value);
      const input = h("input", { type: "radio", name: "convention", onchange });
      this.#updates.push((scene) => {
        input.checked = scene.convention === value;
      });
      return h("label", {}, input, text);
    });
    const title =
      "Lectures and PyTorch define AdaGrad, RMSProp and momentum's m differently. " +
      "Open an optimizer's row to see the equation in force.";
    const group = h("div", { class: "radios", role: "radiogroup", "aria-label": "Convention" });
    group.append(...radios);
    return h("div", { title }, "Convention", group);
  }

  #noiseAndSchedule() {
    const { editor, fixtures } = this;
    const onchange = () => {
      const settings = Object.entries(fixtures.schedules[menu.value].settings);
      const defaults = Object.fromEntries(settings.map(([name, spec]) => [name, spec.default]));
      const { warmup } = editor.scene().schedule;
      editor.commit("schedule", { kind: menu.value, warmup, ...defaults });
    };
    const options = Object.entries(fixtures.schedules).map(([value, { label }]) =>
      h("option", { value }, label),
    );
    const menu = h("select", { class: "box", "aria-label": "Schedule", onchange }, ...options);
    const equation = h("small");
    this.#updates.push(({ schedule: { kind } }) => {
      menu.value = kind;
      const rate = `Rate at update t: ${fixtures.schedules[kind].equation}`;
      write(equation, kind === "constant" ? "" : rate);
    });
    return [
      h("div", {}, "Schedule", menu, equation),
      this.#toggle(
        "Warm-up",
        (scene) => scene.schedule.warmup,
        (on, { steps }) => ["schedule.warmup", on ? Math.max(Math.floor(steps / 10), 1) : 0],
      ),
      this.#toggle(
        "Gradient noise",
        (scene) => scene.noise,
        (on) => ["noise", Number(on)],
      ),
      this.#number("particles", "Swarm particles", 100),
      // Another seed's draws can only come from a server.
      ...(editor.shared ? [this.#number("seed", "Seed", 1)] : []),
    ];
  }

  #layers() {
    const layers = Object.entries(this.fixtures.layers).map(([name, label]) =>
      this.#toggle(
        label,
        (scene) => scene.layers.includes(name),
        (on, scene) => {
          const others = scene.layers.filter((layer) => layer !== name);
          return ["layers", on ? [...others, name].sort() : others];
        },
      ),
    );
    return [
      ...layers,
      this.#toggle(
        "Equal axis scales",
        (scene) => scene.equal_axes,
        (on) => ["equal_axes", on],
      ),
      this.#toggle(
        "Log heights in 3D",
        (scene) => scene.height === "log",
        (on) => ["height", on ? "log" : "linear"],
      ),
    ];
  }
}
