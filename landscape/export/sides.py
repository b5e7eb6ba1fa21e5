"""What stands beside the picture on each page about a surface, as a board."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from landscape.figures.board import Board
from landscape.figures.panels import (
    BLUE,
    CELL_RANGE,
    INK,
    ORANGE,
    Look,
    Panel,
    cells,
    line,
    series,
    spanning,
    until,
)
from landscape.figures.scales import Axis
from landscape.views.surfaces.grid import Data


def side_of(content: Data, looks: Sequence[Look]) -> Board:
    if anatomy := content.get("anatomy"):
        return _anatomy(anatomy)
    steps, grid, atlas = content["scene"]["steps"], content["grid"], content.get("atlas")
    marks = np.arange(steps + 1.0)
    timed = Board(marks=marks, counters=[f"step {t} / {steps}" for t in range(steps + 1)])
    if atlas:
        return replace(timed, caption=atlas["caption"], side=_map(atlas, looks))

    def chart(title: str, name: str, axis: Axis) -> Panel:
        floor = axis.low if axis.log else -np.inf
        lines = [
            line(
                marks[: len(run[name])], run[name].clip(floor, 1e290), looks[run["index"]].named("")
            )
            for run in content["runs"]
        ]
        aside = "lower values are on the floor" * axis.log
        return Panel(title, until(steps), axis, lines, "step", aside, timed=True)

    charts = (
        chart("Loss", "loss", grid["lossAxis"]),
        chart("Gradient norm", "slope", grid["slopeAxis"]),
    )
    return replace(timed, side=charts)


def _anatomy(anatomy: Data) -> Board:
    cut = anatomy["cut"]
    x = np.linspace(-cut["half"], cut["half"], len(cut["true"]))
    lines = (
        line(x, cut["true"], BLUE.named("true")),
        line(x, cut["taylor"], ORANGE.dashed.named("Taylor")),
    )
    panel = Panel("Along the cut", Axis(x[0], x[-1], False), cut["axis"], lines, "step length s")
    return Board(anatomy["verdict"], caption=anatomy["alongCut"], side=[panel])


def _map(atlas: Data, looks: Sequence[Look]) -> list[Panel]:
    if atlas["kind"] in ("ends", "none"):
        return []
    x = atlas["x"]
    if atlas["kind"] == "momentum":
        # Cells are spread evenly, so the axis counts decades.
        powers, steps = np.log10(x), atlas["steps"]
        ticks = tuple((float(p), f"{10.0**p:g}") for p in np.unique(powers.round()))
        quick = (steps >= 0) * (1 - 0.9 * np.log1p(steps.clip(0)) / np.log1p(steps.max().clip(1)))
        picture = cells("shades", 0, quick * (CELL_RANGE - 1), [BLUE], CELL_RANGE)
        dx, dy = (powers[1] - powers[0]) / 2, atlas["y"][1] / 2
        across = Axis(powers[0] - dx, powers[-1] + dx, False, ticks=ticks)
        limit = [line(np.log10(atlas["boundary"]), atlas["y"], INK)]
        aside = "darker is quicker; white never settles"
        return [Panel("β", across, Axis(-dy, 1 - dy, False), limit, "rate η", aside, cells=picture)]
    marks = [
        series(kind, x, one["steps"], looks[one["index"]].named(""))
        for one in atlas["series"]
        for kind in ("line", "dots")
    ]
    if atlas.get("theory") is not None:
        marks.append(line(x, atlas["theory"], INK.dotted))
    sweep = atlas["kind"] == "sweep"
    axis = spanning((one["steps"] for one in atlas["series"]), log=sweep, zero=not sweep)
    return [Panel("Steps", Axis(x.min(), x.max(), True), axis, marks, "rate η" if sweep else "δ")]
