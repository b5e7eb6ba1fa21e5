"""Batches on the stage: models of two parameters, fitted to real samples."""

from dataclasses import replace
from functools import cache
from itertools import islice

import jax
import numpy as np
from contourpy import contour_generator
from jax import Array

from landscape.curvature.jax_loss import FlatLoss, PureLoss
from landscape.experiments.arms import Arm, bands_of, by_update, paired, recipe, walked
from landscape.experiments.base import (
    CommonSettings,
    Finding,
    Findings,
    OptionsKnob,
    count,
    experiment,
    factor,
)
from landscape.experiments.captions import told
from landscape.figures.board import Fact, Path, SurfacePaths
from landscape.figures.layers import Overlay, with_gaps
from landscape.figures.panels import (
    INK,
    MUTED,
    ORANGE,
    Panel,
    RunStyle,
    Series,
    line,
    series,
    spanning,
)
from landscape.figures.scales import Axis
from landscape.networks import losses
from landscape.networks.data import Dataset, Rows
from landscape.networks.datasets import dataset
from landscape.networks.model import MLP
from landscape.networks.recipe import Recipe
from landscape.optim.rules import GD
from landscape.runtime import compiled
from landscape.runtime.arrays import Floats, IntArray
from landscape.runtime.seeds import seeded
from landscape.surfaces.surface import Surface, length
from landscape.text.messages import joined, plural, tr, tr_as
from landscape.text.numbers import number

ROWS = 150
BATCH = OptionsKnob(
    tr("batch size"), 16, {n: str(n) for n in (1, 4, 16, 64)} | {ROWS: tr("all {rows}", rows=ROWS)}
)
CLOUD, LONGEST = 60, 160
RINGS = np.array([0.01, 0.04, 0.12, 0.3, 0.65])
"""How far above its own lowest loss a batch's contours are."""
LEFT = 0.5
"""The distance from the saddle at which a run has left it."""


@cache
def flowers(standard: bool) -> Dataset:
    """Returns the iris data for predicting petal width from sepal length.

    The length is in z-scores if `standard` is set, and otherwise in cm with 5 taken off.
    """
    table = dataset("iris").features
    x, y = table[:, :1] - 5, table[:, 3]
    return Dataset(x, y, ("sepal length",), test_share=0, scaling="each" if standard else "none")


@cache
def _surface(net: MLP, data: Dataset, x: tuple[float, float], y: tuple[float, float]) -> Surface:
    return Surface(Recipe(net, data, GD(), 0, 1).untrained().loss, x, y)


def by_row(own: Recipe, points: Floats) -> tuple[Floats, Floats]:
    """Returns each row's own loss and gradient, by [point, row]."""
    return compiled.fetch(compiled.run(_by_row, own.untrained().loss, points))


def _by_row(loss: FlatLoss, points: Array) -> tuple[Array, Array]:
    [problem] = loss.fn.args

    def one(point: Array, row: Rows) -> Array:
        alone = replace(problem, rows=Rows(row.x[None], row.y[None]))
        return replace(loss, fn=PureLoss(losses.loss, alone))(point)

    each = jax.vmap(jax.value_and_grad(one), (None, 0))
    return jax.vmap(each, (0, None))(points, problem.rows)


def _arms(noisy: Recipe) -> list[Arm]:
    size, whole = noisy.batch_size, Arm(INK.named(tr("all rows")), replace(noisy, batch_size=ROWS))
    return [whole, Arm(ORANGE.named(tr("batches of {size}", size=size)), noisy)][
        : 1 + (size < ROWS)
    ]


@experiment(
    tr("What a batch is"),
    tr(
        "A line y = wx + b is fitted to 150 irises. Each update sees one batch, with its own "
        "surface."
    ),
    {tr("Control: all rows at once"): {"batch": ROWS}, tr("One row"): {"batch": 1}},
    batch=BATCH,
    rate=factor(tr("learning rate η"), 0.3, 0.01, 0.4),
    updates=count(tr("updates"), 40, 10, LONGEST),
)
def batch(common: CommonSettings, batch: int, rate: float, updates: int) -> Findings:
    net, data = MLP(()), flowers(standard=False)
    more = {"data": data, "intervals": updates, "start": (-0.5, 1.6), "seed": common.seeds[0]}
    own = recipe(common, net, GD(rate), batch, updates, **more)
    surface = _surface(net, data, (-0.9, 1.9), (-0.4, 1.9))
    *_, done = paired(common, _arms(own), walked)
    path = list(done.values())[-1][0]
    batch_rows = [rows[rows >= 0] for rows in islice(own.batches, updates + 1)]

    # Padded, so that the number of updates never compiles.
    slopes = by_row(own, np.pad(path, ((0, LONGEST - updates), (0, 0))))[1][: updates + 1]
    others = seeded(common.seeds[0], stream=4).permuted(
        np.tile(np.arange(ROWS), (CLOUD, 1)), axis=1
    )
    full, cloud = slopes.mean(axis=1), slopes[:, others[:, :batch]].mean(axis=2)
    taken = np.array(
        [each[rows].mean(axis=0) for each, rows in zip(slopes, batch_rows, strict=True)]
    )
    # Exact over all batches, whose rows are drawn without replacement.
    scatter = np.sqrt(slopes.var(axis=1).sum(axis=1) / batch * (ROWS - batch) / (ROWS - 1))

    per_epoch, short = own.batches.per_epoch, ROWS % batch
    last = (
        tr(", the last with only {rows}", rows=plural("{count} row", "{count} rows", short))
        if short
        else ""
    )
    headline = (
        tr(
            "An epoch is {updates}{last}. A batch's gradient is right on average, but at the end "
            "it is typically off by {scatter}, while the full gradient is {full} long.",
            updates=plural("{count} update", "{count} updates", per_epoch),
            last=last,
            scatter=number(scatter[-1], 2),
            full=number(length(full)[-1], 2),
        )
        if batch < ROWS
        else tr(
            "With all rows in the batch, an epoch is one update. Every update sees the same "
            "surface and the full gradient, so there is no noise."
        )
    )
    epochs = own.marks.clip(max=updates - 1) // per_epoch + 1
    loss = {arm: surface.derivatives(paths).loss for arm, paths in done.items()}
    yield Finding(
        headline,
        caption=joined(
            tr(
                "Orange contours are those of the batch that the next update uses. The stage and "
                "the gradients are the first seed's."
            ),
            bands_of(common),
        ),
        side=[
            _fit_panel(data, path, batch_rows),
            by_update(
                tr("Loss on all rows"),
                loss,
                spanning(loss.values(), log=True),
                keyed=False,
                name="loss-on-all-rows",
            ),
            _cloud_panel(full, taken, cloud),
        ],
        marks=own.marks.astype(float),
        counters=[
            tr("update {now} / {total} · epoch {epoch}", now=t, total=updates, epoch=epochs[t])
            for t in own.marks
        ],
        surface_paths=SurfacePaths(
            surface,
            ("w", "b"),
            [Path(arm.look, paths[0]) for arm, paths in done.items()],
            _contours(own, surface, batch_rows),
        ),
        values={"path": path, "full": full, "batch": taken, "cloud": cloud, "scatter": scatter},
    )


def _contours(own: Recipe, surface: Surface, batch_rows: list[IntArray]) -> list[list[Overlay]]:
    grid, frames = surface.grid(61), []
    each = by_row(own, grid.reshape(-1, 2))[0].T.reshape(ROWS, 61, 61)
    for loss in (each[rows].mean(axis=0) for rows in batch_rows):
        tracer = contour_generator(grid[..., 0], grid[..., 1], loss)
        rings = [
            np.column_stack([ring, np.full(len(ring), level)])
            for level in loss.min() + RINGS
            for ring in map(np.asarray, tracer.lines(level))
        ]
        frames.append([Overlay("batch", with_gaps(rings, columns=3))])
    return frames


def _fit_panel(data: Dataset, path: Floats, batch_rows: list[IntArray]) -> Panel:
    x, y, ends = data.features[:, 0], data.targets, np.array([-1.0, 3.2])
    chosen = np.array([np.where(np.isin(np.arange(ROWS), rows), y, np.nan) for rows in batch_rows])
    marks = [
        series("rings", x, y, MUTED),
        series("dots", x, chosen, ORANGE),
        line(ends, path[:, :1] * ends + path[:, 1:], INK),
    ]
    sizes = [plural("{count} row", "{count} rows", len(rows)) for rows in batch_rows]
    return Panel(
        tr_as("rows in use", "Batch"),
        Axis(ends[0], ends[1], False),
        Axis(-0.2, 2.8, False),
        marks,
        "x",
        sizes,
        name="batch",
    )


def _cloud_panel(full: Floats, taken: Floats, cloud: Floats) -> Panel:
    def ray(tips: Floats, look: RunStyle) -> Series:
        return line(np.outer(tips[:, 0], [0, 1]), np.outer(tips[:, 1], [0, 1]), look)

    marks = [
        series("rings", cloud[..., 0], cloud[..., 1], MUTED.named(tr("other batches"))),
        ray(taken, ORANGE.named(tr("this batch"))),
        ray(full, INK.named(tr("full"))),
    ]
    # A few batches at the start would otherwise decide the scale for the whole run.
    axis = spanning([np.quantile(cloud, [0.002, 0.998]), full, [0]])
    return Panel(tr("Gradients"), axis, axis, marks, tr("∂L/∂w across, ∂L/∂b up"), name="gradients")


@experiment(
    tr("Noise off a saddle"),
    tr("Two weights start exactly on a critical point of the loss on 150 irises."),
    {tr("Control: y = w₁w₂x"): {"model": "linear"}},
    model=OptionsKnob(tr("model"), "sigmoid", {"sigmoid": "y = w₂ σ(w₁x)", "linear": "y = w₁w₂x"}),
    batch=BATCH,
    # Faster rates would let the rounding error in a full gradient grow until it left the saddle.
    rate=factor(tr("learning rate η"), 0.6, 0.01, 1),
)
def off_a_saddle(common: CommonSettings, model: str, batch: int, rate: float) -> Findings:
    net, data = MLP((1,), model, bias=False), flowers(standard=True)
    own = recipe(common, net, GD(rate), batch, 150, data=data, intervals=150, start=(0, 0))
    surface = _surface(net, data, (-3.4, 3.4), (-2.6, 2.6))
    *_, done = paired(common, _arms(own), walked)
    away = {arm: length(paths) for arm, paths in done.items()}
    whole, noisy = (list(away.values())[i] for i in (0, -1))
    slopes = by_row(own, np.zeros((1, 2)))[1][0]
    left = np.array([not (distance < LEFT).all() for distance in noisy])

    if not slopes.any():
        headline = tr(
            "Here every single row's gradient is zero, so every batch's is too. There is no noise, "
            "and {count} of the {total} runs leave the saddle.",
            count=left.sum() or tr_as("count", "none"),
            total=len(left),
        )
    else:
        headline = tr(
            "The rows' gradients cancel only in their sum, so with all rows GD stays put."
        )
        if left.any():
            times = (~(noisy[left] < LEFT)).argmax(axis=1).astype(float)
            headline = joined(
                headline,
                tr(
                    "Batch noise moves {count} of {total} runs off the saddle, after {updates}.",
                    count=left.sum(),
                    total=len(left),
                    updates=plural(
                        "{range} update",
                        "{range} updates",
                        int(times.max()),
                        range=told(times, number),
                    ),
                ),
            )
        elif batch < ROWS:
            headline = joined(
                headline,
                tr(
                    "Batch noise moves each run, but none as far as {distance} in this time.",
                    distance=LEFT,
                ),
            )
    paths = [Path(arm.look, paths[0]) for arm, paths in done.items()]
    for seed, points in zip(common.seeds[1:], list(done.values())[-1][1:], strict=True):
        paths += [Path(ORANGE.named(tr("the same, seed {seed}", seed=seed)), points)] * bool(
            points.any() and batch < ROWS
        )
    by_iris = [series("dots", np.arange(1, ROWS + 1), slopes[:, 1], ORANGE)]
    yield Finding(
        headline,
        caption=joined(
            tr(
                "A run has left once it is {distance} away. Both x and y are z-scores.",
                distance=LEFT,
            ),
            bands_of(common),
        ),
        side=[
            Panel(
                tr("∂L/∂w₂ of each row"),
                Axis(0, ROWS, False),
                Axis(-1, 1, False),
                by_iris,
                tr("row"),
                name="l-w₂-of-each-row",
            ),
            by_update(
                tr("Distance from the start"),
                away,
                spanning([noisy, [1]], zero=True),
                False,
                name="distance-from-the-start",
            ),
        ],
        facts=[
            Fact(tr("full ‖g‖"), number(round(float(length(slopes.mean(axis=0))), 12))),
            Fact(tr("a row's ‖g‖, mean"), number(length(slopes).mean(), 2)),
        ],
        marks=own.marks.astype(float),
        surface_paths=SurfacePaths(surface, ("w₁", "w₂"), paths),
        values={"all rows": whole, "batches": noisy},
    )
