"""A result's numbers as CSV. No cell holds a visitor's text."""

import csv
import io
from collections.abc import Iterator
from typing import Any

import numpy as np

from landscape.experiments.catalogue import experiment
from landscape.networks import studies
from landscape.scenes.experiment import ExperimentScene
from landscape.scenes.network import NetworkScene, Upload, afford
from landscape.scenes.scene import Scene
from landscape.text.errors import InputError
from landscape.text.messages import tr

Rows = Iterator[dict[str, Any]]


def table(scene: Scene | NetworkScene | ExperimentScene, upload: Upload) -> bytes:
    if isinstance(scene, ExperimentScene):
        rows = list(_values(scene))
    else:
        rows = list(_paths(scene) if isinstance(scene, Scene) else _checkpoints(scene, upload))
    if not rows:
        raise InputError(tr("no optimizer is switched on"))
    text = io.StringIO()
    writer = csv.DictWriter(text, list({name: None for row in rows for name in row}))
    writer.writeheader()
    writer.writerows({k: v for k, v in row.items() if v == v} for row in rows)
    # The mark tells a spreadsheet that Greek letters are coming.
    return text.getvalue().encode("utf-8-sig")


def _paths(scene: Scene) -> Rows:
    for index, run in scene.race().items():
        pairs = {"gradient": run.gradient, "noise": run.noise, "move": run.step, **run.state}
        columns = {"x": run.path[:, 0], "y": run.path[:, 1], "loss": run.loss, "eta": run.rate}
        columns |= {f"{k}_{a}": v[:, i] for k, v in pairs.items() for i, a in enumerate("xy")}
        for step, values in enumerate(np.transpose(list(columns.values())).tolist()):
            yield {
                "run": scene.looks[index].label,
                "step": step,
                **dict(zip(columns, values, strict=True)),
            }


def _checkpoints(scene: NetworkScene, upload: Upload) -> Rows:
    recipes = scene.recipes(scene.dataset(upload))
    for index, recipe in recipes.items():
        afford(recipe, len(recipes))
        run = studies.trained(recipe)
        for i, update in enumerate(run.updates.tolist()):
            scores = {name: float(values[i]) for name, values in run.history._asdict().items()}
            if run.diverged_at is not None:
                scores |= dict.fromkeys(("train_accuracy", "test_accuracy"), np.nan)
            yield {
                "run": scene.looks[index].label,
                "update": update,
                "eta": float(run.rates[update]),
                **scores,
            }


def _values(scene: ExperimentScene) -> Rows:
    options: dict[str, Any] = (
        scene.model_dump(include={"seed", "seeds", "convention"}) | scene.settings
    )
    for name, values in experiment(scene.experiment, **options).values.items():
        for place, value in np.ndenumerate(values):
            yield {"measure": name, "value": float(value), **dict(zip("ijkl", place, strict=False))}
