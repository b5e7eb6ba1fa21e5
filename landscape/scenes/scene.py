"""A race on a surface and how to look at it, with every limit on what a visitor may ask."""

from collections.abc import Sequence
from typing import Annotated, Any, ClassVar, Literal

import numpy as np
from pydantic import Field, ValidationInfo, field_validator

from landscape.figures.layers import Layer
from landscape.runtime.checks import checked_choice
from landscape.runtime.settings import Setting, fill
from landscape.scenes.base import Panels, bounded
from landscape.scenes.parts import RaceScene
from landscape.surfaces import fitting, formulas
from landscape.surfaces.catalogue import SURFACES, SurfaceDefinition
from landscape.surfaces.conditions import NOISE, RaceOptions
from landscape.surfaces.race import Run, race
from landscape.surfaces.surface import Surface
from landscape.surfaces.swarm import SPREAD
from landscape.text.errors import InputError
from landscape.text.messages import tr

MOST_STEPS = 5000
MOST_PARTICLES = 500
WIDEST = 1e6
ANGLE = Setting(tr("direction °"), 20, limits=(-180, 180), step=1)

FORMULA, LINE = "formula", "line"
MOST_POINTS = 30
TITLES = {name: entry.title for name, entry in SURFACES.items()} | {
    LINE: fitting.DEFINITION.title,
    FORMULA: formulas.TITLE,
}

Point = tuple[float, float]
Window = tuple[float, float, float, float]


class Scene(RaceScene):
    SUBJECT: ClassVar = "surface"
    TITLES: ClassVar = TITLES

    surface: str
    formula: str | None = Field(None, validate_default=True)
    points: tuple[Annotated[float, Field(ge=-WIDEST, le=WIDEST)], ...] | None = Field(
        None, validate_default=True
    )
    """The x and the y of each point that a line is fitted to."""
    home: Window | None = None
    """The window that a formula had before the picture was panned or zoomed."""
    window: Window | None = Field(None, validate_default=True)
    """What the picture shows. A built-in surface needs none."""
    settings: dict[str, float] = Field(default_factory=dict, validate_default=True)
    start: Point
    steps: Annotated[int, Field(ge=1, le=MOST_STEPS)]
    noise: float = bounded(NOISE)
    particles: Annotated[int, Field(ge=0, le=MOST_PARTICLES)] = 0
    spread: float = bounded(SPREAD)
    probe: Point | None = None
    """The point that the saddles page examines. Without one, it takes a critical point."""
    angle: float = bounded(ANGLE)
    reach: Annotated[float, Field(ge=0, le=4 * WIDEST)] = 0.5
    taylor: bool = True
    layers: Annotated[tuple[Layer, ...], Field(max_length=3)] = ()
    map: Literal["ends", "time", "momentum", "sweep", "escape"] = "ends"
    panels: Panels = ()
    along: Literal["x", "y", "rising", "falling"] = "x"
    """The direction of the side view's line: an axis, or one of the window's diagonals.

    With "y", the Update page works out that coordinate.
    """
    view: Literal["2d", "3d", "side"] = "2d"

    @field_validator("surface")
    @classmethod
    def _known_surface(cls, name: str) -> str:
        return checked_choice("surface", name, TITLES)

    @field_validator("formula", "home")
    @classmethod
    def _for_a_formula(cls, value: Any, info: ValidationInfo) -> Any:
        typed = info.data.get("surface") == FORMULA
        if (value is None) == typed and (value is not None or info.field_name == "formula"):
            raise InputError(
                tr("it belongs to the surface {formula!r}, and to no other", formula=FORMULA)
            )
        if isinstance(value, str):
            formulas.entry_for(value)
        return value

    @field_validator("points")
    @classmethod
    def _for_a_line(cls, points: Any, info: ValidationInfo) -> Any:
        if (points is None) == (info.data.get("surface") == LINE):
            raise InputError(
                tr("it belongs to the surface {formula!r}, and to no other", formula=LINE)
            )
        if points is not None and (len(points) % 2 or not 0 < len(points) <= 2 * MOST_POINTS):
            raise InputError(
                tr("should be an x and a y for each of 1 to {limit} points", limit=MOST_POINTS)
            )
        return points

    @field_validator("home", "window")
    @classmethod
    def _drawable(cls, window: Window | None, info: ValidationInfo) -> Window | None:
        if window is None:
            if info.field_name == "window" and info.data.get("formula"):
                raise InputError(tr("a formula needs one"))
            return None
        for low, high in (window[:2], window[2:]):
            if not (-WIDEST <= low < high <= WIDEST and high - low >= 1e-6 * max(1, abs(low))):
                raise InputError(
                    tr(
                        "each axis must run from low to high, within ±1,000,000, and be at least a "
                        "millionth of its values wide"
                    )
                )
        return window

    @field_validator("settings")
    @classmethod
    def _its_settings(cls, given: dict[str, float], info: ValidationInfo) -> dict[str, float]:
        entry = _entry(info.data)
        return fill(entry.title, entry.settings, given) if entry else given

    @field_validator("start", "probe")
    @classmethod
    def _in_window(cls, point: Point | None, info: ValidationInfo) -> Point | None:
        """Refuses a point outside the window, unless the picture has been panned or zoomed."""
        if point and info.data.get("surface") != LINE and (entry := _entry(info.data)):
            moved = info.data["home" if info.data["formula"] else "window"]
            window = (-WIDEST, WIDEST) * 2 if moved else info.data["window"] or entry.x + entry.y
            for axis, ends, value in zip(entry.axes, (window[:2], window[2:]), point, strict=True):
                Setting(axis, 0, limits=ends).check(axis, value)
        return point

    def _consequences(self, path: str, data: dict[str, Any]) -> dict[str, Any]:
        if path == "formula" and data["formula"] != self.formula:
            return {"settings": {}}
        if path in ("points", "settings.standardize", "window") and self.points:
            return self.read(data, path).in_own_window()
        if path == "window" and self.formula and not self.home:
            return self._moved_into(data["window"])
        return super()._consequences(path, data)

    def in_own_window(self) -> dict[str, Any]:
        """Returns changes that move the start to the origin, if it is outside a line's window."""
        lost = not self.window and self.shown_surface().beyond(np.array(self.start)) > 0
        return {"start": (0, 0), "probe": None} if lost else {}

    def _moved_into(self, window: Any) -> dict[str, Any]:
        """Returns the changes that a new window needs.

        The start stays if it can, and otherwise keeps its place in the picture.
        """
        try:
            left, right, bottom, top = map(float, window)
        except (TypeError, ValueError):
            return {}
        old = self.shown_surface()
        shares = ((self.start - old.corner) / old.size).tolist()
        start = [
            value if low <= value <= high else min(low + share * (high - low), high)
            for value, share, low, high in zip(
                self.start, shares, (left, bottom), (right, top), strict=True
            )
        ]
        return {"start": start, "probe": None, "reach": float(f"{(right - left) / 8:.2g}")}

    @property
    def entry(self) -> SurfaceDefinition:
        return _definition(self.surface, self.formula)

    @property
    def fitted(self) -> Surface | None:
        """Returns the error of a line through the points, if there are any."""
        pairs = np.reshape(self.points or (), (-1, 2))
        return fitting.fit_line(pairs, bool(self.settings["standardize"])) if len(pairs) else None

    @property
    def home_window(self) -> Window:
        """Returns the window before any panning or zooming."""
        if fitted := self.fitted:
            return fitted.x + fitted.y
        return self.home or (self.formula and self.window) or self.entry.x + self.entry.y

    def surface_in(self, window: Sequence[float]) -> Surface:
        if fitted := self.fitted:
            return fitting.ERROR.at(fitted.settings, window[:2], window[2:])
        return self.entry.at(self.settings, window[:2], window[2:])

    def shown_surface(self) -> Surface:
        """Returns the surface as the picture shows it."""
        return self.surface_in(self.window or self.home_window)

    def whole_surface(self) -> Surface:
        """Returns the surface in a window that holds the picture's, the home window and the start.

        Runs are judged in it, so that zooming in changes no verdict.
        """
        x, y = self.start
        ends = np.array([self.home_window, self.window or self.home_window, (x, x, y, y)])
        return self.surface_in(np.where([1, 0, 1, 0], ends.min(axis=0), ends.max(axis=0)).tolist())

    @property
    def options(self) -> RaceOptions:
        schedule = self.schedule.schedule()
        return RaceOptions(
            convention=self.convention, schedule=schedule, noise=self.noise, seed=self.seed
        )

    def results(self) -> list[Run]:
        return list(self.race().values())

    def race(self) -> dict[int, Run]:
        chosen = self.optimizers
        runs = race(self.whole_surface(), self.start, self.steps, chosen.values(), **self.options)
        return dict(zip(chosen, runs, strict=True))


def _entry(valid: dict[str, Any]) -> SurfaceDefinition | None:
    """Returns the surface's entry, if the fields that decide it have passed."""
    if not {"surface", "formula", "home", "window"} <= valid.keys():
        return None
    return _definition(valid["surface"], valid["formula"])


def _definition(surface: str, formula: str | None) -> SurfaceDefinition:
    if formula:
        return formulas.entry_for(formula)
    return fitting.DEFINITION if surface == LINE else SURFACES[surface]
