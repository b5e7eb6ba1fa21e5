/**
 * The keyboard, wherever the focus is, unless the focused control has a use for the key.
 * @param {import("./stage.js").Stage} stage
 * @param {AbortSignal} signal
 */
export function listenToKeys({ timeline, picture, editor }, signal) {
  /** @type {Record<string, (stride: number) => void>} */
  const actions = {
    " ": () => timeline.toggle(),
    arrowleft: (stride) => timeline.seek(timeline.step - stride),
    arrowright: (stride) => timeline.seek(timeline.step + stride),
    home: () => timeline.seek(0),
    end: () => timeline.seek(timeline.steps),
    "-": () => timeline.hasten(-1),
    "+": () => timeline.hasten(1),
    "=": () => timeline.hasten(1),
    2: () => editor.commit("view", "2d"),
    3: () => editor.commit("view", "3d"),
    j: () => picture.moveCamera((camera) => camera.turn(-12, 0)),
    l: () => picture.moveCamera((camera) => camera.turn(12, 0)),
    i: () => picture.moveCamera((camera) => camera.turn(0, 12)),
    k: () => picture.moveCamera((camera) => camera.turn(0, -12)),
    u: () => picture.moveCamera((camera) => camera.zoom(1 / 1.1)),
    o: () => picture.moveCamera((camera) => camera.zoom(1.1)),
  };
  document.addEventListener(
    "keydown",
    (event) => {
      const key = event.key.toLowerCase();
      if (!Object.hasOwn(actions, key) || event.ctrlKey || event.metaKey || event.altKey) return;
      if (event.target instanceof Element && uses(event.target, key)) return;
      event.preventDefault();
      actions[key](event.shiftKey ? 10 : 1);
    },
    { signal },
  );
}

/** @type {(element: Element, key: string) => boolean} */
function uses(element, key) {
  if (element.matches("[type=range], [type=radio]")) return /^(arrow|home|end)/.test(key);
  if (element.matches(".handle")) return false;
  if (element.matches("button, summary, [type=checkbox]")) return key === " ";
  return element.matches("input, textarea, select, [role=listbox] *, [role=menu] *");
}
