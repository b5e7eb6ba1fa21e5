"""The charts beside a race. player/charts/run-panels.js fills them for the browser's own races."""

from collections.abc import Sequence

import numpy as np

from landscape.figures.panels import MUTED, Panel, RunStyle, line, spanning, until
from landscape.figures.scales import Axis
from landscape.text.messages import tr
from landscape.views.payload import GridData, RunData
from landscape.views.state import RunChart

LOSS, RATE = (
    RunChart("loss", tr("Loss"), "loss"),
    RunChart("rate", tr("Learning rate η"), "factors"),
)
RACE = LOSS, RunChart("gradient-norm", tr("Gradient norm"), "slope"), RATE
UPDATE = (
    RunChart("sigma", tr("Typical gradient σ"), "sigma"),
    RunChart("gradient", tr("Gradient |g|"), "gradient", unless="sigma"),
    RunChart("effective-rate", tr("Effective rate"), "rate"),
    RunChart("step", tr("Step |Δθ|"), "step"),
    RATE,
)


def run_panels(
    charts: Sequence[RunChart],
    runs: Sequence[tuple[RunData, RunStyle]],
    grid: GridData,
    steps: int,
    factors: np.ndarray | None,
    coordinate: int = 0,
) -> list[Panel]:
    panels = []
    for name, title, quantity, unless in charts if runs else ():
        (first, look), aside = runs[0], ""
        if quantity in ("loss", "slope"):
            axis = getattr(grid, f"{quantity}_axis")
            curves = [(getattr(run, quantity), own) for run, own in runs]
        elif quantity == "factors" and factors is not None and any(run.lr for run, _ in runs):
            axis = Axis(0, 1.12 * max(run.lr for run, _ in runs), log=False)
            curves = [(run.lr * factors, own) for run, own in runs if run.lr]
        elif quantity in first.inner and unless not in first.inner:
            sizes = np.abs(first.inner[quantity]).T
            axis = spanning(sizes[:, : first.diverged_at], log=True)
            curves = [(sizes[1 - coordinate], MUTED.dashed), (sizes[coordinate], look)]
            solid, dashed = grid.axes[coordinate], grid.axes[1 - coordinate]
            aside = tr("{solid} solid, {dashed} dashed", solid=solid, dashed=dashed)
        else:
            continue
        lines = [line(np.arange(len(y)), y, own.named("")) for y, own in curves]
        panels.append(
            Panel(
                title,
                until(steps),
                axis,
                lines,
                tr("step"),
                aside,
                timed=True,
                floor=True,
                name=name,
            )
        )
    return panels
