// The controls that a slide can offer in the place of its page's own.

import { slidersInUse } from "../controls/sliders.js";
import { tr } from "../language.js";
import { ruleOf } from "../rules.js";

/** @type {(state: PageState, scene: Scene, labels: string[]) => SideControls} */
export function possibleControls({ layout, controls: { side } }, scene, labels) {
  const { runs = [] } = scene;
  /** @type {Record<string, Setting>} */
  const sliders = runs.length ? { rate_scale: layout.rateScale } : {};
  runs.forEach(({ rule }, i) => {
    for (const [name, spec] of Object.entries(ruleOf(layout, rule).settings)) {
      const setting = name === "lr" || /^[ -~]*$/.test(spec.symbol) ? spec.label : spec.symbol;
      const label = tr("{run} {setting}", { run: labels[i], setting });
      sliders[`runs.${i}.${name}`] = runs.length > 1 ? { ...spec, label } : spec;
    }
  });
  return {
    ...side,
    sliders: slidersInUse({ ...sliders, ...side.sliders }, scene),
    menus: [...side.menus, layout.convention],
  };
}

/** @type {(paths: string[], possible: SideControls) => SideControls} */
export const chosenControls = (paths, { sliders, menus, buttons }) => ({
  sliders: Object.fromEntries(
    paths.flatMap((path) => (sliders[path] ? [[path, sliders[path]]] : [])),
  ),
  menus: menus.filter(({ path }) => paths.includes(path)),
  buttons: paths.includes("cases") ? buttons : [],
  marks: null,
  playhead: "",
});
