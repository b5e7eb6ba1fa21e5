"""Draws a payload's surface with Matplotlib, from above or in relief, with all that lies on it."""

from collections.abc import Sequence
from functools import partial
from typing import Any, cast

import numpy as np
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.figure import SubFigure
from mpl_toolkits.mplot3d.proj3d import proj_transform

from landscape.export.pictures.charts import RULE, TEXT, TICKS, cell_colors, paint_cells, stroke
from landscape.export.pictures.labels import Labels
from landscape.figures.layers import Overlay
from landscape.figures.panels import BLUE, INK, MUTED, ORANGE, PURPLE, RunStyle
from landscape.figures.scales import BANDS
from landscape.runtime.arrays import Floats
from landscape.text.catalogues import translate
from landscape.text.messages import joined, tr
from landscape.text.numbers import number
from landscape.views.payload import GridData, MarkedPoint, Payload, RunData
from landscape.views.state import PICTURE

SHADES = LinearSegmentedColormap.from_list("ground", ["#b2c7de", "#fafcfe"])
CONTOUR = "#93aac4"
SHAPES = {"minimum": "o", "saddle": "D", "maximum": "^", "degenerate": "s"}
KINDS = "saddle", "degenerate", "minimum", "maximum"
"""In the order in which they get room for their labels."""
MAP_OPACITY = 0.78
LONGEST_ARROW = 55
"""In points."""
LABEL_BOX = {"boxstyle": "round,pad=0.15", "fc": "white", "ec": "none", "alpha": 0.8}
OVERLAYS: dict[str, dict[str, Any]] = {
    "concave": {"color": PURPLE.colors[0], "linestyle": "", "marker": ".", "ms": 1.5},
    "concave-edge": stroke(PURPLE, 0.5),
    "stable": stroke(INK.dashed),
    "unstable": stroke(INK, 0.6),
    "centre": {"color": INK.colors[0], "marker": "+", "ms": 16},
    "cut": stroke(BLUE),
    "batch": stroke(ORANGE, 0.5),
    "swarm": {"color": ORANGE.colors[0], "linestyle": "", "marker": "o", "ms": 3},
    "taylor-2d": stroke(ORANGE, 0.5),
    "taylor-3d": stroke(ORANGE, 0.4),
}


def marker_styles(point: MarkedPoint) -> list[dict[str, Any]]:
    """Returns a shape for the point's kind, and a dot to go within it if it lies on a kink."""
    ink = {"color": INK.colors[0], "zorder": 4}
    fill = INK.colors[0] if point.kind == "saddle" else "white"
    shape = ink | {"marker": SHAPES[point.kind], "mfc": fill, "ms": 7}
    return [shape, ink | {"marker": "o", "ms": 1.5}] if point.kink else [shape]


def run_label(look: RunStyle) -> dict[str, Any]:
    box = {"boxstyle": "round,pad=0.25", "fc": look.colors[0], "ec": "none"}
    return {"color": "white", "fontweight": "bold", "bbox": box, "zorder": 7}


class SurfacePicture:
    def __init__(
        self,
        place: SubFigure,
        payload: Payload,
        grid: GridData,
        looks: Sequence[RunStyle],
        language: str,
    ) -> None:
        self.say = partial(translate, language=language)
        self.payload, self.grid, self.looks = payload, grid, looks
        self.scene = cast(Any, payload.scene)
        self.solid, equal = self.scene.view == "3d", self.scene.equal_axes
        self.ax: Any = place.add_subplot(
            **{"projection": "3d", "computed_zorder": False} if self.solid else {}
        )
        self.ax.set(xlim=grid.x, ylim=grid.y)
        self.ax.tick_params(color=RULE)
        (self._relief if self.solid else self._contours)(equal)
        notes = [tr("Axis scales are not equal.")] * (not equal)
        notes += [tr("Height is the loss.")] * self.solid
        notes += [tr("Heights are on a log scale.")] * (self.solid and grid.compressed)
        self.ax.set_title(
            self.say(joined(*notes)), loc="right", fontsize=TEXT, color=MUTED.colors[0]
        )
        for overlay in [*grid.overlays, *(payload.anatomy.overlays if payload.anatomy else ())]:
            self._overlay(overlay)
        self.labels = Labels(self.ax)
        self._mark()
        for run in payload.runs:
            if len(run.path):
                ahead = stroke(looks[run.index], 0.6) | {"alpha": 0.3}
                self.plot(np.column_stack([run.path, run.loss]), **ahead)

    def _axes(self, count: int) -> list[Floats]:
        return [np.linspace(low, high, count) for low, high in (self.grid.x, self.grid.y)]

    def _contours(self, equal: bool) -> None:
        places = self.grid.shade(self.grid.losses if self.grid.fine is None else self.grid.fine)
        x, y = self._axes(len(places))
        levels, ax = np.arange(BANDS + 1) / BANDS, self.ax
        filled = ax.contourf(x, y, places.clip(0, 1), levels, cmap=SHADES)
        ax.contour(x, y, places, levels[1:-1], colors=CONTOUR, linewidths=0.5)
        ax.set(aspect="equal" if equal else "auto", facecolor="#e3d5c0")
        ax.set(xlabel=self.grid.axes[0], ylabel=self.grid.axes[1])
        for side in (ax.xaxis, ax.yaxis):
            side.set_major_formatter(TICKS)
        ax.spines[:].set_color(RULE)
        if self.payload.map and self.payload.map.cells:
            return paint_cells(ax, self.payload.map.cells, 0, alpha=MAP_OPACITY, zorder=1.5)
        bar = ax.figure.colorbar(filled, cax=ax.inset_axes((1.02, 0, 0.025, 0.4)))
        bar.set_ticks(
            *[[tick[0] for tick in self.grid.ticks]],
            labels=[t[1] for t in self.grid.ticks],
        )
        bar.outline.set_visible(False)
        bar.ax.set_title(self.say(tr("loss")), fontsize=TEXT, loc="left")
        bar.ax.tick_params(length=0)
        return None

    def _relief(self, equal: bool) -> None:
        grid, ax = self.grid, self.ax
        x, y = np.meshgrid(*self._axes(len(grid.losses)))
        shade = np.nan_to_num(grid.shade(grid.losses)).clip(0, 1)
        colors = SHADES(np.floor(shade * BANDS) / BANDS) * [0.9, 0.92, 0.95, 1]
        if self.payload.map and (cells := self.payload.map.cells):
            nearest = np.linspace(0, cells.rows - 1, len(grid.losses)).round().astype(int)
            over = cell_colors(cells, 0)[np.ix_(nearest, nearest)]
            colors[..., :3] += MAP_OPACITY * over[..., 3:] * (over - colors)[..., :3]
        heights = grid.height(grid.losses)
        ax.plot_surface(x, y, heights, facecolors=colors, rcount=81, ccount=81, shade=False, lw=0.2)
        azimuth, elevation, distance = self.scene.camera or PICTURE.camera
        spans = np.ptp([grid.x, grid.y], axis=1) if equal else np.ones(2)
        # Any nearer, and the axes would lie over the words.
        ax.set_box_aspect(
            (*spans / spans.max(), 0.48), zoom=2.33 / max(distance, PICTURE.camera[2])
        )
        ax.set(zlim=(0, 1))
        ax.set_zticks(*zip(*grid.height.ticks(), strict=True))
        ax.view_init(*np.degrees([elevation, azimuth]))
        for side in (ax.xaxis, ax.yaxis, ax.zaxis):
            side.set_pane_color("white")

    def plot(self, points: Floats, **style: Any) -> None:
        """Plots rows of x, y and loss.

        In 3D nothing clips a line, so it is cut off at the window.
        """
        x, y, loss = np.reshape(points, (-1, 3)).T
        if not self.solid:
            return self.ax.plot(x.clip(-1e12, 1e12), y.clip(-1e12, 1e12), **style)
        return self.ax.plot(
            np.where(self._inside(x, y), x, np.nan), y, self.grid.height(loss), **style
        )

    def _inside(self, x: Any, y: Any) -> Any:
        (left, right), (bottom, top) = self.grid.x, self.grid.y
        return (left <= x) & (x <= right) & (bottom <= y) & (y <= top)

    def _flat(self, point: Floats) -> Any:
        if not self.solid:
            return point[:2]
        return proj_transform(*point[:2], self.grid.height(point[2:])[0], self.ax.get_proj())[:2]

    def _on_paper(self, point: Floats, move: Floats) -> Floats:
        """Converts a move from a place on the surface to points on the paper.

        It projects a tiny copy of the move, which keeps its direction in perspective.
        """
        shrink = 1e-4 * np.ptp(self.grid.x) / (np.hypot(*move) or 1)
        ends = [self._flat(point), self._flat(point + np.append(shrink * move, 0))]
        tail, tip = self.ax.transData.transform(ends)
        return (tip - tail) / shrink * 72 / self.ax.figure.dpi

    def _arrow(self, point: Floats, tail: Floats, tip: Floats, color: str, width: float) -> None:
        """Draws an arrow, whose ends are given in points on the paper from `point`."""
        ax, scale = self.ax, self.ax.figure.dpi / 72
        ends = ax.transData.transform(self._flat(point)) + scale * np.array([tail, tip])
        start, end = map(tuple, ax.transData.inverted().transform(ends))
        style = {"arrowstyle": "-|>", "color": color, "lw": width, "shrinkA": 0, "shrinkB": 0}
        style["mutation_scale"] = 5 + 2 * width
        self.labels.avoid(np.linspace(start, end, 4)[1:] if np.hypot(*tip) > 25 else ())
        ax.annotate("", end, start, arrowprops=style, zorder=5.5, annotation_clip=False)

    def _eigenvectors(self) -> None:
        """Draws arrows out of a point where the loss curves down, and in where it curves up."""
        points = self.grid.points if len(self.grid.points) <= PICTURE.crowd else ()
        for point in (one for one in points if one.kind == "saddle" or self.payload.anatomy):
            at = np.array([*point.position, point.loss])
            for value, vector in zip(point.eigenvalues, point.eigenvectors.T, strict=True):
                way = self._on_paper(at, vector)
                for unit in np.outer([1, -1], way / np.hypot(*way)) if value else ():
                    if value < 0:
                        self._arrow(at, 5 * unit, 22 * unit, INK.colors[0], 1.6)
                    else:
                        self._arrow(at, 20 * unit, 8 * unit, MUTED.colors[0], 1)

    def _update_arrows(self, run: RunData, step: int) -> None:
        """Draws the three parts of a step, magnified as a key says."""
        at, factors = np.array([*run.path[step], run.loss[step]]), self.payload.factors
        rate = run.lr * (1 if factors is None else factors[step])
        moves = [(tr("step taken"), run.inner["step"][step], self.looks[run.index], 2.8)]
        if "carried" in run.inner:
            moves.append((tr("momentum"), run.inner["carried"][step], MUTED, 1.8))
        moves.append(("−η g", -rate * run.inner["gradient"][step], INK, 1.1))
        arrows = np.array([self._on_paper(at, move) for _, move, *_ in moves])
        lengths = np.hypot(*arrows.T)
        if not (1e-6 < lengths.max() < np.inf and self._inside(*at[:2])):
            return
        zooms = np.full(len(moves), LONGEST_ARROW / (lengths[:-1].max() or lengths[-1]))
        # An adaptive rule's step can be thousands of times −ηg, or a thousandth of it.
        if lengths[-1] and not 9 < zooms[-1] * lengths[-1] < 2 * LONGEST_ARROW:
            zooms[-1] = 0.6 * LONGEST_ARROW / lengths[-1]
        for i, (name, _, look, width) in enumerate(moves):
            zoom = float(f"{zooms[i]:.1g}")
            if zoom * lengths[i] > 2:
                self._arrow(at, np.zeros(2), zoom * arrows[i], look.colors[0], width)
            text, place = (
                f"→ {self.say(name)} ×{number(zoom)}",
                (4, 12 * i + (-34 if self.solid else 8)),
            )
            style = {"color": look.colors[0], "bbox": LABEL_BOX, "zorder": 7}
            self.ax.annotate(
                text, (0, self.solid), place, "axes fraction", "offset points", **style
            )

    def _overlay(self, overlay: Overlay) -> None:
        style, points = overlay.style, overlay.points
        if style == "field" and not self.solid:
            tails, ways = points[:, 0], points[:, 1] - points[:, 0]
            ways /= np.linalg.norm(ways, axis=1, keepdims=True)
            self.ax.quiver(
                *tails.T[:2], *ways.T[:2], angles="xy", pivot="mid", color=CONTOUR, scale=40
            )
        elif style in OVERLAYS and not style.endswith("2d" if self.solid else "3d"):
            self.plot(points, **OVERLAYS[style])

    def _mark(self) -> None:
        ink, points = INK.colors[0], self.grid.points
        for curve in self.grid.curves:
            rows = np.column_stack([curve.positions, np.full(len(curve.positions), curve.loss)])
            self.plot(rows, color=ink, linewidth=3)
            self.plot(rows, color="white", linewidth=1.4)
        for point in points:
            at = np.array([*point.position, point.loss])
            for style in marker_styles(point):
                self.plot(at, **style)

    def _name_points(self) -> None:
        """Labels the points that player/picture/marks.js does, with the same words."""
        points = sorted(self.grid.points, key=lambda one: (KINDS.index(one.kind), one.loss))
        few = len(points) <= PICTURE.few_points
        crowd = len(points) > (PICTURE.crowd_in_3d if self.solid else PICTURE.crowd)
        for i, point in enumerate(points):
            if crowd and i and points[i - 1].kind == point.kind:
                continue
            name = point.name * (few or crowd or point.kink)
            spectrum = f"λ = {point.spectrum}" * (self.scene.eigenvalues and not point.kink)
            if text := "\n".join(filter(None, [name, spectrum])):
                style: Any = {"bbox": LABEL_BOX, "zorder": 6.5, "optional": not (few or crowd)}
                self.labels.add(
                    ("point", i), text, self._place_of(point), 19 if few else 9, **style
                )

    def _place_of(self, point: MarkedPoint) -> Any:
        return self._flat(np.array([*point.position, point.loss]))

    def _name_axes(self) -> None:
        """Names the level axes in 3D. Matplotlib may put their names outside the picture."""
        for name, middle in zip(self.grid.axes, np.eye(2, dtype=bool), strict=True):
            ends = np.array([self.grid.x, self.grid.y])
            floor = [np.where(middle, ends.mean(axis=1), edge) for edge in (*ends.T, ends.mean(1))]
            places = np.array([self._flat(np.array([*at, self.grid.height.low])) for at in floor])
            # The ticks are along the nearer edge, which is the lower one on the paper.
            edge = places[places[:2, 1].argmin()]
            self.labels.add_beyond(name, edge, edge - places[2], color=MUTED.colors[0], zorder=6.5)

    def paint(self, frame: int) -> None:
        """Draws what moves, and what can be placed only once the figure is laid out."""
        self.labels.begin([self._place_of(point) for point in self.grid.points])
        if self.solid:
            self._name_axes()
        self._eigenvectors()
        named = []
        if anatomy := self.payload.anatomy:
            ring = {"marker": "o", "mfc": "none", "color": INK.colors[0], "zorder": 6}
            self.plot(self.payload.point, ms=14, **ring)
            self.plot(anatomy.step[:3], marker="o", color=BLUE.colors[0], ms=6, zorder=6)
        for overlay in self.payload.frames[frame] if self.payload.frames else ():
            self._overlay(overlay)
        if swarm := self.payload.swarm:
            shares = swarm.frames[-(-frame // swarm.stride)] / swarm.units
            self._swarm(shares[shares[:, 0] >= 0])
        for run in self.payload.runs:
            if not len(run.path):
                continue
            look, last = self.looks[run.index], run.diverged_at
            over = last is not None and frame >= last
            rows = np.column_stack([run.path, run.loss])[
                : (frame if last is None else min(frame, last)) + 1
            ]
            self.plot(rows, zorder=5, **stroke(look, 1.1))
            if self.payload.page == "update" and not over and frame < len(run.loss):
                self._update_arrows(run, frame)
            seen = np.flatnonzero(self._inside(rows[:, 0], rows[:, 1]))
            if len(seen):
                state = (
                    run.ending if over else self.say(tr("outside")) * bool(seen[-1] < len(rows) - 1)
                )
                color, ball = look.colors[0], rows[seen[-1]]
                fill = {"mfc": "white", "mec": color} if state else {"mfc": color, "mec": "white"}
                self.plot(ball, marker="o", ms=10, zorder=6, **fill)
                named.append((run.index, " · ".join(filter(None, [look.label, state])), ball))
        self.labels.avoid([self._flat(ball) for *_, ball in named])
        for index, text, ball in named:
            self.labels.add(index, text, self._flat(ball), 8, **run_label(self.looks[index]))
        self._name_points()

    def _swarm(self, shares: Floats) -> None:
        grid = self.grid
        column, row = np.round(shares.T * (len(grid.losses) - 1)).astype(int)
        x, y = np.interp(shares[:, 0], [0, 1], grid.x), np.interp(shares[:, 1], [0, 1], grid.y)
        color = self.looks[self.scene.focused].colors[0]
        self.plot(
            np.column_stack([x, y, grid.losses[row, column]]),
            **OVERLAYS["swarm"] | {"color": color, "alpha": 0.6},
        )
