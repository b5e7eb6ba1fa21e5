// The player. It draws the results that it is given and keeps time; it computes no mathematics.
import { h, iconButton, write } from "./dom.js";
import { listenToKeys } from "./keys.js";
import { MapsSide } from "./maps-side.js";
import { Picture } from "./picture.js";
import { RaceSide } from "./race-side.js";
import { SaddlesSide } from "./saddles-side.js";
import { looksOf, readTheme } from "./theme.js";
import { Timeline } from "./timeline.js";
import { Toolbar } from "./toolbar.js";
import { Transport } from "./transport.js";
import { UpdateSide } from "./update-side.js";

const SIDES = { race: RaceSide, saddles: SaddlesSide, update: UpdateSide, maps: MapsSide };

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
   * @param {PageName} page
   */
  constructor(host, editor, result, fixtures, page) {
    this.host = host;
    this.editor = editor;
    this.result = result;
    this.rules = fixtures.rules;
    this.figures = fixtures.figures;
    this.atlas = fixtures.atlas;
    /** @type {Side} */
    this.side = new SIDES[page](editor, fixtures, this.redraw);
    this.transport.element.hidden = Boolean(this.side.timeless);
    this.theme = readTheme(host);
    this.picture = new Picture(editor, this.side, result.terrain, this.redraw);
    this.toolbar = new Toolbar(editor, this.picture);
    const { toolbar, picture, transport, side } = this;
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
      side.element,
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
    if (result.warning || this.result.warning) this.warn(result.warning ?? "");
    this.result = result;
    this.timeline.resize(result.scene.steps);
    this.showSettings();
  }

  /** Brings the controls into line with the scene as edited, ahead of its result. */
  showSettings() {
    const show = this.#show();
    this.side.showSettings(show, looksOf(show.scene.runs, this.rules, this.theme));
    this.toolbar.show(show);
    this.redraw();
  }

  /** @param {string} text */
  warn(text) {
    write(this.message, text);
    this.notice.hidden = !text;
  }

  /** @returns {Show} */
  #show() {
    const { result, figures, atlas, theme } = this;
    const looks = looksOf(result.scene.runs, this.rules, theme);
    return { result, scene: this.editor.scene(), figures, atlas, looks, theme };
  }

  /** @param {number} now */
  #draw(now) {
    const { timeline } = this;
    this.frame = 0;
    // A long pause, such as Plotly's first draw, holds the race instead of skipping part of it.
    timeline.advance(Math.min((now - (this.before ?? now)) / 1000, 0.1));
    this.before = timeline.playing ? now : null;
    if (timeline.playing) this.redraw();
    if (!this.picture.size[0]) return;

    const show = this.#show();
    this.picture.draw(show, timeline.time, this.editing);
    this.side.draw(show, timeline.time);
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
