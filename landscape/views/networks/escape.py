"""The Escape page: one run, trained on from a checkpoint with two kinds of kick and with none."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from landscape.figures.board import Board, Fact
from landscape.figures.histories import StyledRun, curve, over_time, slope_panel
from landscape.figures.panels import GREEN, INK, MUTED, ORANGE, Panel, line, spanning, thinned
from landscape.figures.scales import Axis
from landscape.networks import studies
from landscape.networks.training import Training
from landscape.scenes.network import NetworkScene, Upload, afford
from landscape.text.messages import joined, plural, tr
from landscape.text.numbers import number, percent, signed
from landscape.views.controls import Button, SideControls
from landscape.views.networks.curvature import LANCZOS_PASSES, lowest_panel
from landscape.views.networks.race import NetworkRace, checkpoint_rows, verdict_of
from landscape.views.payload import Payload

DROP = 0.1
"""A run has left once its loss is this share below the loss before the kick."""
QUICK = 600
"""Up to this many parameters, the whole spectrum gives the verdict on the point."""


def side_controls(scene: NetworkScene, upload: Upload) -> SideControls:
    race = NetworkRace.of(scene, upload)
    draw = scene.draw
    return SideControls(
        marks=race.marks,
        sliders={"kick_at": race.in_updates(tr("kick at update")), "kick": studies.KICK},
        buttons=[
            Button(tr("Kick at the playhead"), {}, "kick_at"),
            Button(
                tr("Another random kick (seed {draw})", draw=draw), {"draw": (draw + 1) % 2**32}
            ),
        ],
    )


def render(scene: NetworkScene, upload: Upload) -> Iterator[Payload]:
    race = NetworkRace.of(scene, upload)
    recipe = race.recipe
    afford(recipe, 3, 2 * LANCZOS_PASSES)
    at = studies.kick_checkpoint(race.run, scene.kick_at)
    when, level = int(race.run.updates[at]), float(race.run.history.loss[at])
    entries = [
        StyledRun(race.run, INK.named(tr("no kick"))),
        StyledRun(
            studies.kicked(recipe, at, scene.kick, scene.draw), GREEN.named(tr("random kick"))
        ),
        StyledRun(
            studies.kicked(recipe, at, scene.kick, None), ORANGE.named(tr("eigenvector kick"))
        ),
    ]
    goal = (1 - DROP) * level
    waits = [wait(run, when, goal) for run, _ in entries]
    curves = [(*curve(run, "loss"), look) for run, look in entries]
    sound = [
        y for (_, y, _), (run, _) in zip(curves, entries, strict=True) if run.diverged_at is None
    ]
    axis = spanning([*sound, [level]], zero=True)

    kick = line([when, when], [axis.low, axis.high], MUTED.dashed.named(tr("the kick")))
    lines = [line(*thinned(x, y), look) for x, y, look in curves]
    since = Axis(1, max(recipe.updates - when, 10), log=True)
    zoomed = [line(x[x > when] - when, y[x > when], look.named("")) for x, y, look in curves]
    zoomed.append(
        line(
            [1, since.high], [goal] * 2, MUTED.dashed.named(tr("{drop} lower", drop=percent(DROP)))
        )
    )
    told = [
        tr("diverged")
        if run.diverged_at is not None
        else plural("{count} update", "{count} updates", n)
        if n
        else tr("not in time")
        for n, (run, _) in zip(waits, entries, strict=True)
    ]
    board = Board(
        tr("After update {update:,}, {verdict:lower}", update=when, verdict=_describe(race, at)),
        [
            over_time(tr("Loss"), axis, [*lines, kick], recipe.updates, name="loss"),
            Panel(
                tr("The same, from the kick on"),
                since,
                axis,
                zoomed,
                tr("updates since, on a log scale"),
                name="the-same-from-the-kick-on",
            ),
        ],
        joined(
            tr(
                "The numbers are the updates until the loss is {drop} lower. Both kicks are "
                "equally long, and each takes the sign that gives the lower loss.",
                drop=percent(DROP),
            ),
            race.hessian_note,
        ),
        side=[
            lowest_panel([(studies.track(race.recipe), entries[0].look)], race.recipe.updates),
            slope_panel(entries),
        ],
        facts=[Fact(e.look.label, text, e.look) for e, text in zip(entries, told, strict=True)][
            ::-1
        ],
        marks=race.marks,
    )
    rows = partial(checkpoint_rows, entries)
    yield Payload(scene, board, runs=[verdict_of(race.focus, race.run)], rows=rows)


def wait(run: Training, when: int, goal: float) -> int | None:
    updates, loss = curve(run, "loss")
    reached = updates[(updates > when) & (loss < goal)]
    return int(np.min(reached)) - when if len(reached) else None


def _describe(race: NetworkRace, at: int) -> str:
    ends = studies.extremes(race.recipe, at)
    if race.recipe.size <= QUICK:
        text = studies.spectrum(race.recipe, at).with_tolerance(race.scene.tolerance).verdict
    else:
        text = tr(
            "‖g‖ = {gradient_norm}, and the lowest λ is {lowest}.",
            gradient_norm=number(ends.gradient_norm),
            lowest=signed(ends.lowest),
        )
    return joined(
        text,
        tr("No eigenvalue is negative, so the kick takes the lowest.") if ends.lowest >= 0 else "",
    )
