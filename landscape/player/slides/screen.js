// How the page is shown: as it comes, to a hall, or inside a course page. Links can say which.
import { h, write } from "../dom.js";

/** A stage of about this size is enlarged to fill a presenter's screen. */
const BASE = [1060, 600];
const LOOPBACK = /^(localhost|.*\.localhost|127\.[\d.]+|0\.0\.0\.0|\[::1?\])$/;

const query = new URLSearchParams(location.search);
const { dataset, style } = document.body;

export const hidesControls = query.get("controls") === "0";
export const presenting = () => dataset.mode === "present";

/** @param {string} link a query that knows nothing of how it is shown */
export function writeAddress(link) {
  const fields = [link, dataset.mode && `mode=${dataset.mode}`, hidesControls && "controls=0"];
  const search = `?${fields.filter(Boolean).join("&")}`.replace(/^\?$/, "");
  if (location.search !== search) history.replaceState(history.state, "", search || "?");
}

/** @param {string} mode */
function apply(mode) {
  dataset.mode = mode;
  const zoom = Math.max(Math.min(innerWidth / BASE[0], innerHeight / BASE[1]), 1);
  style.setProperty("--zoom", String(presenting() ? zoom : 1));
}

/** @param {boolean} on */
export function present(on) {
  apply(on ? "present" : "");
  // A browser may refuse, as it does in a frame, and the window then serves.
  if (on) document.documentElement.requestFullscreen?.().catch(() => {});
  else if (document.fullscreenElement) document.exitFullscreen();
  dispatchEvent(new Event("resize"));
}

apply(["present", "embed"].find((mode) => mode === query.get("mode")) ?? "");
addEventListener("resize", () => apply(dataset.mode ?? ""));
document.addEventListener("fullscreenchange", () => {
  if (!document.fullscreenElement && presenting()) present(false);
});

/** The buttons in the corner. */
export class Tools {
  toggle = h("button", { onclick: () => present(!presenting()) });
  code = h("dialog", { class: "code", onclick: () => this.code.close() });

  /**
   * @param {Editor} editor
   * @param {Node[]} more
   * @param {Record<string, string>} words
   */
  constructor(editor, more, words = { present: "Present", leave: "Leave", code: "QR code" }) {
    this.words = words;
    this.editor = editor;
    const qr = editor.shared
      ? [h("button", { class: "qr", onclick: () => this.showCode() }, words.code)]
      : [];
    this.element = h("div", { class: "tools" }, ...more, ...qr, this.toggle, this.code);
  }

  show() {
    write(this.toggle, presenting() ? this.words.leave : this.words.present);
  }

  showCode() {
    const shared = this.editor.shared?.();
    if (!shared || this.code.open) return this.code.close();
    const { host, hostname } = new URL(shared.address);
    const note = LOOPBACK.test(hostname)
      ? "This address works on this computer only. For a class, start the app with --host 0.0.0.0 and open it by this computer's network address."
      : h("a", { href: shared.address, target: "_blank" }, host);
    this.code.replaceChildren(
      h("img", { src: shared.image, alt: `QR code of ${shared.address}` }),
      h("p", {}, note),
    );
    this.code.showModal();
  }
}
