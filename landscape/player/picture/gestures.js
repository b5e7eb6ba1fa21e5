// Pointer and keys on the picture: its handles, the 2D window and the 3D camera.

import { pointerOn } from "../dom.js";
import { tr } from "../language.js";
import { clamp, mix } from "../numbers.js";
import { inWindow } from "./cube.js";
import { noteDrag } from "./invitation.js";

/** @type {Record<string, Pair>} */
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, 1], ArrowDown: [0, -1] };

/** A wheel has no letting go, so it counts as let go when it has been still this long. */
const WHEEL_REST_MS = 300;

/** @returns {Handle} */
export const startHandle = () => ({
  name: tr("Start"),
  path: "start",
  at: ({ point }) => point,
  edits: (point) => ({ start: point }),
});

/**
 * @param {import("./picture.js").Picture} picture
 * @param {Editor} editor
 */
export function listen(picture, editor) {
  const { element, grips, panZoom } = picture;
  let wheelRest = 0;
  /** @type {Map<number, Pair>} */
  const fingers = new Map();
  /** @type {Handle | undefined} */
  let placing;
  let travelled = 0;
  /** From the pointer to the middle of the handle, so that taking hold of it moves nothing. */
  let offset = [0, 0];

  /** @type {(event: MouseEvent) => Pair} */
  const pixelOf = (event) => pointerOn(element, event);

  /** @type {(share: Pair) => number[]} the point, to the decimal place of about half a pixel */
  const pointAt = (share) =>
    [picture.grid.x, picture.grid.y].map(([low, high], axis) => {
      const decimals = clamp(Math.ceil(2.6 - Math.log10(high - low)), 0, 20);
      return clamp(Number((low + share[axis] * (high - low)).toFixed(decimals)), low, high);
    });

  /** @type {(handle: Handle, pixel: Pair, how: "preview" | "commit") => void} */
  const carry = (handle, pixel, how) => {
    const share = picture.view.pick(pixel);
    noteDrag();
    const edits = share ? handle.edits(pointAt(share), pixel, picture) : {};
    for (const [path, value] of Object.entries(edits)) editor[how](path, value);
  };

  element.addEventListener("pointerdown", (event) => {
    if (event.button > 1) return;
    const panning = event.shiftKey || event.button === 1;
    if (panning) event.preventDefault();
    const pixel = pixelOf(event);
    const grip = grips.find(({ element }) => element === event.target);
    const share = picture.view.pick(pixel);
    // A finger on the flat view may be scrolling the page, so it places the handle only by a tap.
    const onMap = !picture.view.eye && event.pointerType !== "touch" && !!share && inWindow(share);
    element.setPointerCapture(event.pointerId);
    fingers.set(event.pointerId, pixel);
    placing = grip?.handle ?? (onMap ? grips[0]?.handle : undefined);
    if (panning || fingers.size > 1) placing = undefined;
    travelled = panning || fingers.size > 1 ? Number.POSITIVE_INFINITY : 0;
    offset = grip?.pixel.map((part, axis) => part - pixel[axis]) ?? [0, 0];
    if (placing && !grip) carry(placing, pixel, "preview");
  });

  element.addEventListener("pointermove", (event) => {
    const [pixel, before] = [pixelOf(event), fingers.get(event.pointerId)];
    picture.marks.hover(before ? null : pixel, picture.view.frame);
    const free = !before && !grips.some(({ element }) => element === event.target);
    editor.stage?.pointAt(free ? picture.runners.at(pixel) : null);
    if (!before) return;
    const [right, down] = [pixel[0] - before[0], pixel[1] - before[1]];
    const other = [...fingers].find(([id]) => id !== event.pointerId)?.[1];
    fingers.set(event.pointerId, pixel);
    travelled += Math.hypot(right, down);
    if (placing) carry(placing, [pixel[0] + offset[0], pixel[1] + offset[1]], "preview");
    else {
      /** @param {Pair} at */
      const apart = (at) => (other && Math.hypot(at[0] - other[0], at[1] - other[1])) || 1;
      const factor = apart(pixel) / apart(before);
      const { eye, frame, pick } = picture.view;
      if (eye)
        picture.moveCamera((camera) => (other ? camera.zoom(factor) : camera.turn(right, down)));
      else if (other || (event.pointerType !== "touch" && travelled >= 4)) {
        // Two fingers hold the place between them, which moves half as far as either.
        const [held, share] = [mix(before, other ?? before, 0.5), other ? 0.5 : 1];
        /** @type {Pair} */
        const dragged = [(share * right) / frame.width, (-share * down) / frame.height];
        panZoom?.move(factor, pick(held) ?? undefined, dragged);
      }
    }
  });

  /** @param {PointerEvent} event */
  const release = (event) => {
    if (!fingers.delete(event.pointerId)) return;
    const share = picture.view.pick(pixelOf(event));
    if (placing || travelled >= 4) {
      if (!fingers.size) editor.release();
    } else if (event.type === "pointerup" && grips.length && share && inWindow(share)) {
      carry(grips[0].handle, pixelOf(event), "commit");
    }
    placing = undefined;
  };
  element.addEventListener("pointerup", release);
  element.addEventListener("pointercancel", release);
  element.addEventListener("pointerleave", () => {
    picture.marks.hover(null, picture.view.frame);
    editor.stage?.pointAt(null);
  });

  element.addEventListener(
    "wheel",
    (event) => {
      const { eye, pick } = picture.view;
      const share = eye ? null : pick(pixelOf(event));
      // In a course page, the wheel alone goes on scrolling that page.
      const { embedded, framed } = editor.shell.host;
      if ((embedded || framed || document.body.dataset.mode === "embed") && !event.ctrlKey) return;
      if (!eye && !(panZoom && editor.allows("window") && share && inWindow(share))) return;
      event.preventDefault();
      const turned = -clamp(event.deltaY * (event.deltaMode ? 33 : 1), -150, 150);
      if (!share) return picture.moveCamera((camera) => camera.zoom(Math.exp(turned / 900)));
      // A trackpad's pinch comes as a wheel with Ctrl, in small amounts.
      panZoom?.move(Math.exp(event.ctrlKey ? clamp(turned / 100, -0.3, 0.3) : turned / 500), share);
      clearTimeout(wheelRest);
      wheelRest = window.setTimeout(() => fingers.size || editor.release(), WHEEL_REST_MS);
    },
    { passive: false },
  );
  // One finger may scroll the page. Two are for the picture.
  element.addEventListener(
    "touchmove",
    (event) => event.touches.length > 1 && event.preventDefault(),
    {
      passive: false,
    },
  );

  for (const grip of grips) {
    grip.element.addEventListener("keydown", (event) => {
      const way = ARROWS[event.key];
      if (!way) return;
      event.preventDefault();
      noteDrag();
      const stride = event.shiftKey ? 0.05 : 0.005;
      const [u, v] = [picture.grid.x, picture.grid.y].map(
        ([low, high], axis) => (grip.point[axis] - low) / (high - low) + way[axis] * stride,
      );
      grip.point = pointAt([u, v]);
      // With no pixel, nothing snaps, so the keys can step off a critical point.
      const edits = grip.handle.edits(grip.point, [Number.NaN, Number.NaN], picture);
      for (const [path, value] of Object.entries(edits)) editor.commit(path, value);
    });
  }
}
