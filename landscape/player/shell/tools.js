import { Form } from "../controls/form.js";
import { h, presenting, write } from "../dom.js";
import { catalogues, language, tr, withLanguage } from "../language.js";
import { isTyped } from "../rules.js";
import { qrCode } from "./qr-code.js";
import { hidesControls, present } from "./screen.js";
import { Share } from "./share.js";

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
    const { addressOf, embedded } = editor.shell.host;
    this.share = addressOf && new Share(editor, () => this.showCode());
    const ontoggle = () => {
      editor.stage?.viewpoint.save();
      editor.refresh();
    };
    const attributes = { class: this.share ? "share" : "", ontoggle };
    // A stage inside someone's page has no sidebar, and offers what that would hold.
    const folded = this.share ?? (embedded ? editor.sidebar : this.form);
    this.share?.element.append(this.form.element);
    this.fold = h("details", attributes, this.title, folded.element);
    this.languages = h(
      "select",
      { class: "language", onchange: () => editor.switchLanguage(this.languages.value) },
      ...Object.entries(catalogues).map(([value, { name }]) =>
        h("option", { value, lang: value }, name),
      ),
    );
    this.qr.hidden = !this.share;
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
    /** @param {Event} event */
    const close = ({ target }) => {
      if (target instanceof Node && !this.fold.contains(target)) this.fold.open = false;
    };
    addEventListener("pointerdown", close, { signal: editor.closing.signal });
    this.fold.onkeydown = ({ key }) => {
      if (key === "Escape") this.fold.open = false;
    };
  }

  /** @type {(state: StageState, controls: PageControls) => void} */
  show({ slide, layout }, { settings }) {
    const { editor } = this;
    write(this.toggle, presenting() ? tr("Leave") : tr("Present"));
    write(this.qr, tr("QR code"));
    this.toggle.hidden = slide?.count === 0;
    if (editor.stage?.editing) return;
    const [{ host }, { formula, runs }] = [editor.shell, editor.scene()];
    const typed = formula || runs?.some(({ rule }) => isTyped(rule));
    const page = slide?.count && (host.app || !typed) && host.addressOf?.(layout.name);
    write(this.full, tr("Open in full page"));
    Object.assign(this.languages, { value: language, ariaLabel: tr("Language") });
    if (page) this.full.href = `${page}?${withLanguage(editor.link)}`;
    else this.full.removeAttribute("href");
    // A slide with no full page to open offers that page's settings here.
    const offered = slide && !page && !slide.controls && !host.app ? settings : [];
    write(this.title, this.share ? tr("Share") : tr("Settings"));
    this.fold.hidden =
      hidesControls || !(this.share || offered.length || (host.embedded && !slide));
    this.form.show(offered);
    if (this.fold.open) this.share?.show();
  }

  showCode() {
    this.editor.stage?.viewpoint.save();
    if (!this.share || this.code.open) return this.code.close();
    const { address, trouble } = this.share;
    const [src, alt] = [qrCode(address), tr("QR code of {address}", { address })];
    const link = h("a", { href: address, target: "_blank" }, new URL(address).host);
    this.code.replaceChildren(src && h("img", { src, alt }), h("p", {}, trouble || link));
    this.code.showModal();
  }
}
