"""What the pages ask about trained networks. Each answer is remembered."""

import time
from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from landscape.curvature import dense, lanczos
from landscape.curvature.objective import Objective
from landscape.curvature.stability import DividedHessian
from landscape.networks.loop import Kick
from landscape.networks.recipe import MOST_UPDATES, Recipe, recipe_of
from landscape.networks.training import Training
from landscape.runtime import progress
from landscape.runtime.arrays import Floats
from landscape.runtime.checks import checked_integer
from landscape.runtime.memory import remembered
from landscape.runtime.seeds import seeded
from landscape.runtime.settings import Setting
from landscape.text.errors import InputError
from landscape.text.messages import tr

KICK = Setting(tr("kick length"), 0.5, (1e-6, 100), slider=(1e-3, 10), step=None)
SMALL = 200
"""Up to this many parameters, the whole Hessian is quicker than Lanczos."""


@remembered
def trained(recipe: Recipe) -> Training:
    return recipe.run()


@remembered
def spectrum(recipe: Recipe, checkpoint: int) -> dense.Spectrum:
    return dense.spectrum_of(trained(recipe).objective(checkpoint))


@remembered
def extremes(recipe: Recipe, checkpoint: int) -> lanczos.Extremes:
    return lanczos.extremes_of(trained(recipe).objective(checkpoint), max_products=400)


@remembered
def density(recipe: Recipe, checkpoint: int) -> lanczos.Density:
    return lanczos.density_of(trained(recipe).objective(checkpoint))


class SpectrumTrack(NamedTuple):
    """The ends of the spectrum along a run."""

    steps: Floats
    lowest: Floats
    highest: Floats
    sharpness: Floats
    limit: Floats
    """These two are as in `ls.track`."""
    residual: float
    """The largest that Lanczos left; 0 where the whole Hessian was used."""


@remembered
def track(recipe: Recipe, divided: bool = False) -> SpectrumTrack:
    """Only with `divided` does a rule that divides its steps get a sharpness and a limit."""
    run, rule = trained(recipe), recipe.optimizer
    last, small = len(run.updates) - 1, run.checkpoints.shape[1] <= SMALL
    picks, rows = sorted({*range(0, last, 2 if small else 5), last}), []
    plain, over_sigma = rule.stability(), divided and rule.divided_stability()
    for i, pick in enumerate(picks):
        with progress.part(tr("Following the eigenvalues"), i, len(picks)):
            objective = run.objective(pick)
            if small:
                matrix = dense.hessian(objective)
                lowest, highest, residual = *np.linalg.eigvalsh(matrix)[[0, -1]], 0.0
            else:
                ends = lanczos.extremes_of(objective, 1e-2, 100)
                lowest, highest, residual = ends.lowest, ends.highest, max(ends.residuals)
            sharpness = highest if plain else np.nan
            if over_sigma and pick:
                hessian = DividedHessian(
                    objective, run.sigmas[pick] + rule.epsilon(recipe.convention)
                )
                if small:
                    sharpness = np.linalg.eigvalsh(matrix * np.outer(*[hessian.scales] * 2))[-1]
                else:
                    start = seeded(0).standard_normal(objective.size)
                    sharpness = lanczos.highest_of(hessian, start, 1e-2)[0].ritz()[0][-1]
            rows.append([lowest, highest, sharpness, residual])
    lowest, highest, sharpness, residuals = np.transpose(rows)
    steps, constant = run.updates[picks], plain[1] if plain else over_sigma or np.nan
    limit = constant / np.where(run.rates[steps] > 0, run.rates[steps], np.nan)
    return SpectrumTrack(steps.astype(float), lowest, highest, sharpness, limit, residuals.max())


def kick(run: Training, update: int, length: float = 0.5, seed: int | None = None) -> Training:
    """Repeats the run, with a jump of `length` at the checkpoint nearest to `update`.

    The jump follows the Hessian's lowest eigenvector; or with a `seed`, a random direction.
    """
    recipe, at = recipe_of(run), checked_integer("update", update, 0, MOST_UPDATES)
    return kicked(recipe, kick_checkpoint(run, at), KICK.check("length", length), seed)


def kick_checkpoint(run: Training, update: int) -> int:
    if len(run.updates) < 2:
        raise InputError(
            tr("the run diverges at once, so there is nothing to kick. Lower the rate")
        )
    return min(run.nearest_checkpoint(update), len(run.updates) - 2)


@remembered
def kicked(recipe: Recipe, checkpoint: int, length: float, draw: int | None) -> Training:
    """Repeats the run with a jump along the lowest eigenvector, or at random by seed `draw`."""
    run = trained(recipe)
    objective = run.objective(checkpoint)
    if draw is None:
        way = extremes(recipe, checkpoint).vectors[:, 0]
    else:
        way = seeded(draw, stream=2).standard_normal(objective.size)
    way = length * way / np.linalg.norm(way)
    # An eigenvector has no sign of its own. The random kick gets the same choice, to be fair.
    way = min((way, -way), key=lambda jump: objective.at(objective.point + jump).value())
    return recipe.run(Kick(int(run.updates[checkpoint]), way))


class SeedSpectrum(NamedTuple):
    """The spectrum of one seed's net, before or after training."""

    loss: float
    gradient_norm: float
    eigenvalues: Floats


@remembered
def seed_spectra(recipe: Recipe) -> tuple[SeedSpectrum, SeedSpectrum] | None:
    """Returns the net's spectra before and after training, or None if it diverged."""

    def measure(objective: Objective) -> SeedSpectrum:
        slope, matrix = float(np.linalg.norm(objective.gradient())), dense.hessian(objective)
        return SeedSpectrum(objective.value(), slope, np.linalg.eigvalsh(matrix).astype(float))

    with progress.part(tr("Training"), 0, 2):
        run = replace(recipe, intervals=1).run()
    if run.diverged_at is not None:
        return None
    with progress.part(tr("Computing the Hessian"), 1, 2):
        return measure(run.objective(0)), measure(run.objective(-1))


class Cost(NamedTuple):
    parameters: int
    dense_seconds: float
    lanczos_seconds: float
    products: int


@remembered
def cost(recipe: Recipe) -> Cost:
    """Times both methods on the untrained net, leaving compilation out."""

    def timed(work: Callable[[], object]) -> float:
        times: list[float] = []
        # At least twice, since the first time may compile.
        while len(times) < 2 or (len(times) < 9 and sum(times) < 0.5):
            began = time.perf_counter()
            work()
            times.append(time.perf_counter() - began)
        return min(times)

    objective = recipe.untrained()
    products = lanczos.extremes_of(objective).products
    whole = timed(lambda: dense.spectrum_of(objective))
    return Cost(objective.size, whole, timed(lambda: lanczos.extremes_of(objective)), products)
