"""Ways to choose the two directions of a slice. Each gives them as the rows of an array."""

from collections.abc import Callable
from math import prod
from typing import NamedTuple

import numpy as np

from landscape.curvature.filters import FilterAxis, chosen_axes
from landscape.curvature.objective import Objective
from landscape.runtime import progress
from landscape.runtime.arrays import Floats
from landscape.runtime.seeds import seeded
from landscape.text.messages import tr

MOST_ALIGNED = 0.9
"""The largest cosine between two random directions. With few filters they are often parallel."""
MOST_DRAWS = 30
BLOCK_NUMBERS = 20_000_000
"""How many numbers of the checkpoints PCA holds at a time."""
ZERO = 1e-12
"""Parameters no longer than this have left zero by rounding error alone."""


def filter_normalized(objective: Objective, seed: int, filter_axis: FilterAxis = None) -> Floats:
    """Returns two random directions, scaled by `by_filters` if it can, or else at right angles.

    Those are as long as the parameters, or unit vectors if the parameters are all zero.
    """
    if (directions := by_filters(objective, seed, filter_axis)) is not None:
        return directions
    drawn = seeded(seed).standard_normal((2, objective.size))
    length = np.linalg.norm(objective.point)
    return orthonormal(drawn) * (length if length > ZERO else 1)


def by_filters(objective: Objective, seed: int, filter_axis: FilterAxis = None) -> Floats | None:
    """Returns random directions with each filter as long as the model's own (Li et al., 2018).

    A filter is all that feeds one output. A vector is one filter.
    No such pair spans a plane if the parameters are all zero, or a lone number outweighs the rest.
    """
    axes = chosen_axes(objective, filter_axis)
    if np.linalg.norm(objective.point) <= ZERO:
        return None
    random = seeded(seed)
    for _ in range(MOST_DRAWS):
        directions = random.standard_normal((2, objective.size))
        for (_, shape, start, stop), axis in zip(objective.loss.layout.blocks, axes, strict=True):
            if stop > start:
                # By [whatever comes before the axis, filter, whatever comes after it].
                split = (-1, 1, 1) if axis is None else (prod(shape[:axis]), shape[axis], -1)
                own = np.linalg.norm(objective.point[start:stop].reshape(split), axis=(0, 2))
                drawn = directions[:, start:stop].reshape(2, *split)
                scaled = drawn * own[:, None] / np.linalg.norm(drawn, axis=(1, 3), keepdims=True)
                directions[:, start:stop] = scaled.reshape(2, -1)
        if alignment(directions) <= MOST_ALIGNED:
            return directions
    return None


def alignment(directions: Floats) -> float:
    """Returns the size of the cosine between two directions, or 1 if either is zero."""
    lengths = np.linalg.norm(directions, axis=1, keepdims=True)
    return abs(float(np.dot(*(directions / lengths)))) if lengths.all() else 1.0


class Principal(NamedTuple):
    directions: Floats
    shares: Floats
    """Of the spread, which is measured from the origin (the model), and not from the mean."""


def principal(offset: Callable[[int], Floats], count: int) -> Principal:
    """Finds the plane through the origin nearest to `count` points, and holds few at a time."""
    size = len(offset(0))
    rows, gram = max(BLOCK_NUMBERS // size, 2), np.zeros((max(count, 2),) * 2)
    block = np.empty((min(rows, count), size))
    for first in range(0, count, rows):
        last = min(first + rows, count)
        for i in range(first, count):
            done = 1 - (1 - first / count) ** 2 + 2 * rows * (i - first) / count**2
            progress.report(tr("Fitting the plane"), min(done, 1))
            if i < last:
                block[i - first] = offset(i)
            else:
                gram[i, first:last] = block[: last - first] @ offset(i)
        gram[first:last, first:last] = block[: last - first] @ block[: last - first].T
    del block
    squares, mixes = np.linalg.eigh(gram)
    real = squares[:-3:-1] > 1e-13 * squares[-1]
    squares, mixes = real * squares[:-3:-1], real * mixes[:, :-3:-1]
    # The far end of the paths goes to the left and the top, so that they run towards the model.
    mixes *= np.sign(mixes[np.abs(mixes).argmax(axis=0), [0, 1]]) * [-1, 1]
    sums = np.zeros((2, size))
    for i in range(count):
        progress.checkpoint()
        sums += np.outer(mixes[i], offset(i))
    return Principal(orthonormal(sums), squares / max(np.trace(gram), 1e-300))


def orthonormal(vectors: Floats) -> Floats:
    """Returns two orthogonal unit vectors that span the first two independent `vectors`.

    If there are fewer than two, random ones fill in.
    """
    found: list[Floats] = []
    for vector in (*vectors, *seeded(0).standard_normal((2, vectors.shape[1]))):
        rest = vector - sum((vector @ unit) * unit for unit in found)
        if len(found) < 2 and np.linalg.norm(rest) > 1e-7 * np.linalg.norm(vector):
            found.append(rest / np.linalg.norm(rest))
    return np.array(found)
