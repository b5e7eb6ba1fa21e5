/**
 * Builds an element. Strings among the children stay text.
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Record<string, string | number | ((event: any) => void)>} [attributes] `on…` adds a listener
 * @param {(Node | string)[]} children
 * @returns {HTMLElementTagNameMap[Tag]}
 */
export function h(tag, attributes = {}, ...children) {
  const element = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") element.addEventListener(name.slice(2), value);
    else element.setAttribute(name, String(value));
  }
  element.append(...children);
  return element;
}

/**
 * A button that shows one of controls.css's icons.
 * @param {string} icon
 * @param {string} name
 * @param {() => void} onclick
 */
export function iconButton(icon, name, onclick) {
  return h("button", {
    class: "icon",
    "data-icon": icon,
    "aria-label": name,
    title: name,
    onclick,
  });
}

/** Names a button that shows no text. @type {(button: HTMLElement, name: string) => void} */
export function rename(button, name) {
  if (button.title !== name) Object.assign(button, { title: name, ariaLabel: name });
}

/**
 * Sets text only when it differs, which spares a layout on most frames.
 * @param {Element} element
 * @param {string} text
 */
export function write(element, text) {
  if (element.textContent === text) return;
  // Replacing the node would make the browser match every `:has()` rule above it again.
  const [only, more] = element.childNodes;
  if (only instanceof Text && !more) only.data = text;
  else element.textContent = text;
}

export const presenting = () => document.body.dataset.mode === "present";

/** How much the stage is enlarged for a hall. Layout sizes leave that out, and pointers do not. */
export const zoom = () => Number(document.body.style.getPropertyValue("--zoom")) || 1;

/** @type {(element: Element) => number} with that of an enlarged panel */
const zoomOf = (element) => (element.closest(".enlarged") ? 1.4 : 1) * zoom();

/**
 * Where a pointer is on an element, in the element's own pixels.
 * @type {(element: Element, event: MouseEvent) => Pair}
 */
export function pointerOn(element, { clientX, clientY }) {
  const { left, top } = element.getBoundingClientRect();
  return [(clientX - left) / zoomOf(element), (clientY - top) / zoomOf(element)];
}

/**
 * Clears a canvas and readies it for drawing in CSS pixels.
 * @param {HTMLCanvasElement} canvas
 * @param {Pair} size
 * @param {Element} [within] where it will be seen, if it is not itself on the page
 */
export function blank(canvas, [width, height], within = canvas) {
  const ratio = window.devicePixelRatio * zoomOf(within);
  const [across, down] = [Math.round(width * ratio) || 1, Math.round(height * ratio) || 1];
  if (canvas.width !== across || canvas.height !== down) {
    Object.assign(canvas, { width: across, height: down });
  }
  const pen = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
  // Before iOS 17.5 there is no `reset`, and setting the width does the same more slowly.
  if (pen.reset) pen.reset();
  else canvas.width = across;
  pen.scale(ratio, ratio);
  pen.lineJoin = "round";
  pen.lineCap = "round";
  return pen;
}

/** Makes a test of whether any argument differs from the last call's, to skip repeated drawing. */
export function changes() {
  /** @type {unknown[]} */
  let last = [];
  return (/** @type {unknown[]} */ ...now) => {
    const changed = now.some((part, i) => part !== last[i]);
    last = now;
    return changed;
  };
}

/**
 * Reports an element's size now and whenever it changes.
 * @param {HTMLElement} element
 * @param {(size: Pair) => void} resized
 */
export function watchSize(element, resized) {
  new ResizeObserver(() => resized([element.clientWidth, element.clientHeight])).observe(element);
}

/** @type {(name: string, file: Blob) => void} */
export function download(name, file) {
  const href = URL.createObjectURL(file);
  h("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

export const randomName = () => crypto.getRandomValues(new Uint32Array(2)).join("-");

/**
 * Copies a box's text, and says whether that worked. Over plain http, which is how a class reaches
 * the app, there is no `navigator.clipboard`.
 * @param {HTMLInputElement} box
 */
export function copyFrom(box) {
  box.focus({ preventScroll: true });
  box.setSelectionRange(0, box.value.length);
  return document.execCommand("copy");
}
