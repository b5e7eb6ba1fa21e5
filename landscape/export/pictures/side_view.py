"""Draws the side view with Matplotlib. player/picture/side-view.js draws it on the screen."""

from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np
from matplotlib.figure import SubFigure

from landscape.export.pictures.charts import frame_panel, stroke
from landscape.export.pictures.labels import Labels
from landscape.export.pictures.surface import marker_styles, run_label
from landscape.figures.panels import INK, MUTED, Panel, RunStyle
from landscape.figures.scales import Axis
from landscape.runtime.arrays import Floats
from landscape.scenes.scene import Scene
from landscape.text.catalogues import translate
from landscape.text.messages import tr
from landscape.text.numbers import number
from landscape.views.payload import Payload, RunData

SAMPLES = 401
ON_LINE = 0.02
"""In windows: how near the line must pass a critical point to show it."""


class SideLine:
    """A direction across the window. The twin of the class in player/picture/side-line.js."""

    def __init__(self, scene: Scene, runs: Sequence[RunData]) -> None:
        self.surface = surface = scene.shown_surface()
        wide, tall = surface.size
        way = {"x": (1, 0), "y": (0, 1), "rising": (wide, tall), "falling": (wide, -tall)}
        self.way = np.array(way[scene.along]) / np.hypot(*way[scene.along])
        corners = (surface.corner + surface.size * [[0, 0], [0, 1], [1, 0], [1, 1]]) @ self.way
        self.places = np.linspace(corners.min(), corners.max(), SAMPLES)
        start = np.array(scene.start)
        line = np.sort((losses := self.through(start))[np.isfinite(losses)])
        line = line if len(line) else np.zeros(1)
        ends = [
            run.loss[-1]
            for run in runs
            if run.diverged_at is None and corners.min() <= run.path[-1] @ self.way <= corners.max()
        ]
        low = min([line[0], *filter(np.isfinite, ends)])
        most = np.fmax(line[int(0.7 * len(line))] - low, 1.15 * (surface.loss(start) - low))
        span = min(line[-1] - low, 2.5 * most) or 1
        self.up = float(low - 0.08 * span), float(low + 1.05 * span)

    def through(self, point: Floats) -> Floats:
        along = np.outer(self.places - point @ self.way, self.way)
        return self.surface.derivatives(point + along).loss


class SidePicture:
    def __init__(
        self, place: SubFigure, payload: Payload, looks: Sequence[RunStyle], language: str
    ) -> None:
        assert isinstance(payload.scene, Scene)
        self.say = partial(translate, language=language)
        self.scene, self.payload, self.looks = payload.scene, payload, looks
        self.line = SideLine(self.scene, payload.runs)
        self.ax: Any = place.add_subplot()
        self.labels = Labels(self.ax)
        axes = dict(zip("xy", self.scene.entry.axes, strict=True))
        foot = axes.get(self.scene.along) or self.say(tr("position along the diagonal"))
        (first, *_, last), (low, high) = self.line.places, self.line.up
        # The arrows stand above the curve.
        up = Axis(low, high + 0.3 * (high - low), log=False)
        frame_panel(
            self.ax,
            Panel(
                self.say(tr("The loss along a line")),
                Axis(first, last, log=False),
                up,
                foot=foot,
                name="the-loss-along-a-line",
            ),
        )

    def paint(self, frame: int) -> None:
        ax, line = self.ax, self.line
        named = []
        self.labels.begin([])
        for run in self.payload.runs:
            last = min(
                frame, len(run.loss) - 1, frame if run.diverged_at is None else run.diverged_at
            )
            look, losses = self.looks[run.index], line.through(run.path[last])
            places, heights = (
                (run.path[: last + 1] @ line.way).clip(-1e12, 1e12),
                run.loss[: last + 1].clip(-1e12, 1e12),
            )
            if run.index == self.scene.focused:
                ax.fill_between(line.places, line.up[0], losses, color="#dce6f0", linewidth=0)
                ax.plot(line.places, losses, **stroke(INK, 1.1))
                self._mark(run.path[last])
                if run.inner and last == frame and line.places[0] <= places[-1] <= line.places[-1]:
                    self._arrows(run, frame, places[-1], look)
            else:
                ax.plot(line.places, losses, **stroke(look.dotted))
            ax.plot(places, heights, marker="o", ms=3.5, zorder=3, **stroke(look, 0.5))
            inside = (line.places[0] <= places) & (places <= line.places[-1])
            if not (seen := np.flatnonzero(inside & (heights <= ax.get_ylim()[1]))).size:
                continue
            over = run.diverged_at is not None and frame >= run.diverged_at
            state = run.ending if over else self.say(tr("outside")) * bool(seen[-1] < last)
            color, ball = look.colors[0], (places[seen[-1]], heights[seen[-1]])
            fill = {"mfc": "white", "mec": color} if state else {"mfc": color, "mec": "white"}
            ax.plot(*ball, "o", ms=13, zorder=4, clip_on=False, **fill)
            named.append((run.index, " · ".join(filter(None, [look.label, state])), ball))
        self.labels.avoid([ball for *_, ball in named])
        for index, text, ball in named:
            self.labels.add(index, text, ball, 10, **run_label(self.looks[index]))

    def _mark(self, through: Floats) -> None:
        """Draws the critical points on the line, and names one at a kink while they are few."""
        assert self.payload.grid
        line, shown = self.line, []
        for point in self.payload.grid.points:
            nearest = through + (point.position - through) @ line.way * line.way
            if line.surface.distance(nearest, point.position) < ON_LINE:
                shown.append(point)
        for point in shown:
            at = point.position @ line.way, point.loss
            for style in marker_styles(point):
                self.ax.plot(*at, **style)
            if point.kink and len(shown) <= 3:
                self.ax.annotate(point.name, at, (0, -15), textcoords="offset points", ha="center")

    def _arrows(self, run: RunData, step: int, place: float, look: RunStyle) -> None:
        factors = self.payload.factors
        rates = run.lr * (1 if factors is None else factors[: len(run.loss), None])
        moves = [(tr("−η × gradient"), -rates * run.inner["gradient"], INK)]
        moves += [(tr("momentum"), run.inner["carried"], MUTED)] if "carried" in run.inner else []
        moves.append((tr("step taken"), run.inner["step"], look))
        first, *_, last = self.line.places
        seen = np.abs(run.path @ self.line.way - (first + last) / 2) <= (last - first) / 2
        longest = np.nanmax([np.abs(values[seen] @ self.line.way) for _, values, _ in moves])
        zoom = max(round((last - first) / 5 / longest), 1) if longest > 0 else 1
        where, side = self.ax.get_xaxis_transform(), "right" if 2 * place > first + last else "left"
        for i, (name, values, own) in enumerate(moves):
            level, length = 0.93 - 0.07 * i, float(values[step] @ self.line.way)
            scale = f" (×{zoom})" * (zoom > 1)
            self.ax.text(
                place,
                level + 0.02,
                f"{self.say(name)} = {number(length, 2)}{scale}",
                transform=where,
                ha=side,
            )
            arrow = {
                "arrowstyle": "-|>",
                "color": own.colors[0],
                "lw": 2,
                "shrinkA": 0,
                "shrinkB": 0,
            }
            if abs(zoom * length) > (last - first) / 100:
                self.ax.annotate(
                    "", (place + zoom * length, level), (place, level), where, where, arrow
                )
