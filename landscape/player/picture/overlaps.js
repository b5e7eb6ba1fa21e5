// Where paths lie on each other. There the lower ones are drawn wider, so that each still shows.

/** In pixels. */
const CELL = 3;
/** Paths that share less than this merely cross. */
const SHORTEST_STRETCH = 24;
const MOST_PIECES = 600;

/** Which of up to eight trails pass through each part of the picture. */
export class Overlaps {
  /** @param {import("./trails.js").Trail[]} trails @param {Box} frame */
  constructor(trails, { x, y, width, height }) {
    this.columns = Math.ceil((x + width) / CELL) + 2;
    this.cells = new Uint8Array(this.columns * (Math.ceil((y + height) / CELL) + 2));
    trails.forEach(({ pieces }, order) => {
      for (const { from, to } of pieces.slice(0, MOST_PIECES)) {
        const [across, down] = [to[0] - from[0], to[1] - from[1]];
        const count = Math.min(Math.ceil(Math.hypot(across, down) / CELL), 500) || 1;
        for (let i = 0; i <= count; i++) {
          // The four cells nearest to the point.
          const at = this.#cell(
            from[0] + (across * i) / count - CELL / 2,
            from[1] + (down * i) / count - CELL / 2,
          );
          this.cells[at] |= 1 << order;
          this.cells[at + 1] |= 1 << order;
          this.cells[at + this.columns] |= 1 << order;
          this.cells[at + this.columns + 1] |= 1 << order;
        }
      }
    });
    for (const [order, { pieces }] of trails.entries()) {
      for (let later = order + 1; later < trails.length; later++) this.#bury(pieces, 1 << later);
    }
  }

  /** @type {(x: number, y: number) => number} */
  #cell(x, y) {
    return Math.floor(y / CELL) * this.columns + Math.floor(x / CELL);
  }

  /** Counts one more trail on top of each piece that lies under it. @type {(pieces: import("./trails.js").Piece[], bit: number) => void} */
  #bury(pieces, bit) {
    let [first, length] = [0, 0];
    for (let i = 0; i <= Math.min(pieces.length, MOST_PIECES); i++) {
      const { from, to } = (i < MOST_PIECES && pieces[i]) || {};
      const under = (/** @type {number} */ share) =>
        from &&
        to &&
        bit &
          this.cells[
            this.#cell(from[0] + share * (to[0] - from[0]), from[1] + share * (to[1] - from[1]))
          ];
      if (from && to && under(0.1) && under(0.5) && under(0.9)) {
        length += Math.hypot(to[0] - from[0], to[1] - from[1]);
        continue;
      }
      for (; length >= SHORTEST_STRETCH && first < i; first++) pieces[first].under++;
      [first, length] = [i + 1, 0];
    }
  }

  /** The uppermost trail at a pixel, or −1. @param {Pair} pixel */
  at([x, y]) {
    return x > 0 && x < this.columns * CELL
      ? 31 - Math.clz32(this.cells[this.#cell(x, y)] ?? 0)
      : -1;
  }
}
