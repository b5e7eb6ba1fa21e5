"""Random numbers that a seed fixes."""

import numpy as np

from landscape.runtime.checks import checked_integer


def seeded(seed: object, stream: int = 0) -> np.random.Generator:
    """Returns a generator. One seed's streams are independent of each other."""
    return np.random.default_rng([checked_integer("seed", seed, 0, 2**32 - 1), stream])
