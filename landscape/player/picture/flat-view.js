const MARGIN = { left: 46, right: 8, top: 10, bottom: 41 };

/**
 * The contour view, as large as fits.
 * @param {Grid} grid
 * @param {Pair} size
 * @param {boolean} equal whether a unit is as long on both axes
 * @returns {View}
 */
export function flatView(grid, [across, down], equal) {
  const room = [across - MARGIN.left - MARGIN.right, down - MARGIN.top - MARGIN.bottom];
  const spans = [grid.x[1] - grid.x[0], grid.y[1] - grid.y[0]];
  const unit = Math.min(room[0] / spans[0], room[1] / spans[1]);
  const [width, height] = (equal ? spans.map((span) => span * unit) : room).map(Math.round);
  const x = MARGIN.left + Math.floor((room[0] - width) / 2);
  const y = MARGIN.top + Math.floor((room[1] - height) / 2);
  return {
    frame: { x, y, width, height },
    screen: (point) => [x + point[0] * width, y + (1 - point[1]) * height],
    pick: (pixel) => [(pixel[0] - x) / width, 1 - (pixel[1] - y) / height],
    hidden: () => false,
    eye: null,
  };
}
