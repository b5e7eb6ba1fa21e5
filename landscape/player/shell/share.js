// What Share offers: the link and its QR code; and in the app, a place in the visitor's lecture
// and the exports.

import { describe, formOver } from "../controls/form.js";
import { changes, copyFrom, h, write } from "../dom.js";
import { language, tr, translated, withLanguage } from "../language.js";
import { appAddress, askForExport, isLoopback } from "./commands.js";
import { qrCode } from "./qr-code.js";
import { LONGEST_NOTES, LONGEST_TITLE } from "./slide-fields.js";

const PICTURES = ["png", "svg", "gif", "mp4"];
const { button, group, menu, text } = describe;

export class Share {
  values = { title: "", notes: "", format: "html", panel: "" };
  code = h("img");
  link = h("input", { class: "box", readonly: "", onfocus: () => this.link.select() });
  copy = h("button", { onclick: () => this.#copyLink() });
  note = h("small");
  changed = changes();
  form = formOver(
    () => this.values,
    (path, value) => this.#edit(path, value),
  );

  /**
   * @param {Editor} editor
   * @param {() => void} enlarge shows the code to a hall
   */
  constructor(editor, enlarge) {
    this.editor = editor;
    this.app = editor.shell.host.app;
    const code = h("button", { class: "small-code", onclick: enlarge }, this.code);
    const link = h("div", { class: "link" }, code, this.link, this.copy);
    this.element = h("div", { class: "form" }, link, this.note, this.form.element);
  }

  /** The address for others, on the static site if that can show it. */
  get address() {
    const [{ state, shell }, site] = [this.editor, this.app?.site];
    const { gallery, slide } = shell.place;
    const whole = gallery || slide?.position;
    // A link that carried these changes would give the solution away.
    const solved = slide?.position && state.slide?.goal && this.editor.stage?.slide?.goal.met;
    const name = whole ? shell.page : state.layout.name;
    const query = solved
      ? slide.address
      : whole
        ? shell.query
        : state.slide?.count
          ? shell.linkWithSlide
          : this.editor.link;
    const unchanged = whole && query === (slide?.address ?? query);
    const onTheSite = site && name !== "lectures" && (unchanged || state.onTheSite);
    const page = onTheSite
      ? site + (name === "race" ? "" : `${name}.html`)
      : appAddress(shell, name);
    return `${page}?${withLanguage(query ?? "")}`.replace(/\?$/, "");
  }

  /** Says why others cannot use the address or its code, if they cannot. */
  get trouble() {
    const { address } = this;
    if (!qrCode(address)) return tr("This link is too long for a QR code. Copy it instead.");
    if (!isLoopback(address)) return "";
    return this.app
      ? tr(
          "This address works on this computer only. For a class, start the app with --host 0.0.0.0.",
        )
      : tr("This address works on this computer only.");
  }

  show() {
    const [{ stage, state }, { address, app }] = [this.editor, this];
    if (!stage) return;
    if (this.changed(address, language)) {
      const src = qrCode(address);
      this.link.value = address;
      Object.assign(this.code, { src, alt: tr("QR code"), hidden: !src });
      write(this.note, this.trouble);
    }
    this.link.ariaLabel = tr("Link");
    write(this.copy, tr("Copy link"));
    if (state.idle || !app) return this.form.show([]);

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
      menu("format", tr("Export as"), translated(app.formats)),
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

  #copyLink() {
    this.editor.stage?.viewpoint.save();
    this.show();
    this.#copied(copyFrom(this.link) && tr("The link is copied."));
  }

  /** @param {string | false} said */
  #copied(said) {
    const { stage } = this.editor;
    if (said || stage?.notice.hidden) stage?.warn(said || tr("The browser did not allow copying."));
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
    const {
      notes = "",
      equation = "",
      controls = null,
      question = null,
      ...more
    } = state.slide ?? {};
    const {
      goal = null,
      hint = "",
      plain = false,
      count,
    } = /** @type {Partial<SlideState>} */ (more);
    const [page, scene] = [state.layout.name, editor.scene()];
    const slide = { title, notes, equation, plain, controls, question, goal, hint, page, scene };
    if (path === "collect") {
      editor.shell.lecture?.add({ slides: [{ ...slide, notes: values.notes || notes }] });
      Object.assign(values, { title: "", notes: "" });
      return this.show();
    }
    const format = path === "copy" ? "png" : values.format;
    const playhead = ["png", "svg"].includes(format) ? stage?.timeline.step : null;
    const panel = PICTURES.includes(values.format) ? values.panel : "";
    // A slide's export has its own words, and no more of the answer than the screen has.
    const shown = { ...slide, scene: { ...scene, playhead: playhead ?? scene.playhead } };
    const lecture = count && format !== "json" ? { slides: [shown] } : null;
    const request = { format, title: values.title, panel, playhead, lecture };
    const answered = !stage?.slide?.unanswered;
    askForExport(editor.shell, { ...request, answered, taken: path === "copy" });
    if (path !== "copy" || !editor.source.takeExport) return;
    const item = new ClipboardItem({ "image/png": editor.source.takeExport() });
    navigator.clipboard.write([item]).then(
      () => this.#copied(tr("The picture is copied.")),
      () => this.#copied(false),
    );
  }
}
