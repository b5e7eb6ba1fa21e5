"""The data that comes with the app."""

from collections.abc import Callable
from functools import lru_cache, partial
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from landscape.networks.data import Dataset
from landscape.runtime.arrays import Floats
from landscape.runtime.checks import checked_choice
from landscape.runtime.seeds import seeded
from landscape.runtime.settings import Setting
from landscape.text.errors import InputError
from landscape.text.messages import tr

NOISE = Setting(tr("data noise"), 0.15, (0, 1), slider=(0, 0.5))
ROWS = 400
_CLASS_NAMES: dict[str, str] = {
    name: name
    for name in (
        *(tr("setosa"), tr("versicolor"), tr("virginica"), tr("malignant"), tr("benign")),
        *(tr("class_0"), tr("class_1"), tr("class_2")),
    )
}


class Source(NamedTuple):
    title: str
    shows: str
    make: Callable[..., Dataset]
    generated: bool = False
    """`make` takes the deviation of the noise."""


def _moons(t: Floats, side: Floats, random: Generator) -> list[Floats]:
    return [side * (np.cos(np.pi * t) - 0.5), side * (np.sin(np.pi * t) - 0.25)]


def _circles(t: Floats, side: Floats, random: Generator) -> list[Floats]:
    return [(1 + side / 2) * wave(2 * np.pi * t) for wave in (np.cos, np.sin)]


def _spirals(t: Floats, side: Floats, random: Generator) -> list[Floats]:
    turned = np.sqrt(0.02 + 0.98 * t)
    return [2.4 * side * turned * wave(3 * np.pi * turned) for wave in (np.cos, np.sin)]


def _xor(t: Floats, side: Floats, random: Generator) -> list[Floats]:
    flip, (x, y) = np.where(t < 0.5, 1, -1), random.uniform(0.15, 1.6, (2, len(t)))
    return [flip * x, flip * side * y]


def _two_classes(shape: Callable[..., list[Floats]], noise: float) -> Dataset:
    random, targets = seeded(0), np.arange(ROWS) % 2
    points = np.stack(shape(random.uniform(size=ROWS), 1.0 - 2 * targets, random), axis=1)
    points += noise * random.standard_normal(points.shape)
    return Dataset(points, targets, ("x₁", "x₂"), ("A", "B"), "class", 0.5, "none")


def _curve(noise: float) -> Dataset:
    random = seeded(0)
    x = random.uniform(-2, 2, ROWS // 4)
    y = np.sin(3 * x) + x / 2 + noise * random.standard_normal(len(x))
    return Dataset(x[:, None], y, ("x",), test_share=0.5, scaling="none")


def _diagonal() -> Dataset:
    # With √3 in both, the mean over the three rows of ½‖xW − y‖² is ½‖W − diag‖².
    x, names = np.sqrt(3) * np.eye(3), ("x₁", "x₂", "x₃")
    return Dataset(x, x @ np.diag([3, 1.5, 0.5]), names, test_share=0, scaling="none")


def _bundled(name: str) -> Dataset:
    """The rows are those that scikit-learn carries. docs/networks.md credits them."""
    with np.load(Path(__file__).with_name("bundled.npz")) as file:
        rows = file[f"{name}.features"].astype(float), file[f"{name}.targets"].astype(np.int64)
        names, labels = (tuple(file[f"{name}.{part}"].tolist()) for part in ("names", "classes"))
    classes = tuple(_CLASS_NAMES.get(label, label) for label in labels)
    if name == "digits":
        return Dataset(*rows, names, classes, "digit", 517 / 1797, "global")
    return Dataset(*rows, names, classes, "class")


def _drawn(title: str, shows: str, shape: Callable[..., list[Floats]]) -> Source:
    return Source(title, shows, partial(_two_classes, shape), generated=True)


DATASETS = {
    "moons": _drawn(
        tr("Moons"), tr("Two interlocking arcs, which no straight line separates."), _moons
    ),
    "circles": _drawn(tr("Circles"), tr("One class surrounds the other."), _circles),
    "spirals": _drawn(tr("Spirals"), tr("Two wound arms, which need depth or patience."), _spirals),
    "xor": _drawn("XOR", tr("Opposite quadrants share a class."), _xor),
    "curve": Source(tr("A curve"), tr("Regression on y = sin 3x + x/2."), _curve, generated=True),
    "diagonal": Source(
        tr("A diagonal matrix"),
        tr("For a linear net without biases, L = ½‖W₁W₂ − diag(3, 1.5, 0.5)‖²."),
        _diagonal,
    ),
    "digits": Source(
        tr("Digits"), tr("Handwritten digits of 8×8 pixels."), partial(_bundled, "digits")
    ),
    "iris": Source(
        tr("Iris"), tr("Three species from four measurements."), partial(_bundled, "iris")
    ),
    "wine": Source(
        tr("Wine"), tr("Three cultivars from 13 measurements."), partial(_bundled, "wine")
    ),
    "breast-cancer": Source(
        tr("Breast cancer"),
        tr("Malignant or benign, from 30 measurements of cell nuclei."),
        partial(_bundled, "breast_cancer"),
    ),
}


def dataset(name: str, *, noise: float | None = None) -> Dataset:
    """Returns a bundled data set. `noise` is the deviation of the scatter in a generated one."""
    plain = name.replace("_", "-") if isinstance(name, str) else name
    if DATASETS[checked_choice("data set", plain, DATASETS)].generated:
        return _made(plain, NOISE.check("noise", NOISE.default if noise is None else noise))
    if noise is not None:
        raise InputError(f"{plain} is not generated, so it has no noise to set")
    return _made(plain)


@lru_cache(64)
def _made(name: str, *noise: float) -> Dataset:
    data = DATASETS[name].make(*noise)
    # Every caller gets this one object.
    data.features.flags.writeable = data.targets.flags.writeable = False
    return data
