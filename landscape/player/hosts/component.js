// The stage of `ls.stage`, inside someone's Streamlit script.

import { CATALOGUES } from "../catalogues.js";
import { startLanguage } from "../language.js";
import { differences, fieldsOf, subjectOf } from "../scene/links.js";
import { Shell } from "../shell/shell.js";
import { Recordings } from "../sources/recordings.js";
import { Reruns } from "../sources/reruns.js";
import { Server } from "../sources/server.js";
import { unpack } from "../sources/wire.js";
import { inTurn } from "./rerun-queue.js";

/** Streamlit takes a component away and puts it back when the elements before it change. */
const KEPT_MS = 10_000;

/** @type {Map<string, EmbeddedStage | EmbeddedResult>} */
const stages = new Map();

startLanguage(CATALOGUES);

/** Streamlit calls these whenever a run brings other data. @param {StreamlitPart} part */
export const mountScene = (part) => mount(part, EmbeddedStage);
/** @param {StreamlitPart} part */
export const mountResult = (part) => mount(part, EmbeddedResult);

/** @type {(part: StreamlitPart, Kind: typeof EmbeddedStage | typeof EmbeddedResult) => () => void} */
function mount(part, Kind) {
  const given = unpack(part.data);
  const key = `${Kind.name} ${given.key}`;
  const stage = stages.get(key) ?? new Kind(part);
  const { player } = stage.shell;
  stages.set(key, stage);
  stage.part = part;
  if (player.element.parentNode !== part.parentElement) part.parentElement.append(player.element);
  stage.follow(given);
  return () =>
    setTimeout(() => {
      if (stage.part !== part || player.element.isConnected) return;
      stages.delete(key);
      player.close();
    }, KEPT_MS);
}

class EmbeddedResult {
  /** @type {ResultSetup | null} */
  #given = null;

  /** @param {StreamlitPart} part */
  constructor(part) {
    this.part = part;
    const page = () => this.#given?.payload.page ?? "";
    /** @param {{scene: Scene}} request */
    const find = ({ scene }) => {
      const recording = { state: this.#given?.state, payloads: [this.#given?.payload] };
      return /** @type {any} */ ({ scene, recording });
    };
    this.shell = new Shell({ embedded: true, page, connect: (s) => new Recordings(s, find) });
  }

  /** @param {ResultSetup} given */
  follow(given) {
    const last = this.#given;
    this.#given = given;
    const request = { page: given.payload.page, scene: given.state.scene, restart: true };
    if (given.origin !== last?.origin) this.shell.showScene(request, null);
  }
}

class EmbeddedStage {
  /** What the script last gave, apart from the messages. @type {StageSetup | null} */
  #given = null;
  /** The scene that the script has. @type {Scene | null} */
  #told = null;
  /** The newest value of each name that waits for its turn. @type {Map<string, object>} */
  #unsent = new Map();
  #answered = () => {};

  /** @param {StreamlitPart} part */
  constructor(part) {
    this.part = part;
    /** @param {Server} server */
    const channel = (server) => {
      this.reruns = new Reruns(server, (mail) => this.#set("mail", mail));
      return this.reruns;
    };
    this.shell = new Shell({
      embedded: true,
      page: () => this.#given?.page ?? "",
      connect: (shell) => new Server(shell, channel),
      changed: () => this.#tell(),
    });
  }

  /** @param {StageSetup} given */
  follow(given) {
    const last = this.#given;
    this.#given = given;
    const { origin, page, scene, controls } = given;
    if (origin !== last?.origin || JSON.stringify(controls) !== JSON.stringify(last.controls)) {
      // A script's own slider changes the scene as an edit does, and playback goes on.
      const restart = page !== last?.page || subjectOf(scene) !== subjectOf(last.scene);
      this.#told = scene;
      this.shell.showScene({ page, scene, restart }, controls);
    }
    this.#answered();
    this.reruns?.take(given.delivery);
  }

  /** Runs the script again, once the visitor has let go and Python has accepted the change. */
  #tell() {
    const { state, edits } = this.shell.player;
    if (!this.#given || !this.#told || edits.pending.length) return;
    if (!differences(fieldsOf(state.scene), fieldsOf(this.#told)).length) return;
    this.#told = state.scene;
    const left = { origin: this.#given.origin, page: state.layout.name, scene: state.scene };
    this.#set("left", left);
  }

  /** @type {(name: string, value: object) => void} */
  #set(name, value) {
    if (!this.#unsent.has(name))
      inTurn(() => {
        const newest = this.#unsent.get(name) ?? value;
        this.#unsent.delete(name);
        this.part.setStateValue(name, newest);
        return new Promise((resolve) => {
          this.#answered = resolve;
        });
      });
    this.#unsent.set(name, value);
  }
}
