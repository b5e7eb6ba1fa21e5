// Gives the result of any scene on a surface at once: the server's if it has come, or else its own.

import { differences, fieldsOf, valueAt, writeLink } from "../connection/links.js";
import { inWindow, toCube } from "../picture/cube.js";
import { STYLES } from "../picture/overlays.js";
import { describe, withFacts } from "./facts.js";
import { fillFigure, sampleGrid } from "./grids.js";
import { examinePoint } from "./probe.js";
import { factorsOf, GrowingSwarm, race } from "./races.js";
import { atSettings } from "./tape.js";

/** The fields that change the loss itself; those that change its grid; and those that change no number. */
const LOSS = /^(surface|formula|settings\.)/;
const GRID = /^(surface|formula|settings\.|window|height)/;
const LOOKS = /^(view|equal_axes)$/;
const SWARM_SLICE_MS = 5;
const REMEMBERED = 8;

export class Live {
  /** What the server has judged, the latest first. @type {{result: Result, fields: Map<string, string>}[]} */
  judged = [];
  /** Null until they have been loaded. @type {CommonTapes | null} */
  common = null;
  /** @type {{key: string, grid: Grid} | null} */
  #grid = null;
  /** @type {{link: string, result: Result} | null} */
  #computed = null;
  #growing = 0;

  /**
   * @param {PageName} page
   * @param {Payload} payload
   * @param {() => void} grown called when more of a swarm is ready
   */
  constructor(page, payload, grown) {
    this.page = page;
    this.grown = grown;
    this.payload = payload;
    this.receive(payload);
  }

  get surface() {
    return /** @type {LiveSurface} */ (this.payload.live);
  }

  /** Takes a surface's tapes, and its result if it has one. @param {Payload} payload */
  receive(payload) {
    this.payload = payload;
    this.learn(payload);
  }

  /** @param {Result} result from the server */
  learn(result) {
    if (!result.grid) return;
    this.judged = [{ result, fields: fieldsOf(result.scene) }, ...this.judged].slice(0, REMEMBERED);
    this.#computed = null;
  }

  /** @type {(fields: Map<string, string>, matters: (path: string) => boolean) => Result | undefined} */
  #judgedLike(fields, matters) {
    return this.judged.find((one) => !differences(one.fields, fields).some(matters))?.result;
  }

  /**
   * @param {Scene} scene
   * @param {boolean} held whether a hand is on a control, when Plotly must not hold the thread
   * @param {boolean} served whether a server is there to judge the scene
   * @returns {Result}
   */
  resultFor(scene, held, served) {
    const fields = fieldsOf(scene);
    const link = writeLink(fields);
    const like = this.#judgedLike(fields, (path) => !LOOKS.test(path));
    const judged = Boolean(like?.probed) === (this.page === "saddles") ? like : undefined;
    const ready =
      this.common && (this.common.seed === scene.seed || !(scene.noise || scene.particles));
    if (judged || this.#computed?.link !== link) clearTimeout(this.#growing);
    if (!judged && ready && this.#computed?.link !== link) {
      this.#computed = { link, result: this.#compute(scene, fields) };
    }
    const result = judged ?? (ready ? this.#computed?.result : null) ?? this.#bare(scene, fields);
    const grid = judged ? this.#gridFor(scene, fields, judged.grid, judged.grid) : result.grid;
    const blanks = this.common?.figures;
    const surface = () => atSettings(this.surface.tapes, scene.settings);
    /** @param {"2d" | "3d"} name */
    const make = (name) => fillFigure(blanks?.[name] ?? "", grid, surface());
    // A grid of our own is about to be replaced by the server's, so Plotly waits for that one.
    const settled = !held && (!served || !grid.shape.startsWith("own"));
    return {
      ...result,
      ...{ scene, link, grid, sliders: this.#inForce(scene) },
      unjudged: !judged,
      awaiting: served && !judged,
      early: !judged && !ready,
      figures: settled && blanks ? { shape: grid.shape, make } : undefined,
    };
  }

  /** @param {Scene} scene */
  #inForce(scene) {
    /** @type {Record<string, Setting>} */
    const sliders = {};
    for (const [path, setting] of Object.entries(this.payload.sliders)) {
      const value = valueAt(scene, path === "spread" ? "particles" : path);
      if (/^(noise|spread|schedule\.warmup)$/.test(path) ? !value : value === undefined) continue;
      const inUpdates = path.startsWith("schedule.") && setting.step === 1;
      const slider = /** @type {Pair} */ ([setting.limits[0], Math.max(scene.steps, 2)]);
      sliders[path] = inUpdates ? { ...setting, slider } : setting;
    }
    return sliders;
  }

  /** The surface and the point, with no runs. @type {(scene: Scene, fields: Map<string, string>) => Result} */
  #bare(scene, fields) {
    const sameLoss = this.#judgedLike(fields, (path) => LOSS.test(path));
    const sameGrid = this.#judgedLike(fields, (path) => GRID.test(path));
    const grid = this.#gridFor(scene, fields, sameLoss?.grid, sameGrid?.grid);
    const [x, y] = this.page === "saddles" ? this.#probe(scene, sameLoss?.grid) : scene.start;
    const [loss] = atSettings(this.surface.tapes, scene.settings).loss.at(x, y);
    const on = scene.runs.flatMap((run, i) => (run.on ? [i] : []));
    const mapped = this.judged.find(({ result, fields: theirs }) => {
      const ignored = new RegExp(`^(${result.mapIgnores})$`);
      return result.mapKey && differences(theirs, fields).every((path) => ignored.test(path));
    });
    return {
      ...{ scene, grid, link: "", sliders: {}, runs: [] },
      point: Float64Array.of(x, y, loss),
      focus: on.includes(scene.focus) ? scene.focus : (on[0] ?? null),
      lowest: sameLoss?.lowest,
      mapKey: mapped?.result.mapKey ?? "",
    };
  }

  /** @type {(scene: Scene, fields: Map<string, string>) => Result} */
  #compute(scene, fields) {
    const result = this.#bare(scene, fields);
    const [{ grid, point, focus }, { tapes, home }] = [result, this.surface];
    const common = /** @type {CommonTapes} */ (this.common);
    const surface = atSettings(tapes, scene.settings);
    if (this.page === "saddles") {
      return { ...result, ...examinePoint(scene, [point[0], point[1]], grid, surface, common) };
    }
    if (!Number.isFinite(point[2])) {
      const warning = `The loss is not a finite number at the start ${describe(point, grid)}.`;
      return { ...result, warning };
    }
    const factors = factorsOf(scene, common);
    result.runs = scene.runs.flatMap(({ on }, i) =>
      on ? [withFacts(race(scene, i, surface, common, factors), grid, home)] : [],
    );
    result.factors = scene.schedule.kind !== "constant" || scene.schedule.warmup ? factors : null;
    if (scene.particles && focus !== null) {
      const growing = new GrowingSwarm(scene, focus, surface, common, home);
      result.swarm = growing.swarm;
      this.#grow(growing);
    }
    return result;
  }

  /** @param {GrowingSwarm} swarm */
  #grow(swarm) {
    if (!swarm.grow(SWARM_SLICE_MS)) return;
    this.#growing = window.setTimeout(() => {
      this.#grow(swarm);
      this.grown();
    });
  }

  /**
   * The scene's probe; or else the marked saddle, or other mark, nearest to the start.
   * @type {(scene: Scene, marked: Grid | undefined) => ArrayLike<number> & Iterable<number>}
   */
  #probe({ probe, start }, marked) {
    const [left, right, bottom, top] = this.surface.home;
    /** @param {CriticalPoint} point */
    const rank = ({ kind, position: [x, y] }) =>
      Math.hypot((x - start[0]) / (right - left), (y - start[1]) / (top - bottom)) +
      (kind === "saddle" ? 0 : 1e9);
    const nearest = marked?.points.toSorted((a, b) => rank(a) - rank(b))[0]?.position;
    return probe ?? nearest ?? (marked ? null : this.judged[0]?.result.point) ?? start;
  }

  /**
   * @param {Scene} scene
   * @param {Map<string, string>} fields
   * @param {Grid | undefined} marked one of the same loss, whose marks hold in any window
   * @param {Grid | undefined} theirs the server's for this very window
   */
  #gridFor(scene, fields, marked, theirs) {
    const shape = theirs?.shape ?? `own ${[...fields].filter(([path]) => GRID.test(path))}`;
    const source = theirs ?? marked;
    const layers = scene.layers.filter((layer) => source?.layers.includes(layer));
    if (theirs && String(theirs.layers) === String(layers)) return theirs;
    const key = [shape, source?.key, layers].join(" ");
    if (this.#grid?.key === key) return this.#grid.grid;

    const overlays = source?.overlays.filter(({ style }) =>
      layers.includes(STYLES[style].layer ?? ""),
    );
    const grid = { ...(theirs ?? this.#sampled(scene, marked)), key, shape, layers };
    grid.overlays = overlays ?? [];
    this.#grid = { key, grid };
    return grid;
  }

  /** @type {(scene: Scene, marked: Grid | undefined) => Grid} */
  #sampled(scene, marked) {
    const { tapes, home, axes, bands } = this.surface;
    const surface = atSettings(tapes, scene.settings);
    const sampled = sampleGrid(surface, scene.window ?? home, scene.height === "log");
    const grid = { ...sampled, axes, bands, key: "", shape: "" };
    if (!marked) return { ...grid, unmarked: "Critical points are not marked here." };
    const { x, y } = grid;
    const within = [0, 1].every((i) => inWindow(toCube(marked, x[i], y[i], 0)));
    return {
      ...grid,
      ...{ lossAxis: marked.lossAxis, slopeAxis: marked.slopeAxis, complete: marked.complete },
      points: marked.points.filter(({ position: [u, v] }) => inWindow(toCube(grid, u, v, 0))),
      curves: marked.curves,
      unmarked: within ? "" : "Critical points are marked in the original window only.",
    };
  }
}
