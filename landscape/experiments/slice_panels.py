"""Slices through several arms' trained nets, on one scale."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from landscape.curvature.directions import filter_normalized
from landscape.curvature.slices import Slice, cut
from landscape.experiments.arms import Arm, on_seeds
from landscape.experiments.base import CommonSettings
from landscape.figures.grid import Grid
from landscape.figures.panels import INK, RUNS, Panel, series
from landscape.figures.pictures import BLANK, grid_panel
from landscape.figures.scales import Scale
from landscape.networks.data import Rows
from landscape.networks.recipe import Recipe
from landscape.networks.studies import trained
from landscape.runtime import progress
from landscape.runtime.memory import remembered
from landscape.runtime.seeds import seeded
from landscape.text.messages import joined, tr
from landscape.text.numbers import number

AXIS = np.arange(-9, 10) / 9


@remembered
def _slice(own: Recipe, rows: int) -> Slice | None:
    if (run := trained(own)).diverged_at is not None:
        return None
    chosen = seeded(0).permutation(own.batches.rows)[:rows]
    sample = Rows(*(part[chosen] for part in own.data.train))
    objective = run.objective(-1, replace(own.problem(), rows=sample))
    return cut(objective, filter_normalized(objective, own.seed), AXIS, AXIS)


def slice_panels(common: CommonSettings, arms: Sequence[Arm], rows: int) -> tuple[list[Panel], str]:
    """Returns a slice of the loss for the first seed of each arm, and a caption for them all."""
    firsts = [on_seeds(common, arm.recipe)[0] for arm in arms]
    cuts = list(
        progress.together(tr("Evaluating the slices"), lambda own: _slice(own, rows), firsts)
    )
    sound = [one for one in cuts if one]
    scales = Scale.for_grid(np.array([one.loss for one in sound]), log=True)
    panels = [
        grid_panel(
            arm.look.label,
            Grid(AXIS, AXIS, one.loss, ("", ""), *scales),
            [series("crosses", [0], [0], INK)],
            tr(
                "{low} to {high}",
                low=number(one.centre_loss, 2),
                high=number(np.nanmax(one.loss), 2),
            ),
            name=RUNS,
        )
        if one
        else Panel(arm.look.label, BLANK, BLANK, equal=True, ending=(0, tr("diverged")), name=RUNS)
        for arm, one in zip(arms, cuts, strict=True)
    ]
    caption = joined(
        tr(
            "Slices of the first seed's loss on {rows} training rows, in random filter-normalized "
            "directions and on one scale. Beside each are its loss at the centre and its highest.",
            rows=rows,
        ),
        *(one.note for one in sound),
    )
    return [replace(p, look=arm.look) for p, arm in zip(panels, arms, strict=True)], caption
