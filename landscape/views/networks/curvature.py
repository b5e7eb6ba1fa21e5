"""The Curvature page's tabs about one run: its Hessian at a checkpoint, and over time."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from landscape.curvature.dense import TOLERANCE
from landscape.figures import spectra
from landscape.figures.board import Board, Fact
from landscape.figures.histories import StyledRun, loss_panel, over_time, slope_panel
from landscape.figures.own_runs import DIVIDED, ONLY_ON_A_QUADRATIC, sharpness_panels
from landscape.figures.panels import Panel, RunStyle, line, spanning, until
from landscape.figures.rows import Rows, panel_rows, rows_of
from landscape.figures.spectra import NEGATIVE, POSITIVE, ZERO
from landscape.networks import studies
from landscape.networks.model import name_block
from landscape.runtime import progress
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


def lowest_panel(tracks: Sequence[tuple[studies.SpectrumTrack, RunStyle]], last: int) -> Panel:
    lines = [line(track.steps, track.lowest, look.named("")) for track, look in tracks]
    axis = spanning([one.y for one in lines], zero=True)
    return over_time(tr("Lowest eigenvalue"), axis, lines, last, name="lowest-eigenvalue")


def _over_time(race: NetworkRace) -> Iterator[Board]:
    """Follows all the runs, or only the one in focus where all would take too long."""
    afford(race.recipe, 1, 2 * LANCZOS_PASSES)
    if len(race.run.updates) < 2:
        raise InputError(
            tr("the run diverges at once, so there is nothing to follow. Lower the rate")
        )
    try:
        afford(race.recipe, len(race.recipes), 2 * LANCZOS_PASSES * len(race.recipes))
        runs, left_out = race.train_all(), ""
    except InputError:
        runs, left_out = (
            {race.focus: race.run},
            tr("All the runs would take too long, so this is the one in focus."),
        )
    entries = [StyledRun(run, race.scene.looks[i]) for i, run in runs.items()]
    work = partial(studies.track, divided=True)
    found = progress.together(
        tr("Following the eigenvalues"), work, [r.recipe for r in runs.values()]
    )
    tracks, last = list(zip(found, (look for _, look in entries), strict=True)), race.recipe.updates
    method = tr("the whole Hessian")
    if residual := max(track.residual for track, _ in tracks):
        method = tr(
            "Lanczos iteration, with residuals up to {residual},", residual=number(residual, 2)
        )
    # A diverged run ends early, and the playhead still goes over the whole time.
    *share, highest = (replace(one, x=until(last)) for one in sharpness_panels(tracks))
    divided = any(run.optimizer.divided_stability() for run in runs.values())
    said = [_against_limit(entry, track) for entry, (track, _) in zip(entries, tracks, strict=True)]
    count = max(len(track.steps) for track, _ in tracks)
    yield Board(
        said[[*runs].index(race.focus)],
        [highest, *share, lowest_panel(tracks, last)],
        joined(
            tr("From {method} at {count} checkpoints.", method=method, count=count),
            DIVIDED if divided else "",
            ONLY_ON_A_QUADRATIC if share else "",
            left_out,
        ),
        [loss_panel(entries, tests=False), slope_panel(entries)],
        marks=race.marks,
    )


def _against_limit(entry: StyledRun, track: studies.SpectrumTrack) -> str:
    rule, known = entry.run.optimizer, np.isfinite(track.sharpness + track.limit)
    if not known.any():
        first, last = (number(track.highest[i]) for i in (0, -1))
        return joined(
            tr("λ max goes from {first} to {last}.", first=first, last=last),
            tr("No stability limit is drawn for {rule}.", rule=rule.label),
        )
    sharpness, limits, plain = track.sharpness[known], track.limit[known], rule.stability()
    name = plain[0].replace("λ", "η") if plain else f"{number(rule.divided_stability() or 0)}/η"
    limit = name if np.ptp(limits) else f"{name} = {number(limits[0])}"
    return tr(
        "{run}: the sharpness goes from {first} to {last}. It is above the limit {limit} at {over} "
        "of {total} checkpoints.",
        run=entry.look.label,
        first=number(sharpness[0]),
        last=number(sharpness[-1]),
        limit=limit,
        over=int((sharpness > limits).sum()),
        total=len(limits),
    )


_TABS = {
    "spectrum": _at_a_checkpoint,
    "matrix": _at_a_checkpoint,
    "track": _over_time,
    "seeds": many_nets.seeds,
    "cost": many_nets.costs,
}
