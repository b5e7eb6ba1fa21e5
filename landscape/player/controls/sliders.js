import { h } from "../dom.js";
import { language } from "../language.js";
import { valueAt } from "../scene/links.js";
import { slider } from "./slider.js";

/** A slider for each of some paths of the scene. */
export class Sliders {
  element = h("div", { class: "shapers" });
  /** @type {({path: string} & ReturnType<typeof slider>)[]} */
  all = [];
  built = "";

  /** @param {Editor} editor */
  constructor(editor) {
    this.editor = editor;
  }

  /** @param {Record<string, Setting>} settings by path */
  show(settings) {
    const { editor } = this;
    const wanted = JSON.stringify([settings, language]);
    if (wanted !== this.built) {
      this.built = wanted;
      this.all = Object.entries(settings).map(([path, setting]) => ({
        path,
        ...slider(editor, path, setting.label, setting),
      }));
      this.element.replaceChildren(...this.all.map(({ element }) => element));
    }
    for (const { show } of this.all) show();
  }
}

/**
 * Without the sliders of a schedule, a noise or a swarm that the scene does not have.
 * @type {(sliders: Record<string, Setting>, scene: Scene) => Record<string, Setting>}
 */
export function slidersInUse(sliders, scene) {
  const optional = scene.surface ? /^(noise|spread|schedule\.warmup)$/ : /^schedule\.warmup$/;
  const used = Object.entries(sliders).flatMap(([path, setting]) => {
    const value = valueAt(scene, path === "spread" && scene.surface ? "particles" : path);
    if (optional.test(path) ? !value : value === undefined) return [];
    const inSteps = scene.steps && path.startsWith("schedule.") && setting.step === 1;
    return [
      [
        path,
        inSteps ? { ...setting, slider: [setting.limits[0], Math.max(scene.steps, 2)] } : setting,
      ],
    ];
  });
  return Object.fromEntries(used);
}
