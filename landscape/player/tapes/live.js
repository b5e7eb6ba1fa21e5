// Gives the result of any scene on a surface at once: the server's if it has come, or else its own.

import { changes } from "../dom.js";
import { aboutRace } from "../judging/answers.js";
import { judged } from "../judging/outcome.js";
import { Survey } from "../judging/survey.js";
import { tr } from "../language.js";
import { STYLES } from "../picture/overlays.js";
import { DISPLAY, differences, fieldsOf, writeLink } from "../scene/links.js";
import { describe, withFacts } from "./facts.js";
import { fitOf, homeOf, settingsOf } from "./fitting.js";
import { downTo, FINE, sample, sampleGrid } from "./grids.js";
import { examinePoint } from "./probe.js";
import { factorsOf, GrowingSwarm, race } from "./races.js";
import { atSettings } from "./tape.js";

/** The fields that change the loss itself; those that change its grid; and those that change no number. */
const LOSS = /^(surface|formula|points|settings\.)/;
const GRID = /^(surface|formula|points|settings\.|window|height)/;
const LOOKS = RegExp(`${DISPLAY.source}|^equal_axes$`);
const SWARM_SLICE_MS = 5;
const REMEMBERED = 8;

/** @type {(scene: Scene) => Result} one with nothing in it */
export const blankResult = (scene) => ({
  ...{ scene, runs: [], frames: [], answers: {}, refusal: "", page: "", device: "" },
  ...{ board: null, lowest: null, factors: null, swarm: null, anatomy: null, map: null },
  ...{ controls: null, point: new Float64Array(), grid: /** @type {any} */ (null) },
});

/** @type {(scene: Scene) => number | null} `focus`, or the first run that is on if that one is not */
export function focusOf({ runs = [], focus }) {
  const on = runs.flatMap((run, i) => (run.on ? [i] : []));
  return on.includes(focus) ? focus : (on[0] ?? null);
}

/**
 * The smallest window that holds the surface's own, the picture's and the start. Runs are judged in it.
 * @type {(scene: Scene, home: Bounds) => Bounds}
 */
const wholeWindow = ({ window, start }, home) =>
  /** @type {Bounds} */ (
    home.map((end, i) => (i % 2 ? Math.max : Math.min)(end, window?.[i] ?? end, start[i >> 1]))
  );

export class Live {
  /** What the server has judged, the latest first. @type {Result[]} */
  judged = [];
  /** @type {Grid | null} */
  #grid = null;
  /** @type {Result | null} */
  #computed = null;
  /** @type {Result | null} */
  #result = null;
  #changed = { grid: changes(), computed: changes(), result: changes(), loss: changes() };
  /** Those of the loss that was last asked about, by window. @type {Map<string, Survey>} */
  #surveys = new Map();
  #growing = 0;
  #growth = 0;

  /**
   * @param {PageState} state
   * @param {() => void} grown called when more of a swarm is ready
   */
  constructor(state, grown) {
    this.state = state;
    this.grown = grown;
  }

  get surface() {
    return /** @type {LiveSurface} */ (this.state.live);
  }

  /** The window before any panning or zooming. @param {Scene} scene */
  homeOf(scene) {
    return homeOf(scene, this.surface);
  }

  get #common() {
    return /** @type {CommonTapes} */ (this.state.common);
  }

  get #probing() {
    return this.state.layout.side === "saddles";
  }

  /** @param {PageState} state */
  follow(state) {
    this.state = state;
  }

  /** @param {Payload} payload from the server */
  learn({ grid, ...rest }) {
    if (!grid) return;
    const result = { ...rest, grid };
    this.judged = [result, ...this.judged].slice(0, REMEMBERED);
    if (result.runs.every(({ loss }) => loss.length)) return;
    // A recording has only each run's end and verdict, which serves where we cannot judge.
    const { scene, runs: ends } = result;
    result.runs = this.race(
      scene,
      ends.map(({ index }) => index),
    ).map((run, i) => {
      const { path, loss, slope, inner } = run;
      const same = ends[i].path.every(
        (at, k) => Math.abs(at - path[path.length - 2 + k]) <= 1e-9 * (1 + Math.abs(at)),
      );
      return run.kind || !same ? run : { ...ends[i], path, loss, slope, inner };
    });
    result.answers = aboutRace(result, focusOf(scene), this.state);
  }

  /** @type {(scene: Scene, matters: (path: string, one: Result) => boolean) => Result[]} */
  #judgedLike(scene, matters) {
    return this.judged.filter(
      (one) =>
        !differences(fieldsOf(one.scene), fieldsOf(scene)).some((path) => matters(path, one)),
    );
  }

  /**
   * @param {Scene} scene
   * @param {boolean} served whether a server is there to judge the scene
   * @returns {Result}
   */
  resultFor(scene, served) {
    const causes = [writeLink(fieldsOf(scene)), this.judged, this.state.live, this.state.common];
    if (!this.#changed.result(...causes, served, this.#growth) && this.#result) return this.#result;
    const judged = this.#judgedLike(scene, (path) => !LOOKS.test(path)).find(
      ({ page }) => (page === "saddles") === this.#probing,
    );
    if (this.#changed.computed(...causes, scene.view)) {
      clearTimeout(this.#growing);
      this.#computed = judged ? null : this.#compute(scene);
    }
    const result = /** @type {Result} */ (judged ?? this.#computed);
    const grid = judged ? this.#gridFor(scene, judged.grid) : result.grid;
    const mapped = this.#judgedLike(
      scene,
      (path, { map }) => !RegExp(`^(${map?.ignores})$`).test(path),
    );
    const surface = atSettings(this.surface.tapes, settingsOf(scene));
    this.#result = {
      ...{ ...result, scene, grid, map: mapped.find(({ map }) => map)?.map ?? null },
      ...{ own: !judged, awaiting: served && !judged },
      finer: () => sample(surface, grid.x, grid.y, FINE),
      lossAt: (x, y) => surface.loss.at(x, y)[0],
    };
    return this.#result;
  }

  /** @type {(scene: Scene, bounds: Bounds) => Survey} */
  #survey(scene, bounds) {
    const loss = String([...fieldsOf(scene)].filter(([path]) => LOSS.test(path)));
    const changed = this.#changed.loss(loss, this.judged, this.state.live, this.#common);
    if (changed || this.#surveys.size > REMEMBERED) this.#surveys.clear();
    const known = this.#surveys.get(String(bounds));
    if (known) return known;
    const grids = this.#judgedLike(scene, (path) => LOSS.test(path)).map(({ grid }) => grid);
    const made = new Survey(atSettings(this.surface.tapes, settingsOf(scene)), bounds, {
      ...{ common: this.#common, smooth: this.surface.smooth, grids },
      scales: scene.points ? fitOf(scene).scales : undefined,
    });
    this.#surveys.set(String(bounds), made);
    return made;
  }

  /**
   * Races and judges some of a scene's runs. One that cannot be judged here has plain facts.
   * @type {(scene: Scene, indices: number[], rounding?: number) => RunData[]}
   */
  race(scene, indices, rounding = 0) {
    const survey = this.#survey(scene, wholeWindow(scene, this.homeOf(scene)));
    const factors = factorsOf(scene, this.#common);
    return indices
      .map((i) => race(scene, i, survey.surface, this.#common, factors, rounding))
      .filter(({ loss }) => loss.length)
      .map((run) => judged(run, scene, factors, survey) ?? withFacts(run, survey));
  }

  /** @type {(scene: Scene) => Result} */
  #compute(scene) {
    const [[sameLoss], [sameGrid]] = [LOSS, GRID].map((fields) =>
      this.#judgedLike(scene, (path) => fields.test(path)),
    );
    const [common, home] = [this.#common, this.homeOf(scene)];
    const surface = atSettings(this.surface.tapes, settingsOf(scene));
    const grid = this.#gridFor(scene, sameGrid?.grid);
    const [x, y] = this.#probing ? this.#probe(scene, home) : scene.start;
    const point = Float64Array.of(x, y, surface.loss.at(x, y)[0]);
    const result = { ...blankResult(scene), grid, point, lowest: sameLoss?.lowest ?? null };
    if (this.#probing) return { ...result, ...examinePoint(scene, [x, y], grid, surface, common) };
    if (!Number.isFinite(point[2])) {
      const refusal = tr("The loss is not a finite number at the start {place}.", {
        place: describe(point, grid),
      });
      return { ...result, refusal };
    }
    // The draws are on their way.
    if (common.seed !== scene.seed && (scene.noise || scene.particles)) return result;
    if (scene.noise && !common.noise.length) return result;
    const [on, focus] = [scene.runs.flatMap(({ on }, i) => (on ? [i] : [])), focusOf(scene)];
    result.runs = this.race(scene, on);
    result.answers = aboutRace(result, focus, this.state);
    if (scene.schedule.kind !== "constant" || scene.schedule.warmup)
      result.factors = factorsOf(scene, common);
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
      this.#growth++;
      this.grown();
    });
  }

  /**
   * The scene's probe; or else the marked saddle, or other mark with a Hessian, nearest to the start.
   * @type {(scene: Scene, home: Bounds) => ArrayLike<number> & Iterable<number>}
   */
  #probe(scene, home) {
    const [{ probe, start }, survey] = [scene, this.#survey(scene, home)];
    /** @param {MarkedPoint} point */
    const rank = ({ kind, position }) =>
      survey.distance(position, start) + (kind === "saddle" ? 0 : 1e9);
    if (probe) return probe;
    const smooth = survey.found.points.filter(({ kink }) => !kink);
    return smooth.sort((a, b) => rank(a) - rank(b))[0]?.position ?? start;
  }

  /**
   * @param {Scene} scene
   * @param {Grid | undefined} theirs the server's for this very window
   */
  #gridFor(scene, theirs) {
    const survey = this.#survey(scene, scene.window ?? this.homeOf(scene));
    const shape =
      theirs?.shape ?? `own ${[...fieldsOf(scene)].filter(([path]) => GRID.test(path))}`;
    const source = theirs ?? survey.marked;
    const layers = scene.layers.filter((layer) => source?.layers.includes(layer));
    if (theirs && String(theirs.layers) === String(layers)) return theirs;
    if (!this.#changed.grid(shape, source, String(layers)) && this.#grid) return this.#grid;
    const overlays = source?.overlays.filter(({ style }) =>
      layers.some((layer) => layer === STYLES[style].layer),
    );
    this.#grid = {
      ...(theirs ?? this.#sampled(scene, survey)),
      shape,
      layers,
      overlays: overlays ?? [],
    };
    return this.#grid;
  }

  /** @type {(scene: Scene, survey: Survey) => Grid} */
  #sampled(scene, survey) {
    const [{ axes, bands }, { surface, x, y, scales, marked }] = [this.surface, survey];
    const sampled = sampleGrid(surface, [...x, ...y], scene.height === "log");
    const grid = { ...sampled, axes, bands, scales, shape: "" };
    const fit = scene.points && !marked && fitOf(scene);
    // A line's one minimum is known without a search, unless the valley is as good as level.
    if (fit && fit.settings.variance > 1e-11 * fit.settings.mean_x ** 2) {
      const lowest = survey.mark({
        position: fit.lowest,
        loss: fit.settings.least,
        kind: "minimum",
      });
      const points = survey.beyond(fit.lowest[0], fit.lowest[1]) <= 0 ? [lowest] : [];
      return { ...grid, lossAxis: downTo(lowest, grid), points };
    }
    const { points, complete, ordinary } = survey.found;
    const unmarked = ordinary ? "" : tr("Kinks, valleys and flat points may be unmarked here.");
    const { lossAxis, slopeAxis, curves } = marked ?? grid;
    return { ...grid, lossAxis, slopeAxis, curves, points, complete, unmarked };
  }
}
