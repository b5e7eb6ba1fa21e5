// Play, step, scrub and speed.

import { h, iconButton, rename, write } from "../dom.js";
import { tr } from "../language.js";
import { SPEEDS } from "./timeline.js";

export class Playback {
  shownSpeed = 0;
  counter = h("span", { class: "counter" });

  /** @param {import("./timeline.js").Timeline} timeline */
  constructor(timeline) {
    this.timeline = timeline;
    this.play = iconButton("play", tr("Play"), () => timeline.toggle());
    this.play.classList.add("lead");
    this.scrubber = h("input", {
      type: "range",
      name: "step",
      "aria-label": tr("Step"),
      min: 0,
      oninput: () => timeline.seek(this.scrubber.valueAsNumber),
    });
    this.speed = h(
      "select",
      {
        "aria-label": tr("Speed"),
        onchange: () => timeline.hasten(this.speed.selectedIndex - SPEEDS.indexOf(timeline.speed)),
      },
      ...SPEEDS.map((speed) => h("option", { value: speed }, `${speed}×`)),
    );
    this.element = h(
      "div",
      { class: "transport" },
      this.play,
      iconButton("first", tr("To the start"), () => timeline.seek(0)),
      iconButton("back", tr("Step back"), () => timeline.seek(timeline.step - 1)),
      iconButton("forward", tr("Step forward"), () => timeline.seek(timeline.step + 1)),
      this.scrubber,
      this.counter,
      this.speed,
    );
  }

  /** @param {string[]} [texts] for the counter, one for each step */
  draw(texts) {
    const { step, steps, playing, speed, marks } = this.timeline;
    const icon = playing ? "pause" : "play";
    if (this.play.dataset.icon !== icon) this.play.dataset.icon = icon;
    rename(this.play, playing ? tr("Pause") : tr("Play"));
    if (Number(this.scrubber.max) !== steps) this.scrubber.max = String(steps);
    this.scrubber.valueAsNumber = step;
    if (speed !== this.shownSpeed) this.speed.value = String(speed);
    this.shownSpeed = speed;
    const plain = marks
      ? tr("update {now} / {total}", { now: marks[step], total: marks[steps] })
      : tr("step {now} / {total}", { now: step, total: steps });
    write(this.counter, texts?.[step] ?? plain);
    this.counter.classList.toggle("long", Boolean(texts?.length));
  }
}
