"""The Curvature page's tabs about one run: its Hessian at a checkpoint, and over time."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from landscape.curvature.dense import TOLERANCE
from landscape.figures import spectra
from landscape.figures.board import Board, Fact
from landscape.figures.histories import loss_panel, over_time, slope_panel
from landscape.figures.panels import INK, Look, Panel, line, spanning, thinned
from landscape.figures.spectra import NEGATIVE, POSITIVE, ZERO
from landscape.networks import studies
from landscape.networks.model import name_block
from landscape.scenes.network import MOST_DENSE, SEEDS, NetworkScene, Upload, afford
from landscape.text.errors import InputError
from landscape.text.numbers import cleaned, number, ratio, signed
from landscape.views.controls import SideControls
from landscape.views.networks import many_nets
from landscape.views.networks.race import NetworkRace, verdict_of
from landscape.views.payload import Payload

LANCZOS_PASSES = 1500


def side_controls(scene: NetworkScene, upload: Upload) -> SideControls:
    race = NetworkRace.of(scene, upload)
    if scene.tab == "seeds":
        return SideControls(sliders={"tolerance": TOLERANCE, "seeds": SEEDS})
    if _TABS[scene.tab] is not _at_a_checkpoint:
        return SideControls()
    return SideControls(
        marks=race.marks,
        playhead="at",
        sliders={"tolerance": TOLERANCE} if race.recipe.size <= MOST_DENSE else {},
    )


def render(scene: NetworkScene, upload: Upload) -> Iterator[Payload]:
    race = NetworkRace.of(scene, upload)
    for board in _TABS[scene.tab](race):
        runs = [] if scene.tab in ("seeds", "cost") else [verdict_of(race.focus, race.run)]
        caption = f"{board.caption} {race.hessian_note}".strip()
        yield Payload(scene, replace(board, caption=caption), runs=runs)


def _about_the_run(race: NetworkRace) -> Board:
    return Board(
        side=[loss_panel([race.entry], tests=False), slope_panel([race.entry])],
        marks=race.run.updates.astype(float),
    )


def _at_a_checkpoint(race: NetworkRace) -> Iterator[Board]:
    scene, recipe = race.scene, race.recipe
    if recipe.size > MOST_DENSE and scene.tab == "matrix":
        raise InputError(
            f"this net has {recipe.size:,} parameters, and the matrix is formed for up to "
            f"{MOST_DENSE:,}. The Spectrum tab needs none"
        )
    afford(recipe, 1, LANCZOS_PASSES if recipe.size > MOST_DENSE else 0.7 * recipe.size)
    at = race.checkpoint(scene.at)
    board = (_by_lanczos if recipe.size > MOST_DENSE else _exactly)(race, at)
    yield replace(board, headline=f"After update {race.run.updates[at]:,}, {board.headline}")


def _exactly(race: NetworkRace, at: int) -> Board:
    found = studies.spectrum(race.recipe, at).with_tolerance(race.scene.tolerance)
    n, names = len(found.eigenvalues), [name_block(block) for block in found.blocks]
    matrix, ends = race.scene.tab == "matrix", found.eigenvalues[[0, -1]]
    counts = zip((POSITIVE, ZERO, NEGATIVE), found.counts, strict=True)
    return replace(
        _about_the_run(race),
        headline=found.verdict[0].lower() + found.verdict[1:],
        main=[spectra.matrix_panel(found, names) if matrix else spectra.sorted_panel(found)],
        caption=f"The exact {n:,}×{n:,} Hessian of the loss on all training rows, in float64.",
        facts=[
            *(Fact(look.label, f"{count:,}", look) for look, count in counts),
            Fact("minimum ratio", ratio(found.minimum_ratio)),
            Fact("λ min", signed(cleaned(ends[0], np.abs(ends).max()))),
            Fact("λ max", signed(cleaned(ends[1], np.abs(ends).max()))),
        ],
    )


def _by_lanczos(race: NetworkRace, at: int) -> Board:
    ends = studies.extremes(race.recipe, at)
    down = ends.lowest < -race.scene.tolerance * max(ends.highest, -ends.lowest)
    finding = (
        "some direction curves down, so this is not a minimum"
        if down
        else "Lanczos found no direction that curves down, which does not prove that there is none"
    )
    return replace(
        _about_the_run(race),
        headline=f"‖g‖ = {number(ends.gradient_norm)}, and {finding}.",
        main=[spectra.density_panel(studies.density(race.recipe, at))],
        caption=f"{race.recipe.size:,} parameters are too many for the whole matrix, so the signs "
        "are not counted. An eigenvalue lies within its residual of each end.",
        facts=[
            Fact("λ min", signed(ends.lowest, 4)),
            Fact("λ max", signed(ends.highest, 4)),
            Fact("products", f"{ends.products}" + ("" if ends.converged else ", not converged")),
            Fact("residual of λ min", number(ends.residuals[0], 2)),
            Fact("residual of λ max", number(ends.residuals[1], 2)),
        ],
    )


def lowest_panel(race: NetworkRace, look: Look) -> Panel:
    track = studies.track(race.recipe)
    curve = line(track.updates, track.lowest, look)
    axis = spanning([track.lowest], zero=True)
    return over_time("Lowest eigenvalue", axis, [curve], race.recipe.updates)


def _over_time(race: NetworkRace) -> Iterator[Board]:
    afford(race.recipe, 1, 2 * LANCZOS_PASSES)
    if len(race.run.updates) < 2:
        raise InputError("the run diverges at once, so there is nothing to follow. Lower the rate")
    run, track = race.run, studies.track(race.recipe)
    lines = [line(track.updates, track.highest, POSITIVE.named("λ max"))]
    first, last = (number(track.highest[i]) for i in (0, -1))
    headline, fitted = f"λ max goes from {first} to {last}.", [track.highest]
    if stability := run.optimizer.stability():
        limits = stability[1] / run.rates.clip(1e-300)
        name = stability[0].replace("λ", "η")
        times = np.arange(len(limits))
        lines.append(line(*thinned(times, limits), INK.dashed.named(f"stability limit {name}")))
        lowest, over = float(limits.min()), int((track.highest > limits[track.updates]).sum())
        headline += (
            f" It is above the stability limit at {over} of the {len(track.updates)} checkpoints."
            if over
            else f" It is below the limit {name} ≥ {number(lowest)} at every checkpoint."
        )
        headline = headline if np.ptp(limits) else headline.replace("≥", "=")
        if lowest < 6 * track.highest.max():
            fitted.append(np.array([lowest]))
        else:
            headline += " The limit is off the chart."
        if run.batch_size < len(race.data.train.x):
            headline += " That limit is for full batches."
    else:
        headline += (
            f" {run.optimizer.label} adapts its steps, and has no such simple limit as GD's."
        )
    method = "the whole Hessian"
    if track.residual:
        method = f"Lanczos iteration, with residuals up to {number(track.residual, 2)},"
    highest = over_time(
        "Highest eigenvalue", spanning(fitted, zero=True), lines, race.recipe.updates
    )
    yield replace(
        _about_the_run(race),
        headline=headline,
        main=[highest, lowest_panel(race, NEGATIVE.named(""))],
        caption=f"From {method} at {len(track.updates)} checkpoints.",
    )


_TABS = {
    "spectrum": _at_a_checkpoint,
    "matrix": _at_a_checkpoint,
    "track": _over_time,
    "seeds": many_nets.seeds,
    "cost": many_nets.costs,
}
