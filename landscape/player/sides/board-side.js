// A page that the server describes as a board: see landscape/figures/board.py.
import { keyOf, Panels } from "../charts/panels.js";
import { inTheme } from "../charts/series.js";
import { RunChooser } from "../controls/run-chooser.js";
import { RunList } from "../controls/run-list.js";
import { ControlGroup, tabs } from "../controls/side-controls.js";
import { changes, h } from "../dom.js";
import { explain, explained } from "../glossary.js";
import { tr } from "../language.js";
import { valueAt } from "../scene/links.js";

/** How long the playhead must rest before its place is committed. */
const REST_MS = 400;

/** @implements {SidePanel} */
export class BoardSide {
  /** @type {Handle[]} */
  handles = [];
  headline = h("p", { class: "headline", role: "status" });
  caption = h("p", { class: "caption" });
  facts = h("dl", { class: "facts" });
  changed = { board: changes(), playhead: changes() };
  /** The frame that the scene was last told of, or that it told the playhead of. */
  followed = -1;
  resting = 0;

  /**
   * @param {Editor} editor
   * @param {PageLayout} layout
   * @param {() => void} redraw
   * @param {import("../controls/timeline.js").Timeline} timeline
   */
  constructor(editor, layout, redraw, timeline) {
    const { runs } = layout;
    this.editor = editor;
    this.timeline = timeline;
    this.runList = runs === "rows" ? new RunList(editor, layout, redraw) : null;
    this.chooser = runs === "chooser" ? new RunChooser(editor, layout) : null;
    this.controls = new ControlGroup(editor);
    this.large = new Panels(redraw);
    this.small = new Panels(redraw);
    this.tabs = tabs(editor, layout.tabs);
    this.lead = h("div", {}, ...this.tabs.elements, this.headline);
    this.main = h("div", { class: "board" }, this.large.element);
    const runControls = this.runList?.elements ?? (this.chooser ? [this.chooser.element] : []);
    const own = this.controls.elements;
    this.element = h(
      "div",
      { class: runs ? "side" : "side experiment" },
      h("div", { class: "panel" }, ...(runs ? [...runControls, ...own.toReversed()] : own)),
      this.facts,
      this.small.element,
    );
    (runs ? this.main : this.element).append(this.caption);
  }

  /** @type {SidePanel["parts"]} */
  parts({ board }) {
    const charts = [...(board?.main ?? []), ...(board?.side ?? [])].map(
      ({ name, title, look }) => ({
        name,
        title: look ? tr("Each run") : title,
      }),
    );
    const facts = { name: "facts", title: tr("Figures"), element: this.facts };
    const verdicts = { name: "verdicts", title: tr("Verdicts"), element: this.runList?.rowList };
    return [
      ...charts,
      ...(board?.facts.length ? [facts] : []),
      ...(this.runList ? [verdicts] : []),
    ];
  }

  /** @type {SidePanel["showSettings"]} */
  showSettings(shown, edited) {
    const [{ scene, result, controls, theme }, { marks }] = [shown, this.timeline];
    this.tabs.show();
    this.runList?.showSettings(scene, edited, []);
    this.chooser?.show(shown, edited, {});
    this.controls.show(controls);
    if (this.changed.board(result.board, result.refusal, theme)) this.#describe(result, theme);
    const wanted = controls.playhead && (valueAt(scene, controls.playhead) ?? marks?.at(-1));
    if (this.resting || !this.changed.playhead(wanted, String(marks)) || !marks || wanted === "")
      return;
    const away = marks.map((update) => Math.abs(update - wanted));
    this.followed = away.indexOf(Math.min(...away));
    this.timeline.seek(this.followed);
  }

  /** @type {(result: Result, theme: Theme) => void} */
  #describe({ board, refusal }, theme) {
    explain(this.headline, refusal || (board?.headline ?? ""));
    this.headline.classList.toggle("refused", Boolean(refusal));
    // Panels that are each about one run share a key.
    const key = board?.main[0]?.look ? keyOf(board.main[0], theme) : [];
    this.caption.replaceChildren(h("span", { class: "series-key" }, ...key), board?.caption ?? "");
    this.facts.replaceChildren(
      ...(board?.facts ?? []).map(([label, value, look]) => {
        const style = look ? `--run: ${inTheme(look, theme).color}` : "";
        return h(
          "div",
          { style, "data-fact": label },
          h("dt", {}, ...explained(label)),
          h("dd", {}, value),
        );
      }),
    );
  }

  /** @type {SidePanel["draw"]} */
  draw(shown) {
    const { result, chosen } = shown;
    const [{ step, update, marks }, { playhead }] = [this.timeline, shown.controls];
    this.runList?.showRuns(result, step);
    const [main, side] = [result.board?.main ?? [], result.board?.side ?? []].map((panels) =>
      panels.filter(({ name }) => chosen.has(name)),
    );
    const promoted = !main.length && !result.grid;
    this.large.draw(promoted ? side : main, shown, step, update);
    this.small.draw(promoted ? [] : side, shown, step, update);
    this.element.parentElement?.classList.toggle("few-beside", promoted || !side.length);
    // The caption tells how to read the first of the main panels.
    const first = result.board?.main[0];
    this.caption.classList.toggle("left-out", Boolean(first && !chosen.has(first.name)));
    if (!playhead || !marks || step === this.followed) return;
    this.followed = step;
    this.editor.preview(playhead, step === this.timeline.steps ? null : update);
    clearTimeout(this.resting);
    const rest = () => {
      this.resting = this.timeline.playing ? window.setTimeout(rest, REST_MS) : 0;
      if (!this.resting) this.editor.release();
    };
    this.resting = window.setTimeout(rest, REST_MS);
  }
}
