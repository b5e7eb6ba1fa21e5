import { clamp } from "../numbers.js";

/** How long a whole race takes at normal speed, unless that would be under four steps a second. */
const SECONDS = 15;
const TRAINING_SECONDS = 8;
export const SPEEDS = [0.05, 0.1, 0.25, 0.5, 1, 2, 4];

/** The playhead that every picture follows. */
export class Timeline {
  /** In steps, with a fraction between them while playing. */
  time = 0;
  steps = 1;
  speed = 1;
  /** Where a step is a checkpoint of training, the update that each stands for. @type {Float64Array | null} */
  marks = null;
  playing = false;

  /** @param {() => void} changed */
  constructor(changed) {
    this.changed = changed;
  }

  get step() {
    return Math.floor(this.time);
  }

  get update() {
    return this.marks?.[this.step] ?? Number.POSITIVE_INFINITY;
  }

  /** @type {(steps: number, marks?: Float64Array | null) => void} */
  resize(steps, marks = null) {
    const finished = this.time >= this.steps && !this.playing;
    this.marks = marks;
    this.steps = steps;
    this.time = finished ? steps : Math.min(this.time, steps);
  }

  /** Pauses on a whole step. @param {number} step */
  seek(step) {
    this.time = clamp(step, 0, this.steps);
    this.playing = false;
    this.changed();
  }

  play() {
    if (this.time >= this.steps) this.time = 0;
    this.playing = true;
    this.changed();
  }

  toggle() {
    if (this.playing) this.seek(this.step);
    else this.play();
  }

  /** Plays from the start, or shows the finished race to those who ask for less motion. */
  restart() {
    this.seek(this.steps);
    if (!matchMedia("(prefers-reduced-motion: reduce)").matches) this.play();
  }

  /** @param {number} notches */
  hasten(notches) {
    this.speed = SPEEDS[clamp(SPEEDS.indexOf(this.speed) + notches, 0, SPEEDS.length - 1)];
    this.changed();
  }

  /** @param {number} seconds */
  advance(seconds) {
    if (!this.playing) return;
    const pace = Math.max(this.steps / (this.marks ? TRAINING_SECONDS : SECONDS), 4) * this.speed;
    this.time = Math.min(this.time + seconds * pace, this.steps);
    this.playing = this.time < this.steps;
  }
}
