// Finds room for labels.

/** @type {(a: Box, b: Box) => number} */
const overlap = (a, b) =>
  Math.max(0, Math.min(a.x + a.width, b.x + b.width) - Math.max(a.x, b.x)) *
  Math.max(0, Math.min(a.y + a.height, b.y + b.height) - Math.max(a.y, b.y));

/** @type {(a: Pair, b: Pair) => number} */
export const apart = (a, b) => Math.hypot(a[0] - b[0], a[1] - b[1]);

/** @type {(centre: Pair, radius: number) => Box} */
export const around = ([x, y], radius) => ({
  x: x - radius,
  y: y - radius,
  width: 2 * radius,
  height: 2 * radius,
});

const SIDES = [
  [1, 0],
  [-1, 0],
  [0, -1],
  [0, 1],
  [1, -1],
  [-1, -1],
  [1, 1],
  [-1, 1],
];

/**
 * The first free slot beside a point, or failing that the least crowded.
 * @param {Pair} point
 * @param {Pair} size
 * @param {number[]} gaps distances from the point to try, nearest first
 * @param {Box[]} taken
 * @param {Box} frame
 * @param {number} [previous] a slot to keep while it is free, so that the label does not hop
 */
export function findRoom([x, y], [width, height], gaps, taken, frame, previous) {
  const slots = gaps
    .flatMap((gap) => SIDES.map(([across, down]) => [across, down, gap / Math.hypot(across, down)]))
    .map(([across, down, gap], slot) => {
      const left = x + across * gap + ((across - 1) * width) / 2;
      const box = { x: left, y: y + down * gap + ((down - 1) * height) / 2, width, height };
      const outside = width * height - overlap(box, frame);
      const crowding = taken.reduce((sum, other) => sum + overlap(box, other), 4 * outside);
      return { box, slot, crowding, free: crowding < 1 };
    });
  const best =
    slots.find(({ free }) => free) ?? slots.reduce((a, b) => (b.crowding < a.crowding ? b : a));
  const kept = slots[previous ?? -1];
  const ring = (/** @type {number} */ slot) => Math.floor(slot / SIDES.length);
  return kept?.free && ring(kept.slot) <= ring(best.slot) ? kept : best;
}
