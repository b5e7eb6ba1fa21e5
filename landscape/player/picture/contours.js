/**
 * Finds contour lines by marching squares, and reports each straight piece of them.
 * @param {Float64Array} levels a square grid by rows, on a scale from 0 to 1, with NaN for gaps
 * @param {number} bands there is a line between each two of them
 * @param {(u: number, v: number, s: number, t: number, level: number) => void} piece gets both ends,
 *   as shares of the grid's side
 */
export function findContours(levels, bands, piece) {
  const side = Math.sqrt(levels.length);
  const [corners, ends] = [new Float64Array(4), new Float64Array(8)];
  const [across, up] = [
    [0, 1, 1, 0],
    [0, 0, 1, 1],
  ];
  for (let row = 0; row < side - 1; row++) {
    for (let column = 0; column < side - 1; column++) {
      for (let k = 0; k < 4; k++)
        corners[k] = bands * levels[(row + up[k]) * side + column + across[k]];
      const low = Math.min(corners[0], corners[1], corners[2], corners[3]);
      const high = Math.min(Math.max(corners[0], corners[1], corners[2], corners[3]), bands - 1);
      for (let line = Math.max(Math.floor(low) + 1, 1); line <= high; line++) {
        let count = 0;
        for (let k = 0; k < 4; k++) {
          const next = (k + 1) % 4;
          if (corners[k] < line === corners[next] < line) continue;
          const share = (line - corners[k]) / (corners[next] - corners[k]);
          ends[count++] = (column + across[k] + share * (across[next] - across[k])) / (side - 1);
          ends[count++] = (row + up[k] + share * (up[next] - up[k])) / (side - 1);
        }
        for (let i = 0; i < count; i += 4)
          piece(ends[i], ends[i + 1], ends[i + 2], ends[i + 3], line / bands);
      }
    }
  }
}
