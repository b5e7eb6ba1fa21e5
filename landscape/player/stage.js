// The player. It draws the results that it is given, and keeps time.

import { inTheme } from "./charts/series.js";
import { Conditions } from "./controls/conditions.js";
import { listenToKeys } from "./controls/keys.js";
import { Playback } from "./controls/playback.js";
import { Timeline } from "./controls/timeline.js";
import { h, iconButton, write } from "./dom.js";
import { PanZoom } from "./picture/pan-zoom.js";
import { Picture } from "./picture/picture.js";
import { Toolbar } from "./picture/toolbar.js";
import { BoardSide } from "./sides/board-side.js";
import { MapsSide } from "./sides/maps-side.js";
import { RaceSide } from "./sides/race-side.js";
import { SaddlesSide } from "./sides/saddles-side.js";
import { UpdateSide } from "./sides/update-side.js";
import { hidesControls, Tools } from "./slides/screen.js";
import { Slide } from "./slides/slide.js";
import { looksOf, readTheme } from "./theme.js";

/** @type {Record<string, new (editor: Editor, fixtures: Fixtures, redraw: () => void) => Side>} */
const SIDES = { race: RaceSide, saddles: SaddlesSide, update: UpdateSide, maps: MapsSide };

const SLOW_PICTURE_MS = 5;

export class Stage {
  redraw = () => {
    this.frame ||= requestAnimationFrame((now) => this.#draw(now));
  };
  frame = 0;
  /** When the last frame was drawn, if it was playing. @type {number | null} */
  before = null;
  revision = 0;
  editing = false;
  controlsDue = false;
  sideCanWait = false;
  /** Playback is to start afresh with the next whole result. */
  restarting = false;
  /** Made for the first result that has a surface. @type {Picture | null} */
  picture = null;
  /** @type {Toolbar | null} */
  toolbar = null;
  scenery = h("div", { class: "scenery" });
  ended = new AbortController();
  timeline = new Timeline(this.redraw);
  transport = new Playback(this.timeline);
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
    this.mostRuns = fixtures.mostRuns;
    /** @type {Figures} */
    this.figures = { shape: "" };
    /** The surface's own window, if the player has its tapes. */
    this.home = fixtures.live?.home ?? null;
    this.conditions = fixtures.live && new Conditions(editor, fixtures, page);
    this.atlas = fixtures.atlas;
    /** @type {Side} */
    this.side = fixtures.layout
      ? new BoardSide(editor, fixtures, this.redraw, this.timeline)
      : new SIDES[page](editor, fixtures, this.redraw);
    this.theme = readTheme(host);
    const { transport, side } = this;
    this.slide = fixtures.slide && new Slide(editor, fixtures.slide, () => this.#revealed());
    const more = this.slide ? [/** @type {HTMLElement} */ (this.slide.full)] : [];
    // An exported file has no sidebar, and no full page to open.
    if (this.conditions && !editor.shared && fixtures.slide?.bare === false && !hidesControls) {
      const { element } = this.conditions;
      more.push(h("details", {}, h("summary", {}, "Settings"), h("div", {}, element)));
    }
    this.tools = new Tools(editor, more, fixtures.slide?.words);
    const parts = [side.lead, this.scenery, side.main, transport.element, this.notice];
    this.root = h(
      "div",
      { class: "stage", "data-stage": "", "data-step": 0, "data-revision": 0 },
      h("div", { class: "main" }, ...parts.filter((part) => part !== undefined)),
      side.element,
      this.tools.element,
    );
    if (this.slide) {
      this.root.prepend(this.slide.element);
      side.element.prepend(this.slide.panel);
    }
    this.root.classList.toggle("bare", hidesControls || Boolean(fixtures.slide?.bare));
    this.root.classList.toggle("boarded", Boolean(fixtures.layout));
    host.append(this.root);
    listenToKeys(this, this.ended.signal);
    this.#apply(this.theme);
    addEventListener("resize", () => this.tools.show(), { signal: this.ended.signal });
    // The host announces neither a change of theme nor the stage's removal.
    const watch = setInterval(() => this.#lookAround(), 300);
    this.ended.signal.addEventListener("abort", () => clearInterval(watch));
    document.fonts.ready.then(() => this.picture?.invalidate());
  }

  /** @param {Result} result */
  show(result) {
    const last = this.result;
    // Another subject's board would keep controls that this one does not have.
    if (result.blank && (!last.board || result.subject !== last.subject)) {
      Object.assign(result, result.blank);
    }
    const waiting = Boolean(result.pending && !result.board);
    this.root.ariaBusy = String(waiting);
    this.root.toggleAttribute("data-pending", Boolean(result.pending || result.awaiting));
    if (!waiting) {
      const same = result.link === last.link && result.stamp === last.stamp && !last.early;
      if ((!same || !this.revision) && !result.early) this.revision++;
      // The same grid stays the same object, so that nothing drawn from it is drawn again.
      if (result.grid?.key === last.grid?.key) result.grid = last.grid;
      if (result.warning || last.warning) this.warn(result.warning ?? "");
      this.result = result;
      this.figures = result.figures ?? this.figures;
    }
    this.#arrange(this.result);
    // Text on a canvas forces a layout of all that has changed, so a drag's controls come after it.
    this.controlsDue = this.editing && Boolean(this.home) && this.revision > 1;
    if (this.controlsDue) this.redraw();
    else this.showSettings();
    if (this.restarting) this.restart();
  }

  /** Plays from the start, as soon as there is something to play. */
  restart() {
    const { board } = this.result;
    const { early, awaiting } = this.result;
    this.restarting = Boolean(early) || (this.root.hasAttribute("data-pending") && !awaiting);
    if (this.slide?.unanswered) this.timeline.seek(0);
    else if (!this.restarting && !this.transport.element.hidden && !board?.playhead) {
      this.timeline.restart();
    }
  }

  #revealed() {
    this.showSettings();
    this.restart();
  }

  dispose() {
    this.timeline.playing = false;
    this.picture?.backdrop.dispose();
    this.ended.abort();
    this.root.remove();
  }

  /** Shows the parts that the result has a use for. @param {Result} result */
  #arrange({ grid, board, scene }) {
    const { side, timeline } = this;
    if (grid && !this.picture) {
      const panZoom =
        this.home && new PanZoom(this.editor, () => /** @type {Bounds} */ (this.home));
      this.picture = new Picture(this.editor, side, grid, this.redraw, panZoom);
      this.toolbar = new Toolbar(this.editor, this.picture, () => this.result);
      this.scenery.append(this.toolbar.element, this.picture.element, this.toolbar.key);
    }
    this.scenery.hidden = !grid;
    if (side.main) side.main.hidden = Boolean(grid);
    this.transport.element.hidden = side.main ? !board?.marks : Boolean(side.noPlayback);
    if (board?.marks) timeline.resize(board.marks.length - 1, board.marks);
    else if (!side.main) timeline.resize(scene.steps);
  }

  /** Brings the controls into line with the scene as edited, ahead of its result. */
  showSettings() {
    this.#showControls(this.#show());
    this.redraw();
  }

  /** @param {Shown} show */
  #showControls(show) {
    this.controlsDue = false;
    this.side.showSettings(show, looksOf(show.scene.runs ?? [], this.rules, this.theme));
    if (show.result.grid) this.toolbar?.show(show);
    this.conditions?.show(show.scene);
    this.slide?.show();
    this.tools.show();
    this.root.classList.toggle("unanswered", Boolean(this.slide?.unanswered));
  }

  /** @param {string} text */
  warn(text) {
    write(this.message, text);
    this.notice.hidden = !text;
  }

  /** @returns {Shown} */
  #show() {
    const { result, figures, atlas, theme, mostRuns } = this;
    const guests = result.board?.guests.map((ink) => inTheme(ink, theme)) ?? [];
    const looks = [...looksOf(result.scene.runs ?? [], this.rules, theme), ...guests];
    return { result, scene: this.editor.scene(), figures, atlas, looks, theme, mostRuns };
  }

  /** @param {number} now */
  #draw(now) {
    const { timeline } = this;
    this.frame = 0;
    if (this.ended.signal.aborted) return;
    // A long pause, such as Plotly's first draw, holds the race instead of skipping part of it.
    timeline.advance(Math.min((now - (this.before ?? now)) / 1000, 0.1));
    this.before = timeline.playing ? now : null;
    if (timeline.playing) this.redraw();
    const picture = this.result.grid ? this.picture : null;
    if (picture && !picture.size[0]) return;

    const [show, began] = [this.#show(), performance.now()];
    picture?.draw(show, timeline.time, this.editing);
    // On a slow device a drag's paths come first, and the side panel follows in the next frame.
    const late = this.editing && this.sideCanWait && performance.now() - began > SLOW_PICTURE_MS;
    // It never waits twice, nor with a verdict on it.
    this.sideCanWait = !late && Boolean(this.result.unjudged);
    if (late) this.redraw();
    else {
      this.side.draw(show, timeline.time);
      if (this.controlsDue) this.#showControls(show);
    }
    this.transport.draw(this.result.board?.counters);
    const { link, runs } = this.result;
    const ends = JSON.stringify(runs.map(({ path }) => [...(path?.subarray(-2) ?? [])]));
    const hooks = { step: timeline.step, link, ends, revision: this.revision };
    for (const [name, value] of Object.entries(hooks)) {
      if (this.root.dataset[name] !== String(value)) this.root.dataset[name] = String(value);
    }
  }

  #lookAround() {
    if (!this.root.isConnected) this.dispose();
    else if (readTheme(this.host).dark !== this.theme.dark) {
      this.#apply(readTheme(this.host));
      this.showSettings();
    }
  }

  /** @param {Theme} theme */
  #apply(theme) {
    this.theme = theme;
    this.root.style.colorScheme = theme.dark ? "dark" : "light";
    for (const name of /** @type {const} */ (["paper", "ink", "muted", "rule"])) {
      this.root.style.setProperty(`--${name}`, theme[name]);
    }
  }
}
