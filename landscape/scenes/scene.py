"""The scene: preset, link and socket message in one, with every limit on what a visitor may ask."""

from typing import Annotated, Any, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, ValidationError, ValidationInfo, field_validator

from landscape.errors import InputError
from landscape.optim.base import Convention, Optimizer
from landscape.scenes.parts import Entrant, Plan
from landscape.settings import Setting, choose, fill
from landscape.surfaces import formulas
from landscape.surfaces.catalogue import SURFACES, Entry
from landscape.surfaces.conditions import NOISE, Options
from landscape.surfaces.race import Run, race
from landscape.surfaces.surface import Surface
from landscape.surfaces.swarm import SPREAD

MOST_STEPS = 5000
MOST_RUNS = 8
MOST_PARTICLES = 500
WIDEST = 1e6
RATE_SCALE = Setting("All rates ×", 1, limits=(0.01, 100), step=None)
ANGLE = Setting("direction °", 20, limits=(-180, 180), step=1)

FORMULA = "formula"
TITLES = {name: entry.title for name, entry in SURFACES.items()} | {FORMULA: formulas.TITLE}

Page = Literal["race", "saddles", "update", "maps"]
Layer = Literal["field", "concave", "curves"]
Point = tuple[float, float]
Window = tuple[float, float, float, float]


def _bounded(setting: Setting) -> Any:
    return Field(setting.default, ge=setting.limits[0], le=setting.limits[1])


class Scene(BaseModel):
    """A race and how to look at it. Validation fills in every default.

    A link spells the fields in this order, and relies on `view` being the last.
    """

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    version: Annotated[int, Field(ge=1, le=1)] = 1
    surface: str
    formula: str | None = Field(None, validate_default=True)
    window: Window | None = Field(None, validate_default=True)
    settings: dict[str, float] = Field(default_factory=dict, validate_default=True)
    start: Point
    steps: Annotated[int, Field(ge=1, le=MOST_STEPS)]
    convention: Convention = "lecture"
    rate_scale: float = _bounded(RATE_SCALE)
    runs: Annotated[tuple[Entrant, ...], Field(min_length=1, max_length=MOST_RUNS)]
    schedule: Plan = Plan()
    noise: float = _bounded(NOISE)
    seed: Annotated[int, Field(ge=0, lt=2**32)] = 0
    particles: Annotated[int, Field(ge=0, le=MOST_PARTICLES)] = 0
    spread: float = _bounded(SPREAD)
    focus: Annotated[int, Field(ge=0, lt=MOST_RUNS)] = 0
    """The run that the swarm, the update page and the maps of starts are about."""
    probe: Point | None = None
    """The point that the saddles page examines. Without one, it takes a critical point."""
    angle: float = _bounded(ANGLE)
    reach: Annotated[float, Field(ge=0, le=4 * WIDEST)] = 0.5
    taylor: bool = True
    layers: Annotated[tuple[Layer, ...], Field(max_length=3)] = ()
    map: Literal["ends", "time", "momentum", "sweep", "escape"] = "ends"
    equal_axes: bool = True
    height: Literal["linear", "log"] = "log"
    view: Literal["2d", "3d"] = "2d"

    @field_validator("surface")
    @classmethod
    def _known_surface(cls, name: str) -> str:
        return choose("surface", name, TITLES)

    @field_validator("formula", "window")
    @classmethod
    def _for_a_formula(cls, value: Any, info: ValidationInfo) -> Any:
        if (value is None) == (info.data.get("surface") == FORMULA):
            raise InputError(f"it belongs to the surface {FORMULA!r}, and to no other")
        if isinstance(value, str):
            formulas.entry_for(value)
        elif value is not None:
            for low, high in (value[:2], value[2:]):
                if not (-WIDEST <= low < high <= WIDEST and high - low >= 1e-6 * max(1, abs(low))):
                    raise InputError(
                        "each axis must run from low to high, within ±1,000,000, "
                        "and be at least a millionth of its values wide"
                    )
        return value

    @field_validator("settings")
    @classmethod
    def _its_settings(cls, given: dict[str, float], info: ValidationInfo) -> dict[str, float]:
        entry = _entry(info.data)
        return fill(entry.title, entry.settings, given) if entry else given

    @field_validator("start", "probe")
    @classmethod
    def _in_window(cls, point: Point | None, info: ValidationInfo) -> Point | None:
        if point and (entry := _entry(info.data)):
            window = info.data["window"] or (*entry.x, *entry.y)
            for axis, ends, value in zip(entry.axes, (window[:2], window[2:]), point, strict=True):
                Setting(axis, 0, limits=ends).check(axis, value)
        return point

    @classmethod
    def read(cls, data: Any, field: str | None = None) -> Self:
        """Validates plain data. The error names the first bad field, or else `field`."""
        try:
            return cls.model_validate(data)
        except ValidationError as error:
            raise refusal(error, field) from None

    def edited(self, path: str, value: Any) -> Self:
        """A copy with the value at a dotted path, such as "runs.0.lr", replaced."""
        data = self.model_dump(mode="json")
        *parents, last = path.split(".")
        try:
            holder = data
            for name in parents:
                holder = holder[_key(holder, name)]
            holder[_key(holder, last)] = value
        except (LookupError, TypeError, ValueError):
            raise InputError(f"{path:.60}: there is no such field") from None
        if path == "schedule.kind":
            data["schedule"] = {"kind": value, "warmup": self.schedule.warmup}
        if path == "formula":
            fresh = self.read(data | {"settings": {}}, path).settings
            data["settings"] = {name: self.settings.get(name, fresh[name]) for name in fresh}
        if path == "window":
            data |= self._moved_into(value)
        return self.read(data, path)

    def _moved_into(self, window: Any) -> dict[str, Any]:
        """The start stays if it can, and otherwise keeps its place in the picture."""
        try:
            left, right, bottom, top = map(float, window)
        except (TypeError, ValueError):
            return {}
        old = self.terrain()
        shares = ((self.start - old.corner) / old.size).tolist()
        start = [
            value if low <= value <= high else min(low + share * (high - low), high)
            for value, share, low, high in zip(
                self.start, shares, (left, bottom), (right, top), strict=True
            )
        ]
        return {"start": start, "probe": None, "reach": float(f"{(right - left) / 8:.2g}")}

    @property
    def entry(self) -> Entry:
        return formulas.entry_for(self.formula) if self.formula else SURFACES[self.surface]

    def terrain(self) -> Surface:
        window = (self.window[:2], self.window[2:]) if self.window else ()
        return self.entry.at(self.settings, *window)

    @property
    def options(self) -> Options:
        schedule = self.schedule.schedule()
        return Options(
            convention=self.convention, schedule=schedule, noise=self.noise, seed=self.seed
        )

    @property
    def optimizers(self) -> dict[int, Optimizer]:
        """Those that are switched on, by their place in `runs`."""
        return {i: run.optimizer(self.rate_scale) for i, run in enumerate(self.runs) if run.on}

    @property
    def focused(self) -> int | None:
        """`focus`, or the first run that is on if that one is not."""
        on = [i for i, run in enumerate(self.runs) if run.on]
        return self.focus if self.focus in on else next(iter(on), None)

    def race(self) -> dict[int, Run]:
        chosen = self.optimizers
        runs = race(self.terrain(), self.start, self.steps, chosen.values(), **self.options)
        return dict(zip(chosen, runs, strict=True))


def _entry(valid: dict[str, Any]) -> Entry | None:
    """The surface's entry, if the fields that decide it have passed."""
    if not {"surface", "formula", "window"} <= valid.keys():
        return None
    return formulas.entry_for(valid["formula"]) if valid["formula"] else SURFACES[valid["surface"]]


_REASONS = {
    "extra_forbidden": "there is no such field",
    "missing": "a value is missing",
    "int_parsing": "should be a whole number",
    "float_parsing": "should be a number",
}


def refusal(error: ValidationError, field: str | None = None) -> InputError:
    """Pydantic's first complaint, as "field: reason"."""
    first = error.errors(include_url=False)[0]
    field = field or ".".join(map(str, first["loc"])) or "message"
    reason = first["msg"].removeprefix("Value error, ").replace("Input should", "should")
    return InputError(f"{field:.60}: {_REASONS.get(first['type'], reason)}")


def _key(holder: Any, name: str) -> Any:
    return int(name) if isinstance(holder, list) and name.isdecimal() else name
