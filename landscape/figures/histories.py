"""Curves over the course of training."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from landscape.figures.panels import Panel, RunStyle, Series, line, shares, spanning, thinned, until
from landscape.figures.scales import Axis
from landscape.networks.training import Training
from landscape.runtime.arrays import Floats
from landscape.text.messages import tr

BY_UPDATE = tr("by update")


class StyledRun(NamedTuple):
    run: Training
    look: RunStyle


def curve(run: Training, field: str) -> tuple[Floats, Floats]:
    """Returns the updates, and the loss or gradient norm on all rows at each of them.

    A run on full batches has a value at every update, and any other only at its checkpoints.
    """
    at_checkpoints = getattr(run.history, field)
    if run.batch_size < len(run.data.train.x):
        return run.updates.astype(float), at_checkpoints
    seen = getattr(run, f"batch_{field}")
    if run.diverged_at is None:
        seen = np.append(seen, at_checkpoints[-1])
    return np.arange(len(seen), dtype=float), np.where(np.isfinite(seen), seen, np.nan)


def over_time(
    title: str, axis: Axis, lines: Sequence[Series], last: float, aside: str = "", *, name: str
) -> Panel:
    return Panel(title, until(last), axis, lines, aside=aside or BY_UPDATE, timed=True, name=name)


def loss_panel(entries: Sequence[StyledRun], tests: bool = True) -> Panel:
    lines, fitted = _curves(entries, "loss")
    tests = tests and bool(len(entries[0].run.data.test.x))
    for run, look in entries if tests else ():
        lines.append(line(run.updates, run.history.test_loss, look.dotted))
        fitted.append(run.history.test_loss[: None if run.diverged_at is None else 1])
    axis = spanning(fitted, log=True)
    return over_time(
        tr("Loss"), axis, lines, _last(entries), tr("dotted: test") if tests else "", name="loss"
    )


def slope_panel(entries: Sequence[StyledRun]) -> Panel:
    lines, fitted = _curves(entries, "gradient_norm")
    return over_time(
        tr("Gradient norm"), spanning(fitted, log=True), lines, _last(entries), name="gradient-norm"
    )


def accuracy_panel(entries: Sequence[StyledRun]) -> Panel:
    lines = []
    for run, look in (entry for entry in entries if entry.run.diverged_at is None):
        lines.append(line(run.updates, run.history.train_accuracy, look.named("")))
        lines.append(line(run.updates, run.history.test_accuracy, look.dotted))
    axis = shares(max(spanning(one.y for one in lines).low, 0))
    return over_time(
        tr("Accuracy"), axis, lines, _last(entries), tr("dotted: test"), name="accuracy"
    )


def rate_panel(entries: Sequence[StyledRun]) -> Panel:
    times = np.arange(_last(entries) + 1)
    lines = [line(*thinned(times, run.rates), look.named("")) for run, look in entries]
    return over_time(
        tr("Learning rate η"),
        spanning((one.y for one in lines), zero=True),
        lines,
        times[-1],
        name="learning-rate-η",
    )


def training_panels(entries: Sequence[StyledRun]) -> list[Panel]:
    run = entries[0].run
    accuracy = [accuracy_panel(entries)] if run.data.classes else []
    rates = [rate_panel(entries)] if np.ptp(run.rates) else []
    return [loss_panel(entries), *accuracy, slope_panel(entries), *rates]


def _curves(entries: Sequence[StyledRun], field: str) -> tuple[list[Series], list[Floats]]:
    """Returns the lines, and the values that the axis should hold.

    A diverged run exits at the top.
    """
    lines, fitted = [], []
    for run, look in entries:
        x, y = thinned(*curve(run, field))
        lines.append(line(x, y, look.named("")))
        fitted.append(y if run.diverged_at is None else y[0] * np.array([1, 30]))
    return lines, fitted


def _last(entries: Sequence[StyledRun]) -> int:
    return len(entries[0].run.rates) - 1
