import { h, write } from "../dom.js";
import { joined, tr } from "../language.js";

/** What the server is doing, or why it stopped. The styles hold it back until the wait is long. */
export class Status {
  bar = h("progress", { max: 1 });
  doing = h("span");
  working = h("div", { class: "working-on", hidden: "" }, this.doing, this.bar);
  lost = h("p", { class: "lost", role: "status", hidden: "" });
  reason = h("span");
  exported = h("progress", { max: 1 });

  /** @param {Editor} editor */
  constructor(editor) {
    this.editor = editor;
    this.retry = h("button", { onclick: () => editor.commit("!retry", null) });
    this.fault = h("div", { class: "fault", role: "alert", hidden: "" }, this.reason, this.retry);
    this.cancel = h("button", { onclick: () => editor.request({ kind: "cancel" }) });
    this.export = h(
      "div",
      { class: "exporting", role: "status", hidden: "" },
      h("span"),
      this.exported,
      this.cancel,
    );
    this.element = h("div", {}, this.export, this.working, this.lost, this.fault);
  }

  /** @type {(progress: JobProgress, busy: boolean) => void} */
  show({ doing, share, failure }, busy) {
    const { source, live, edits, state, payload, exporting } = this.editor;
    const lack = live
      ? tr("Verdicts and critical points will follow when it is back.")
      : tr("The picture does not show your last change yet.");
    this.export.hidden = !exporting;
    if (exporting) {
      this.exported.value = exporting.share;
      write(this.export.children[0], tr("Exporting: {doing:lower}", { doing: exporting.doing }));
      write(this.cancel, tr("Cancel"));
    }
    this.working.hidden = !busy || Boolean(exporting);
    this.working.classList.toggle("central", !live && !payload);
    this.lost.hidden = source.online || !source.computes;
    this.fault.hidden = !failure;
    if (this.bar.value !== share) this.bar.value = share;
    write(this.doing, doing || state.layout?.doing || tr("Computing"));
    write(this.lost, joined([tr("No answer from the server."), edits.pending.length ? lack : ""]));
    write(this.retry, tr("Try again"));
    write(this.reason, failure);
  }
}
