// The runs' balls, each with its name.

import { textOn } from "../theme.js";
import { apart, around, findRoom } from "./labels.js";

const RADIUS = 7.5;
const FAINT = 0.2;

/**
 * A ball that is not `real` is hollow: the run itself is outside the window, or over.
 * @typedef {{look: RunLook, text: string, pixel: Pair, real: boolean, hidden?: boolean, faint: boolean}} Ball
 */

export class Balls {
  /** The slot that each label had in the last frame. @type {Map<string, number>} */
  slots = new Map();
  /** @type {{look: RunLook, pixel: Pair, radius: number, box: Box}[]} */
  drawn = [];

  /** @type {(pen: CanvasRenderingContext2D, all: Ball[], frame: Box, avoid: Box[], theme: Theme, size?: number) => void} */
  draw(pen, all, frame, avoid, theme, size = RADIUS) {
    // A ball under others is larger, and shows as a ring around them.
    const balls = all.map((ball, i) => {
      const over = all.slice(i + 1).filter(({ pixel }) => apart(pixel, ball.pixel) < 5);
      return { ...ball, radius: size + Math.min(2.8, 12 / all.length) * over.length };
    });
    const taken = [...avoid, ...balls.map(({ pixel, radius }) => around(pixel, radius))];
    pen.font = `600 ${Math.max(theme.small, 13)}px ${theme.font}`;
    Object.assign(pen, { textAlign: "center", textBaseline: "middle", lineWidth: 1 });
    const tags = balls.map((ball) => {
      const { look, text, pixel } = ball;
      const gaps = [6, 16, 30, 48, 72].map((gap) => gap + size);
      const width = pen.measureText(text).width + 12;
      const { box, slot } = findRoom(
        pixel,
        [width, 18],
        gaps,
        taken,
        frame,
        this.slots.get(look.label),
      );
      this.slots.set(look.label, slot);
      taken.push(box);
      return { ...ball, box };
    });
    this.drawn = tags;

    for (const { look, pixel, box, faint } of tags) {
      Object.assign(pen, { strokeStyle: look.color, globalAlpha: faint ? FAINT : 1 });
      pen.stroke(new Path2D(`M${pixel.join(" ")}L${box.x + box.width / 2} ${box.y + 9}`));
    }
    for (const { look, text, box, faint } of tags) {
      Object.assign(pen, { fillStyle: look.color, globalAlpha: faint ? FAINT : 1 });
      pen.beginPath();
      pen.roundRect(box.x, box.y, box.width, box.height, 9);
      pen.fill();
      pen.fillStyle = textOn(look.color);
      pen.fillText(text, box.x + box.width / 2, box.y + 9.5);
    }
    const lastOnTop = tags.toSorted((a, b) => Number(b.faint) - Number(a.faint));
    for (const { look, pixel, radius, real, hidden, faint } of lastOnTop) {
      pen.globalAlpha = faint ? FAINT : hidden ? 0.45 : 1;
      pen.fillStyle = real ? look.color : theme.paper;
      pen.strokeStyle = real ? theme.paper : look.color;
      pen.lineWidth = real ? 0.9 : 2.5;
      pen.beginPath();
      pen.arc(...pixel, real ? radius : radius - 1.5, 0, 2 * Math.PI);
      pen.fill();
      pen.stroke();
    }
    pen.globalAlpha = 1;
  }

  /** The label of the run whose ball or name is at a pixel. @param {Pair} at */
  at(at) {
    return this.drawn.findLast(
      ({ pixel, radius, box: { x, y, width, height } }) =>
        apart(pixel, at) < radius ||
        (at[0] > x && at[0] < x + width && at[1] > y && at[1] < y + height),
    )?.look.label;
  }
}
