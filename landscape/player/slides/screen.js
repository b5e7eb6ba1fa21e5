// How the page is shown: as it comes, to a hall, or inside a course page. Links can say which.

import { Form } from "../controls/form.js";
import { h, presenting, write } from "../dom.js";
import { catalogues, language, tr, withLanguage } from "../language.js";
import { loopbackNote, Share } from "./share.js";

/** A stage of about this size is enlarged to fill a presenter's screen. */
const BASE = [1060, 600];

const query = new URLSearchParams(location.search);
const { dataset, style } = document.body;

export const hidesControls = query.get("controls") === "0";
/** What presenting returns to. */
const usualMode = query.get("mode") === "embed" ? "embed" : "";

/** When the address was changed lately. @type {number[]} */
let written = [];
let waiting = 0;

/** @param {string} link a query that knows nothing of how it is shown */
export function writeAddress(link) {
  const fields = [
    withLanguage(link),
    dataset.mode && `mode=${dataset.mode}`,
    hidesControls && "controls=0",
  ];
  const search = `?${fields.filter(Boolean).join("&")}`.replace(/^\?$/, "");
  const [now, page] = [performance.now(), location.pathname];
  clearTimeout(waiting);
  if (location.search === search) return;
  written = written.filter((time) => now - time < 30_000);
  // Safari throws at the hundredth change in 30 seconds, as under an arrow key that is held down.
  const wait = written.length < 55 ? 0 : written[written.length - 1] + 1000 - now;
  if (wait > 0) {
    waiting = window.setTimeout(() => page === location.pathname && writeAddress(link), wait);
    return;
  }
  written.push(now);
  history.replaceState(history.state, "", search || "?");
}

/** @param {string} mode */
function apply(mode) {
  dataset.mode = mode;
  const zoom = Math.max(Math.min(innerWidth / BASE[0], innerHeight / BASE[1]), 1);
  style.setProperty("--zoom", String(presenting() ? zoom : 1));
}

/** @param {boolean} on */
export function present(on) {
  dispatchEvent(new Event("presenting"));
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
    const { sharing } = editor.source;
    this.share = sharing && new Share(editor, sharing, () => this.showCode());
    const ontoggle = () => {
      editor.stage?.viewpoint.save();
      editor.refresh();
    };
    const attributes = { class: sharing ? "share" : "", ontoggle };
    this.fold = h("details", attributes, this.title, (this.share ?? this.form).element);
    this.languages = h(
      "select",
      { class: "language", onchange: () => editor.switchLanguage(this.languages.value) },
      ...Object.entries(catalogues).map(([value, { name }]) =>
        h("option", { value, lang: value }, name),
      ),
    );
    this.qr.hidden = !sharing;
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
  show({ slide, layout }, { settings }) {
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
    const offered = slide && !page && !slide.controls && !this.share ? settings : [];
    write(this.title, this.share ? tr("Share") : tr("Settings"));
    this.fold.hidden = hidesControls || !(this.share || offered.length);
    this.form.show(offered);
    if (this.fold.open) this.share?.show();
  }

  showCode() {
    this.editor.stage?.viewpoint.save();
    const shared = this.editor.source.sharing?.shared();
    if (!shared || this.code.open) return this.code.close();
    const link = h("a", { href: shared.address, target: "_blank" }, new URL(shared.address).host);
    const note = loopbackNote(shared.address) || link;
    this.code.replaceChildren(
      h("img", { src: shared.image, alt: tr("QR code of {address}", { address: shared.address }) }),
      h("p", {}, note),
    );
    this.code.showModal();
  }
}
