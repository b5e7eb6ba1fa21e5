"""The points and each run's line, for pictures. player/charts/fit-panel.js draws them on screen."""

from collections.abc import Sequence

import numpy as np

from landscape.figures.panels import INK, Panel, RunStyle, line, series
from landscape.figures.scales import Axis
from landscape.scenes.scene import Scene
from landscape.surfaces.fitting import standardizing
from landscape.text.messages import tr
from landscape.views.payload import RunData


def fit_panel(scene: Scene, runs: Sequence[tuple[RunData, RunStyle]]) -> Panel:
    x, y = np.reshape(scene.points or (), (-1, 2)).T
    across, up = (
        Axis(float(v.min() - margin), float(v.max() + margin), log=False)
        for v in (x, y)
        for margin in [0.25 * (np.ptp(v) or abs(v[0]) or 1)]
    )
    shift, scale = standardizing(x) if scene.settings["standardize"] else (0, 1)
    ends = np.array([across.low, across.high])
    lines = [
        line(
            ends,
            (run.path[:, :1] * (ends - shift) / scale + run.path[:, 1:]).clip(-1e12, 1e12),
            look.named(""),
        )
        for run, look in runs
    ]
    return Panel(
        tr("Points and lines"), across, up, [*lines, series("ball", x, y, INK)], "x", name="points"
    )
