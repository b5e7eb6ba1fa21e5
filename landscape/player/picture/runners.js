// The runs on the picture: a path, a ball and a label each.

import { tr } from "../language.js";
import { textOn } from "../theme.js";
import { around, findRoom } from "./labels.js";
import { Trail } from "./trails.js";

const BALL = 7.5;

export class Runners {
  /** @type {{run: RunData, look: RunLook, trail: Trail, width: number}[]} */
  all = [];
  /** The slot that each label had in the last frame. @type {Map<string, number>} */
  slots = new Map();
  /** A colour to edge the paths with, where a map under them has colours of its own. */
  halo = "";

  /** @type {(result: Result, looks: RunLook[], view: View) => void} */
  lay({ runs, grid }, looks, view) {
    this.all = runs.map((run, order) => ({
      run,
      look: looks[run.index],
      // A diverged run goes on leaping across the window, which would paint over the others.
      trail: new Trail(
        run.path.subarray(0, 2 * ((run.divergedAt ?? run.loss.length) + 1)),
        (step) => run.loss[step],
        grid,
        view,
      ),
      // Earlier paths are wider, so that one lying under another still shows at its edges.
      width: 2 + Math.min(0.6, 2.4 / runs.length) * (runs.length - 1 - order),
    }));
  }

  /** @type {(pen: CanvasRenderingContext2D, time: number, alpha: number) => void} */
  drawPaths(pen, time, alpha) {
    pen.save();
    pen.globalAlpha = alpha;
    for (const { look, trail, width } of this.all) {
      if (this.halo) {
        pen.strokeStyle = this.halo;
        pen.lineWidth = width + 2.5;
        trail.stroke(pen, time);
      }
      pen.strokeStyle = pen.fillStyle = look.color;
      pen.lineWidth = alpha < 1 ? 1.6 : width;
      pen.setLineDash(look.dash);
      trail.stroke(pen, time);
      if (alpha === 1) trail.dot(pen, time, width / 2 + 1.3);
    }
    pen.restore();
  }

  /** @type {(pen: CanvasRenderingContext2D, time: number, frame: Box, avoid: Box[], theme: Theme) => void} */
  drawBalls(pen, time, frame, avoid, theme) {
    const balls = this.all.map((runner) => {
      const over = time >= (runner.run.divergedAt ?? Number.POSITIVE_INFINITY);
      return { ...runner, ...runner.trail.at(time), over };
    });
    const taken = [...avoid, ...balls.map(({ pixel }) => around(pixel, BALL))];
    pen.font = `600 13px ${theme.font}`;
    pen.textAlign = "center";
    pen.textBaseline = "middle";
    const tags = balls.map(({ run, look, pixel, inside, over }) => {
      const text = look.label + (over ? ` · ${run.ending}` : inside ? "" : ` · ${tr("outside")}`);
      const size = /** @type {Pair} */ ([pen.measureText(text).width + 12, 18]);
      const room = findRoom(
        pixel,
        size,
        [13, 32, 54, 78],
        taken,
        frame,
        this.slots.get(look.label),
      );
      this.slots.set(look.label, room.slot);
      taken.push(room.box);
      return { text, color: look.color, pixel, ...room.box };
    });

    pen.lineWidth = 1;
    for (const { color, pixel, x, y, width, height } of tags) {
      pen.strokeStyle = color;
      pen.stroke(new Path2D(`M${pixel.join(" ")}L${x + width / 2} ${y + height / 2}`));
    }
    for (const { text, color, x, y, width, height } of tags) {
      pen.fillStyle = color;
      pen.beginPath();
      pen.roundRect(x, y, width, height, 9);
      pen.fill();
      pen.fillStyle = textOn(color);
      pen.fillText(text, x + width / 2, y + height / 2 + 0.5);
    }
    for (const { look, pixel, inside, hidden, over } of balls) {
      // A hollow ball is a stand-in: the run itself is outside the window, or over.
      const real = inside && !over;
      pen.globalAlpha = hidden ? 0.45 : 1;
      pen.fillStyle = real ? look.color : theme.paper;
      pen.strokeStyle = real ? theme.paper : look.color;
      pen.lineWidth = real ? 1.5 : 2.5;
      pen.beginPath();
      pen.arc(...pixel, real ? BALL : BALL - 1.5, 0, 2 * Math.PI);
      pen.fill();
      pen.stroke();
    }
    pen.globalAlpha = 1;
  }
}
