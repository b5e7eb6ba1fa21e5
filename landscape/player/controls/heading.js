import { changes, h, write } from "../dom.js";
import { explain } from "../glossary.js";
import { Form } from "./form.js";

/** Above the stage: what the scene is about, or the box for a typed formula. */
export class Heading {
  title = h("b");
  detail = h("span");
  equation = h("span", { class: "equation" });
  about = h("p");
  changed = changes();

  /** @param {Editor} editor */
  constructor(editor) {
    this.formula = new Form(editor);
    const first = h("div", {}, this.title, this.formula.element, this.detail, this.equation);
    this.element = h("header", { class: "heading", hidden: "" }, first, this.about);
  }

  /** @param {PageHeading | null} heading */
  show(heading) {
    this.element.hidden = !heading;
    if (!heading) return;
    write(this.title, heading.formula ? "" : heading.title);
    write(this.detail, heading.detail);
    explain(this.about, heading.about);
    this.about.classList.toggle("mistake", heading.mistake);
    this.formula.show(heading.formula ? [heading.formula] : []);
    // The server writes it from a formula's tree, which holds only known signs and names.
    if (this.changed(heading.mathml)) this.equation.innerHTML = heading.mathml;
  }
}
