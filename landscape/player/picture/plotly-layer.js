// Plotly's part of the picture: the 3D surface with its axes. It is loaded when 3D is first shown.
import { h, zoom } from "../dom.js";
import { loadScript } from "../sources/stored.js";
import { css, shade } from "../theme.js";

/** Streamlit's own copy also sets window.Plotly, so ours is kept from the moment it has run. @type {any} */
let plotly;

export class PlotlyLayer {
  plot = h("div");
  element = h("div", { class: "backdrop", "aria-hidden": "true" }, this.plot);
  /** What the plot shows now, apart from the camera. */
  drawn = "";
  busy = false;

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
  show(figure, grid, { scene }, size, theme) {
    const wanted = JSON.stringify([grid.shape, size, theme, scene?.aspectratio]);
    // Without WebGL, Plotly draws only an apology, and the coarse surface serves instead.
    const showing = this.drawn === wanted && !this.plot.querySelector(".no-webgl");
    this.plot.classList.toggle("showing", showing);
    if (showing) plotly.relayout(this.plot, { "scene.camera": scene?.camera });
    if (scene && this.drawn !== wanted && figure && !this.busy)
      this.#draw(() => styled(figure(), scene, size, theme), wanted);
    return showing;
  }

  /** @type {(figure: () => object, wanted: string) => Promise<void>} */
  async #draw(figure, wanted) {
    [this.busy, this.drawn] = [true, ""];
    // With no connection the coarse surface stays, and the next change tries again.
    plotly ??= await loadScript("plotly").then(
      () => Reflect.get(window, "Plotly"),
      () => undefined,
    );
    // Let the coarse surface reach the screen before Plotly holds the thread.
    await new Promise((resolve) => setTimeout(resolve, 20));
    await plotly?.react(this.plot, figure());
    this.busy = false;
    if (!plotly) return;
    this.drawn = wanted;
    this.ready();
  }

  dispose() {
    plotly?.purge(this.plot);
  }
}

/** @type {(figure: any, scene: object, size: Pair, theme: Theme) => object} */
function styled({ data: [trace], layout }, scene, [width, height], theme) {
  trace.colorscale = [0, 1].map((level) => [level, css(shade(theme, level))]);
  Object.assign(layout, {
    width,
    height,
    margin: { l: 0, r: 0, t: 0, b: 0, autoexpand: false },
    paper_bgcolor: "rgba(0,0,0,0)",
    font: { family: theme.font, size: Math.max(theme.small, 13), color: theme.muted },
    hovermode: false,
  });
  Object.assign(trace.contours.z, { color: theme.contour, width: theme.hall ? 3 : 1 });
  if (theme.hall) Object.assign(trace.lighting, { ambient: 0.58, diffuse: 0.55 });
  Object.assign(layout.scene, scene, { dragmode: false, hovermode: false });
  for (const axis of ["xaxis", "yaxis", "zaxis"]) layout.scene[axis].gridcolor = theme.rule;
  const config = {
    displayModeBar: false,
    showSendToCloud: false,
    plotGlPixelRatio: devicePixelRatio * zoom(),
  };
  return { data: [trace], layout, config };
}
