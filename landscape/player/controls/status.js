import { h, write } from "../dom.js";
import { joined, tr } from "../language.js";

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
    this.retry = h("button", { onclick: () => editor.commit("retry", null) });
    this.fault = h("div", { class: "fault", role: "alert", hidden: "" }, this.reason, this.retry);
    this.element = h("div", {}, this.working, this.lost, this.fault);
  }

  /** @type {(progress: JobProgress, busy: boolean) => void} */
  show({ doing, share, failure }, busy) {
    const { source, live, edits, state, payload } = this.editor;
    const lack = live
      ? tr("Verdicts and critical points will follow when it is back.")
      : tr("The picture does not show your last change yet.");
    this.working.hidden = !busy;
    this.working.classList.toggle("central", !live && !payload);
    this.lost.hidden = source.online || !edits.pending.length || !source.shared;
    this.fault.hidden = !failure;
    if (this.bar.value !== share) this.bar.value = share;
    write(this.doing, doing || state.layout?.doing || tr("Computing"));
    write(this.lost, joined([tr("No answer from the server."), lack]));
    write(this.retry, tr("Try again"));
    write(this.reason, failure);
  }
}
