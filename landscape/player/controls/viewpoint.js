// Keeps the playhead and the camera in the scene, and so in its link and on its slide.

import { Camera } from "../picture/orbit-view.js";

/** How long they must rest before the scene is told. */
const REST_MS = 300;

export class Viewpoint {
  #timer = 0;

  /**
   * @param {import("../stage.js").Stage} stage
   * @param {PictureRules} rules
   */
  constructor(stage, rules) {
    this.camera = new Camera(rules.camera);
    this.stage = stage;
  }

  /** Called when either may have changed. */
  moved() {
    clearTimeout(this.#timer);
    this.#timer = window.setTimeout(() => this.save(), REST_MS);
  }

  save() {
    const { editor, timeline, playback, controls, restarting, slide, editing } = this.stage;
    const scene = editor.scene();
    if (editor.shell.entering || editing || restarting || slide?.unanswered) return;
    const camera = this.camera.inScene;
    if (String(camera) !== String(scene.camera ?? null)) editor.commit("camera", camera);
    if (playback.element.hidden || controls.side.playhead) return;
    const paused = !timeline.playing && timeline.step !== this.stage.restsAt;
    const playhead = paused ? timeline.step : null;
    if (playhead !== (scene.playhead ?? null)) editor.commit("playhead", playhead);
  }
}
