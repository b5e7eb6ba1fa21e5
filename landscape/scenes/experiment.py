"""An experiment with its settings. Each knob's own limits bound the work."""

from collections import deque
from typing import Annotated, Any, ClassVar

from pydantic import Field, ValidationInfo, field_validator

from landscape.experiments.base import SEEDS, Finding
from landscape.experiments.catalogue import EXPERIMENTS, findings
from landscape.optim.base import Convention
from landscape.runtime.checks import checked_choice
from landscape.scenes.base import BaseScene, Panels, Seed, View, bounded

Value = Annotated[float | str, Field(union_mode="left_to_right")]
"""A link spells numbers as text, so a number is tried first."""


class ExperimentScene(BaseScene):
    SUBJECT: ClassVar = "experiment"
    TITLES: ClassVar = {name: one.title for name, one in EXPERIMENTS.items()}
    STAYS: ClassVar = "seed", "seeds", "convention", *BaseScene.STAYS

    experiment: str
    settings: dict[str, Value] = Field({}, validate_default=True)
    seed: Seed = 0
    seeds: int = bounded(SEEDS)
    convention: Convention = "lecture"
    equal_axes: bool = True
    eigenvalues: bool = True
    panels: Panels = ()
    view: View = "2d"

    @field_validator("experiment")
    @classmethod
    def _known(cls, name: str) -> str:
        return checked_choice("experiment", name, EXPERIMENTS)

    @field_validator("settings")
    @classmethod
    def _spell_out(cls, given: dict[str, Any], info: ValidationInfo) -> dict[str, Any]:
        if "experiment" not in info.data:
            return given
        filled = EXPERIMENTS[info.data["experiment"]].fill(given)
        return {name: v if isinstance(v, str) else float(v) for name, v in filled.items()}

    @property
    def is_timed(self) -> bool:
        return self.experiment == "cost"

    def _consequences(self, path: str, data: dict[str, Any]) -> dict[str, Any]:
        return {"settings": {}} if path == "experiment" else {}

    def results(self) -> Finding:
        asked = self.experiment, self.settings, self.seed, self.seeds, self.convention
        return deque(findings(*asked), maxlen=1).pop()
