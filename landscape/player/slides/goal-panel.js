// An exercise's checklist, which is ticked while the visitor drags, and its hint.

import { changes, h, write } from "../dom.js";
import { language, tr } from "../language.js";
import { checkGoal } from "./goal.js";
import { typeset } from "./typesetting.js";

export class GoalPanel {
  met = false;
  heading = h("b", { role: "status" });
  list = h("ul");
  doubt = h("p", { class: "doubt" });
  hint = h("div", { class: "hint typeset", hidden: "" });
  hinter = h("button", { onclick: () => this.showHint(Boolean(this.hint.hidden)) });
  buttons = h("span", {}, this.hinter);
  element = h(
    "div",
    { class: "goal" },
    h("div", { class: "head" }, this.heading, this.buttons),
    ...[this.list, this.doubt, this.hint],
  );
  #changed = changes();

  /** @param {boolean} on */
  showHint(on) {
    this.hint.hidden = !on;
    this.hinter.ariaExpanded = String(on);
  }

  /** @type {(slide: SlideState, result: Result, live: Editor["live"]) => void} */
  show({ goal, hint, plain }, result, live) {
    this.element.hidden = !goal || !live;
    if (!goal || !live || !this.#changed(goal, hint, plain, result, language)) return;
    const { lines, met, delicate } = checkGoal(goal, result.scene, live, result.runs);
    this.met = met;
    this.element.classList.toggle("met", met);
    write(this.heading, met ? tr("Solved") : tr("Goal"));
    write(this.hinter, tr("Hint"));
    typeset(this.hint, hint ?? "", Boolean(plain), () => {});
    this.hinter.hidden = !hint;
    const doubt = tr(
      "Not ticked: this run is so sensitive that rounding error could change how it ends. Find a steadier setting.",
    );
    write(this.doubt, delicate ? doubt : "");
    const { children } = this.list;
    while (children.length > lines.length) children[0].remove();
    while (children.length < lines.length) this.list.append(h("li", {}, h("span"), h("small")));
    lines.forEach(({ asks, met, instead }, i) => {
      children[i].classList.toggle("met", met);
      write(children[i].children[0], asks);
      write(children[i].children[1], met ? "" : instead);
    });
  }
}
