"""The Curvature page's tabs about one run: its Hessian at a checkpoint, and over time."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

import numpy as np

from landscape.curvature.dense import TOLERANCE
from landscape.figures import spectra
from landscape.figures.board import Board, Fact
from landscape.figures.histories import loss_panel, over_time, slope_panel
from landscape.figures.panels import INK, Panel, RunStyle, line, spanning, thinned
from landscape.figures.rows import Rows, panel_rows, rows_of
from landscape.figures.spectra import NEGATIVE, POSITIVE, ZERO
from landscape.networks import studies
from landscape.networks.model import name_block
from landscape.runtime.arrays import Floats
from landscape.scenes.network import MOST_DENSE, SEEDS, NetworkScene, Upload, afford
from landscape.text.errors import InputError
from landscape.text.messages import joined, tr
from landscape.text.numbers import cleaned, number, ratio, signed
from landscape.views.controls import SideControls
from landscape.views.networks import many_nets
from landscape.views.networks.race import NetworkRace, verdict_of
from landscape.views.payload import Payload

LANCZOS_PASSES = 1500
MOST_IN_A_TABLE = 1000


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
        caption = joined(board.caption, race.hessian_note)
        rows = board.rows or partial(panel_rows, board.main)
        yield Payload(scene, replace(board, caption=caption), runs=runs, rows=rows)


def _about_the_run(race: NetworkRace) -> Board:
    return Board(
        side=[loss_panel([race.entry], tests=False), slope_panel([race.entry])],
        marks=race.run.updates.astype(float),
    )


def _at_a_checkpoint(race: NetworkRace) -> Iterator[Board]:
    scene, recipe = race.scene, race.recipe
    if recipe.size > MOST_DENSE and scene.tab == "matrix":
        raise InputError(
            tr(
                "this net has {size:,} parameters, and the matrix is formed for up to {limit:,}. "
                "The Spectrum tab needs none",
                size=recipe.size,
                limit=MOST_DENSE,
            )
        )
    afford(recipe, 1, LANCZOS_PASSES if recipe.size > MOST_DENSE else 0.7 * recipe.size)
    at = race.run.nearest_checkpoint(scene.at)
    board = (_by_lanczos if recipe.size > MOST_DENSE else _exactly)(race, at)
    yield replace(
        board,
        headline=tr(
            "After update {update:,}, {verdict:lower}",
            update=race.run.updates[at],
            verdict=board.headline,
        ),
    )


def _exactly(race: NetworkRace, at: int) -> Board:
    found = studies.spectrum(race.recipe, at).with_tolerance(race.scene.tolerance)
    n, names = len(found.eigenvalues), [name_block(block) for block in found.blocks]
    matrix, ends = race.scene.tab == "matrix", found.eigenvalues[[0, -1]]
    counts = zip((POSITIVE, ZERO, NEGATIVE), found.counts, strict=True)
    return replace(
        _about_the_run(race),
        headline=found.verdict,
        main=[spectra.matrix_panel(found, names) if matrix else spectra.sorted_panel(found)],
        caption=tr(
            "The exact {n:,}×{n:,} Hessian of the loss on all training rows, in float64.", n=n
        ),
        facts=[
            *(Fact(look.label, f"{count:,}", look) for look, count in counts),
            Fact(tr("minimum ratio"), ratio(found.minimum_ratio)),
            Fact("λ min", signed(cleaned(ends[0], np.abs(ends).max()))),
            Fact("λ max", signed(cleaned(ends[1], np.abs(ends).max()))),
        ],
        rows=partial(_entries, found.hessian)
        if matrix
        else partial(rows_of, update=race.run.updates[at], eigenvalue=found.eigenvalues),
    )


def _entries(hessian: Floats) -> Rows:
    if len(hessian) > MOST_IN_A_TABLE:
        raise InputError(
            tr("a table holds the matrix of up to {limit:,} parameters", limit=MOST_IN_A_TABLE)
        )
    return rows_of(**{f"column_{i}": column for i, column in enumerate(hessian.T)})


def _by_lanczos(race: NetworkRace, at: int) -> Board:
    ends = studies.extremes(race.recipe, at)
    down = ends.lowest < -race.scene.tolerance * max(ends.highest, -ends.lowest)
    finding = (
        tr("some direction curves down, so this is not a minimum")
        if down
        else tr(
            "Lanczos found no direction that curves down, which does not prove that there is none"
        )
    )
    return replace(
        _about_the_run(race),
        headline=tr(
            "‖g‖ = {gradient_norm}, and {finding}.",
            gradient_norm=number(ends.gradient_norm),
            finding=finding,
        ),
        main=[spectra.density_panel(studies.density(race.recipe, at))],
        caption=tr(
            "{size:,} parameters are too many for the whole matrix, so the signs are not counted. "
            "An eigenvalue lies within its residual of each end.",
            size=race.recipe.size,
        ),
        facts=[
            Fact("λ min", signed(ends.lowest, 4)),
            Fact("λ max", signed(ends.highest, 4)),
            Fact(
                tr("products"),
                f"{ends.products}"
                if ends.converged
                else tr("{products}, not converged", products=ends.products),
            ),
            Fact(tr("residual of λ min"), number(ends.residuals[0], 2)),
            Fact(tr("residual of λ max"), number(ends.residuals[1], 2)),
        ],
    )


def lowest_panel(race: NetworkRace, look: RunStyle) -> Panel:
    track = studies.track(race.recipe)
    curve = line(track.updates, track.lowest, look)
    axis = spanning([track.lowest], zero=True)
    return over_time(
        tr("Lowest eigenvalue"), axis, [curve], race.recipe.updates, name="lowest-eigenvalue"
    )


def _over_time(race: NetworkRace) -> Iterator[Board]:
    afford(race.recipe, 1, 2 * LANCZOS_PASSES)
    if len(race.run.updates) < 2:
        raise InputError(
            tr("the run diverges at once, so there is nothing to follow. Lower the rate")
        )
    run, track = race.run, studies.track(race.recipe)
    lines = [line(track.updates, track.highest, POSITIVE.named("λ max"))]
    first, last = (number(track.highest[i]) for i in (0, -1))
    said, fitted = (
        [tr("λ max goes from {first} to {last}.", first=first, last=last)],
        [track.highest],
    )
    if stability := run.optimizer.stability():
        limits = stability[1] / run.rates.clip(1e-300)
        name = stability[0].replace("λ", "η")
        times = np.arange(len(limits))
        lines.append(
            line(*thinned(times, limits), INK.dashed.named(tr("stability limit {name}", name=name)))
        )
        lowest, over = float(limits.min()), int((track.highest > limits[track.updates]).sum())
        limit = f"{name} {'≥' if np.ptp(limits) else '='} {number(lowest)}"
        said.append(
            tr(
                "It is above the stability limit at {over} of the {total} checkpoints.",
                over=over,
                total=len(track.updates),
            )
            if over
            else tr("It is below the limit {limit} at every checkpoint.", limit=limit)
        )
        if lowest < 6 * track.highest.max():
            fitted.append(np.array([lowest]))
        else:
            said.append(tr("The limit is off the chart."))
        if run.batch_size < len(race.data.train.x):
            said.append(tr("That limit is for full batches."))
    else:
        said.append(
            tr(
                "{rule} adapts its steps, and has no such simple limit as GD's.",
                rule=run.optimizer.label,
            )
        )
    method = tr("the whole Hessian")
    if track.residual:
        method = tr(
            "Lanczos iteration, with residuals up to {residual},",
            residual=number(track.residual, 2),
        )
    highest = over_time(
        tr("Highest eigenvalue"),
        spanning(fitted, zero=True),
        lines,
        race.recipe.updates,
        name="highest-eigenvalue",
    )
    yield replace(
        _about_the_run(race),
        headline=joined(*said),
        main=[highest, lowest_panel(race, NEGATIVE.named(""))],
        caption=tr(
            "From {method} at {count} checkpoints.", method=method, count=len(track.updates)
        ),
    )


_TABS = {
    "spectrum": _at_a_checkpoint,
    "matrix": _at_a_checkpoint,
    "track": _over_time,
    "seeds": many_nets.seeds,
    "cost": many_nets.costs,
}
