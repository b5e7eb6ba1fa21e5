"""The parts of a scene that name a registry entry and carry its settings."""

from dataclasses import replace
from typing import Self

from pydantic import BaseModel, ConfigDict, Field, model_validator

from landscape.optim import base
from landscape.optim.base import RULES, Optimizer
from landscape.optim.schedules import Schedule
from landscape.settings import choose, fill

RATE = replace(base.RATE, limits=(1e-8, 1e4))


class _WithSettings(BaseModel):
    model_config = ConfigDict(frozen=True, extra="allow")
    __pydantic_extra__: dict[str, float] = Field(init=False)

    def _keep(self, settings: dict[str, float]) -> Self:
        object.__setattr__(self, "__pydantic_extra__", settings)
        return self


class Entrant(_WithSettings):
    """One line of the race: a rule's name, whether it runs, and its settings by name."""

    rule: str
    on: bool = True

    @model_validator(mode="after")
    def _spell_out(self) -> Self:
        rule = RULES[choose("rule", self.rule, RULES)]
        if "lr" in self.__pydantic_extra__:
            RATE.check("lr", self.__pydantic_extra__["lr"])
        return self._keep(fill(rule.label, rule.settings, self.__pydantic_extra__))

    def optimizer(self, rate_scale: float) -> Optimizer:
        settings = self.__pydantic_extra__
        return RULES[self.rule](**{**settings, "lr": settings["lr"] * rate_scale})


class Plan(_WithSettings):
    """The schedule, which all runs share."""

    kind: str = "constant"
    warmup: float = 0

    @model_validator(mode="after")
    def _spell_out(self) -> Self:
        return self._keep(self.schedule().settings)

    def schedule(self) -> Schedule:
        return Schedule(self.kind, self.warmup, **self.__pydantic_extra__)
