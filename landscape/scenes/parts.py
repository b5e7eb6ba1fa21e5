"""What races on surfaces and races of networks have in common: runs, and a schedule."""

from dataclasses import replace
from typing import Annotated, Any, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, model_validator

from landscape.figures.panels import RunStyle, looks_of
from landscape.optim import base
from landscape.optim.base import Convention, Optimizer
from landscape.optim.schedules import Schedule
from landscape.optim.typed import rule_named
from landscape.runtime.settings import Setting, fill
from landscape.scenes.base import BaseScene, Seed, bounded
from landscape.text.messages import tr

RATE = replace(base.RATE, limits=(1e-8, 1e4))
RATE_SCALE = Setting(tr("All learning rates ×"), 1, limits=(0.01, 100), step=None)
MOST_RUNS = 8


class _WithSettings(BaseModel):
    model_config = ConfigDict(frozen=True, extra="allow")
    __pydantic_extra__: dict[str, float] = Field(init=False)

    def _keep(self, settings: dict[str, float]) -> Self:
        object.__setattr__(self, "__pydantic_extra__", settings)
        return self


class RunSettings(_WithSettings):
    """One line of the race: a rule's name or typed text, whether it runs, and its settings."""

    rule: str
    on: bool = True

    @model_validator(mode="after")
    def _spell_out(self) -> Self:
        rule = self.kind
        if "lr" in self.__pydantic_extra__:
            RATE.check("lr", self.__pydantic_extra__["lr"])
        return self._keep(fill(rule.label, rule.settings, self.__pydantic_extra__))

    @property
    def kind(self) -> type[Optimizer]:
        return rule_named(self.rule)

    def optimizer(self, rate_scale: float) -> Optimizer:
        settings = self.__pydantic_extra__.items()
        return self.kind(**{k: value * rate_scale if k == "lr" else value for k, value in settings})


class ScheduleSettings(_WithSettings):
    """The schedule, which all runs share."""

    kind: str = "constant"
    warmup: float = 0

    @model_validator(mode="after")
    def _spell_out(self) -> Self:
        return self._keep(self.schedule().settings)

    def schedule(self) -> Schedule:
        return Schedule(self.kind, self.warmup, **self.__pydantic_extra__)


class RaceScene(BaseScene):
    convention: Convention = "lecture"
    rate_scale: float = bounded(RATE_SCALE)
    runs: Annotated[tuple[RunSettings, ...], Field(min_length=1, max_length=MOST_RUNS)]
    schedule: ScheduleSettings = ScheduleSettings()
    seed: Seed = 0
    focus: Annotated[int, Field(ge=0, lt=MOST_RUNS)] = 0
    """The run that a page is about, where it is about one."""
    equal_axes: bool = True
    height: Literal["linear", "log"] = "log"
    eigenvalues: bool = True
    """Whether the label of a critical point gives them."""

    @property
    def optimizers(self) -> dict[int, Optimizer]:
        """Returns the optimizer of each run that is switched on, by its place in `runs`."""
        return {i: run.optimizer(self.rate_scale) for i, run in enumerate(self.runs) if run.on}

    @property
    def typed_rules(self) -> dict[str, type[Optimizer]]:
        return {run.rule: run.kind for run in self.runs if run.rule not in base.RULES}

    @property
    def looks(self) -> list[RunStyle]:
        return looks_of([run.kind for run in self.runs])

    @property
    def focused(self) -> int | None:
        """Returns `focus` if that run is switched on, or else the first run that is."""
        on = [i for i, run in enumerate(self.runs) if run.on]
        return self.focus if self.focus in on else next(iter(on), None)

    def _consequences(self, path: str, data: dict[str, Any]) -> dict[str, Any]:
        if path != "schedule.kind":
            return {}
        return {"schedule": {"kind": data["schedule"]["kind"], "warmup": self.schedule.warmup}}
