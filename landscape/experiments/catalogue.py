"""Every experiment by page, and `ls.experiment`."""

from collections import deque
from typing import Any

import numpy as np

from landscape.experiments import (
    basins,
    batch_order,
    batchnorm,
    convolutions,
    first_weights,
    images,
    inputs,
    noise,
    normalizing,
    rates,
    sharpness,
    signals,
    small_batches,
)
from landscape.experiments.base import SEEDS, CommonSettings, Finding, Findings
from landscape.optim.base import CONVENTIONS, Convention
from landscape.runtime.checks import checked_choice, checked_integer

PAGES = {
    "batches": (
        *(noise.batch, noise.off_a_saddle, batch_order.shuffling, batch_order.cost),
        *(basins.sharp_and_flat, sharpness.generalization, sharpness.rescaling),
    ),
    "rates": (rates.rate_sweep, rates.scaling, rates.warm_up),
    "init": (
        signals.layers,
        first_weights.initial_weights,
        first_weights.depth,
        inputs.inputs,
        images.images,
    ),
    "norm": (
        *(normalizing.one_batch, batchnorm.tolerance, batchnorm.smoothness),
        *(batchnorm.covariate_shift, small_batches.running_averages),
        *(normalizing.axes, small_batches.norm_family, convolutions.shifts),
    ),
}
EXPERIMENTS = {one.name: one for page in PAGES.values() for one in page}


def findings(
    name: str, settings: dict[str, Any], seed: int, seeds: int, convention: Convention
) -> Findings:
    """Runs an experiment, and yields findings of which each is more complete than the last."""
    chosen, first = EXPERIMENTS[name], checked_integer("seed", seed, 0, 2**32 - 1)
    count = checked_integer("seeds", seeds, *map(int, SEEDS.limits))
    checked_choice("convention", convention, CONVENTIONS)
    common = CommonSettings(tuple((first + i) % 2**32 for i in range(count)), convention)
    return chosen.findings(common, **chosen.fill(settings))


@np.errstate(all="ignore")
def experiment(
    name: str,
    *,
    control: bool = False,
    seed: int = 0,
    seeds: int = 3,
    convention: Convention = "lecture",
    **settings: Any,
) -> Finding:
    """Runs one of the app's experiments, or its control, on `seeds` seeds from `seed` on."""
    cases = EXPERIMENTS[checked_choice("experiment", name, EXPERIMENTS)].cases
    given = (next(iter(cases.values())) if control else {}) | settings
    return deque(findings(name, given, seed, seeds, convention), maxlen=1).pop()
