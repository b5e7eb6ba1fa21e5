// The player. It draws the results that it is given and keeps time; it computes no mathematics.
import { Chart } from "./charts.js";
import { h, iconButton, write } from "./dom.js";
import { listenToKeys } from "./keys.js";
import { Panel } from "./panel.js";
import { Picture } from "./picture.js";
import { looksOf, readTheme } from "./theme.js";
import { Timeline } from "./timeline.js";
import { Toolbar } from "./toolbar.js";
import { Transport } from "./transport.js";

export class Stage {
  redraw = () => {
    this.frame ||= requestAnimationFrame((now) => this.#draw(now));
  };
  frame = 0;
  /** When the last frame was drawn, if it was playing. @type {number | null} */
  before = null;
  revision = 0;
  editing = false;
  ended = new AbortController();
  timeline = new Timeline(this.redraw);
  transport = new Transport(this.timeline);
  charts = [
    new Chart("Loss", "loss", this.redraw),
    new Chart("Gradient norm ‖g‖", "slope", this.redraw),
  ];
  message = h("span");
  notice = h(
    "div",
    { class: "notice", role: "alert", hidden: "" },
    this.message,
    iconButton("close", "Dismiss", () => this.warn("")),
  );

  /**
   * @param {HTMLElement} host
   * @param {Editor} editor
   * @param {Result} result
   * @param {Fixtures} fixtures
   */
  constructor(host, editor, result, fixtures) {
    this.host = host;
    this.editor = editor;
    this.result = result;
    this.rules = fixtures.rules;
    this.figures = fixtures.figures;
    this.theme = readTheme(host);
    this.picture = new Picture(editor, result.terrain, this.redraw);
    this.toolbar = new Toolbar(editor, this.picture);
    this.panel = new Panel(editor, fixtures, this.redraw);
    const { toolbar, picture, transport, panel, charts } = this;
    this.root = h(
      "div",
      { class: "stage", "data-stage": "", "data-step": 0, "data-revision": 0 },
      h(
        "div",
        { class: "main" },
        toolbar.element,
        picture.element,
        toolbar.key,
        transport.element,
        this.notice,
      ),
      h(
        "div",
        { class: "side" },
        panel.element,
        h("div", { class: "charts" }, ...charts.map((c) => c.element)),
      ),
    );
    host.append(this.root);
    listenToKeys(this, this.ended.signal);
    this.#wear(this.theme);
    // The host announces neither a change of theme nor the stage's removal.
    const watch = setInterval(() => this.#lookAround(), 300);
    this.ended.signal.addEventListener("abort", () => clearInterval(watch));
    document.fonts.ready.then(() => picture.invalidate());
  }

  /** @param {Result} result */
  show(result) {
    if (result.link !== this.result.link || !this.revision) this.revision++;
    // The same terrain stays the same object, so that nothing drawn from it is drawn again.
    if (result.terrain.key === this.result.terrain.key) result.terrain = this.result.terrain;
    this.result = result;
    this.timeline.resize(result.scene.steps);
    this.showSettings();
  }

  /** Brings the controls into line with the scene as edited, ahead of its result. */
  showSettings() {
    const [scene, { terrain }] = [this.editor.scene(), this.result];
    this.panel.showSettings(scene, terrain, looksOf(scene.runs, this.rules, this.theme));
    this.toolbar.show(scene, terrain, this.theme);
    this.redraw();
  }

  /** @param {string} text */
  warn(text) {
    write(this.message, text);
    this.notice.hidden = !text;
  }

  /** @param {number} now */
  #draw(now) {
    const { timeline, result, theme, figures } = this;
    this.frame = 0;
    // A long pause, such as Plotly's first draw, holds the race instead of skipping part of it.
    timeline.advance(Math.min((now - (this.before ?? now)) / 1000, 0.1));
    this.before = timeline.playing ? now : null;
    if (timeline.playing) this.redraw();
    if (!this.picture.size[0]) return;

    const looks = looksOf(result.scene.runs, this.rules, theme);
    const show = { result, scene: this.editor.scene(), figures, looks, theme };
    this.picture.draw(show, timeline.time, this.editing);
    for (const chart of this.charts) chart.draw(show, timeline.time);
    this.panel.showRuns(result, timeline.step);
    this.transport.draw();
    for (const [name, value] of Object.entries({ step: timeline.step, revision: this.revision })) {
      if (this.root.dataset[name] !== String(value)) this.root.dataset[name] = String(value);
    }
  }

  #lookAround() {
    if (!this.root.isConnected) {
      this.timeline.playing = false;
      this.picture.backdrop.dispose();
      this.ended.abort();
    } else if (readTheme(this.host).dark !== this.theme.dark) {
      this.#wear(readTheme(this.host));
      this.showSettings();
    }
  }

  /** @param {Theme} theme */
  #wear(theme) {
    this.theme = theme;
    this.root.style.colorScheme = theme.dark ? "dark" : "light";
    for (const name of /** @type {const} */ (["paper", "ink", "muted", "rule"])) {
      this.root.style.setProperty(`--${name}`, theme[name]);
    }
  }
}
