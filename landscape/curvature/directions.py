"""Ways to choose the two directions of a slice. Each gives them as the rows of an array."""

from math import prod

import numpy as np

from landscape.curvature.filters import FilterAxis, chosen_axes
from landscape.curvature.objective import Objective
from landscape.runtime.arrays import Floats
from landscape.runtime.seeds import seeded

MOST_ALIGNED = 0.9
"""The largest cosine between two random directions. With few filters they are often parallel."""
MOST_DRAWS = 30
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


def principal(offsets: Floats) -> tuple[Floats, Floats]:
    """Finds the plane through the origin nearest to some points, and each axis's share of spread.

    The spread is measured from the origin, which is the model, and not from the points' mean.
    """
    squares, mixes = np.linalg.eigh(offsets @ offsets.T)
    squares, mixes = squares[:-3:-1], mixes[:, :-3:-1]
    real = squares > 1e-13 * squares[0]
    directions = orthonormal(mixes[:, real].T @ offsets)
    along = offsets @ directions.T
    # The far end of the paths goes to the left and the top, so that they run towards the model.
    directions *= np.where(along[np.abs(along).argmax(axis=0), [0, 1]] * [-1, 1] < 0, -1, 1)[
        :, None
    ]
    return directions, (along**2).sum(axis=0) / max(float((offsets**2).sum()), 1e-300)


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
