// The player in an exported file, which holds every slide's result and can compute no other.
import { Stage } from "./stage.js";
import { unpack } from "./wire.js";

/** @implements {Editor} */
export class Offline {
  index = 0;

  /**
   * @param {HTMLElement} element
   * @param {string[]} slides messages in base64
   */
  constructor(element, slides) {
    this.element = element;
    this.slides = slides;
    this.stage = this.#open();
    this.#start();
  }

  /** @returns {Scene} */
  scene() {
    return this.payload.scene;
  }

  /** Only the view can change. @type {Editor["commit"]} */
  commit(path, value) {
    if (path === "view") this.payload.scene.view = value;
    this.stage.showSettings();
  }

  preview() {}
  release() {}
  wantInner() {}

  /** @type {Editor["turn"]} */
  turn(by) {
    this.index += by;
    this.stage.dispose();
    this.stage = this.#open();
    this.#start();
  }

  #open() {
    const bytes = Uint8Array.from(atob(this.slides[this.index]), (part) => part.charCodeAt(0));
    this.payload = unpack(bytes);
    return new Stage(this.element, this, this.payload, this.payload, this.payload.page.name);
  }

  #start() {
    this.stage.root.classList.add("bare", "frozen");
    this.stage.show(this.payload);
    this.stage.restart();
  }
}
