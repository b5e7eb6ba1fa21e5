"""The Curvature page's tabs about many nets: over seeds, and over widths."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from landscape.curvature.dense import count
from landscape.curvature.lanczos import LARGEST_BASIS
from landscape.figures.board import Board, Fact
from landscape.figures.panels import (
    BLUE,
    MUTED,
    ORANGE,
    Panel,
    categories,
    line,
    series,
    shares,
    spanning,
)
from landscape.figures.scales import Axis
from landscape.figures.spectra import NEGATIVE, POSITIVE, ZERO
from landscape.networks import studies
from landscape.networks.studies import Cost, SeedSpectrum
from landscape.runtime import progress
from landscape.runtime.device import describe_device
from landscape.scenes.network import WIDTHS, afford
from landscape.text.errors import InputError
from landscape.text.messages import joined, plural, tr
from landscape.text.numbers import between, number, percent, ratio
from landscape.views.networks.race import NetworkRace

MOST_FOR_SEEDS = 1500
MOST_TIMED = 1700


def seeds(race: NetworkRace) -> Iterator[Board]:
    scene, recipe = race.scene, race.recipe
    if recipe.size > MOST_FOR_SEEDS:
        raise InputError(
            tr(
                "this net has {size:,} parameters, and many seeds take up to {limit:,}",
                size=recipe.size,
                limit=MOST_FOR_SEEDS,
            )
        )
    afford(recipe, scene.seeds, 2 * scene.seeds * recipe.size)
    recipes = [replace(recipe, seed=(scene.seed + i) % 2**32) for i in range(scene.seeds)]
    found: dict[int, tuple[SeedSpectrum, SeedSpectrum]] = {}
    for i, pair in enumerate(
        progress.together(tr("Training each seed"), studies.seed_spectra, recipes)
    ):
        found |= {recipes[i].seed: pair} if pair else {}
        yield _ratios(race, found, i + 1)


def _ratios(
    race: NetworkRace, found: dict[int, tuple[SeedSpectrum, SeedSpectrum]], tried: int
) -> Board:
    lost = (
        tr("{seeds} diverged.", seeds=plural("{count} seed", "{count} seeds", tried - len(found)))
        if tried > len(found)
        else ""
    )
    if not found:
        return Board(lost)
    pairs, look = list(found.values()), race.scene.looks[race.focus]
    counts = [[count(one.eigenvalues, race.scene.tolerance) for one in pair] for pair in pairs]
    before, after = np.swapaxes(counts, 0, 1) / race.recipe.size
    losses = np.array([[one.loss for one in pair] for pair in pairs]).T
    dots = [
        series("rings", losses[0], before[:, 0], MUTED.named(tr("untrained"))),
        series("ball", losses[1], after[:, 0], look.named(tr("trained"))),
    ]
    tops, edges = after.cumsum(axis=1).T, np.arange(len(pairs) + 1)
    bars = [
        series("bars", edges, top, sign, top - part)
        for sign, top, part in zip((POSITIVE, ZERO, NEGATIVE), tops, after.T, strict=True)
    ]
    slopes = [pair[1].gradient_norm for pair in pairs]
    naive = [float(np.mean(pair[1].eigenvalues > 0)) for pair in pairs]
    positive, zero, negative = after.T
    return Board(
        joined(
            tr(
                "Over {seeds} the minimum ratio is {ratio}. On average {zero} of the directions "
                "are flat, and {negative} curve down.",
                seeds=plural("{count} seed", "{count} seeds", len(pairs)),
                ratio=between(positive, ratio),
                zero=percent(zero.mean()),
                negative=percent(negative.mean()),
            ),
            lost,
        ),
        [
            Panel(
                tr("Minimum ratio"),
                spanning(losses, log=True),
                Axis(0, 1.06, False),
                dots,
                tr("training loss"),
                name="minimum-ratio",
            ),
            Panel(
                tr("Signs after training"),
                categories(list(map(str, found))),
                shares(),
                bars,
                tr("seed"),
                name="signs-after-training",
            ),
        ],
        tr(
            "The minimum ratio is the share of eigenvalues that are positive. It tells a minimum "
            "from a saddle only where ‖g‖ is near 0. With no tolerance, rounding error decides the "
            "sign of each flat direction."
        ),
        facts=[
            Fact(tr("ratio, untrained"), between(before[:, 0], ratio)),
            Fact(tr("ratio, trained"), between(positive, ratio)),
            Fact(tr("with no tolerance"), between(naive, ratio)),
            Fact(tr("‖g‖, trained"), between(slopes, lambda slope: number(slope, 1))),
        ],
    )


def costs(race: NetworkRace) -> Iterator[Board]:
    plain = replace(race.recipe, updates=1)
    deep = race.scene.edited("depth", max(race.scene.depth, 1))
    nets = [replace(plain, net=deep.edited("width", width).net) for width in WIDTHS]
    recipes = [recipe for recipe in nets if recipe.size <= MOST_TIMED][::-2][::-1] or nets[:1]
    afford(recipes[-1], 0, 3 * recipes[-1].size)
    found = []
    for i, recipe in enumerate(recipes):
        with progress.part(tr("Timing both methods"), i, len(recipes)):
            found.append(studies.cost(recipe))
        yield _prices(found)


def _prices(found: Sequence[Cost]) -> Board:
    n, whole, ends, products = np.transpose(found)
    both = ORANGE.named(tr("whole Hessian")), BLUE.named(tr("both ends, by Lanczos"))

    def panel(title: str, values: Sequence[np.ndarray], *, name: str) -> Panel:
        marks = [
            mark
            for look, y in zip(both, values, strict=True)
            for mark in (line(n, y, look), series("ball", n, y, look.named("")))
        ]
        return Panel(
            title,
            spanning([n], log=True),
            spanning(values, log=True),
            marks,
            tr("parameters n"),
            name=name,
        )

    megabytes = 8e-6 * n * n, 8e-6 * n * np.minimum(products, LARGEST_BASIS)
    return Board(
        tr(
            "At {n:,.0f} parameters the whole spectrum takes {whole} s. Both ends take {ends} s, "
            "from {products}.",
            n=n[-1],
            whole=number(whole[-1], 2),
            ends=number(ends[-1], 2),
            products=plural(
                "{count} Hessian-vector product",
                "{count} Hessian-vector products",
                int(products[-1]),
            ),
        ),
        [
            panel(tr("Seconds"), [whole, ends], name="seconds"),
            panel(
                tr("Megabytes for the matrix or the vectors"),
                megabytes,
                name="megabytes-for-the-matrix-or-the-vectors",
            ),
        ],
        tr(
            "Timed on this {device}, leaving compilation out, on untrained nets like this one at "
            "several widths. The optimizer plays no part.",
            device=describe_device(),
        ),
    )
