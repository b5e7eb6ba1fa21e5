// A page that the server describes as a board: see landscape/figures/board.py.

import { keyOf, Panels } from "../charts/panels.js";
import { inTheme } from "../charts/series.js";
import { valueAt } from "../connection/links.js";
import { Knobs } from "../controls/knobs.js";
import { RunChooser } from "../controls/run-chooser.js";
import { RunList } from "../controls/run-list.js";
import { changes, h, write } from "../dom.js";

/** How long the playhead must rest before its place is committed. */
const REST_MS = 400;

/** @implements {Side} */
export class BoardSide {
  /** @type {Handle[]} */
  handles = [];
  headline = h("p", { class: "headline", role: "status" });
  caption = h("p", { class: "caption" });
  facts = h("dl", { class: "facts" });
  changed = changes();
  /** The frame that the scene was last told of, or that it told the playhead of. */
  followed = -1;
  resting = 0;

  /**
   * @param {Editor} editor
   * @param {Fixtures} fixtures
   * @param {() => void} redraw
   * @param {import("../controls/timeline.js").Timeline} timeline
   */
  constructor(editor, fixtures, redraw, timeline) {
    const { runs, tabs } = fixtures.layout ?? {};
    this.editor = editor;
    this.fixtures = fixtures;
    this.timeline = timeline;
    this.runList = runs === "rows" ? new RunList(editor, fixtures, redraw) : null;
    this.chooser = runs === "chooser" ? new RunChooser(editor, fixtures.rules) : null;
    this.knobs = new Knobs(editor);
    this.large = new Panels(redraw);
    this.small = new Panels(redraw);
    const [path, label, options] = tabs ?? ["", "", []];
    this.tabs = options.map(([value, text]) =>
      h("button", { name: path, value, onclick: () => editor.commit(path, value) }, text),
    );
    const strip = h("div", { class: "switch tabs", role: "group", "aria-label": label });
    strip.append(...this.tabs);
    this.lead = h("div", {}, ...(tabs ? [strip] : []), this.headline);
    this.main = h("div", { class: "board" }, this.large.element);
    const runControls = this.runList?.elements ?? (this.chooser ? [this.chooser.element] : []);
    const { sliders, choices, actions } = this.knobs;
    const knobs = [sliders.element, choices, actions];
    const controls = runs ? [...runControls, ...knobs] : knobs.reverse();
    this.element = h(
      "div",
      { class: runs ? "side" : "side trial" },
      h("div", { class: "panel" }, ...controls),
      this.facts,
      this.small.element,
    );
    (runs ? this.main : this.element).append(this.caption);
  }

  /** @type {Side["showSettings"]} */
  showSettings({ scene, result, theme }, edited) {
    const { board } = result;
    for (const tab of this.tabs) tab.ariaPressed = String(tab.value === valueAt(scene, tab.name));
    this.runList?.showSettings(scene, edited, []);
    // The controls follow the scene as edited, since its result may be a long time coming.
    const on = (scene.runs ?? []).flatMap((run, i) => (run.on ? [i] : []));
    const focus = on.includes(scene.focus) ? scene.focus : (on[0] ?? null);
    this.chooser?.show({ ...result, scene, focus, sliders: {} }, edited, this.fixtures.mostRuns);
    this.knobs.show(result.sliders, board?.choices ?? [], board?.actions ?? []);
    if (!board) return;
    if (this.changed(board, theme)) this.#describe(board, result.refused, theme);
    const [path, frame] = board.playhead ?? [];
    if (!path) this.followed = -1;
    else if (
      this.followed < 0 ||
      (!this.resting && valueAt(scene, path) === valueAt(result.scene, path))
    ) {
      this.followed = frame ?? 0;
      this.timeline.seek(this.followed);
    }
  }

  /** @type {(board: Board, refused: boolean | undefined, theme: Theme) => void} */
  #describe(board, refused, theme) {
    write(this.headline, board.headline);
    this.headline.classList.toggle("refused", Boolean(refused));
    // Panels that are each about one run share a key.
    const key = board.main[0]?.look ? keyOf(board.main[0], theme) : [];
    this.caption.replaceChildren(h("span", { class: "series-key" }, ...key), board.caption);
    this.facts.replaceChildren(
      ...board.facts.map(([label, value, look]) => {
        const style = look ? `--run: ${inTheme(look, theme).color}` : "";
        return h("div", { style }, h("dt", {}, label), h("dd", {}, value));
      }),
    );
  }

  /** @type {Side["draw"]} */
  draw({ result, theme }, time) {
    const { board } = result;
    const frame = Math.floor(time);
    this.runList?.showRuns(result, frame);
    if (!board) return;
    this.knobs.update = board.marks?.[frame] ?? Number.POSITIVE_INFINITY;
    this.large.draw(board.main, theme, frame, this.knobs.update);
    this.small.draw(board.side, theme, frame, this.knobs.update);
    if (board.playhead && frame !== this.followed) this.#follow(board.playhead[0], frame);
  }

  /** @type {(path: string, frame: number) => void} */
  #follow(path, frame) {
    this.followed = frame;
    this.editor.preview(path, frame === this.timeline.steps ? null : this.knobs.update);
    clearTimeout(this.resting);
    const rest = () => {
      this.resting = this.timeline.playing ? window.setTimeout(rest, REST_MS) : 0;
      if (!this.resting) this.editor.release();
    };
    this.resting = window.setTimeout(rest, REST_MS);
  }
}
