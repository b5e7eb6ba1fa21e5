// Says how a run ended: the twin of landscape/surfaces/outcome.py, whose thresholds and sentences
// it is sent. Where it cannot be sure that Python would say the same, it abstains.

import { fill, joined, tr, withSemicolons } from "../language.js";
import { length, number } from "../numbers.js";
import { tapesOf } from "../rules.js";
import { TapeRunner } from "../tapes/tape.js";

/** @typedef {import("./survey.js").Site} Site */
/** @typedef {Pick<RunData, "kind" | "verdict"> & Partial<RunData>} Outcome */

/** Thrown where the verdict rests on something that only Python can find out. */
const UNSURE = Symbol("unsure");
/** Our grid is coarser than Python's, so its relief may be off by this factor. */
const RELIEF_DOUBT = 100;
const COMPASS = [-1, 0, 1].flatMap((x) => [-1, 0, 1].map((y) => [x, y])).toSpliced(4, 1);

/**
 * Returns a run with its verdict, or null where it abstains.
 * @type {(run: RawRun, scene: Scene, factors: Float64Array, survey: import("./survey.js").Survey) => RunData | null}
 */
export function judged(run, scene, factors, survey) {
  const history = new RunHistory(run, scene, factors, survey);
  try {
    const outcome =
      history.diverged() ?? history.oscillating() ?? history.arrived() ?? history.underWay();
    const usual = { step: null, overshoots: false, lowest: false, ending: tr("diverged") };
    const divergedAt = outcome.kind === "diverged" ? (outcome.step ?? null) : null;
    return { ...run, ...usual, divergedAt, ...outcome };
  } catch (error) {
    if (error !== UNSURE) throw error;
    return null;
  }
}

class RunHistory {
  /** The c of its stability limit c/λ. @type {number | undefined} */
  constant;

  /**
   * @param {RawRun} run
   * @param {Scene} scene
   * @param {Float64Array} factors
   * @param {import("./survey.js").Survey} survey
   */
  constructor(run, scene, factors, survey) {
    this.run = run;
    this.survey = survey;
    this.criteria = survey.common.judging.criteria;
    this.settings = scene.runs[run.index];
    this.rule = tapesOf(survey.common, this.settings.rule);
    this.noisy = scene.noise > 0;
    const count = run.loss.length;
    this.last = count - 1;
    this.factors = factors.subarray(0, count);
    this.end = this.at(this.last);
    const { shortestTail, tailParts } = this.criteria;
    /** The first step of the tail. */
    this.tail = count - Math.min(count, Math.max(shortestTail, Math.floor(count / tailParts)));
    const [{ path }, [across, up]] = [run, survey.size];
    this.strides = new Float64Array(this.last);
    for (let t = 0, i = 0; t < this.last; t++, i += 2)
      this.strides[t] = length((path[i + 2] - path[i]) / across, (path[i + 3] - path[i + 1]) / up);
  }

  /** @param {number} step */
  at(step) {
    return [this.run.path[2 * step], this.run.path[2 * step + 1]];
  }

  /** @type {(name: string, values?: Record<string, string | number>) => string} */
  say(name, values = {}) {
    return fill(this.survey.common.judging.sentences[name], values);
  }

  /** The distance of each point of the path from a place. @param {ArrayLike<number>} place */
  distances(place, from = 0) {
    const [{ path }, [across, up]] = [this.run, this.survey.size];
    const all = new Float64Array(this.last + 1 - from);
    for (let t = 0, i = 2 * from; t < all.length; t++, i += 2)
      all[t] = length((path[i] - place[0]) / across, (path[i + 1] - place[1]) / up);
    return all;
  }

  /** The mean of the path from a step on. @param {number} from */
  middle(from) {
    const sum = [0, 0];
    for (let i = 2 * from; i < this.run.path.length; i++) sum[i % 2] += this.run.path[i];
    return sum.map((total) => total / (this.last + 1 - from));
  }

  /** The step from which a test holds to the end. @param {(step: number) => boolean} holds */
  since(holds) {
    let step = this.last + 1;
    while (step > 0 && holds(step - 1)) step--;
    return step;
  }

  /** @param {number} step */
  beyond(step) {
    return this.survey.beyond(this.run.path[2 * step], this.run.path[2 * step + 1]);
  }

  /** @returns {Outcome | undefined} */
  diverged() {
    const [{ run, last, strides, criteria }, start] = [this, Math.max(this.beyond(0), 0)];
    const beyond = this.beyond(last) - start;
    if (!run.broke) {
      if (beyond <= 0) return;
      const quarter = Math.floor(last / 4) || 1;
      const growth = most(strides.subarray(-quarter)) / most(strides.subarray(0, -quarter), 0);
      const escaping =
        (growth > criteria.growth && beyond > criteria.far) ||
        (criteria.fastGrowth < growth && growth < Infinity && beyond > 1);
      const climbing = growth > criteria.growth && run.loss[last] >= most(run.loss);
      const unstable = climbing && this.rate(last) > this.limitAt(this.end);
      if (!(escaping || unstable) || this.arrival()) return;
    }
    if (beyond < 1 && (run.broke === "rule" || run.broke === "undefined")) {
      const verdict =
        run.broke === "rule"
          ? this.say("rule undefined", { step: last })
          : this.say("loss undefined", { step: last + 1 });
      return { kind: "diverged", verdict, step: last + 1, ending: tr("stopped") };
    }
    const step = this.since((t) => this.beyond(t) - start > 0);
    const falling = this.fallingAway(step);
    const cause = withSemicolons([falling, this.againstLimit(falling ? 0 : last)]);
    const verdict = this.say(cause ? "diverged because" : "diverged", { step, cause });
    return { kind: "diverged", verdict, step };
  }

  /** @param {number} left the step at which it left the window */
  fallingAway(left) {
    const [{ loss }, inside] = [this.run, Math.max(left, 1)];
    if (inside > this.last || !(least(loss.subarray(inside)) < least(loss.subarray(0, inside))))
      return "";
    const [point, lowest] = [this.at(inside - 1), loss.indexOf(least(loss))];
    const way = this.at(lowest).map((part, i) => part - point[i]);
    const ways = [way.map((part) => part / Math.max(...way.map(Math.abs))), ...COMPASS];
    return withSemicolons([
      loss[this.last] === loss[lowest] ? this.say("falling") : "",
      ways.some((one) => this.fallsForEver(point, one)) ? this.say("bottomless") : "",
    ]);
  }

  /** @type {(point: number[], way: number[]) => boolean} */
  fallsForEver([x, y], [u, v]) {
    const { surface, size } = this.survey;
    const ray = Array.from({ length: 45 }, (_, i) => {
      const far = 2 ** (i - 4) * Math.max(...size);
      return surface.loss.at(x + u * far, y + v * far)[0];
    });
    const [a, b, c, d] = ray.filter(Number.isFinite).slice(-4);
    const { steadyFall } = this.criteria;
    const steady = a > b && b - c > steadyFall * (a - b) && c - d > steadyFall * (b - c);
    return steady && !ray.includes(Infinity);
  }

  /** @param {number} step */
  rate(step) {
    return this.run.lr * this.factors[step];
  }

  /** The largest stable rate at a point. @param {ArrayLike<number>} point */
  limitAt(point) {
    const { stability, settings } = this.rule;
    if (!stability) return Infinity;
    this.constant ??= new TapeRunner(stability[1]).call(
      settings.map((name) => this.settings[name]),
    )[0];
    const h = this.survey.surface.hessian.at(point[0], point[1]);
    const sharpest = (h[0] + h[3]) / 2 + length((h[0] - h[3]) / 2, h[1]);
    return sharpest > 0 ? this.constant / sharpest : Infinity;
  }

  /** Sets the rate against the limit where it first reaches it, up to a step. @param {number} last */
  againstLimit(last) {
    for (let index = 0; index <= last && this.rule.stability; index++) {
      const [rate, limit] = [this.rate(index), this.limitAt(this.at(index))];
      if (limit < rate * (1 + this.criteria.atLimit))
        return this.compare(rate, limit, this.say(index ? "at step" : "at start", { index }));
    }
    return "";
  }

  /** @type {(rate: number, limit: number, where: string) => string} */
  compare(rate, limit, where) {
    const { atLimit } = this.criteria;
    if (!(limit > 0 && limit < rate * (1 + atLimit))) return "";
    const digits = [3, 4, 5, 6, 7, 8, 9].find((d) => number(rate, d) !== number(limit, d)) ?? 3;
    return this.say(Math.abs(rate - limit) < atLimit * limit ? "at limit" : "above limit", {
      rate: number(rate, digits),
      limit: `${this.rule.stability?.[0]} = ${number(limit, digits)}`,
      where,
    });
  }

  get direct() {
    const travelled = this.strides.subarray(this.tail).reduce((sum, stride) => sum + stride, 0);
    return this.survey.distance(this.end, this.at(this.tail)) >= travelled / 2;
  }

  /** It bounces from side to side, while making more headway than it bounces. */
  get zigzag() {
    const [{ tail, last, survey }, { path }] = [this, this.run];
    if (last - tail < 4 || this.direct) return false;
    // The middles of two steps in a row are half as far apart as the points two steps apart.
    let travelled = 0;
    for (let i = 2 * tail; i < 2 * last - 2; i += 2)
      travelled +=
        length(
          (path[i + 4] - path[i]) / survey.size[0],
          (path[i + 5] - path[i + 1]) / survey.size[1],
        ) / 2;
    const [first, final] = [2 * tail, 2 * last - 2].map((i) =>
      [0, 1].map((k) => (path[i + k] + path[i + k + 2]) / 2),
    );
    const headway = survey.distance(final, first);
    return headway >= travelled / 2 && headway > 2 * most(this.strides.subarray(tail));
  }

  /** @returns {Outcome | undefined} */
  oscillating() {
    const { tail, last, criteria, survey } = this;
    if (last - tail < 4 || this.direct || this.zigzag) return;
    const half = tail + Math.floor((last - tail) / 2);
    const [early, late] = [this.strides.subarray(tail, half), this.strides.subarray(half)].map(
      (part) => most(part),
    );
    const swing = most(this.distances(this.middle(half), half));
    const bouncing =
      late > criteria.visibleSwing &&
      late > criteria.lastingBounce * early &&
      this.strides[last - 1] > criteria.lastBounce * late;
    if (swing < criteria.visibleSwing / 2 || (!bouncing && this.arrival())) return;

    const motion = this.say(this.noisy ? "jittering" : "oscillating");
    const [trend, middle] = [this.noisy ? "" : this.trend(), this.middle(tail)];
    const site = survey.siteNear(middle);
    if (!site?.kind || !this.isSoleCentre(site, middle, swing))
      return {
        kind: "oscillating",
        verdict: this.say("swings", { motion, trend, where: this.where }),
      };
    const text = this.say("swings around", { motion, trend, place: this.nameOf(site) });
    const rate = site.kink
      ? ""
      : this.compare(this.rate(last), this.limitAt(site.position), this.say("there"));
    return { kind: "oscillating", verdict: joined([text, sentence(rate)]) };
  }

  trend() {
    const strides = this.strides.subarray(Math.floor((this.last + 1) / 2));
    if (strides.length < 8) return "";
    const edge = (/** @type {number} */ i) =>
      i * Math.floor(strides.length / 4) + Math.min(i, strides.length % 4);
    const peaks = [0, 1, 2, 3].map((i) => most(strides.subarray(edge(i), edge(i + 1))));
    const { trend } = this.criteria;
    if (peaks.slice(1).every((peak, i) => peak > (1 + trend) * peaks[i]))
      return this.say("growing");
    return peaks.slice(1).every((peak, i) => peak < (1 - trend) * peaks[i])
      ? this.say("dying down")
      : "";
  }

  /** @type {(site: Site, middle: number[], swing: number) => boolean} */
  isSoleCentre({ position, kink }, middle, swing) {
    const { survey, criteria } = this;
    return (
      survey.beyond(position[0], position[1]) <= 0 &&
      survey.distance(position, middle) < swing * (kink ? criteria.offKink : criteria.offCentre) &&
      !survey.found.points.some((other) => {
        const apart = survey.distance(other.position, position);
        return apart > criteria.samePoint && apart < swing;
      })
    );
  }

  /** The site at which the run stays, and the step from which it does. */
  arrival() {
    const { survey, last, criteria } = this;
    const stayed = (/** @type {number} */ step, share = criteria.stayAtMinimum) =>
      last - step >= Math.max(1, share * last);
    const toEnd = this.distances(this.end);
    if (!stayed(this.since((t) => toEnd[t] <= 2 * criteria.mostNear))) return;
    const site = survey.siteNear(this.end);
    if (site?.kind) {
      const away = this.distances(site.position);
      const near = Math.min(
        Math.max(criteria.nearShare * most(away), criteria.leastNear),
        criteria.mostNear,
      );
      const step = this.since((t) => away[t] <= near);
      if (stayed(step, site.kind === "minimum" ? undefined : criteria.stayElsewhere))
        return { site, step };
    } else if (site && survey.distance(site.position, this.end) < 2 * criteria.mostNear)
      throw UNSURE;
    // It may be at a kink that nobody has marked.
    if (!survey.smooth && !(survey.searched && this.beyond(last) <= 0)) throw UNSURE;
  }

  /** @returns {Outcome | undefined} */
  arrived() {
    const { site, step = 0 } = this.arrival() ?? {};
    if (!site) return;
    const place = this.nameOf(site);
    const arrival = this.say(step ? "reached" : "stayed", { place, step });
    if (site.kind === "degenerate")
      return { kind: "plateau", verdict: this.say("inconclusive", { arrival }), step };
    if (site.kind !== "minimum")
      return { kind: site.kind, verdict: this.say("stalled", { place, step }), step };
    const overshoots = this.crossings(site.position) >= this.criteria.crossings;
    const lowest = !this.survey.hasLower(site);
    return { kind: "minimum", verdict: sentence(arrival), step, overshoots, lowest };
  }

  /** @param {ArrayLike<number>} minimum */
  crossings(minimum) {
    const [{ path }, x, y] = [this.run, minimum[0], minimum[1]];
    const [a, b, , c] = this.survey.surface.hessian.at(x, y).map((entry) => entry || 0);
    const angle = Math.atan2(2 * b, a - c) / 2;
    const [cos, sin, size] = [Math.cos(angle), Math.sin(angle), length(x, y)];
    const counts = [
      [cos, sin],
      [-sin, cos],
    ].map(([u, v]) => {
      let [side, count] = [0, 0];
      for (let i = 0; i < path.length && count < this.criteria.crossings; i += 2) {
        const along = u * (path[i] - x) + v * (path[i + 1] - y);
        if (Math.abs(along) <= this.criteria.leastCrossing * (length(path[i], path[i + 1]) + size))
          continue;
        if (side === -Math.sign(along)) count++;
        side = Math.sign(along);
      }
      return count;
    });
    return Math.max(...counts);
  }

  /** @param {Site} site */
  nameOf(site) {
    const place = this.survey.describe(site.position);
    if (site.onCurve) return this.say(`${site.kind} on curve`, { place });
    const local = site.kind === "minimum" && this.survey.hasLower(site, true);
    return this.say(local ? "local minimum" : site.kind, {
      place: site.kink ? this.say("at kink", { place }) : place,
    });
  }

  get where() {
    return this.beyond(this.last) > 0
      ? this.say("outside")
      : this.say("at place", { place: this.survey.describe(this.end) });
  }

  /** @returns {Outcome} */
  underWay() {
    const { survey, last, tail, end, criteria, strides } = this;
    const toEnd = this.distances(end);
    const step = this.since((t) => toEnd[t] < criteria.visibleSwing);
    const words = {
      place: survey.describe(end),
      where: this.where,
      slope: number(this.run.slope[last]),
    };
    if (step <= tail && this.isOnPlateau())
      return { kind: "plateau", verdict: this.say("on plateau", words), step };
    const slowed = step <= last + 1 - Math.ceil((last + 1 - tail) / 4) && this.brake();
    const refusal = strides[last - 1] === 0 && (this.rule.searches ? "no step found" : "zero step");
    if (slowed || refusal) {
      const cause = this.say(String(slowed || refusal));
      const name = most(toEnd) ? "at rest" : "never moved";
      return { kind: "plateau", verdict: this.say(name, { ...words, cause }), step };
    }
    const falling = this.fallingAway(this.since((t) => this.beyond(t) > 0));
    const text = this.say(this.zigzag ? "zigzag" : "moving", words);
    return { kind: "moving", verdict: joined([text, sentence(falling)]) };
  }

  isOnPlateau() {
    const { survey, criteria, end } = this;
    // Only Python tests whether a run rests on a kink.
    if (!survey.smooth) throw UNSURE;
    const sum = (/** @type {number[]} */ all) =>
      all.reduce((total, one) => total + Math.abs(one), 0);
    const tilt = sum(survey.gradient(end[0], end[1])) * criteria.plateauReach;
    const bend = (sum(survey.hessian(end[0], end[1])) * criteria.plateauReach ** 2) / 2;
    const unevenness = Math.min((tilt + bend) / criteria.levelLoss, tilt / criteria.levelSlope);
    const { relief } = survey.levels;
    if (unevenness > relief && unevenness <= RELIEF_DOUBT * relief) throw UNSURE;
    return unevenness <= relief;
  }

  /** Names what holds a run still on a slope, if something does. */
  brake() {
    const { criteria, strides, end } = this;
    if (this.rate(this.last) < criteria.decayedRate * this.run.lr * most(this.factors))
      return "decayed";
    const [, gx, gy] = this.survey.surface.gradient.at(end[0], end[1]);
    const held =
      gx * end[0] + gy * end[1] < 0 && strides[this.last - 1] < criteria.heldStep * most(strides);
    return this.settings.weight_decay && held ? "held" : "";
  }
}

/** @param {string} clause */
const sentence = (clause) => clause && tr("{clause:upper}.", { clause });

/** @type {(values: Float64Array, found?: number) => number} */
function most(values, found = -Infinity) {
  for (let i = 0; i < values.length; i++) found = Math.max(found, values[i]);
  return found;
}

/** @param {Float64Array} values */
const least = (values) => -most(values.map((value) => -value));
