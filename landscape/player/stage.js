// The stage: the picture, the side panel and the playhead. It draws the results that it is given.

import { inTheme } from "./charts/series.js";
import { listenToKeys } from "./controls/keys.js";
import { chosenParts, More } from "./controls/more.js";
import { Playback } from "./controls/playback.js";
import { slidersInUse } from "./controls/sliders.js";
import { Timeline } from "./controls/timeline.js";
import { Viewpoint } from "./controls/viewpoint.js";
import { changes, h, iconButton, rename, write } from "./dom.js";
import { listenForTerms } from "./glossary.js";
import { language, tr } from "./language.js";
import { PanZoom } from "./picture/pan-zoom.js";
import { Picture } from "./picture/picture.js";
import { SideView } from "./picture/side-view.js";
import { Toolbar } from "./picture/toolbar.js";
import { DISPLAY, differences, fieldsOf, writeLink } from "./scene/links.js";
import { Gallery } from "./shell/gallery.js";
import { hidesControls } from "./shell/screen.js";
import { Tools } from "./shell/tools.js";
import { BoardSide } from "./sides/board-side.js";
import { MapsSide } from "./sides/maps-side.js";
import { RaceSide } from "./sides/race-side.js";
import { SaddlesSide } from "./sides/saddles-side.js";
import { UpdateSide } from "./sides/update-side.js";
import { Slide } from "./slides/slide.js";
import { homeOf } from "./tapes/fitting.js";
import { blankResult, focusOf } from "./tapes/live.js";
import { looksOf, readTheme } from "./theme.js";

/** @type {Record<PageLayout["side"], new (editor: Editor, layout: PageLayout, redraw: () => void, timeline: Timeline) => SidePanel>} */
const SIDES = {
  board: BoardSide,
  race: RaceSide,
  saddles: SaddlesSide,
  update: UpdateSide,
  maps: MapsSide,
};
const SLOW_PICTURE_MS = 5;
/** The share of the picture that must be on the screen. */
const IN_VIEW = 0.3;

export class Stage {
  redraw = () => {
    this.frame ||= requestAnimationFrame((now) => this.#draw(now));
  };
  frame = 0;
  /** When the last frame was drawn, if it was playing. @type {number | null} */
  before = null;
  revision = 0;
  changed = changes();
  editing = false;
  controlsDue = false;
  sideCanWait = false;
  /** Playback is to start afresh with the next whole result. */
  restarting = false;
  pending = false;
  /** Made for a page's first result that has a surface. @type {Picture | null} */
  picture = null;
  /** @type {SideView | null} */
  sideView = null;
  /** The run that the visitor is pointing at. @type {number | null} */
  pointed = null;
  /** @type {Toolbar | null} */
  toolbar = null;
  /** @type {Slide | null} */
  slide = null;
  surface = h("div", { class: "surface" });
  main = h("div", { class: "main" });
  root = h("div", { class: "stage", "data-stage": "", "data-step": 0, "data-revision": 0 });
  /** In someone's page, it plays only while it can be seen. */
  inView = true;
  timeline = new Timeline(() => {
    this.viewpoint.moved();
    this.redraw();
  });
  playback = new Playback(this.timeline);
  message = h("span");
  dismiss = iconButton("close", "", () => {
    this.notice.hidden = true;
  });
  notice = h("div", { class: "notice", role: "alert", hidden: "" }, this.message, this.dismiss);
  /** That of the side and the picture, which take their words when they are built. */
  language = language;

  /**
   * @param {Editor} editor
   * @param {StageState} state
   */
  constructor(editor, state) {
    this.editor = editor;
    this.state = state;
    this.viewpoint = new Viewpoint(this, state.layout.picture);
    this.controls = state.controls;
    this.result = blankResult(state.scene);
    this.tools = new Tools(editor);
    this.gallery = new Gallery(editor);
    this.root.append(this.gallery.element, this.main, this.tools.element);
    this.more = new More(editor);
    this.side = this.#buildSide();
    this.theme = readTheme(editor.element);
    this.#applyTheme();
    this.follow(state);
    listenToKeys(this);
    listenForTerms();
    const { signal } = editor.closing;
    addEventListener("resize", () => this.#followTheme() || editor.refresh(), { signal });
    // The page around the stage announces no change of theme.
    const watching = setInterval(() => this.#followTheme(), 300);
    signal.addEventListener("abort", () => clearInterval(watching));
    if (editor.shell.host.framed || editor.shell.host.embedded) this.#watchView();
    document.fonts.ready.then(() => this.picture?.invalidate());
  }

  #watchView() {
    this.inView = false;
    /** @param {IntersectionObserverEntry[]} entries */
    const seen = (entries) => {
      this.inView = Number(entries.at(-1)?.intersectionRatio) >= IN_VIEW;
      this.redraw();
    };
    new IntersectionObserver(seen, { threshold: IN_VIEW }).observe(this.main);
  }

  /** Another page or language replaces the side and the picture, and another slide only its words. @param {StageState} state */
  follow(state) {
    const [last, { slide, layout, live }] = [this.state, state];
    this.state = state;
    if (layout.name !== last.layout.name || !live !== !last.live || language !== this.language) {
      this.side.element.remove();
      this.side = this.#buildSide();
    }
    this.gallery.follow(state);
    if (state.restart) {
      this.viewpoint.camera.inScene = state.scene.camera;
      this.picture?.invalidate();
    }
    if (!slide) this.slide?.remove();
    this.slide = slide && (this.slide ?? new Slide(this.editor, slide, () => this.#revealed()));
    if (slide && this.slide) {
      this.slide.follow(slide, state.restart);
      if (this.slide.element.parentNode !== this.root) this.root.prepend(this.slide.element);
      // A slide that is text alone has no side, and its question stands under its words.
      const element = state.idle ? this.slide.element : this.side.element;
      if (this.slide.panel.parentNode !== element)
        element[state.idle ? "append" : "prepend"](this.slide.panel);
      if (this.slide.list.element.parentNode !== element) element.append(this.slide.list.element);
    }
    const { classList } = this.root;
    classList.toggle("bare", hidesControls || Boolean(slide?.controls));
    classList.toggle("boarded", layout.side === "board");
    classList.toggle("frozen", Boolean(slide?.note));
    classList.toggle("browsing", state.gallery.length > 0);
    if (layout.side !== "board") classList.remove("few-beside");
    if (state.restart) this.enlargePicture(false);
    classList.toggle("empty", Boolean(slide && state.idle));
  }

  #buildSide() {
    const { layout } = this.state;
    this.language = language;
    this.playback = new Playback(this.timeline);
    rename(this.dismiss, tr("Dismiss"));
    this.picture?.backdrop.dispose();
    this.picture = this.toolbar = this.sideView = this.pointed = null;
    this.more = new More(this.editor);
    this.surface.replaceChildren();
    const side = new SIDES[layout.side](this.editor, layout, this.redraw, this.timeline);
    const parts = [side.lead, this.surface, side.main, this.playback.element, this.notice];
    this.main.replaceChildren(...parts.filter((part) => part !== undefined));
    this.main.after(side.element);
    side.element.append(this.more.element);
    return side;
  }

  /** @type {(result: Result, controls: PageControls, pending: boolean) => void} */
  show(result, controls, pending) {
    const last = this.result;
    [this.result, this.controls, this.pending] = [result, controls, pending];
    this.root.toggleAttribute("data-pending", pending);
    const others = differences(fieldsOf(result.scene), fieldsOf(this.editor.scene()));
    this.root.ariaBusy = String(!this.editing && others.some((path) => !DISPLAY.test(path)));
    const link = writeLink(fieldsOf(result.scene));
    if ((result.grid || result.board || result.refusal) && this.changed(link, result.board)) {
      this.revision++;
    }
    if (result.refusal !== last.refusal) this.warn();
    this.#arrange();
    // Text on a canvas forces a layout of all that has changed, so a drag's controls come after it.
    this.controlsDue = this.editing && Boolean(this.state.live);
    if (!this.controlsDue) this.#showControls(this.#shown());
    this.redraw();
    if (this.restarting) this.restart();
  }

  /** Plays from the start, or pauses where the scene says, as soon as there is something to play. */
  restart() {
    this.restarting = this.pending && !this.state.live;
    const { timeline, controls } = this;
    const { playhead = null } = this.editor.scene();
    if (this.slide?.hidesResult) timeline.seek(0);
    else if (this.playback.element.hidden) timeline.seek(timeline.steps);
    else if (this.restarting || controls.side.playhead) return;
    else if (playhead !== null || this.restsAt < timeline.steps)
      timeline.seek(playhead ?? this.restsAt);
    else timeline.restart();
  }

  /** The step at which playback ends up if nobody touches it. */
  get restsAt() {
    return Math.min((!this.#fromSide && this.side.opensAt) || Infinity, this.timeline.steps);
  }

  /** Each part that the scene's `panels` could name, once. */
  get panels() {
    return this.#parts().filter(
      ({ name }, i, all) => all.findIndex((one) => one.name === name) === i,
    );
  }

  get chosenPanels() {
    return chosenParts(this.#parts(), this.editor.scene());
  }

  get hasSideView() {
    return Boolean(this.state.live) && this.state.layout.side !== "maps";
  }

  get #fromSide() {
    return this.hasSideView && this.editor.scene().view === "side";
  }

  /** Brings a run forward in every picture. @param {number | null} index */
  pointAt(index) {
    if (index === this.pointed) return;
    this.pointed = index;
    this.redraw();
  }

  /** @param {boolean} on */
  enlargePicture(on) {
    this.root.classList.toggle("alone", on);
    this.toolbar?.showEnlarged(on);
  }

  #revealed() {
    this.editor.refresh();
    this.restart();
  }

  /** Shows the parts that the result has a use for. */
  #arrange() {
    const { side, timeline, editor, state } = this;
    const { grid, board, scene } = this.result;
    if (grid && !this.picture) {
      const home = () => homeOf(editor.scene(), /** @type {LiveSurface} */ (this.state.live));
      const panZoom = state.live && new PanZoom(editor, home);
      this.picture = new Picture(editor, side, grid, this.redraw, panZoom, this.viewpoint);
      this.toolbar = new Toolbar(editor, this.picture, () => this.result);
      this.sideView = this.hasSideView ? new SideView(editor, side, this.redraw) : null;
      const views = [this.picture, ...(this.sideView ? [this.sideView] : [])];
      this.surface.append(
        this.toolbar.element,
        ...views.map((one) => one.element),
        this.toolbar.key,
      );
    }
    // Classes, since more `:has()` rules on the stage would restyle all of it on every frame.
    this.root.classList.toggle("sideways", this.#fromSide);
    this.surface.classList.toggle("from-side", this.#fromSide);
    this.surface.hidden = !grid;
    if (side.main) side.main.hidden = Boolean(grid);
    // A recording holds one checkpoint, and a moving playhead would claim others.
    const { playhead, marks: expected } = this.controls.side;
    const marks = playhead && state.slide?.note ? null : (board?.marks ?? expected);
    this.playback.element.hidden = side.main
      ? !marks
      : side.noPlayback || !scene.runs.some(({ on }) => on);
    timeline.resize(marks ? marks.length - 1 : (scene.steps ?? 1), marks);
  }

  /** @param {Shown} shown */
  #showControls(shown) {
    this.controlsDue = false;
    const parts = this.#parts();
    for (const { name, element } of parts)
      element?.classList.toggle("left-out", !shown.chosen.has(name));
    // A recorded slide of text alone has none of the data that a side needs.
    if (!this.root.classList.contains("empty"))
      this.side.showSettings(shown, looksOf(shown.scene.runs ?? [], shown.layout, this.theme));
    this.more.show(this.panels, this.controls.side.sliders, shown);
    if (shown.result.grid) this.toolbar?.show(shown);
    this.slide?.show(shown);
    this.tools.show(this.state, this.controls);
    const { editor, slide, root } = this;
    root.classList.toggle("unanswered", Boolean(slide?.hidesResult));
    root.classList.toggle("fixed-window", !editor.allows("window"));
    root.classList.toggle("fixed-start", !editor.allows("start"));
    root.classList.toggle("offers-start", Boolean(slide?.data.controls?.includes("start")));
    this.#setHooks({
      goal: slide?.data.goal ? (slide.goal.met ? "met" : "unmet") : "",
      answers: slide?.data.code ?? "",
    });
  }

  /** With no text, it says only why a surface has no race, if it has none. A board says that itself. */
  warn(text = "") {
    write(this.message, text || (this.side.main ? "" : this.result.refusal));
    this.notice.hidden = !this.message.textContent;
  }

  /** @returns {Part[]} */
  #parts() {
    const { layout } = this.state;
    const parts = this.side.parts(this.result, layout);
    return parts.map((part) => ({ ...part, rare: layout.rarePanels.includes(part.name) }));
  }

  /** @returns {Shown} */
  #shown() {
    const { result, theme } = this;
    const [{ layout }, { side }, scene] = [this.state, this.controls, this.editor.scene()];
    const guests = result.board?.guests.map((look) => inTheme(look, theme)) ?? [];
    const looks = [...looksOf(result.scene.runs ?? [], layout, theme), ...guests];
    const usual = Object.entries(side.sliders).filter(([, { rare }]) => !rare);
    const controls = { ...side, sliders: slidersInUse(Object.fromEntries(usual), scene) };
    const chosen = this.chosenPanels;
    const pointed = result.runs.some(({ index }) => index === this.pointed) ? this.pointed : null;
    return {
      result,
      scene,
      layout,
      controls,
      looks,
      focus: focusOf(result.scene),
      pointed,
      chosen,
      theme,
    };
  }

  /** @param {number} now */
  #draw(now) {
    const { timeline } = this;
    const played = timeline.playing;
    this.frame = 0;
    // A long pause, such as Plotly's first draw, holds the race instead of skipping part of it.
    timeline.advance(Math.min((now - (this.before ?? now)) / 1000, 0.1));
    this.before = timeline.playing && this.inView ? now : null;
    if (this.before !== null) this.redraw();
    else if (played && !timeline.playing) this.viewpoint.moved();
    const picture = !this.result.grid ? null : this.#fromSide ? this.sideView : this.picture;
    if (picture && !picture.size[0]) return;

    const [shown, began] = [this.#shown(), performance.now()];
    picture?.draw(shown, timeline.time, this.editing);
    // On a slow device a drag's paths come first, and the side panel follows in the next frame.
    const late = this.editing && this.sideCanWait && performance.now() - began > SLOW_PICTURE_MS;
    // It never waits twice in a row.
    this.sideCanWait = !late && Boolean(this.result.own);
    if (late) this.redraw();
    else {
      this.side.draw(shown, timeline.time);
      if (this.controlsDue) this.#showControls(shown);
    }
    this.playback.draw(this.result.board?.counters);
    const { runs, scene, grid } = this.result;
    this.#setHooks({
      ...{ step: timeline.step, link: writeLink(fieldsOf(scene)), revision: this.revision },
      ends: JSON.stringify(runs.map(({ path }) => [...path.subarray(-2)])),
      verdicts: JSON.stringify(runs.map(({ kind, step }) => (kind ? [kind, step] : null))),
      points: JSON.stringify(grid?.points.map(({ kind, position }) => [kind, ...position]) ?? []),
    });
  }

  /** For browser tests. An empty value removes its attribute. @param {Record<string, string | number>} hooks */
  #setHooks(hooks) {
    const { dataset } = this.root;
    for (const [name, value] of Object.entries(hooks)) {
      if (value === "") delete dataset[name];
      else if (dataset[name] !== String(value)) dataset[name] = String(value);
    }
  }

  /** Says whether it had changed. */
  #followTheme() {
    const theme = readTheme(this.editor.element);
    const same = theme.dark === this.theme.dark && theme.hall === this.theme.hall;
    if (!this.root.isConnected || same) return false;
    this.theme = theme;
    this.#applyTheme();
    this.picture?.invalidate();
    this.editor.refresh();
    return true;
  }

  #applyTheme() {
    this.root.style.setProperty("--small", `${this.theme.small}px`);
    const scheme = this.theme.dark ? "dark" : "light";
    this.root.style.colorScheme = document.documentElement.dataset.theme = scheme;
    for (const name of /** @type {const} */ (["paper", "ink", "muted", "rule"])) {
      this.root.style.setProperty(`--${name}`, this.theme[name]);
    }
  }
}
