// The player: it takes edits, sends them to its source, and shows the messages that come back.

import { describe, Form } from "./controls/form.js";
import { Heading } from "./controls/heading.js";
import { Status } from "./controls/status.js";
import { h, presenting } from "./dom.js";
import { chooseLanguage, tr, translated } from "./language.js";
import { learnRules } from "./rules.js";
import { Edits } from "./scene/edits.js";
import { briefLink, DISPLAY, subjectOf } from "./scene/links.js";
import { Stage } from "./stage.js";
import { blankResult, Live } from "./tapes/live.js";

/** A hand that has been still this long has paused. */
const PAUSE_MS = 250;
/** @type {JobProgress} */
const WAITING = { doing: "", share: 0, done: false, failure: "" };
/** All on the page, which share a language. @type {Set<Player>} */
const players = new Set();

export class Player {
  edits = new Edits();
  heading = new Heading(this);
  sidebar = new Form(this);
  below = new Form(this, "form below");
  status = new Status(this);
  element = h("div", { class: "player" }, this.heading.element, this.status.element);
  state = /** @type {StageState} */ ({});
  /** The values of the commands that have had no answer yet, by path. @type {Map<string, unknown>} */
  commanded = new Map();
  /** Ends its listeners on the page. */
  closing = new AbortController();
  progress = WAITING;
  /** @type {JobProgress | null} */
  exporting = null;
  /** Made for the first state. @type {Stage | null} */
  stage = null;
  /** Null for a page that only Python can compute. @type {Live | null} */
  live = null;
  /** @type {Payload | null} */
  payload = null;
  /** @type {GridData | null} */
  #grid = null;
  /** @type {PageControls | null} */
  #tableControls = null;
  /** The latest of each part, before translation. @type {Message} */
  #received = {};
  #queued = false;
  #pause = 0;

  /** @param {Shell} shell */
  constructor(shell) {
    this.shell = shell;
    this.element.classList.toggle("embedded", Boolean(shell.host.embedded));
    players.add(this);
  }

  get source() {
    return this.shell.source;
  }

  close() {
    players.delete(this);
    this.closing.abort();
    this.stage?.picture?.backdrop.dispose();
  }

  scene() {
    return this.edits.scene;
  }

  get link() {
    return briefLink(this.scene(), this.state.layout);
  }

  /** In an exercise, only the slide's own controls change anything but the view. @param {string} path */
  allows(path) {
    const [{ slide }, { figure }] = [this.state, this.shell.host];
    if (figure && /^(view|window|home)$/.test(path)) return path === "view" && figure.views;
    const free = !slide?.goal || (slide.editable && !presenting());
    return free || DISPLAY.test(path) || Boolean(slide?.controls?.includes(path));
  }

  /** @type {(path: string, value: unknown) => void} */
  preview(path, value) {
    if (!this.allows(path)) return;
    this.edits.hold(path, value);
    this.#edited();
  }

  /** @type {(path: string, value: unknown) => void} edits the scene, or after a "!" gives a command */
  commit(path, value) {
    if (path.startsWith("!")) {
      this.commanded.set(path, value);
      return this.shell.command(path.slice(1), value);
    }
    if (!this.allows(path)) return;
    this.edits.commit(path, value);
    this.stage?.warn();
    this.#edited();
  }

  /** Sends a request of landscape/server/requests.py, and returns its number. @param {{kind: string, [field: string]: any}} request */
  request(request) {
    this.stage?.warn();
    this.#edited();
    return this.edits.request(request);
  }

  /** Commits whatever has been previewed and not committed. */
  release() {
    for (const [path, value] of [...this.edits.held]) this.commit(path, value);
  }

  /** Follows all the edits of one event together. */
  #edited() {
    if (this.#queued) return;
    this.#queued = true;
    queueMicrotask(() => {
      this.#queued = false;
      clearTimeout(this.#pause);
      // On a surface the server hears nothing while the hand moves.
      if (this.live) this.#pause = window.setTimeout(() => this.#send(true), PAUSE_MS);
      this.#send(!this.live);
      this.refresh();
    });
  }

  /** @param {boolean} held whether to send the values that are still under the hand */
  #send(held) {
    if (held && this.source.online && (this.live || !this.edits.pending.length)) {
      this.edits.offerHeld();
    }
    const requests = this.edits.takeUnsent();
    if (requests.length) this.source.send(requests);
  }

  /** Shows everything again in another language, and keeps the scene, the step and any answer. @param {string} code */
  switchLanguage(code) {
    chooseLanguage(code);
    for (const player of players) player.#translate();
  }

  #translate() {
    this.live = null;
    this.stage?.warn();
    const { state, ...rest } = this.#received;
    this.receive({ ...rest, state: { ...state, restart: false, notice: "" } });
    this.shell.languageChanged();
  }

  /** Shows the words that the shell now has around the scene. */
  reframe() {
    this.#follow({ ...this.state, restart: false, notice: "" });
    this.refresh();
  }

  /** Gives up on all that was asked for, and says why. @param {string} failure */
  fail(failure) {
    this.edits.acknowledge(this.edits.count);
    this.commanded.clear();
    this.receive({ progress: { ...WAITING, done: true, failure } });
  }

  /** @param {Message} message */
  receive({ state, grid, payload, progress, exporting }) {
    if (exporting !== undefined) this.exporting = translated(exporting);
    const kept = this.#received;
    if (state) {
      kept.state = { ...kept.state, ...state };
      this.#follow({ ...this.state, restart: false, notice: "", added: "", ...translated(state) });
    }
    if (grid !== undefined) [kept.grid, this.#grid] = [grid, translated(grid)];
    if (payload) {
      kept.payload = payload;
      // A slide holds on to an answer while the scene moves on, so it translates that itself.
      const { answers, ...rest } = payload;
      const own = translated(rest);
      const whole = { ...own, answers, grid: own.grid ?? this.#grid };
      this.#tableControls = own.controls;
      // An empty one leaves the last picture up, but ends a refusal.
      if (whole.grid || whole.board || whole.refusal) this.payload = whole;
      else if (this.payload?.refusal) this.payload = null;
      this.live?.learn(whole);
    }
    kept.progress = progress ?? (state ? WAITING : kept.progress);
    this.progress = translated(kept.progress ?? WAITING);
    this.refresh();
    if (state?.restart) this.stage?.restart();
    if (state && (this.state.notice || state.restart)) this.stage?.warn(this.state.notice);
  }

  /** @param {PageState} sent */
  #follow(sent) {
    if (!sent.layout) return this.edits.acknowledge(sent.acknowledged);
    const [last, state] = [this.state, this.shell.framed(sent)];
    this.state = state;
    learnRules(state);
    const moved = state.layout.name !== last.layout?.name;
    if (moved || subjectOf(state.scene) !== subjectOf(last.scene)) {
      this.payload = this.#tableControls = null;
      this.#received.payload = undefined;
    }
    if (state.restart && state.slide) this.edits.held.clear();
    this.edits.rebase(state);
    if (!this.edits.pending.length && !this.shell.entering) this.commanded.clear();
    if (!state.live) this.live = null;
    else if (this.live && !moved) this.live.follow(state);
    else this.live = new Live(state, () => this.refresh());
    if (this.stage) this.stage.follow(state);
    else {
      this.stage = new Stage(this, state);
      this.element.append(this.stage.root, this.below.element);
    }
    // A board's next value under the hand has been waiting for this answer.
    if (!this.live) queueMicrotask(() => this.#send(true));
  }

  /** Shows the scene as it has been edited. */
  refresh() {
    const { stage, state, progress, edits, source } = this;
    const busy = source.online && (!progress.done || edits.pending.length > 0);
    this.status.show(progress, busy);
    if (!stage) return;
    const served = source.online && !progress.failure && !state.idle;
    const result =
      this.live?.resultFor(this.scene(), served) ??
      /** @type {Result | null} */ (this.payload) ??
      blankResult(state.scene);
    const controls = (state.controls.incomplete && this.#tableControls) || state.controls;
    stage.editing = edits.held.size > 0;
    stage.show(result, controls, busy || Boolean(result.awaiting));
    if (stage.editing) return;
    const device =
      this.payload?.device && tr("JAX in float64 on the {device}", { device: this.payload.device });
    /** @type {Note[]} */
    const notes = device && source.computes ? [{ type: "Note", text: device }] : [];
    // The last group is "More settings".
    const sidebar = [...controls.sidebar, ...controls.settings].map((one, i, { length }) =>
      i === length - 1 && one.type === "Group"
        ? { ...one, controls: [...one.controls, ...notes] }
        : one,
    );
    const plain = !state.slide && !state.gallery.length && !this.shell.place.hidden;
    const needsTable = subjectOf(state.scene) === "data=table";
    const own = state.slide?.editable &&
      !state.idle && [describe.group(sidebar, tr("The scene"), needsTable)];
    this.sidebar.show(plain ? sidebar : own || (state.slide?.sidebar ?? []));
    this.sidebar.element.classList.toggle("last", Boolean(own) && !needsTable);
    this.heading.show(plain ? controls.heading : null);
    this.below.show(result.grid?.table && plain ? [result.grid.table] : []);
    this.shell.changed();
  }
}
