"""Places labels on a Matplotlib picture where they cover little, and nearest their own marks."""

from collections.abc import Hashable, Sequence
from typing import Any

import numpy as np

from landscape.export.pictures.charts import TEXT
from landscape.export.pictures.lettering import columns_of

SIDES = np.array([(0, 1), (1, 0), (-1, 0), (0, -1), (1, 1), (-1, 1), (1, -1), (-1, -1)])
FARTHER = 0, (6, 16), (12, 32), (24, 48), (40, 66)
MARK = 7
"""Half the width of a ball or a marker, in points."""


class Labels:
    """Places labels on a picture. A box is a row of a middle and a half size, in points."""

    def __init__(self, ax: Any) -> None:
        self.ax, self.taken = ax, list[Any]()
        self.last: dict[Hashable, int] = {}
        """The place that each had in the frame before, which it keeps while it can."""

    def _in_points(self, at: Any) -> Any:
        return self.ax.transData.transform(at) * 72 / self.ax.figure.dpi

    def begin(self, marks: Sequence[Any]) -> None:
        """Starts a frame."""
        self.taken = []
        self.avoid(marks)

    def avoid(self, marks: Any) -> None:
        self.taken += [[*self._in_points(at), MARK, MARK] for at in marks]

    def add(
        self, key: Hashable, text: str, at: Any, gap: float, optional: bool = False, **style: Any
    ) -> None:
        """Places a label. An `optional` one is left out if it would cover a mark or a label."""
        lines = text.splitlines()
        half = TEXT * np.array([0.34 * max(map(columns_of, lines)) + 0.3, 0.6 * len(lines) + 0.2])
        offsets = np.vstack([SIDES * (half + gap + farther) for farther in FARTHER])
        low, high = self.ax.bbox.get_points() * 72 / self.ax.figure.dpi
        origin, taken = self._in_points(at), np.reshape(self.taken, (-1, 4))
        middles = (origin + offsets).clip(low + half, high - half)
        depth = half + taken[:, 2:] - np.abs(middles[:, None] - taken[:, :2])
        covered = np.minimum(depth, 2 * np.minimum(half, taken[:, 2:])).clip(0).prod(-1).sum(-1)
        covered = 20 * covered
        is_free = covered == 0
        marks = np.vstack([origin, taken[taken[:, 2] == MARK, :2]])
        away = np.linalg.norm((np.abs(middles[:, None] - marks) - half).clip(0), axis=-1)
        covered += 300 * (away[:, 1:] < away[:, :1] - MARK).any(axis=1)
        order = np.arange(len(offsets))
        costs = (
            covered + order + np.hypot(*(middles - origin).T) - 12 * (order == self.last.get(key))
        )
        best = self.last[key] = int(costs.argmin())
        if optional and not is_free[best]:
            return
        self.taken.append([*middles[best], *half])
        # A line says whose it is, since another mark may be as near.
        style["arrowprops"] = {"arrowstyle": "-", "lw": 0.7, "color": "#1b2533", "shrinkB": 5}
        place = {"textcoords": "offset points", "ha": "center", "va": "center"}
        self.ax.annotate(text, at, middles[best] - origin, **place, **style)

    def add_beyond(self, text: str, at: Any, way: Any, **style: Any) -> None:
        """Places a label past an axis's ticks, but never outside the picture."""
        half = TEXT * np.array([0.34 * columns_of(text) + 0.3, 0.8])
        origin, (low, high) = (
            self._in_points(at),
            self.ax.figure.bbox.get_points() * 72 / self.ax.figure.dpi,
        )
        away = self._in_points(at + way) - origin
        middle = (origin + 3.6 * TEXT * away / (np.hypot(*away) or 1)).clip(low + half, high - half)
        self.taken.append([*middle, *half])
        place = {"textcoords": "offset points", "ha": "center", "va": "center"}
        self.ax.annotate(text, at, middle - origin, annotation_clip=False, **place, **style)
