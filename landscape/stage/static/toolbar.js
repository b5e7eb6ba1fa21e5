// Above the picture: the choice of view, the start as numbers, and the key.
import { numberBox } from "./controls.js";
import { h, iconButton, write } from "./dom.js";
import { SHAPES } from "./marks.js";
import { Camera } from "./orbit-view.js";
import { css, shade } from "./theme.js";

export class Toolbar {
  axes = [h("span"), h("span")];
  caveat = h("span", { class: "caveat" });
  key = h("div", { class: "key" });
  keyed = "";

  /**
   * @param {Editor} editor
   * @param {import("./picture.js").Picture} picture
   */
  constructor(editor, picture) {
    this.views = ["2d", "3d"].map((view) =>
      h("button", { value: view, onclick: () => editor.commit("view", view) }, view.toUpperCase()),
    );
    this.boxes = /** @type {const} */ (["x", "y"]).map((axis, i) =>
      numberBox(
        `Start ${axis}`,
        () => picture.terrain[axis],
        (value) => editor.commit("start", editor.scene().start.with(i, value)),
      ),
    );
    this.home = iconButton("reset", "Reset the camera", () =>
      picture.moveCamera((camera) => Object.assign(camera, new Camera())),
    );
    const start = this.boxes.map((box, i) => h("label", {}, this.axes[i], box.element));
    this.element = h(
      "div",
      { class: "toolbar" },
      h("div", { class: "switch", role: "group", "aria-label": "View" }, ...this.views),
      h("div", { class: "start" }, h("i"), "Start", ...start),
      this.caveat,
      this.home,
    );
  }

  /** @type {(scene: Scene, terrain: Terrain, theme: Theme) => void} */
  show(scene, terrain, theme) {
    const solid = scene.view === "3d";
    for (const button of this.views) button.ariaPressed = String(button.value === scene.view);
    this.boxes.forEach((box, i) => {
      box.show(scene.start[i]);
      box.element.ariaLabel = `Start ${terrain.axes[i]}`;
      write(this.axes[i], terrain.axes[i]);
    });
    this.home.hidden = !solid;
    const caveats = [
      scene.equal_axes ? "" : "Axis scales are not equal.",
      solid && terrain.compressed ? "Heights are on a log scale." : "",
    ];
    write(this.caveat, caveats.join(" ").trim());
    const keyed = terrain.key + theme.dark;
    if (keyed !== this.keyed)
      this.key.replaceChildren(...shapeKey(terrain), colorKey(terrain, theme));
    this.keyed = keyed;
  }
}

/** @param {Terrain} terrain */
function shapeKey({ points }) {
  /** @type {(kind: string, outline: string, text: string) => Node} */
  const entry = (kind, outline, text) => {
    const item = h("span", { class: kind });
    item.innerHTML = `<svg viewBox="-9 -9 18 18" aria-hidden="true"><path d="${outline}"/></svg>`;
    item.append(text);
    return item;
  };
  const kinds = new Map(points.map(({ kind, name }) => [kind, name]));
  const entries = [...kinds].sort().map(([kind, name]) => entry(kind, SHAPES[kind], name));
  if (points.some(({ eigenvalues }) => eigenvalues[0] < 0)) {
    entries.push(entry("leaves", "M-8 0H3M2-2.500L7 0L2 2.500Z", "escape, λ < 0"));
  }
  if (points.some(({ eigenvalues }) => eigenvalues[1] > 0)) {
    entries.push(entry("returns", "M8 0H-3M-2-2L-6 0L-2 2Z", "λ > 0"));
  }
  return entries;
}

/** @type {(terrain: Terrain, theme: Theme) => Node} */
function colorKey({ ticks, bands }, theme) {
  const stops = Array.from({ length: bands }, (_, i) => {
    const color = css(shade(theme, (i + 0.5) / bands));
    return `${color} ${(100 * i) / bands}% ${(100 * (i + 1)) / bands}%`;
  });
  const nearest = (/** @type {number} */ to) =>
    ticks.reduce((a, b) => (Math.abs(b[0] - to) < Math.abs(a[0] - to) ? b : a));
  const shown = [...new Set([0, 0.5, 1].map(nearest))];
  const labels = shown.map(([at, text]) => h("span", { style: `left: ${100 * at}%` }, text));
  const bar = h(
    "span",
    { class: "bar", style: `background: linear-gradient(90deg, ${stops})` },
    ...labels,
  );
  return h("span", { class: "colors" }, "loss", bar);
}
