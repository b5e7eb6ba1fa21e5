// Tries random settings of an exercise's controls, to learn whether and how easily it is solved.

import { significant } from "../numbers.js";
import { setField } from "../scene/links.js";
import { labelsOf } from "../theme.js";
import { checkGoal } from "./goal.js";
import { possibleControls } from "./slide-controls.js";

export const TRIES = 400;
const SLICE_MS = 8;

/** @typedef {{goal?: Goal | null, controls: string[] | null, scene: Scene}} Exercise */

/**
 * Yields each try's edits if they meet the goal, and null if not.
 * @param {Exercise} exercise
 * @param {import("../tapes/live.js").Live} live
 */
export function* tries({ goal, controls, scene }, live, random = Math.random) {
  const { state } = live;
  const { sliders, menus } = possibleControls(state, scene, labelsOf(scene.runs, state.layout));
  const window = scene.window ?? live.homeOf(scene);
  /** @type {(path: string, i: number) => unknown} */
  const randomValue = (path, i) => {
    if (path === "start") {
      // Every other start is on a coarse grid, since axes and diagonals are where odd things happen.
      const share = () => (i % 2 ? random() : Math.round(20 * random()) / 20);
      return [0, 2].map((k) => significant(window[k] + share() * (window[k + 1] - window[k]), 6));
    }
    const options = menus.find((menu) => menu.path === path)?.options;
    if (options) return options[Math.floor(random() * options.length)][0];
    if (!sliders[path]) return undefined;
    const { slider, limits, step, switch: onOrOff } = sliders[path];
    const [low, high] = slider ?? limits;
    if (onOrOff) return Math.round(random());
    if (step) return significant(low + step * Math.round((random() * (high - low)) / step), 9);
    return significant(low * (high / low) ** random(), 3);
  };
  for (let i = 0; i < TRIES; i++) {
    const all = (controls ?? []).map((path) => /** @type {const} */ ([path, randomValue(path, i)]));
    const [edits, tried] = [all.filter(([, value]) => value !== undefined), structuredClone(scene)];
    for (const [path, value] of edits) setField(tried, path, value, state.layout.schedules);
    yield checkGoal(goal ?? {}, tried, live).met ? Object.fromEntries(edits) : null;
  }
}

/** Runs the tries a few milliseconds at a time. */
export class GoalSearch {
  /** @type {Record<string, unknown>[]} */
  solutions = [];
  done = false;
  #timer = 0;

  /** @param {() => void} finished */
  constructor(finished) {
    this.finished = finished;
  }

  /** @type {(exercise: Exercise, live: import("../tapes/live.js").Live) => void} */
  start(exercise, live) {
    this.stop();
    [this.solutions, this.done] = [[], false];
    const remaining = tries(exercise, live);
    const work = () => {
      for (const until = performance.now() + SLICE_MS; !this.done && performance.now() < until; ) {
        const { value, done } = remaining.next();
        if (value) this.solutions.push(value);
        this.done = Boolean(done);
      }
      if (this.done) this.finished();
      else this.#timer = window.setTimeout(work);
    };
    this.#timer = window.setTimeout(work);
  }

  stop() {
    clearTimeout(this.#timer);
  }
}
