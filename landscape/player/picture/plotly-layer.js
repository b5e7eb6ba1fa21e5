// Plotly's part of the picture: the contours, the 3D surface and the axes.
import { h, zoom } from "../dom.js";
import { folder } from "../sources/stored.js";
import { css, shade } from "../theme.js";

/** @type {Promise<any> | undefined} */
let loading;

/** Streamlit's own copy also sets window.Plotly, so ours is taken the moment it has run. */
function loadPlotly() {
  loading ??= new Promise((resolve) => {
    // An exported file has it inline, and a static site beside its pages.
    if (!folder && "Plotly" in window) return resolve(window.Plotly);
    const src = `${folder}plotly.min.js`;
    document.head.append(
      h("script", { src, onload: () => resolve(Reflect.get(window, "Plotly")) }),
    );
  });
  return loading;
}

export class PlotlyLayer {
  plots = { "2d": h("div"), "3d": h("div") };
  element = h("div", { class: "backdrop", "aria-hidden": "true" }, ...Object.values(this.plots));
  /** What each plot shows now, apart from the camera. */
  drawn = { "2d": "", "3d": "" };
  /** The axes that the flat plot was last shown with. */
  framed = "";
  hasAxes = false;
  busy = false;
  /** @type {any} */
  plotly = null;

  /** @param {() => void} ready called when there is something new to show */
  constructor(ready) {
    this.ready = ready;
  }

  /**
   * Shows the figure if it is drawn, and otherwise starts drawing it.
   * @param {(() => object) | null} figure null while it must not be drawn
   * @param {Grid} grid
   * @param {View} view
   * @param {Pair} size
   * @param {Theme} theme
   * @returns {boolean} whether it is showing
   */
  show(figure, grid, view, size, theme) {
    const name = view.eye ? "3d" : "2d";
    const { scene, xaxis, yaxis } = view.layout;
    const wanted = JSON.stringify([grid.shape, size, theme, xaxis, yaxis, scene?.aspectratio]);
    const frame = JSON.stringify([size, theme.hall, xaxis, yaxis, grid.x, grid.y, grid.axes]);
    const drawn = this.drawn[name] === wanted;
    // Without WebGL, Plotly draws only an apology, and the coarse surface serves instead.
    const showing = drawn && !this.plots[name].querySelector(".no-webgl");
    // While a slider reshapes the flat view, its axes stay and the coarse surface covers the rest.
    this.hasAxes = showing || (!scene && this.framed === frame);
    for (const [other, plot] of Object.entries(this.plots)) {
      plot.classList.toggle("showing", other === name && this.hasAxes);
    }
    if (showing && !scene) this.framed = frame;
    if (showing && scene) this.plotly.relayout(this.plots[name], { "scene.camera": scene.camera });
    if (!drawn && figure && !this.busy) {
      this.#draw(name, () => styled(figure(), view, size, theme), wanted);
    }
    return showing;
  }

  /** @type {(name: "2d" | "3d", figure: () => object, wanted: string) => Promise<void>} */
  async #draw(name, figure, wanted) {
    this.busy = true;
    this.drawn[name] = "";
    if (name === "2d" && !this.hasAxes) this.framed = "";
    this.plotly = await loadPlotly();
    // Let the coarse surface reach the screen before Plotly holds the thread.
    await new Promise((resolve) => setTimeout(resolve, 20));
    await this.plotly.react(this.plots[name], figure());
    this.drawn[name] = wanted;
    this.busy = false;
    this.ready();
  }

  dispose() {
    for (const plot of Object.values(this.plots)) this.plotly?.purge(plot);
  }
}

/** @type {(figure: any, view: View, size: Pair, theme: Theme) => object} */
function styled({ data: [trace], layout }, view, [width, height], theme) {
  trace.colorscale = [0, 1].map((level) => [level, css(shade(theme, level))]);
  Object.assign(layout, {
    width,
    height,
    margin: { l: 0, r: 0, t: 0, b: 0, autoexpand: false },
    paper_bgcolor: "rgba(0,0,0,0)",
    plot_bgcolor: theme.mask,
    font: { family: theme.font, size: Math.max(theme.small, 13), color: theme.muted },
    hovermode: false,
  });
  if (view.eye) {
    Object.assign(trace.contours.z, { color: theme.contour, width: theme.hall ? 3 : 1 });
    if (theme.hall) Object.assign(trace.lighting, { ambient: 0.58, diffuse: 0.55 });
    Object.assign(layout.scene, view.layout.scene, { dragmode: false, hovermode: false });
    for (const axis of ["xaxis", "yaxis", "zaxis"]) layout.scene[axis].gridcolor = theme.rule;
  } else {
    Object.assign(trace.line, { color: theme.contour, width: theme.hall ? 1 : 0.6 });
    for (const axis of ["xaxis", "yaxis"]) {
      const frame = { showline: true, mirror: true, linecolor: theme.rule, tickcolor: theme.rule };
      Object.assign(layout[axis], view.layout[axis], frame);
    }
  }
  const config = {
    displayModeBar: false,
    showSendToCloud: false,
    plotGlPixelRatio: devicePixelRatio * zoom(),
  };
  return { data: [trace], layout, config };
}
