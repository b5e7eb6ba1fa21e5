"""Surfaces from typed formulas."""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np
from jax import Array

from landscape.expressions.latex import written
from landscape.expressions.parse import Formula, parse
from landscape.expressions.tree import evaluate
from landscape.runtime.settings import Setting
from landscape.surfaces.catalogue import SurfaceDefinition
from landscape.surfaces.formula_tapes import formula_tapes
from landscape.surfaces.surface import Surface
from landscape.surfaces.taped import tapes_of
from landscape.text.messages import tr

TITLE = tr("Your own formula")
_LOWERED = str.maketrans("0123456789", "₀₁₂₃₄₅₆₇₈₉")


def formula(
    text: str, x: Sequence[float] = (-2, 2), y: Sequence[float] = (-2, 2), **sliders: float
) -> Surface:
    """Returns a formula's surface. Letters other than its two coordinates are 1 unless given."""
    settings = {name.lower(): value for name, value in sliders.items()}
    return entry_for(text).at(settings, x, y)


def is_defined_somewhere(text: str) -> bool:
    """Tells whether the formula is ever finite, trying points and sliders of any size and sign."""
    tapes, random = tapes_of(entry_for(text).at({})), np.random.default_rng(0)
    sizes = np.repeat([0.01, 1, 1, 3, 10, 100, 1e4, 1e6], 256)
    points = sizes * random.uniform(-1, 1, (2, len(sizes)))
    sliders = random.choice([1, 1, 1, 1, -4, -1, 0.5, 4], (len(tapes.settings), len(sizes)))
    return bool(np.isfinite(tapes.loss(*points, *sliders)[0]).any())


def entry_for(text: str) -> SurfaceDefinition:
    return _entry(parse(text))


@lru_cache(maxsize=512)
def _entry(read: Formula) -> SurfaceDefinition:
    def loss(first: Array, second: Array, /, **sliders: Array) -> Array:
        point = {read.coordinates[0]: first, read.coordinates[1]: second}
        return evaluate(read.tree, point | sliders)

    return SurfaceDefinition(
        TITLE,
        "",
        written(read),
        loss,
        axes=(read.coordinates[0].translate(_LOWERED), read.coordinates[1].translate(_LOWERED)),
        settings={
            name: Setting(name.translate(_LOWERED), 1, (-1e6, 1e6), slider=(-5, 5))
            for name in read.sliders
        },
        tapes=formula_tapes(read),
    )
