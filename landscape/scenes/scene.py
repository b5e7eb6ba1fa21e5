"""The scene: preset, link and socket message in one, with every limit on what a visitor may ask."""

from dataclasses import replace
from typing import Annotated, Any, Literal, Self

from pydantic import (
    BaseModel,
    ConfigDict,
    Field,
    ValidationError,
    ValidationInfo,
    field_validator,
    model_validator,
)

from landscape.errors import InputError
from landscape.optim import rules
from landscape.optim.base import RULES, Convention, Optimizer
from landscape.settings import Setting, choose, fill
from landscape.surfaces.catalogue import SURFACES, surface
from landscape.surfaces.race import Run, race
from landscape.surfaces.surface import Surface

MOST_STEPS = 5000
MOST_RUNS = 8
RATE = replace(rules.RATE, limits=(1e-8, 1e4))
RATE_SCALE = Setting("All rates ×", 1, limits=(0.01, 100), step=None)


class Entrant(BaseModel):
    """One line of the race: a rule's name, whether it runs, and its settings by name."""

    model_config = ConfigDict(frozen=True, extra="allow")
    __pydantic_extra__: dict[str, float] = Field(init=False)

    rule: str
    on: bool = True

    @model_validator(mode="after")
    def _spell_out(self) -> Self:
        rule = RULES[choose("rule", self.rule, RULES)]
        if "lr" in self.__pydantic_extra__:
            RATE.check("lr", self.__pydantic_extra__["lr"])
        settings = fill(rule.label, rule.settings, self.__pydantic_extra__)
        object.__setattr__(self, "__pydantic_extra__", settings)
        return self

    def optimizer(self, rate_scale: float) -> Optimizer:
        settings = self.__pydantic_extra__
        return RULES[self.rule](**{**settings, "lr": settings["lr"] * rate_scale})


class Scene(BaseModel):
    """A race and how to look at it. Validation fills in every default."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    version: Annotated[int, Field(ge=1, le=1)] = 1
    surface: str
    settings: dict[str, float] = Field(default_factory=dict, validate_default=True)
    start: tuple[float, float]
    steps: Annotated[int, Field(ge=1, le=MOST_STEPS)]
    convention: Convention = "lecture"
    rate_scale: float = 1
    runs: Annotated[tuple[Entrant, ...], Field(min_length=1, max_length=MOST_RUNS)]
    equal_axes: bool = True
    height: Literal["linear", "log"] = "log"
    view: Literal["2d", "3d"] = "2d"

    @field_validator("surface")
    @classmethod
    def _known_surface(cls, name: str) -> str:
        return choose("surface", name, SURFACES)

    @field_validator("settings")
    @classmethod
    def _its_settings(cls, given: dict[str, float], info: ValidationInfo) -> dict[str, float]:
        name = info.data.get("surface")
        return fill(name, SURFACES[name].settings, given) if name else given

    @field_validator("start")
    @classmethod
    def _in_window(cls, start: tuple[float, float], info: ValidationInfo) -> tuple[float, float]:
        if entry := SURFACES.get(info.data.get("surface", "")):
            for axis, window, value in zip(entry.axes, (entry.x, entry.y), start, strict=True):
                Setting(axis, 0, limits=window).check(axis, value)
        return start

    @field_validator("rate_scale")
    @classmethod
    def _scale_in_range(cls, scale: float) -> float:
        return RATE_SCALE.check("the factor", scale)

    @classmethod
    def read(cls, data: Any) -> Self:
        """Validates plain data. The error names the first bad field."""
        try:
            return cls.model_validate(data)
        except ValidationError as error:
            raise refusal(error) from None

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
        try:
            return self.model_validate(data)
        except ValidationError as error:
            raise refusal(error, path) from None

    def terrain(self) -> Surface:
        return surface(self.surface, **self.settings)

    def race(self) -> dict[int, Run]:
        """The runs that are switched on, by their place in `runs`."""
        chosen = {i: run.optimizer(self.rate_scale) for i, run in enumerate(self.runs) if run.on}
        runs = race(self.terrain(), self.start, self.steps, chosen.values(), self.convention)
        return dict(zip(chosen, runs, strict=True))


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
    reason = _REASONS.get(first["type"], reason)
    return InputError(f"{field:.60}: {reason}")


def _key(holder: Any, name: str) -> Any:
    return int(name) if isinstance(holder, list) and name.isdecimal() else name
