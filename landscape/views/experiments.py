"""An experiment's findings as boards, with its knobs and cases as their controls."""

from collections.abc import Iterator
from dataclasses import replace

from landscape.experiments.base import OptionsKnob
from landscape.experiments.catalogue import EXPERIMENTS, findings
from landscape.figures.board import Action, Board, Choice
from landscape.runtime.settings import Setting
from landscape.scenes.experiment import ExperimentScene


def boards(scene: ExperimentScene, _: object) -> Iterator[Board]:
    asked = scene.experiment, scene.settings, scene.seed, scene.seeds, scene.convention
    for found in findings(*asked):
        yield controlled(scene, found)


def controlled(scene: ExperimentScene, board: Board) -> Board:
    one = EXPERIMENTS[scene.experiment]
    knobs = {f"settings.{name}": knob for name, knob in one.in_use(scene.settings).items()}
    return replace(
        board,
        sliders={path: knob for path, knob in knobs.items() if isinstance(knob, Setting)},
        choices=[
            Choice(path, knob.label, list(knob.titles.items()))
            for path, knob in knobs.items()
            if isinstance(knob, OptionsKnob)
        ],
        actions=[
            Action(label, {"settings": one.fill(changes)})
            for label, changes in {"Show it": {}, **one.cases}.items()
        ],
    )
