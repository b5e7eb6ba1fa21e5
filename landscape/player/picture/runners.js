// The runs on the picture: a path, a ball and a label each.

import { tr } from "../language.js";
import { Balls } from "./balls.js";
import { around } from "./labels.js";
import { Overlaps } from "./overlaps.js";
import { Trail } from "./trails.js";

/** @type {(run: RunData, look: RunLook, over: boolean, inside: boolean) => string} */
export const ballText = (run, { label }, over, inside) =>
  label + (over ? ` · ${run.ending}` : inside ? "" : ` · ${tr("outside")}`);

export class Runners {
  /** @type {{run: RunData, look: RunLook, trail: Trail}[]} */
  all = [];
  balls = new Balls();
  /** @type {Overlaps | null} */
  overlaps = null;
  /** @type {Box[]} */
  bends = [];
  /** A colour to edge the paths with, where a map under them has colours of its own. */
  halo = "";

  /** @type {(result: Result, looks: RunLook[], view: View) => void} */
  lay({ runs, grid }, looks, view) {
    this.all = runs.map((run) => ({
      run,
      look: looks[run.index],
      // A diverged run goes on leaping across the window, which would paint over the others.
      trail: new Trail(
        run.path.subarray(0, 2 * ((run.divergedAt ?? run.loss.length) + 1)),
        (step) => run.loss[step],
        grid,
        view,
      ),
    }));
    const trails = this.all.map(({ trail }) => trail);
    this.overlaps = new Overlaps(trails.slice(0, 8), view.frame);
    this.bends = trails.flatMap((trail) => trail.bends()).map((pixel) => around(pixel, 6));
  }

  /** The index of the run whose ball, name or path is at a pixel. @param {Pair} pixel */
  at(pixel) {
    const label = this.balls.at(pixel);
    const found =
      this.all.find(({ look }) => look.label === label) ?? this.all[this.overlaps?.at(pixel) ?? -1];
    return found?.run.index ?? null;
  }

  /** With no `time`, the whole of each, thinly. @type {(pen: CanvasRenderingContext2D, show: Shown, time?: number) => void} */
  drawPaths(pen, { pointed, theme }, time) {
    const [until, width] = [
      time ?? Number.POSITIVE_INFINITY,
      (time === undefined ? 1.6 : 2.2) + Number(theme.hall) / 2,
    ];
    const widening = Math.min(3, 14 / this.all.length) * (time === undefined ? 0.8 : 1);
    const front = this.all.filter(({ run }) => run.index === pointed);
    pen.save();
    for (const { run, look, trail } of [...this.all.filter((one) => one !== front[0]), ...front]) {
      const forward = run.index === pointed;
      pen.globalAlpha = front.length && !forward ? 0.18 : 1;
      if (this.halo) {
        Object.assign(pen, { strokeStyle: this.halo, lineWidth: width + 2.5 });
        trail.stroke(pen, until);
      }
      pen.strokeStyle = pen.fillStyle = look.color;
      pen.lineWidth = width + Number(forward);
      pen.setLineDash(look.dash);
      trail.stroke(pen, until, front.length ? 0 : widening);
      if (time !== undefined) trail.dot(pen, time, width / 2 + 1.3);
    }
    pen.restore();
  }

  /** @type {(pen: CanvasRenderingContext2D, show: Shown, time: number, frame: Box, avoid: Box[]) => void} */
  drawBalls(pen, { pointed, theme }, time, frame, avoid) {
    const balls = this.all.map(({ run, look, trail }) => {
      const over = time >= (run.divergedAt ?? Number.POSITIVE_INFINITY);
      const { pixel, inside, hidden } = trail.at(time);
      const faint = pointed !== null && pointed !== run.index;
      return {
        look,
        pixel,
        hidden,
        faint,
        text: ballText(run, look, over, inside),
        real: inside && !over,
      };
    });
    this.balls.draw(pen, balls, frame, [...avoid, ...this.bends], theme);
  }
}
