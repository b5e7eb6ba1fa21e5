// Panning, zooming and fitting the window of a surface that the player can sample for itself.
import { clamp, significant } from "../numbers.js";

/** The window's width, in home windows, stays between these. */
const [CLOSEST, FARTHEST] = [1e-4, 100];
const WIDEST = 1e6;

export class PanZoom {
  /**
   * @param {Editor} editor
   * @param {() => Bounds} home the window before any panning or zooming
   */
  constructor(editor, home) {
    this.editor = editor;
    this.home = home;
  }

  get bounds() {
    return this.editor.scene().window ?? this.home();
  }

  get moved() {
    return String(this.bounds) !== String(this.home());
  }

  /**
   * Magnifies about a place in the window, and then drags the surface. The caller releases.
   * @param {number} factor
   * @param {number[]} about as shares of the window, like `dragged`
   * @param {number[]} dragged
   */
  move(factor, about = [0.5, 0.5], dragged = [0, 0]) {
    const [bounds, home] = [this.bounds, this.home()];
    const width = (bounds[1] - bounds[0]) / (home[1] - home[0]);
    const growth =
      clamp(width / factor, Math.min(CLOSEST, width), Math.max(FARTHEST, width)) / width;
    this.#preview(
      [0, 1].flatMap((axis) => {
        const [low, span] = [bounds[2 * axis], bounds[2 * axis + 1] - bounds[2 * axis]];
        const from = low + span * (about[axis] - growth * (about[axis] + dragged[axis]));
        return [from, from + growth * span];
      }),
    );
  }

  /** Takes in the start, each path until it diverges, and the lowest minimum. @param {Result} result */
  fit({ runs, point, lowest, anatomy }) {
    const paths = runs.map(({ path, divergedAt }) =>
      path.subarray(0, 2 * (divergedAt ?? Infinity)),
    );
    const ends = [Infinity, -Infinity, Infinity, -Infinity];
    for (const pairs of [
      ...paths,
      ...[point, lowest, anatomy?.step].map((at) => at?.slice(0, 2)),
    ]) {
      pairs?.forEach((value, i) => {
        const at = 2 * (i % 2);
        [ends[at], ends[at + 1]] = [Math.min(ends[at], value), Math.max(ends[at + 1], value)];
      });
    }
    // The window keeps its shape, so that the picture keeps its size.
    const home = this.home();
    const spans = [home[1] - home[0], home[3] - home[2]];
    const needed = Math.max((ends[1] - ends[0]) / spans[0], (ends[3] - ends[2]) / spans[1]);
    const half = Math.max(0.6 * needed, 0.02);
    const middles = [(ends[0] + ends[1]) / 2, (ends[2] + ends[3]) / 2];
    this.#preview(middles.flatMap((at, i) => [at - half * spans[i], at + half * spans[i]]));
    this.editor.release();
  }

  reset() {
    const [{ formula, start, probe }, home] = [this.editor.scene(), this.home()];
    const inside = [start, probe ?? start].every((point) =>
      point.every((value, i) => value >= home[2 * i] && value <= home[2 * i + 1]),
    );
    // With no window, a scene must have its start in the surface's own.
    this.editor.commit("window", formula || !inside ? home : null);
  }

  /** @param {number[]} bounds */
  #preview(bounds) {
    const tidy = bounds.map((value, i) => {
      const unit = 10 ** Math.floor(Math.log10(Math.abs(bounds[i] - bounds[i ^ 1])) - 4);
      return clamp(significant(Math.round(value / unit) * unit, 12), -WIDEST, WIDEST);
    });
    if (![0, 2].every((i) => tidy[i + 1] - tidy[i] > 2e-6 * Math.max(1, Math.abs(tidy[i])))) return;
    const { formula, home } = this.editor.scene();
    if (formula && !home) this.editor.preview("home", this.home());
    this.editor.preview("window", tidy);
  }
}
