// How the page is shown: as it comes, to a hall, or inside a course page. Links can say which.

import { Form } from "../controls/form.js";
import { h, presenting, write } from "../dom.js";
import { catalogues, language, tr, withLanguage } from "../language.js";

/** A stage of about this size is enlarged to fill a presenter's screen. */
const BASE = [1060, 600];
const LOOPBACK = /^(localhost|.*\.localhost|127\.[\d.]+|0\.0\.0\.0|\[::1?\])$/;

const query = new URLSearchParams(location.search);
const { dataset, style } = document.body;

export const hidesControls = query.get("controls") === "0";
/** What presenting returns to. */
const usualMode = query.get("mode") === "embed" ? "embed" : "";

/** @param {string} link a query that knows nothing of how it is shown */
export function writeAddress(link) {
  const fields = [
    withLanguage(link),
    dataset.mode && `mode=${dataset.mode}`,
    hidesControls && "controls=0",
  ];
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
  apply(on ? "present" : usualMode);
  // A browser may refuse, as it does in a frame, and the window then serves.
  if (on) document.documentElement.requestFullscreen?.().catch(() => {});
  else if (document.fullscreenElement) document.exitFullscreen();
  dispatchEvent(new Event("resize"));
}

apply(query.get("mode") === "present" ? "present" : usualMode);
addEventListener("resize", () => apply(dataset.mode ?? ""));
document.addEventListener("fullscreenchange", () => {
  if (!document.fullscreenElement && presenting()) present(false);
});

/** The buttons in the corner. */
export class Tools {
  full = h("a", { target: "_blank" });
  title = h("summary");
  qr = h("button", { class: "qr", onclick: () => this.showCode() });
  toggle = h("button", { onclick: () => present(!presenting()) });
  code = h("dialog", { class: "code", onclick: () => this.code.close() });

  /** @param {Editor} editor */
  constructor(editor) {
    this.editor = editor;
    this.form = new Form(editor);
    this.fold = h("details", {}, this.title, this.form.element);
    this.languages = h(
      "select",
      { class: "language", onchange: () => editor.switchLanguage(this.languages.value) },
      ...Object.entries(catalogues).map(([value, { name }]) =>
        h("option", { value, lang: value }, name),
      ),
    );
    this.qr.hidden = !editor.source.shared;
    this.element = h(
      "div",
      { class: "tools" },
      this.full,
      this.languages,
      this.fold,
      this.qr,
      this.toggle,
      this.code,
    );
    addEventListener("pointerdown", ({ target }) => {
      if (target instanceof Node && !this.fold.contains(target)) this.fold.open = false;
    });
    this.fold.onkeydown = ({ key }) => {
      if (key === "Escape") this.fold.open = false;
    };
  }

  /** @type {(state: PageState, controls: PageControls) => void} */
  show({ slide, share, layout }, { settings }) {
    const { editor } = this;
    write(this.toggle, presenting() ? tr("Leave") : tr("Present"));
    write(this.qr, tr("QR code"));
    if (editor.stage?.editing) return;
    const page = slide?.count && editor.source.pageAddress?.(layout.name, editor.scene());
    write(this.full, tr("Open in full page"));
    Object.assign(this.languages, { value: language, ariaLabel: tr("Language") });
    if (page) this.full.href = `${page}?${withLanguage(editor.link)}`;
    else this.full.removeAttribute("href");
    // A slide with no full page to open offers that page's settings here.
    const offered = slide && !page && !slide.controls && !editor.source.shared ? settings : share;
    write(this.title, share.length ? tr("Share") : tr("Settings"));
    this.fold.className = share.length ? "share" : "";
    this.fold.hidden = hidesControls || !offered.length;
    this.form.show(offered);
  }

  showCode() {
    const shared = this.editor.source.shared?.();
    if (!shared || this.code.open) return this.code.close();
    const { host, hostname } = new URL(shared.address);
    const note = LOOPBACK.test(hostname)
      ? tr(
          "This address works on this computer only. For a class, start the app with --host 0.0.0.0 and open it by this computer's network address.",
        )
      : h("a", { href: shared.address, target: "_blank" }, host);
    this.code.replaceChildren(
      h("img", { src: shared.image, alt: tr("QR code of {address}", { address: shared.address }) }),
      h("p", {}, note),
    );
    this.code.showModal();
  }
}
