// Play, step, scrub and speed.
import { h, iconButton, write } from "../dom.js";
import { SPEEDS } from "./timeline.js";

export class Playback {
  shownSpeed = 0;
  counter = h("span", { class: "counter" });

  /** @param {import("./timeline.js").Timeline} timeline */
  constructor(timeline) {
    this.timeline = timeline;
    this.play = iconButton("play", "Play", () => timeline.toggle());
    this.play.classList.add("lead");
    this.scrubber = h("input", {
      type: "range",
      name: "step",
      "aria-label": "Step",
      min: 0,
      oninput: () => timeline.seek(this.scrubber.valueAsNumber),
    });
    this.speed = h(
      "select",
      {
        "aria-label": "Speed",
        onchange: () => timeline.hasten(this.speed.selectedIndex - SPEEDS.indexOf(timeline.speed)),
      },
      ...SPEEDS.map((speed) => h("option", { value: speed }, `${speed}×`)),
    );
    this.element = h(
      "div",
      { class: "transport" },
      this.play,
      iconButton("first", "To the start", () => timeline.seek(0)),
      iconButton("back", "Step back", () => timeline.seek(timeline.step - 1)),
      iconButton("forward", "Step forward", () => timeline.seek(timeline.step + 1)),
      this.scrubber,
      this.counter,
      this.speed,
    );
  }

  /** @param {string[]} [texts] for the counter, one for each step */
  draw(texts) {
    const { step, steps, playing, speed, marks } = this.timeline;
    const name = playing ? "Pause" : "Play";
    if (this.play.title !== name) {
      Object.assign(this.play, { title: name, ariaLabel: name });
      this.play.dataset.icon = name.toLowerCase();
    }
    if (Number(this.scrubber.max) !== steps) this.scrubber.max = String(steps);
    this.scrubber.valueAsNumber = step;
    if (speed !== this.shownSpeed) this.speed.value = String(speed);
    this.shownSpeed = speed;
    const plain = marks ? `update ${marks[step]} / ${marks[steps]}` : `step ${step} / ${steps}`;
    write(this.counter, texts?.[step] ?? plain);
    this.counter.classList.toggle("long", Boolean(texts?.length));
  }
}
