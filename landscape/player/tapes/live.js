// Gives the result of any scene on a surface at once: the server's if it has come, or else its own.

import { changes } from "../dom.js";
import { tr } from "../language.js";
import { number } from "../numbers.js";
import { inWindow, toCube } from "../picture/cube.js";
import { STYLES } from "../picture/overlays.js";
import { DISPLAY, differences, fieldsOf, writeLink } from "../scene/links.js";
import { describe, withFacts } from "./facts.js";
import { fitOf, homeOf, settingsOf } from "./fitting.js";
import { downTo, FINE, sample, sampleGrid } from "./grids.js";
import { examinePoint } from "./probe.js";
import { factorsOf, GrowingSwarm, race } from "./races.js";
import { atSettings, TapeRunner } from "./tape.js";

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
 * A line's one minimum is known without a search, unless the valley is as good as level.
 * @type {(scene: Scene, grid: Grid, surface: SurfaceRunners, common: CommonTapes) => MarkedPoint | null}
 */
function lineMinimum(scene, grid, surface, common) {
  const { lowest, settings } = fitOf(scene);
  const [low, high, a, b, c, d] = new TapeRunner(common.eigenpairs).call(surface.hessian.at(0, 0));
  if (!(settings.variance > 1e-11 * settings.mean_x ** 2)) return null;
  return {
    ...{
      kind: "minimum",
      kink: false,
      name: tr("minimum"),
      position: Float64Array.from(lowest),
      loss: settings.least,
    },
    ...{ eigenvalues: Float64Array.of(low, high), eigenvectors: Float64Array.of(a, c, b, d) },
    ...{
      where: describe(lowest, grid),
      value: number(settings.least),
      spectrum: `+${number(low)}, +${number(high)}`,
    },
  };
}

export class Live {
  /** What the server has judged, the latest first. @type {Result[]} */
  judged = [];
  /** @type {Grid | null} */
  #grid = null;
  /** @type {Result | null} */
  #computed = null;
  /** @type {Result | null} */
  #result = null;
  #changed = { grid: changes(), computed: changes(), result: changes() };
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

  get #probing() {
    return this.state.layout.side === "saddles";
  }

  /** @param {PageState} state */
  follow(state) {
    this.state = state;
  }

  /** @param {Payload} payload from the server */
  learn({ grid, ...rest }) {
    if (grid) this.judged = [{ ...rest, grid }, ...this.judged].slice(0, REMEMBERED);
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
    const grid = judged ? this.#gridFor(scene, judged.grid, judged.grid) : result.grid;
    const mapped = this.#judgedLike(
      scene,
      (path, { map }) => !RegExp(`^(${map?.ignores})$`).test(path),
    );
    const surface = atSettings(this.surface.tapes, settingsOf(scene));
    this.#result = {
      ...{ ...result, scene, grid, map: mapped.find(({ map }) => map)?.map ?? null },
      ...{ unjudged: !judged, awaiting: served && !judged },
      finer: () => sample(surface, grid.x, grid.y, FINE),
      lossAt: (x, y) => surface.loss.at(x, y)[0],
    };
    return this.#result;
  }

  /** @type {(scene: Scene) => Result} */
  #compute(scene) {
    const [[sameLoss], [sameGrid]] = [LOSS, GRID].map((fields) =>
      this.#judgedLike(scene, (path) => fields.test(path)),
    );
    const [{ tapes }, home] = [this.surface, homeOf(scene, this.surface)];
    const common = /** @type {CommonTapes} */ (this.state.common);
    const surface = atSettings(tapes, settingsOf(scene));
    const grid = this.#gridFor(scene, sameLoss?.grid, sameGrid?.grid);
    const [x, y] = this.#probing ? this.#probe(scene, sameLoss?.grid) : scene.start;
    const point = Float64Array.of(x, y, surface.loss.at(x, y)[0]);
    const result = { ...blankResult(scene), grid, point, lowest: sameLoss?.lowest ?? null };
    if (this.#probing) return { ...result, ...examinePoint(scene, [x, y], grid, surface, common) };
    if (!Number.isFinite(point[2])) {
      const refusal = tr("The loss is not a finite number at the start {place}.", {
        place: describe(point, grid),
      });
      return { ...result, refusal };
    }
    // Another seed's draws are on their way.
    if (common.seed !== scene.seed && (scene.noise || scene.particles)) return result;
    const [factors, focus] = [factorsOf(scene, common), focusOf(scene)];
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
      this.#growth++;
      this.grown();
    });
  }

  /**
   * The scene's probe; or else the marked saddle, or other mark with a Hessian, nearest to the start.
   * @type {(scene: Scene, marked: Grid | undefined) => ArrayLike<number> & Iterable<number>}
   */
  #probe(scene, marked) {
    const [{ probe, start }, [left, right, bottom, top]] = [scene, homeOf(scene, this.surface)];
    /** @param {MarkedPoint} point */
    const rank = ({ kind, position: [x, y] }) =>
      Math.hypot((x - start[0]) / (right - left), (y - start[1]) / (top - bottom)) +
      (kind === "saddle" ? 0 : 1e9);
    const smooth = marked?.points.filter(({ kink }) => !kink);
    const nearest = smooth?.sort((a, b) => rank(a) - rank(b))[0]?.position;
    return probe ?? nearest ?? (marked ? null : this.judged[0]?.point) ?? start;
  }

  /**
   * @param {Scene} scene
   * @param {Grid | undefined} marked one of the same loss, whose marks hold in any window
   * @param {Grid | undefined} theirs the server's for this very window
   */
  #gridFor(scene, marked, theirs) {
    const shape =
      theirs?.shape ?? `own ${[...fieldsOf(scene)].filter(([path]) => GRID.test(path))}`;
    const source = theirs ?? marked;
    const layers = scene.layers.filter((layer) => source?.layers.includes(layer));
    if (theirs && String(theirs.layers) === String(layers)) return theirs;
    if (!this.#changed.grid(shape, source, String(layers)) && this.#grid) return this.#grid;
    const overlays = source?.overlays.filter(({ style }) =>
      layers.some((layer) => layer === STYLES[style].layer),
    );
    this.#grid = {
      ...(theirs ?? this.#sampled(scene, marked)),
      shape,
      layers,
      overlays: overlays ?? [],
    };
    return this.#grid;
  }

  /** @type {(scene: Scene, marked: Grid | undefined) => Grid} */
  #sampled(scene, marked) {
    const [{ tapes, axes, bands }, home] = [this.surface, homeOf(scene, this.surface)];
    const surface = atSettings(tapes, settingsOf(scene));
    const sampled = sampleGrid(surface, scene.window ?? home, scene.height === "log");
    const grid = { ...sampled, axes, bands, shape: "" };
    if (scene.points) grid.scales = fitOf(scene).scales;
    const lowest =
      scene.points &&
      !marked &&
      lineMinimum(scene, grid, surface, /** @type {CommonTapes} */ (this.state.common));
    if (lowest)
      return {
        ...grid,
        lossAxis: downTo(lowest, grid),
        points: inWindow(toCube(grid, lowest.position[0], lowest.position[1], 0)) ? [lowest] : [],
      };
    if (!marked) return { ...grid, unmarked: tr("Critical points are not marked here.") };
    const { x, y } = grid;
    const within = [0, 1].every((i) => inWindow(toCube(marked, x[i], y[i], 0)));
    return {
      ...grid,
      ...{ lossAxis: marked.lossAxis, slopeAxis: marked.slopeAxis, complete: marked.complete },
      points: marked.points.filter(({ position: [u, v] }) => inWindow(toCube(grid, u, v, 0))),
      curves: marked.curves,
      unmarked: within ? "" : tr("Critical points are marked in the original window only."),
    };
  }
}
