// Beside the saddles page: the point's numbers, the cut through it, and the way out.

import { Panels } from "../charts/panels.js";
import { Sliders } from "../controls/sliders.js";
import { changes, h } from "../dom.js";
import { explain } from "../glossary.js";
import { tr } from "../language.js";
import { clamp, significant } from "../numbers.js";

const SNAP = 11;

/** @implements {SidePanel} */
export class SaddlesSide {
  noPlayback = true;
  verdict = h("p", { class: "verdict-line" });
  sheet = h("div", { class: "sheet" });
  alongCut = h("p", { class: "caption" });
  outcome = h("table", { class: "outcome" });
  changed = { sheet: changes(), places: changes() };
  /** @type {Result | null} */
  result = null;

  /**
   * @param {Editor} editor
   * @param {PageLayout} _
   * @param {() => void} redraw
   */
  constructor(editor, _, redraw) {
    this.sliders = new Sliders(editor);
    this.places = h("select", {
      "aria-label": tr("Go to a critical point"),
      onchange: () => {
        const point = this.result?.grid.points[Number(this.places.value)];
        this.places.value = "";
        if (point) editor.commit("probe", [...point.position]);
      },
    });
    this.taylor = h("input", {
      type: "checkbox",
      onchange: () => editor.commit("taylor", this.taylor.checked),
    });
    this.escape = h("button", { class: "lead", onclick: () => this.#escape(editor) }, tr("Escape"));
    this.step = h("div", { class: "head spaced" }, this.outcome, this.escape);
    this.cut = new Panels(redraw);
    this.element = h(
      "div",
      { class: "side" },
      h(
        "div",
        { class: "head spaced" },
        this.places,
        h("label", {}, this.taylor, tr("Taylor quadratic")),
      ),
      this.verdict,
      this.sheet,
      this.sliders.element,
      this.step,
      this.alongCut,
      this.cut.element,
    );

    /** @type {Handle[]} */
    this.handles = [
      {
        name: tr("Point"),
        path: "probe",
        at: ({ point }) => point,
        edits: (point, pixel, picture) => ({ probe: snapped(pixel, picture) ?? point }),
      },
      {
        name: tr("Step"),
        path: "angle",
        at: ({ anatomy }) => anatomy?.step,
        edits: ([x, y]) => {
          const [left, bottom] = this.result?.point ?? [0, 0];
          const angle = Math.round((Math.atan2(y - bottom, x - left) * 180) / Math.PI);
          return { angle, reach: significant(Math.hypot(x - left, y - bottom), 3) };
        },
      },
    ];
  }

  /**
   * Turns the step onto the negative eigenvector, and walks it out as far as the quadratic holds.
   * @param {Editor} editor
   */
  #escape(editor) {
    const { wayOut: angle, escapeLength: length } = this.result?.anatomy ?? {};
    if (typeof angle !== "number" || !length) return;
    const duration = matchMedia("(prefers-reduced-motion: reduce)").matches ? 1 : 700;
    const began = performance.now();
    editor.preview("reach", 0);
    editor.commit("angle", angle);
    this.escape.inert = true;
    const walk = () => {
      const share = clamp((performance.now() - began) / duration, 0, 1);
      editor[share < 1 ? "preview" : "commit"](
        "reach",
        share < 1 ? significant(length * share, 3) : length,
      );
      if (share < 1) requestAnimationFrame(walk);
      else this.escape.inert = false;
    };
    walk();
  }

  parts() {
    return [
      { name: "hessian", title: tr("Gradient and Hessian"), element: this.sheet },
      { name: "prediction", title: tr("After the step"), element: this.step },
      { name: "curvature", title: tr("Curvature along the cut"), element: this.alongCut },
      { name: "cut", title: tr("Loss along the cut") },
    ];
  }

  /** @type {SidePanel["showSettings"]} */
  showSettings({ scene, result, controls }) {
    const { anatomy, grid } = result;
    this.result = result;
    this.taylor.checked = scene.taylor;
    this.sliders.show(controls.sliders);
    if (this.changed.places(grid)) {
      const listed = grid.points.slice(0, 200);
      this.places.disabled = !listed.length;
      this.places.replaceChildren(
        h("option", { value: "", hidden: "" }, tr("Go to a critical point")),
        ...listed.map(({ name, where }, value) => h("option", { value }, `${name} ${where}`)),
      );
    }
    if (!this.changed.sheet(result)) return;
    explain(this.verdict, anatomy?.verdict ?? "");
    explain(this.alongCut, anatomy?.alongCut ?? "");
    this.escape.disabled = typeof anatomy?.wayOut !== "number";
    this.escape.title = this.escape.disabled
      ? tr("No eigenvalue is negative here")
      : tr("Step along the negative eigenvector");
    this.sheet.replaceChildren(...(anatomy ? sheet(anatomy) : []));
    /** @type {(name: string, cells: string[]) => Node} */
    const row = (name, cells) =>
      h("tr", {}, h("th", {}, name), ...cells.map((cell) => h("td", {}, cell)));
    const head = h(
      "tr",
      {},
      ...[tr("After the step"), tr("loss"), tr("change")].map((text) => h("th", {}, text)),
    );
    this.outcome.replaceChildren(
      ...(anatomy
        ? [head, row(tr("Predicted"), anatomy.predicted), row(tr("Real"), anatomy.real)]
        : []),
    );
  }

  /** @type {SidePanel["draw"]} */
  draw(shown) {
    const { anatomy } = shown.result;
    const wanted = anatomy && shown.chosen.has("cut") && shown.scene.view !== "side";
    this.cut.draw(wanted ? [anatomy.cut] : [], shown, 0, 0);
  }
}

/** @type {(anatomy: AnatomyData) => Node[]} */
function sheet({ loss, gradient, hessian, equation, eigenpairs }) {
  /** @type {(name: string, cells: string[], columns: number) => Node} */
  const matrix = (name, cells, columns) =>
    h(
      "span",
      { class: "term" },
      `${name} =`,
      h(
        "span",
        { class: "matrix", style: `--columns: ${columns}`, "data-name": name },
        ...cells.map((cell) => h("span", {}, cell)),
      ),
    );
  return [
    h(
      "div",
      {},
      h("span", { class: "term" }, `L = ${loss}`),
      matrix("g", gradient, 1),
      matrix("H", hessian, 2),
    ),
    h("div", {}, `det(H − λI) = ${equation}`),
    ...eigenpairs.map(([value, vector], i) =>
      h("div", { class: "pair" }, h("b", {}, `λ${"₁₂"[i]} = ${value}`), `u${"₁₂"[i]} = ${vector}`),
    ),
  ];
}

/**
 * The exact critical point near a pixel, since no hand could hit one.
 * @type {(pixel: Pair, picture: import("../picture/picture.js").Picture) => number[] | undefined}
 */
function snapped([x, y], { grid, locate }) {
  const lone = grid.points.map(({ position, loss }) => [position[0], position[1], loss]);
  const along = grid.curves.flatMap(({ positions, loss }) =>
    Array.from({ length: positions.length / 2 }, (_, i) => [
      positions[2 * i],
      positions[2 * i + 1],
      loss,
    ]),
  );
  const away = (/** @type {number[]} */ point) =>
    Math.hypot(locate(point)[0] - x, locate(point)[1] - y);
  const near = [
    lone.filter((point) => away(point) < SNAP),
    along.filter((point) => away(point) < SNAP / 2),
  ];
  return near
    .find((points) => points.length)
    ?.sort((a, b) => away(a) - away(b))[0]
    .slice(0, 2);
}
