// Above the picture: the choice of view, the start as numbers, and the key.

import { numberBox } from "../controls/slider.js";
import { changes, h, iconButton, rename, write } from "../dom.js";
import { explained } from "../glossary.js";
import { joined, tr } from "../language.js";
import { css, shade } from "../theme.js";
import { outlineOf } from "./marks.js";
import { inView, STYLES } from "./overlays.js";

export class Toolbar {
  axes = [h("span"), h("span")];
  caveat = h("span", { class: "caveat" });
  key = h("div", { class: "key" });
  bar = h("span", { class: "bar" }, h("span"), h("span"), h("span"));
  changed = changes();
  rescaled = changes();
  point = [0, 0];

  /**
   * @param {Editor} editor
   * @param {import("./picture.js").Picture} picture
   * @param {() => Result} shown
   */
  constructor(editor, picture, shown) {
    const { panZoom } = picture;
    this.panZoom = panZoom;
    const { name, path } = picture.grips[0]?.handle ?? { name: "", path: "" };
    this.name = name;
    this.path = /** @type {"start" | "probe"} */ (path);
    const views = [
      ["2d", "2D"],
      ["3d", "3D"],
      ...(editor.stage?.hasSideView ? [["side", tr("Side")]] : []),
    ];
    this.views = views.map(([value, text]) =>
      h("button", { value, onclick: () => editor.commit("view", value) }, text),
    );
    this.along = h(
      "select",
      {
        "aria-label": tr("Direction of the line"),
        onchange: () => editor.commit("along", this.along.value),
      },
      ...["x", "y", "rising", "falling"].map((value) => h("option", { value })),
    );
    const enlarge = () => editor.stage?.enlargePicture(this.enlarger.dataset.icon === "enlarge");
    this.enlarger = iconButton("enlarge", tr("Enlarge"), enlarge);
    this.boxes = /** @type {const} */ (["x", "y"])
      .filter(() => path)
      .map((axis, i) =>
        numberBox(
          `${name} ${axis}`,
          () => picture.grid[axis],
          (value) => editor.commit(path, this.point.with(i, value)),
        ),
      );
    this.home = iconButton("reset", tr("Reset the camera"), () => picture.resetCamera());
    const title = tr("Fit the window to the paths and the lowest minimum");
    this.back = iconButton("reset", tr("Reset the window"), () => panZoom?.reset());
    this.zooms = h(
      "div",
      { class: "zooms" },
      iconButton("minus", tr("Zoom out"), () => picture.nudge(1 / 1.1)),
      iconButton("plus", tr("Zoom in"), () => picture.nudge(1.1)),
      h("button", { title, onclick: () => panZoom?.fit(shown()) }, tr("Fit")),
      this.back,
    );
    const start = this.boxes.map((box, i) => h("label", {}, this.axes[i], box.element));
    this.element = h(
      "div",
      { class: "toolbar" },
      h("div", { class: "switch", role: "group", "aria-label": tr("View") }, ...this.views),
      ...(path ? [h("div", { class: "start" }, h("i"), name, ...start)] : []),
      this.along,
      this.caveat,
      this.zooms,
      this.home,
      this.enlarger,
    );
  }

  /** @param {boolean} on */
  showEnlarged(on) {
    this.enlarger.dataset.icon = on ? "close" : "enlarge";
    rename(this.enlarger, on ? tr("Close") : tr("Enlarge"));
  }

  /** @param {Shown} show */
  show({ scene, result, theme }) {
    const { grid } = result;
    const styles = inView(
      [...grid.overlays, ...(result.anatomy?.overlays ?? result.frames?.[0] ?? [])],
      scene.view,
    ).map(({ style }) => style);
    if (this.path) this.point = scene[this.path] ?? [result.point[0], result.point[1]];
    const solid = scene.view === "3d";
    const pressed = this.views.find(({ value }) => value === scene.view) ?? this.views[0];
    for (const button of this.views) button.ariaPressed = String(button === pressed);
    const fromSide = pressed.value === "side";
    this.along.hidden = !fromSide || this.path !== "start";
    if (!this.along.hidden) {
      for (const [i, line] of [...grid.axes, "↗", "↘"].entries()) {
        write(this.along.options[i], tr("along {line}", { line }));
      }
      this.along.value = scene.along;
    }
    this.boxes.forEach((box, i) => {
      box.show(this.point[i]);
      box.element.ariaLabel = `${this.name} ${grid.axes[i]}`;
      write(this.axes[i], grid.axes[i]);
    });
    this.home.hidden = !solid;
    this.zooms.hidden = solid || fromSide || !this.panZoom;
    this.back.disabled = !this.panZoom?.moved;
    const caveats = [
      result.awaiting ? "" : (grid.unmarked ?? ""),
      scene.equal_axes ? "" : tr("Axis scales are not equal."),
      solid && grid.compressed ? tr("Heights are on a log scale.") : "",
      grid.complete ? "" : tr("Too fine to mark every point."),
      solid && grid.masked ? tr("Gaps: {cause}.", { cause: grid.masked }) : "",
    ];
    write(this.caveat, fromSide ? "" : joined(caveats));
    // A slider gives a new grid on every frame, and mostly changes only the scale of the colours.
    const shapes = shapesOf(grid);
    if (this.changed(String(shapes), String(styles), grid.masked, theme, solid))
      this.key.replaceChildren(
        ...shapes.map(shapeKey),
        ...styleKey(styles, theme),
        ...(grid.masked && !solid ? [maskKey(grid, theme)] : []),
        h(
          "span",
          { class: "colors" },
          h("span", {}, ...explained(tr("loss: darker\u00a0is\u00a0lower"))),
          this.bar,
        ),
      );
    if (this.rescaled(grid, theme)) showColors(this.bar, grid, theme);
  }
}

/** @type {(grid: Grid) => string[][]} the kind, outline and words of each shape that is drawn */
function shapesOf({ points }) {
  const kinds = new Map(points.map((point) => [`${point.kind} ${point.kink}`, point]));
  const shapes = [...kinds].sort().map(([, one]) => [one.kind, outlineOf(one), one.name]);
  if (points.some(({ eigenvalues }) => eigenvalues[0] < 0)) {
    shapes.push(["leaves", "M-8 0H3M2-2.500L7 0L2 2.500Z", tr("escape, λ < 0")]);
  }
  if (points.some(({ eigenvalues }) => eigenvalues[1] > 0)) {
    shapes.push(["returns", "M8 0H-3M-2-2L-6 0L-2 2Z", "λ > 0"]);
  }
  return shapes;
}

/** @type {(shape: string[]) => Node} */
function shapeKey([kind, outline, text]) {
  const item = h("span", { class: kind });
  item.innerHTML = `<svg viewBox="-9 -9 18 18" aria-hidden="true"><path d="${outline}"/></svg>`;
  item.append(h("span", {}, ...explained(text)));
  return item;
}

/** @type {(styles: string[], theme: Theme) => Node[]} */
function styleKey(styles, theme) {
  return styles.flatMap((style) => {
    const { name, colors, dash, as } = STYLES[style];
    const line = `2px ${as === "dots" ? "dotted" : dash ? "dashed" : "solid"} ${colors[Number(theme.dark)]}`;
    const sample =
      { centre: "+ ", start: "● " }[style] ?? h("i", { style: `width: 15px; border-top: ${line}` });
    return name ? [h("span", {}, sample, name())] : [];
  });
}

/** @type {(grid: Grid, theme: Theme) => Node} */
function maskKey({ masked }, { mask }) {
  const swatch = h("i", { style: `width: 12px; height: 12px; background: ${mask}` });
  return h("span", {}, swatch, masked);
}

/** @type {(bar: HTMLElement, grid: Grid, theme: Theme) => void} */
function showColors(bar, { ticks, bands }, theme) {
  const stops = Array.from({ length: bands }, (_, i) => {
    const color = css(shade(theme, (i + 0.5) / bands));
    return `${color} ${(100 * i) / bands}% ${(100 * (i + 1)) / bands}%`;
  });
  const nearest = (/** @type {number} */ to) =>
    ticks.reduce((a, b) => (Math.abs(b[0] - to) < Math.abs(a[0] - to) ? b : a));
  const shown = [...new Set([0, 0.5, 1].map(nearest))];
  bar.style.background = `linear-gradient(90deg, ${stops})`;
  bar.querySelectorAll("span").forEach((label, i) => {
    const [at, text] = shown[i] ?? [0, ""];
    label.style.left = `${100 * at}%`;
    write(label, text);
  });
}
