// Races and swarms: a surface's tapes and a rule's, composed in a loop.
import { largest } from "../numbers.js";
import { tapesOf } from "../rules.js";
import { TapeRunner } from "./tape.js";

const SWARM_FRAMES = 500;
const SWARM_UNITS = 30_000;
/** Where each part begins among a rule's inputs. See `rule_tapes` in landscape/views/surfaces/tapes.py. */
const [T, RATE, NOISE, THETA, LOSS, HESSIAN, STATE] = [0, 1, 2, 4, 6, 9, 13];

/** @type {(scene: Scene, common: CommonTapes) => Float64Array} what multiplies the rate at each step */
export function factorsOf({ schedule, steps }, common) {
  const [tape, settings] = common.schedules[schedule.kind];
  const runner = new TapeRunner(tape);
  runner.values.set([0, steps, schedule.warmup, ...settings.map((name) => schedule[name])]);
  return new Float64Array(steps + 1).map((_, t) => runner.at(t, steps)[0]);
}

/** One rule on one surface, which makes an update at each call of `advance`. */
class Descent {
  /**
   * @param {Scene} scene
   * @param {RunSettings} run
   * @param {SurfaceRunners} surface
   * @param {CommonTapes} common
   * @param {Float64Array} factors
   */
  constructor(scene, run, surface, common, factors) {
    this.rule = tapesOf(common, run.rule);
    this.lr = (run.lr ?? 0) * scene.rate_scale;
    this.noise = scene.noise;
    this.draws = common.noise;
    this.surface = surface;
    this.factors = factors;
    this.runner = new TapeRunner(this.rule.tapes[scene.convention]);
    this.stateEnd = STATE + 2 * this.rule.state.length;
    const settings = this.rule.settings.map((name) => (name === "lr" ? this.lr : run[name]));
    this.runner.values.set(settings, this.stateEnd);
    this.found = this.stateEnd + settings.length;
    /** Where the rule last asked to look. */
    this.probed = new Float64Array(2 * this.rule.probes.length);
  }

  /** @param {ArrayLike<number>} start */
  begin(start) {
    this.runner.values.fill(0, STATE, this.stateEnd).set(start, THETA);
  }

  /** @type {(t: number, draw: number) => void} `draw` is the row of the noise to use */
  advance(t, draw) {
    const { runner, surface, stateEnd } = this;
    const { values } = runner;
    const here = surface.gradient.at(values[THETA], values[THETA + 1]);
    for (let i = 0; i < 3; i++) values[LOSS + i] = here[i];
    if (this.rule.curved) values.set(surface.hessian.at(values[THETA], values[THETA + 1]), HESSIAN);
    values[T] = t;
    values[RATE] = this.lr * this.factors[t];
    for (let i = 0; i < 2; i++)
      values[NOISE + i] = this.noise && this.noise * this.draws[2 * draw + i];
    const out = runner.run();
    // One probe's place may depend on what another finds, so this repeats until none moves.
    for (let fresh = true; this.probed.length && this.#probe(fresh); fresh = false) runner.run();
    for (let i = 0; i < 2; i++) values[THETA + i] = out[i];
    for (let i = STATE; i < stateEnd; i++) values[i] = out[i - STATE + 4];
  }

  /** Gives the rule the loss where it asks for it. Says whether any place was new. @param {boolean} fresh */
  #probe(fresh) {
    const [{ values, out }, { probed, surface }] = [this.runner, this];
    let moved = false;
    this.rule.probes.forEach((count, i) => {
      const at = out.length - probed.length + 2 * i;
      if (!fresh && Object.is(out[at], probed[2 * i]) && Object.is(out[at + 1], probed[2 * i + 1]))
        return;
      [probed[2 * i], probed[2 * i + 1], moved] = [out[at], out[at + 1], true];
      const there = (count > 1 ? surface.gradient : surface.loss).at(out[at], out[at + 1]);
      for (let k = 0; k < count; k++) values[this.found + 3 * i + k] = there[k];
    });
    return moved;
  }
}

/**
 * One run, up to its last finite point, as `race` in landscape/surfaces/race.py cuts it.
 * `rounding` adds a random error of that relative size to each point.
 * @type {(scene: Scene, index: number, surface: SurfaceRunners, common: CommonTapes,
 *   factors: Float64Array, rounding?: number) => RawRun}
 */
export function race(scene, index, surface, common, factors, rounding = 0) {
  const descent = new Descent(scene, scene.runs[index], surface, common, factors);
  const { values, out } = descent.runner;
  const names = ["step", ...descent.rule.state];
  const pairs = () => new Float64Array(2 * scene.steps + 2);
  const [path, gradient, columns] = [pairs(), pairs(), names.map(pairs)];
  const [loss, slope] = [0, 1].map(() => new Float64Array(scene.steps + 1));
  descent.begin(scene.start);
  let [count, overflowed] = [0, false];
  for (; count <= scene.steps; count++) {
    const at = 2 * count;
    for (let i = 0; i < 2; i++) {
      if (rounding)
        values[THETA + i] *= 1 + rounding * common.starts[(at + i) % common.starts.length];
      path[at + i] = values[THETA + i];
    }
    descent.advance(count, count);
    loss[count] = values[LOSS];
    // An overflowed σ makes every later step zero, which would pass for standing still.
    if (overflowed || 0 * path[at] + 0 * path[at + 1] + 0 * loss[count] !== 0) break;
    slope[count] = Math.hypot(values[LOSS + 1], values[LOSS + 2]);
    for (let i = 0; i < 2; i++) {
      gradient[at + i] = values[LOSS + 1 + i] + values[NOISE + i];
      for (let k = 0; k < columns.length; k++) {
        columns[k][at + i] = out[2 + 2 * k + i];
        overflowed ||= k > 0 && Math.abs(out[2 + 2 * k + i]) === Infinity;
      }
    }
  }
  /** @type {(array: Float64Array) => Float64Array} */
  const kept = (array) => array.subarray(0, 2 * count);
  const inner = Object.fromEntries(names.map((name, k) => [name, kept(columns[k])]));
  const before = [...kept(path).slice(-2), loss[count - 1], slope[count - 1]];
  const noStep = inner.step.slice(-2).some(Number.isNaN) && largest(before) < 1e100;
  const cause = noStep ? "rule" : Number.isNaN(loss[count]) ? "undefined" : "overflowed";
  return {
    index,
    lr: descent.lr,
    epsilon: descent.rule.epsilon[scene.convention],
    path: kept(path),
    loss: loss.subarray(0, count),
    slope: slope.subarray(0, count),
    inner: { gradient: kept(gradient), ...inner },
    broke: count > scene.steps ? "" : cause,
  };
}

/** A swarm that is filled in a few particles at a time. Those still to come are not drawn. */
export class GrowingSwarm {
  done = 0;

  /**
   * @param {Scene} scene
   * @param {number} index the run whose rule the particles follow
   * @param {SurfaceRunners} surface
   * @param {CommonTapes} common
   * @param {Bounds} home
   */
  constructor(scene, index, surface, common, home) {
    this.scene = scene;
    this.descent = new Descent(scene, scene.runs[index], surface, common, factorsOf(scene, common));
    this.draws = common.starts;
    this.home = home;
    const stride = Math.ceil(scene.steps / SWARM_FRAMES);
    const frames = new Int16Array(2 * scene.particles * (Math.ceil(scene.steps / stride) + 1));
    /** @type {SwarmData} */
    this.swarm = { stride, units: SWARM_UNITS, frames: frames.fill(-1), ends: [] };
  }

  /**
   * @param {number} milliseconds how long to work for
   * @returns {boolean} whether particles are left
   */
  grow(milliseconds) {
    const deadline = performance.now() + milliseconds;
    do this.#run(this.done++);
    while (this.done < this.scene.particles && performance.now() < deadline);
    return this.done < this.scene.particles;
  }

  /** @param {number} particle */
  #run(particle) {
    const { scene, descent, home } = this;
    const { stride, frames } = this.swarm;
    const [left, right, bottom, top] = scene.window ?? home;
    const { values } = descent.runner;
    descent.begin(
      scene.start.map(
        (at, i) =>
          at + scene.spread * (home[2 * i + 1] - home[2 * i]) * this.draws[2 * particle + i],
      ),
    );
    for (let t = 0; t <= scene.steps; t++) {
      if (t % stride === 0 || t === scene.steps) {
        const u = (values[THETA] - left) / (right - left);
        const v = (values[THETA + 1] - bottom) / (top - bottom);
        const at = 2 * (Math.ceil(t / stride) * scene.particles + particle);
        if (u >= 0 && u <= 1 && v >= 0 && v <= 1) {
          frames[at] = Math.round(u * SWARM_UNITS);
          frames[at + 1] = Math.round(v * SWARM_UNITS);
        }
      }
      // Draws of its own for each particle would be 40 MB, so each starts elsewhere in the race's.
      descent.advance(t, (t + 997 * (particle + 1)) % (descent.draws.length / 2));
    }
  }
}
