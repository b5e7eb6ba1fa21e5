// What Share offers: the link and its QR code, a place in the visitor's lecture, and the exports.

import { describe, formOver } from "../controls/form.js";
import { h, write } from "../dom.js";
import { tr, translated, withLanguage } from "../language.js";
import { differences, fieldsOf } from "../scene/links.js";
import { appAddress, askForExport, isLoopback } from "./commands.js";
import { LONGEST_NOTES, LONGEST_TITLE } from "./slide-fields.js";

const PICTURES = ["png", "svg", "gif", "mp4"];
const { button, group, menu, text } = describe;

export class Share {
  values = { title: "", notes: "", format: "html", panel: "" };
  code = h("img");
  link = h("input", { class: "box", readonly: "", onfocus: () => this.link.select() });
  copy = h("button", { onclick: () => this.#copyLink() });
  note = h("small");
  form = formOver(
    () => this.values,
    (path, value) => this.#edit(path, value),
  );

  /**
   * @param {Editor} editor
   * @param {NonNullable<Host["app"]>} app
   * @param {() => void} enlarge shows the code to a hall
   */
  constructor(editor, app, enlarge) {
    this.editor = editor;
    this.app = app;
    // Browsers offer the clipboard on https and on this computer only.
    this.copy.hidden = !navigator.clipboard;
    const code = h("button", { class: "small-code", onclick: enlarge }, this.code);
    const link = h("div", { class: "link" }, code, this.link, this.copy);
    this.element = h("div", { class: "form" }, link, this.note, this.form.element);
  }

  /** Returns the address for others, on the static site if that can show it, and its QR code's. */
  shared() {
    const [{ state, link, shell }, { site, routes }] = [this.editor, this.app];
    const edits =
      state.slide && differences(fieldsOf(this.editor.scene()), fieldsOf(state.slide.scene));
    const whole = shell.page === "gallery" || (shell.page === "lessons" && !edits?.length);
    const name = whole ? shell.page : state.layout.name;
    const onTheSite = site && (whole || state.onTheSite);
    const page = onTheSite
      ? site + (name === "race" ? "" : `${name}.html`)
      : appAddress(shell, name);
    const address = `${page}?${withLanguage(whole ? shell.query : link)}`.replace(/\?$/, "");
    return { address, image: `${routes}/code?${new URLSearchParams({ address })}` };
  }

  show() {
    const { stage, state } = this.editor;
    if (!stage) return;
    const { address, image } = this.shared();
    if (this.link.value !== address) {
      this.link.value = address;
      Object.assign(this.code, { src: image, alt: tr("QR code") });
    }
    this.link.ariaLabel = tr("Link");
    write(this.copy, tr("Copy link"));
    write(this.note, isLoopback(address) ? tr("This address works on this computer only.") : "");
    if (state.idle) return this.form.show([]);

    const { grid, map } = stage.result;
    /** @type {[string, string][]} */
    const panels = [["", tr("All that is shown")]];
    if (grid) panels.push(["surface", tr("The surface")]);
    if (map?.panel) panels.push(["map", tr("Map")]);
    for (const { name, title } of stage.panels) panels.push([name, title]);
    if (!panels.some(([name]) => name === this.values.panel)) this.values.panel = "";
    const pictured = PICTURES.includes(this.values.format);
    const copying = "ClipboardItem" in window && navigator.clipboard;
    const adding = [
      text("notes", tr("Notes"), LONGEST_NOTES, 2),
      button(tr("Add to my lecture"), "collect"),
    ];
    this.form.show([
      text("title", tr("Title"), LONGEST_TITLE, 1, this.#usualTitle),
      ...(state.slide?.editable ? [] : adding),
      menu("format", tr("Export as"), translated(this.app.formats)),
      ...(pictured ? [menu("panel", tr("Picture of"), panels)] : []),
      group([
        button(tr("Download"), "download"),
        ...(copying ? [button(tr("Copy picture"), "copy")] : []),
      ]),
    ]);
  }

  get #usualTitle() {
    return this.editor.state.slide?.title || this.editor.state.title;
  }

  async #copyLink() {
    this.editor.stage?.viewpoint.save();
    await this.#copied(
      navigator.clipboard.writeText(this.shared().address),
      tr("The link is copied."),
    );
  }

  /** @type {(copying: Promise<void>, said: string) => Promise<void>} */
  #copied(copying, said) {
    const { stage } = this.editor;
    const refused = tr("The browser did not allow copying.");
    return copying.then(
      () => stage?.warn(said),
      () => void (stage?.notice.hidden && stage.warn(refused)),
    );
  }

  /** @type {(path: string, value: any) => void} */
  #edit(path, value) {
    const { editor, values } = this;
    if (path in values) {
      Object.assign(values, { [path]: value });
      return this.show();
    }
    const { stage, state } = editor;
    stage?.viewpoint.save();
    const title = values.title || this.#usualTitle;
    if (path === "collect") {
      const { notes = "", equation = "", controls = null, question = null } = state.slide ?? {};
      const [page, scene] = [state.layout.name, editor.scene()];
      const slide = {
        title,
        notes: values.notes || notes,
        equation,
        controls,
        question,
        page,
        scene,
      };
      Object.assign(values, { title: "", notes: "" });
      this.show();
      return editor.shell.lecture?.add({ slides: [slide] });
    }
    const format = path === "copy" ? "png" : values.format;
    const playhead = ["png", "svg"].includes(format) ? stage?.timeline.step : null;
    const panel = PICTURES.includes(values.format) ? values.panel : "";
    const request = { format, title: values.title || (state.slide?.title ?? ""), panel, playhead };
    askForExport(editor.shell, { ...request, taken: path === "copy" });
    if (path !== "copy" || !editor.source.takeExport) return;
    const item = new ClipboardItem({ "image/png": editor.source.takeExport() });
    this.#copied(navigator.clipboard.write([item]), tr("The picture is copied."));
  }
}
