import { presenting } from "../dom.js";
import { present } from "../shell/screen.js";

/**
 * The keyboard, unless the focused control has a use for the key. A stage that shares its page
 * with other things takes keys only while it has the focus.
 * @param {import("../stage.js").Stage} stage
 */
export function listenToKeys(stage) {
  const { timeline, editor } = stage;
  /** Clickers send page keys or arrows. @type {(by: number) => void} */
  const arrow = (by) =>
    stage.slide && presenting() && Math.abs(by) === 1
      ? stage.slide.turn(by)
      : timeline.seek(timeline.step + by);
  /** @type {Record<string, (stride: number) => void>} */
  const actions = {
    " ": () => timeline.toggle(),
    arrowleft: (stride) => arrow(-stride),
    arrowright: (stride) => arrow(stride),
    "[": () => timeline.seek(timeline.step - 1),
    "]": () => timeline.seek(timeline.step + 1),
    p: () => present(!presenting()),
    q: () => stage.tools.showCode(),
    home: () => timeline.seek(0),
    end: () => timeline.seek(timeline.steps),
    "-": () => timeline.hasten(-1),
    "+": () => timeline.hasten(1),
    "=": () => timeline.hasten(1),
    1: () => stage.hasSideView && editor.commit("view", "side"),
    2: () => stage.picture && editor.commit("view", "2d"),
    3: () => stage.picture && editor.commit("view", "3d"),
    j: () => stage.picture?.nudge(1, -1, 0),
    l: () => stage.picture?.nudge(1, 1, 0),
    i: () => stage.picture?.nudge(1, 0, 1),
    k: () => stage.picture?.nudge(1, 0, -1),
    u: () => stage.picture?.nudge(1 / 1.1),
    o: () => stage.picture?.nudge(1.1),
    f: () => stage.picture?.panZoom?.fit(stage.result),
    pagedown: () => stage.slide?.turn(1),
    pageup: () => stage.slide?.turn(-1),
    // A clicker's start button sends F5, which would otherwise reload the page.
    f5: () => present(true),
  };
  // Someone who clicked a control and then presses Home means the race, not that control.
  let clicked = false;
  const [{ element }, { embedded }] = [editor, editor.shell.host];
  const [scope, early] = [embedded ? element : document.documentElement, { capture: true }];
  const keepFocus = () => embedded && element.focus({ preventScroll: true });
  const click = () => {
    clicked = true;
    if (!element.contains(document.activeElement)) keepFocus();
  };
  if (embedded) element.tabIndex = -1;
  if (embedded || editor.shell.host.figure) for (const key of ["p", "q", "f5"]) delete actions[key];
  scope.addEventListener("pointerdown", click, early);
  scope.addEventListener(
    "keydown",
    (event) => {
      const [key, { target }] = [event.key.toLowerCase(), event];
      if (key === "tab") clicked = false;
      if (key === "escape" && presenting() && !document.querySelector("dialog[open], .stage.alone"))
        present(false);
      if (key === "escape") stage.enlargePicture(false);
      if (stage.state.gallery.length || !element.isConnected) return;
      if (!Object.hasOwn(actions, key) || event.ctrlKey || event.metaKey || event.altKey) return;
      if (!(target instanceof HTMLElement) || uses(target, key, clicked, Boolean(stage.slide)))
        return;
      event.preventDefault();
      event.stopPropagation();
      if (clicked) target.blur();
      if (clicked) keepFocus();
      // A clicker first closes a QR code, which would hide the slides that it turned.
      if (stage.tools.code.open && /^(page|arrow)/.test(key)) return stage.tools.code.close();
      actions[key](event.shiftKey ? 10 : 1);
    },
    early,
  );
}

/** @type {(element: Element, key: string, clicked: boolean, slides: boolean) => boolean} */
function uses(element, key, clicked, slides) {
  const [arrow, jump] = [key.startsWith("arrow"), key === "home" || key === "end"];
  if (key.startsWith("page") || key === "f5") {
    return !slides || element.matches("textarea, [role=menu] *");
  }
  // A clicker must work on after its owner has dragged something.
  if (slides && presenting() && clicked && arrow && !element.matches(".value")) return false;
  if (element.matches(".handle")) return arrow;
  if (element.matches("[type=range]")) return arrow || (jump && !clicked);
  if (element.matches("[type=radio]")) return (arrow || jump) && !clicked;
  if (element.matches("button, summary, [type=checkbox]")) return key === " " && !clicked;
  if (element.matches("select")) return !clicked;
  return element.matches("input, textarea, [role=menu] *");
}
