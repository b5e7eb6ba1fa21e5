"""Surfaces from typed formulas."""

from collections.abc import Sequence
from functools import lru_cache, partial

import jax
import jax.numpy as jnp
from jax import Array

from landscape.expressions.latex import latex
from landscape.expressions.parse import Formula, parse
from landscape.expressions.tree import evaluate, seams
from landscape.settings import Setting
from landscape.surfaces.catalogue import Entry
from landscape.surfaces.surface import Surface

TITLE = "Your own formula"


def formula(
    text: str, x: Sequence[float] = (-2, 2), y: Sequence[float] = (-2, 2), **sliders: float
) -> Surface:
    """A surface from a formula in x and y, or w1 and w2. Other letters are 1 unless given."""
    settings = {name.lower(): value for name, value in sliders.items()}
    return entry_for(text).at(settings, x, y)


def entry_for(text: str) -> Entry:
    return _entry(parse(text))


# Each entry holds about 20 MB of compiled code, so only the latest few are kept.
@lru_cache(maxsize=16)
def _entry(read: Formula) -> Entry:
    guards = seams(read.tree)

    def values(first: Array, second: Array, sliders: dict[str, Array]) -> dict[str, Array]:
        return {read.coordinates[0]: first, read.coordinates[1]: second, **sliders}

    def loss(first: Array, second: Array, /, **sliders: Array) -> Array:
        return evaluate(read.tree, values(first, second, sliders))

    @jax.jit
    @partial(jnp.vectorize, signature="(2)->(n)", excluded={1})
    def at_seams(w: Array, sliders: dict[str, Array]) -> Array:
        return jnp.stack([evaluate(guard, values(w[0], w[1], sliders)) for guard in guards])

    return Entry(
        TITLE,
        "",
        latex(read.tree),
        loss,
        axes=("x", "y") if read.coordinates[0] == "x" else ("w₁", "w₂"),
        settings={name: Setting(name, 1, (-1e6, 1e6), slider=(-5, 5)) for name in read.sliders},
        seams=at_seams if guards else None,
    )
