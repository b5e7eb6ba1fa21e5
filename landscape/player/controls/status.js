import { h, write } from "../dom.js";

/** What the server is doing, or why it stopped. The styles hold it back until the wait is long. */
export class Status {
  bar = h("progress", { max: 1 });
  doing = h("span");
  working = h("div", { class: "working-on", hidden: "" }, this.doing, this.bar);
  lost = h("p", { class: "lost", role: "status", hidden: "" });
  reason = h("span");

  /** @param {Editor} editor */
  constructor(editor) {
    this.editor = editor;
    const retry = h("button", { onclick: () => editor.commit("retry", null) }, "Try again");
    this.fault = h("div", { class: "fault", role: "alert", hidden: "" }, this.reason, retry);
    this.element = h("div", {}, this.working, this.lost, this.fault);
  }

  /** @type {(progress: JobProgress, busy: boolean) => void} */
  show({ doing, share, failure }, busy) {
    const { source, live, edits } = this.editor;
    const lack = live
      ? "Verdicts and critical points will follow when it is back."
      : "The picture does not show your last change yet.";
    this.working.hidden = !busy;
    this.lost.hidden = source.online || !edits.pending.length || !source.shared;
    this.fault.hidden = !failure;
    if (this.bar.value !== share) this.bar.value = share;
    write(this.doing, doing || "Computing");
    write(this.lost, `No answer from the server. ${lack}`);
    write(this.reason, failure);
  }
}
