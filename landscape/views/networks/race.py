"""What the network pages have in common."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from landscape.figures.histories import StyledRun
from landscape.figures.rows import Rows, rows_of
from landscape.networks import studies
from landscape.networks.data import Dataset
from landscape.networks.recipe import Recipe
from landscape.networks.training import Training
from landscape.runtime import progress
from landscape.runtime.arrays import Floats
from landscape.runtime.settings import Setting
from landscape.scenes.network import NetworkScene, Upload
from landscape.text.errors import InputError
from landscape.text.messages import joined, tr
from landscape.views.payload import RunData


@dataclass(frozen=True)
class NetworkRace:
    """A scene with its data."""

    scene: NetworkScene
    data: Dataset

    @classmethod
    def of(cls, scene: NetworkScene, upload: Upload) -> "NetworkRace":
        return cls(scene, scene.dataset(upload))

    @cached_property
    def recipes(self) -> dict[int, Recipe]:
        if not (recipes := self.scene.recipes(self.data)):
            raise InputError(tr("no optimizer is switched on"))
        return recipes

    @property
    def focus(self) -> int:
        return self.scene.focused or 0

    @property
    def recipe(self) -> Recipe:
        return self.recipes[self.focus]

    @property
    def run(self) -> Training:
        return studies.trained(self.recipe)

    @property
    def entry(self) -> StyledRun:
        return StyledRun(self.run, self.scene.looks[self.focus])

    @property
    def marks(self) -> Floats:
        return self.recipe.marks.astype(float)

    @property
    def hessian_note(self) -> str:
        scene = self.scene
        kinked = scene.depth and (scene.activation == "relu" or scene.model == "cnn")
        whose = tr("A maximum's kinks") if scene.activation != "relu" else tr("ReLU's kinks")
        kinks = tr(
            "{kinks} have no second derivative, so the Hessian leaves them out.", kinks=whose
        )
        return joined(kinks if kinked else "", self.recipe.problem().note)

    def train_all(self) -> dict[int, Training]:
        runs = progress.together(tr("Training"), studies.trained, list(self.recipes.values()))
        return dict(zip(self.recipes, runs, strict=True))

    def in_updates(self, label: str) -> Setting:
        """Returns a slider that counts updates and moves from checkpoint to checkpoint."""
        total = self.recipe.updates
        return replace(Setting(label, 0, (0, total)), step=max(total // self.recipe.intervals, 1))


def verdict_of(index: int, run: Training) -> RunData:
    kind = "moving" if run.diverged_at is None else "diverged"
    return RunData(index, kind, run.verdict)


def checkpoint_rows(entries: Sequence[StyledRun]) -> Rows:
    for run, look in entries:
        scores = run.history._asdict()
        if run.diverged_at is not None:
            scores |= dict.fromkeys(("train_accuracy", "test_accuracy"), np.nan)
        yield from rows_of(run=look.label, update=run.updates, eta=run.rates[run.updates], **scores)
