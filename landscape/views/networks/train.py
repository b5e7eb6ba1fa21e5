"""The Train page: each run's predictions, and the curves of all."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

from landscape.figures.board import Board
from landscape.figures.histories import StyledRun, training_panels
from landscape.figures.panels import INK, Panel
from landscape.figures.predictions import describe_picture, prediction_panel
from landscape.networks import studies
from landscape.networks.datasets import NOISE
from landscape.networks.losses import WEIGHT_DECAY
from landscape.networks.model import DEVIATION
from landscape.runtime import progress
from landscape.scenes.network import FIXED, NetworkScene, Upload, afford
from landscape.text.messages import tr
from landscape.views import sidebars
from landscape.views.controls import SideControls
from landscape.views.networks.race import NetworkRace, checkpoint_rows, verdict_of
from landscape.views.payload import Payload


def side_controls(scene: NetworkScene, upload: Upload) -> SideControls:
    race = NetworkRace.of(scene, upload)
    sliders = {"weight_decay": WEIGHT_DECAY}
    if scene.generated:
        sliders["noise"] = NOISE
    if scene.init == FIXED:
        sliders["std"] = DEVIATION
    for path, spec in sidebars.schedule_sliders().items():
        in_updates = replace(spec, slider=(spec.limits[0], max(scene.updates(race.data), 2)))
        sliders[path] = in_updates if spec.step == 1 else spec
    return SideControls(sliders)


def preview(scene: NetworkScene, upload: Upload) -> Iterator[Payload]:
    race = NetworkRace.of(scene, upload)
    afford(race.recipe, len(race.recipes))
    untrained = prediction_panel(replace(race.recipe, updates=0), INK)
    looks = (scene.looks[index] for index in race.recipes)
    main = [replace(untrained, title=look.label, look=look) for look in looks]
    yield Payload(scene, Board(tr("Before training."), main, describe_picture(race.data)))


def render(scene: NetworkScene, upload: Upload) -> Iterator[Payload]:
    race = NetworkRace.of(scene, upload)
    recipes = race.recipes
    afford(race.recipe, len(recipes))

    def picture(index: int) -> Panel:
        return prediction_panel(recipes[index], race.scene.looks[index])

    pictures = list(progress.together(tr("Training"), picture, list(recipes)))
    runs = {index: studies.trained(recipe) for index, recipe in recipes.items()}
    entries = [StyledRun(run, race.scene.looks[index]) for index, run in runs.items()]
    curves = training_panels(entries)
    # Square pictures fill the stage only in some numbers. Otherwise the loss takes the gap.
    spare = int(len(pictures) not in (1, 4, 6))
    board = Board(
        main=pictures + curves[:spare],
        caption=describe_picture(race.data),
        side=curves[spare:],
        marks=race.marks,
    )
    verdicts = [verdict_of(index, run) for index, run in runs.items()]
    yield Payload(scene, board, runs=verdicts, rows=partial(checkpoint_rows, entries))
