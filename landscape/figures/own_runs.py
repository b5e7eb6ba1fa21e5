"""Boards for a user's own runs: their paths on a slice, and their curvature over time."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import cycle
from typing import Any, Protocol

import numpy as np

from landscape.curvature.slices import Line, Projection, Slice
from landscape.curvature.tracking import Tracked, TrackedRun
from landscape.figures.board import Board
from landscape.figures.grid import not_finite
from landscape.figures.histories import over_time
from landscape.figures.panels import (
    BLUE,
    INK,
    SPARE_COLORS,
    Panel,
    RunStyle,
    Series,
    line,
    series,
    spanning,
)
from landscape.figures.scales import Axis
from landscape.optim.base import RULES
from landscape.runtime.arrays import Floats
from landscape.text.errors import InputError
from landscape.text.messages import joined, listed, sentence, tr
from landscape.text.numbers import number

UNITS = {"step": tr("step"), "epoch": tr("epoch"), "checkpoint": tr("checkpoint")}
ONLY_ON_A_QUADRATIC = tr("The limits hold for full batches on a quadratic.")
DIVIDED = tr("For RMSProp and Adam, sharpness is λ max of P⁻¹H, where P = σ + ε.")
Styled = Sequence[tuple[TrackedRun, RunStyle]]


class Sharpness(Protocol):
    """A run's curvature over time, as in `TrackedRun`."""

    @property
    def steps(self) -> Floats: ...
    @property
    def highest(self) -> Floats: ...
    @property
    def sharpness(self) -> Floats: ...
    @property
    def limit(self) -> Floats: ...


def looks_by_name(names: Sequence[str]) -> dict[str, RunStyle]:
    """Gives a run that is named after a built-in rule that rule's colour, and others spare ones."""
    own = {rule.name: rule.colors for rule in RULES.values()}
    own["sgd"] = own.pop("gd") if "sgd" in map(str.lower, names) else own["gd"]
    taken = [own.get(name.lower()) for name in names]
    spare = cycle([colors for colors in SPARE_COLORS if colors not in taken] or SPARE_COLORS)
    return {
        name: RunStyle(colors or next(spare), name or tr("Path"))
        for name, colors in zip(names, taken, strict=True)
    }


def board_of(cut: Slice | None, found: Tracked | None) -> tuple[Board, dict[str, RunStyle]]:
    """Returns all but the slice's own picture, with a frame for each time that any run has."""
    paths, tracked = cut.paths if cut else (), found.runs if found else ()
    every: list[Projection | TrackedRun] = [*paths, *tracked]
    looks = looks_by_name([*dict.fromkeys(one.name for one in every)])
    units = {one.unit for one in (cut if paths else None, found) if one}
    if len(units) > 1 or (units == {"checkpoint"} and not _counts_agree(paths, tracked)):
        raise InputError("the slice and the track must be of the same checkpoints")
    marks = np.unique(np.concatenate([[], *(one.steps for one in every)]))
    unit = UNITS[units.pop() if units else "checkpoint"]
    panels = [line_panel(cut.line)] if cut and cut.line else []
    if paths:
        panels += error_panels(paths, [looks[one.name] for one in paths], marks[-1])
    styled = [(run, looks[run.name]) for run in tracked]
    if tracked:
        losses = [] if paths else [_panel(tr("Loss"), styled, "loss", name="loss")]
        panels = [*sharpness_panels(styled), *losses, *panels, *_other_panels(styled)]
    panels = [
        replace(one, x=Axis(marks[0], max(marks[-1], marks[0] + 1), False), foot=unit)
        if one.timed
        else one
        for one in panels
    ]
    notes = dict.fromkeys([cut.note if cut else "", *_notes(cut, found, looks)])
    written = [f"{at:.10g}" for at in marks]
    counters = [
        tr("{unit} {now} / {total}", unit=unit, now=at, total=written[-1]) for at in written
    ]
    about = _of_slice(cut) if cut else ""
    board = Board(
        joined(about, *(_finding(*one, unit) for one in styled)),
        (),
        joined(*notes),
        panels,
        counters=counters,
    )
    return replace(board, marks=marks if len(marks) > 1 else None), looks


def _counts_agree(paths: Sequence[Projection], tracked: Sequence[TrackedRun]) -> bool:
    """A slice may leave out the end of a run that diverged, where a track has no finite loss."""
    return all(
        len(path.loss) <= len(run.loss) and not np.isfinite(run.loss[len(path.loss) :]).any()
        for path in paths
        for run in tracked
        if path.name == run.name
    )


def _of_slice(cut: Slice) -> str:
    said = "" if cut.paths else tr("Loss {loss} at the centre.", loss=number(cut.centre_loss))
    if cut.barrier is not None:
        said = tr("The barrier on the line is {height}.", height=number(cut.barrier))
    return joined(said, sentence(not_finite(cut.masked)) if cut.masked else "")


def _notes(cut: Slice | None, found: Tracked | None, looks: Mapping[str, RunStyle]) -> list[str]:
    if not found:
        return []
    limits = any(np.isfinite(run.limit).any() for run in found.runs)
    notes = {run.note for run in found.runs}
    whose = [
        run.note
        if len(notes) == 1
        else tr("{run}: {verdict}", run=looks[run.name].label, verdict=run.note)
        for run in found.runs
        if run.note
    ]
    repeated = cut and found.note in cut.note
    divided = any((np.abs(run.sharpness - run.highest) > 0).any() for run in found.runs)
    about = [DIVIDED if divided else "", ONLY_ON_A_QUADRATIC if limits else ""]
    return ["" if repeated else found.note, *about, *whose]


def _finding(run: TrackedRun, look: RunStyle, unit: str) -> str:
    finite = np.flatnonzero(np.isfinite(run.loss))
    last = finite[-1] if finite.size else -1
    values: dict[str, Any] = {"run": look.label, "unit": unit, "at": f"{run.steps[last]:.10g}"}
    values |= {"sharpness": number(run.sharpness[last]), "limit": number(run.limit[last])}
    if last == len(run.steps) - 1:
        lost = ""
        said = tr(
            "{run} ends with a sharpness of {sharpness}, against a limit of {limit}.", **values
        )
    else:
        by = f"{run.steps[last + 1]:.10g}"
        lost = tr("{run} has diverged by {unit} {by}.", run=look.label, unit=unit, by=by)
        said = tr(
            "At {unit} {at} its sharpness was {sharpness}, against a limit of {limit}.", **values
        )
    return joined(lost, said if np.isfinite(run.limit[last]) else "")


def _curve(steps: Floats, values: Floats, look: RunStyle) -> Series:
    """A line through one point would draw nothing."""
    return series("dots" if np.isfinite(values).sum() == 1 else "line", steps, values, look)


def sharpness_panels(styled: Sequence[tuple[Sharpness, RunStyle]]) -> list[Panel]:
    """Returns λ max, with the limits that bound it, and each run's sharpness over its own limit."""
    last = max(run.steps[-1] for run, _ in styled)
    lines = [_curve(run.steps, run.highest, look) for run, look in styled]
    fitted, top = [run.highest for run, _ in styled], spanning(one.y for one in lines).high
    shares, whose = [], []
    for run, look in styled:
        if (bounded := run.limit > 0).any():
            shares.append(
                _curve(run.steps, np.where(bounded, run.sharpness, np.nan) / run.limit, look)
            )
        if (bounded := bounded & (run.sharpness == run.highest)).any():
            lines.append(
                line(run.steps, np.where(bounded, run.limit, np.nan), look.named("").dashed)
            )
            fitted.append(run.limit[bounded & (run.limit < 6 * top)])
            if fitted[-1].size and bounded.sum() > 1:
                whose.append(look.label)
    axis = spanning(fitted, zero=True)
    aside = tr("dashed: limit of {runs}", runs=listed(whose)) if whose else " "
    panels = [
        over_time(tr("Highest eigenvalue"), axis, lines, last, aside, name="highest-eigenvalue")
    ]
    if shares:
        # Adam's first steps can be a thousand times over its limit.
        values = np.concatenate([[0, 1], *(one.y for one in shares)])
        axis = spanning([values.clip(1e-3 * np.nanmax(values), None)[1:]], log=True)
        axis = axis if np.nanmax(values) > 4 else spanning([values], zero=True)
        shares.insert(0, line([0, last], [1, 1], INK.dashed))
        title, aside = tr("Sharpness ÷ limit"), tr("unstable above 1")
        panels.insert(0, over_time(title, axis, shares, last, aside, name="sharpness"))
    return panels


def _other_panels(styled: Styled) -> list[Panel]:
    trace = _panel(tr("Trace of the Hessian"), styled, "trace", name="trace", log=False)
    bands = [
        series(
            "band",
            run.steps,
            run.trace + run.trace_error,
            look.named(""),
            run.trace - run.trace_error,
        )
        for run, look in styled
    ]
    trace = replace(trace, series=[*bands, *trace.series], aside=tr("± standard error"))
    return [_panel(tr("Gradient norm"), styled, "gradient_norm", name="gradient-norm"), trace]


def _panel(title: str, styled: Styled, measure: str, name: str, log: bool = True) -> Panel:
    lines = [_curve(run.steps, getattr(run, measure), look.named("")) for run, look in styled]
    axis = spanning([one.y for one in lines], log=log, zero=not log)
    return over_time(title, axis, lines, 1, " ", name=name)


def error_panels(
    paths: Sequence[Projection],
    looks: Sequence[RunStyle],
    last: float,
    sound: Sequence[Projection] = (),
) -> list[Panel]:
    """Returns what a plane gets wrong about paths. The axes hold the `sound` ones, or else all."""
    losses, distances, sound = [], [], sound or paths
    for path, look in zip(paths, (look.named("") for look in looks), strict=True):
        losses += [
            line(path.steps, path.loss, look),
            line(path.steps, path.plane_loss, look.dotted),
        ]
        distances.append(line(path.steps, path.distance, look))
    loss_axis = spanning([y for path in sound for y in (path.loss, path.plane_loss)], log=True)
    # A path that lies in the plane is off it by rounding error, which should read as none.
    extent = 1e-3 * max(np.abs(path.coordinates).max() for path in sound)
    axis = spanning([[extent], *(path.distance for path in sound)], zero=True)
    title, dotted = tr("Distance from the plane"), tr("dotted: in the plane")
    return [
        over_time(tr("True loss"), loss_axis, losses, last, dotted, name="true-loss"),
        over_time(title, axis, distances, last, " ", name="distance-from-the-plane"),
    ]


def line_panel(along: Line) -> Panel:
    places, loss, _ = along
    ends = np.isclose(places, 0) | np.isclose(places, 1)
    within = loss[(places > -0.01) & (places < 1.01)]
    across = Axis(-0.25, 1.25, False, ticks=((0, tr("centre")), (1, tr("other"))))
    first, last = map(number, loss[ends])
    foot = tr("ends {first} and {last}", first=first, last=last)
    marks = [line(places, loss, BLUE), series("dots", places[ends], loss[ends], BLUE)]
    aside, up = tr("peak {within}", within=number(within.max())), spanning([within], zero=True)
    return Panel(tr("Loss on the line"), across, up, marks, foot, aside, name="loss-on-the-line")
