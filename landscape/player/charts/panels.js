// Draws every chart, from the panels of landscape/figures/panels.py. The playhead moves through them.
import { blank, changes, h, iconButton, rename, watchSize, write } from "../dom.js";
import { explain } from "../glossary.js";
import { tr } from "../language.js";
import { dimmedColors } from "../theme.js";
import { Plot } from "./plot.js";
import { drawCells, drawHead, drawSeries, inTheme, moves } from "./series.js";

const LEAST_HEADING = 250;

/** @type {(panel: Panel, theme: Theme) => Node[]} */
export function keyOf({ cells, series }, theme) {
  const shades = cells?.kind === "shades" ? cells.looks : [];
  const entries = [...shades.map((look) => ({ kind: "bars", look })), ...series];
  const named = new Map(entries.map((entry) => [entry.look.label, entry]));
  named.delete("");
  return [...named.values()].map(({ kind, look }) =>
    keyEntry(look.dash.length ? "dashed" : kind, inTheme(look, theme).color, look.label),
  );
}

/** @type {(kind: string, color: string, label: string) => Node} */
const keyEntry = (kind, color, label) =>
  h("span", {}, h("i", { class: kind, style: `--run: ${color}` }), label);

class PanelView {
  title = h("b");
  aside = h("span", { class: "aside" });
  key = h("div", { class: "series-key" });
  /** Beside the picture the runs' rows name their colours, but an enlarged chart covers those. */
  runKey = h("div", { class: "series-key runs" });
  axes = h("canvas");
  /** The series that are the same in every frame. */
  still = h("canvas");
  moving = h("canvas");
  ending = h("p", { class: "ending" });
  enlarger = iconButton("enlarge", tr("Enlarge"), () => this.enlarge(!this.dialog.open));
  header = h("header", {}, this.title, this.key, this.runKey, this.aside, this.enlarger);
  body = h("div", { class: "chart", role: "img" }, this.axes, this.moving, this.ending);
  element = h("figure", {}, this.header, this.body);
  /** Holds the heading and the chart while they fill the screen. */
  dialog = h("dialog", { class: "enlarged", onclose: () => this.enlarge(false) });
  /** @type {Pair} */
  size = [0, 0];
  changed = { axes: changes(), panel: changes(), frame: changes() };
  /** @type {Plot | null} */
  plot = null;
  /** @type {Shown | null} */
  shown = null;

  /** @param {() => void} redraw */
  constructor(redraw) {
    watchSize(this.body, (size) => {
      this.size = size;
      redraw();
    });
    this.element.append(this.dialog);
    this.body.onclick = () => this.element.closest(".map") || this.enlarge(!this.dialog.open);
  }

  #runsKey() {
    const { looks = [], theme } = this.shown ?? {};
    const { series = [], look } = this.plot?.panel ?? {};
    const unnamed = look ? [] : series.filter((one) => !one.look.label);
    return looks
      .filter(
        ({ color }) => theme && unnamed.some((one) => inTheme(one.look, theme).color === color),
      )
      .map(({ label, color, dash }) => keyEntry(dash.length ? "dashed" : "line", color, label));
  }

  /** @param {boolean} on */
  enlarge(on) {
    (on ? this.dialog : this.element).prepend(this.header, this.body);
    this.enlarger.dataset.icon = on ? "close" : "enlarge";
    rename(this.enlarger, on ? tr("Close") : tr("Enlarge"));
    this.runKey.replaceChildren(...(on ? this.#runsKey() : []));
    if (on) this.dialog.showModal();
    else this.dialog.close();
  }

  /** @type {(panel: Panel, theme: Theme, frame: number, now: number, dimmed: string[]) => void} */
  draw(panel, theme, frame, now, dimmed) {
    const { size } = this;
    if (!this.changed.frame(panel, theme, size, frame, now, String(dimmed))) return;
    const plot = new Plot(size, panel, theme);
    this.plot = plot;
    if (this.changed.panel(panel, theme, size, String(dimmed)))
      this.#drawStill(panel, plot, theme, dimmed);
    const faint = (/** @type {Series} */ { look }) => dimmed.includes(inTheme(look, theme).color);
    const over = panel.ending && frame >= panel.ending[0] ? panel.ending[1] : "";
    const asides = [panel.aside].flat();
    write(this.ending, over);
    write(this.aside, over ? "" : asides[Math.min(frame, asides.length - 1)]);

    const pen = blank(this.moving, size);
    if (panel.cells && !over) drawCells(pen, plot, panel.cells, frame, theme);
    const ahead = panel.timed && now <= panel.x.high;
    pen.globalAlpha = over ? 0 : ahead ? 0.32 : 1;
    pen.drawImage(this.still, 0, 0, ...size);
    pen.globalAlpha = 1;
    plot.clip(pen);
    for (const series of over ? [] : panel.series.filter(moves)) {
      drawSeries(pen, plot, series, frame, theme);
    }
    if (!ahead) return;
    pen.fillStyle = theme.muted;
    if (now < panel.x.high) pen.fillRect(plot.x(now) - 0.5, plot.top, 1, plot.bottom - plot.top);
    for (const series of panel.series) if (!faint(series)) drawHead(pen, plot, series, now, theme);
    pen.clip(new Path2D(`M0 0H${plot.x(now)}V${size[1]}H0Z`));
    pen.drawImage(this.still, 0, 0, ...size);
  }

  /** @type {(panel: Panel, plot: Plot, theme: Theme, dimmed: string[]) => void} */
  #drawStill(panel, plot, theme, dimmed) {
    const pen = blank(this.still, this.size, this.body);
    plot.clip(pen);
    for (const series of panel.series.filter((one) => !moves(one))) {
      pen.globalAlpha = dimmed.includes(inTheme(series.look, theme).color) ? 0.15 : 1;
      drawSeries(pen, plot, series, 0, theme);
    }
    // Text is slow to draw, and seldom changes during a drag.
    const looks = [
      panel.look,
      panel.cells?.looks,
      panel.series.map(({ kind, look }) => [kind, look]),
    ];
    const text = JSON.stringify([panel.title, panel.foot, panel.x, panel.y, panel.equal, looks]);
    if (!this.changed.axes(text, theme, this.size)) return;
    explain(this.title, panel.title);
    rename(this.enlarger, this.dialog.open ? tr("Close") : tr("Enlarge"));
    this.element.dataset.panel = panel.title;
    this.body.ariaLabel = [panel.title, panel.foot].filter(Boolean).join(", ");
    this.title.className = panel.look ? "run" : "";
    if (panel.look) this.title.style.setProperty("--run", inTheme(panel.look, theme).color);
    // A square plot may not fill its place, and its heading keeps to it while there is room.
    const spare = Math.max(this.size[0] - Math.max(plot.right - plot.left, LEAST_HEADING), 0);
    const left = Math.min(plot.left, spare);
    this.header.style.padding = panel.equal ? `0 ${spare - left}px 0 ${left}px` : "";
    this.key.replaceChildren(...(panel.look ? [] : keyOf(panel, theme)));
    plot.drawAxes(blank(this.axes, this.size), theme);
  }
}

/** Lays out some panels in as many columns as makes them largest. */
export class Panels {
  element = h("div", { class: "panels" });
  /** @type {PanelView[]} */
  views = [];
  /** @type {Pair} */
  size = [0, 0];

  /** @param {() => void} redraw */
  constructor(redraw) {
    this.redraw = redraw;
    watchSize(this.element, (size) => {
      this.size = size;
      redraw();
    });
  }

  /** @type {(panels: Panel[], shown: Shown, frame: number, now: number) => void} */
  draw(panels, shown, frame, now) {
    if (this.views.length !== panels.length) {
      this.views = panels.map((_, i) => this.views[i] ?? new PanelView(this.redraw));
      this.element.replaceChildren(...this.views.map(({ element }) => element));
    }
    const [[width, height], count] = [this.size, panels.length];
    const shape = panels.some(({ equal }) => equal) ? 1 : 1.5;
    const room = (/** @type {number} */ across) =>
      Math.min(width / across / shape, height / Math.ceil(count / across) - 20);
    const columns = panels.reduce((best, _, i) => (room(i + 1) > room(best) ? i + 1 : best), 1);
    const style = `--columns: ${columns}; --rows: ${Math.ceil(count / columns)}; --count: ${count}`;
    if (this.element.getAttribute("style") !== style) this.element.setAttribute("style", style);
    const dimmed = dimmedColors(shown);
    for (const [i, view] of this.views.entries()) {
      view.shown = shown;
      view.draw(panels[i], shown.theme, frame, now, dimmed);
    }
  }
}
