"""What the scale of the features does to the surface of a linear model."""

from functools import cache, lru_cache

import numpy as np
from jax import Array

from landscape.experiments.arms import Arm, bands_of, by_update, recipe, walked
from landscape.experiments.base import CommonSettings, Finding, Findings, OptionsKnob, experiment
from landscape.experiments.captions import roughly, told
from landscape.figures.board import Fact, Path, SurfacePaths
from landscape.figures.panels import BLUE, Panel, looks_of, series, spanning
from landscape.figures.scales import Axis
from landscape.networks.data import Dataset
from landscape.networks.model import MLP
from landscape.optim.adaptive import Adam
from landscape.optim.rules import GD, Momentum
from landscape.runtime.arrays import Floats
from landscape.runtime.seeds import seeded
from landscape.runtime.settings import Setting
from landscape.surfaces.surface import Surface
from landscape.text.messages import joined, plural, tr
from landscape.text.numbers import number

ROWS, UPDATES, START = 200, 100, (-1.5, 1.2)
CLOSE = 1e-3
ROUND = 2
"""The condition number below which the surface is called nearly round."""
TREATMENTS = {"none": tr("as they come"), "centred": tr("centred"), "standard": tr("z-scores")}


@lru_cache(32)
def table(seed: int, scale: float, offset: float, correlation: float, treatment: str) -> Dataset:
    """Returns two uniform features, and a target that is the same however they are scaled."""
    first, other, noise = seeded(seed).uniform(-(3**0.5), 3**0.5, (3, ROWS))
    second = correlation * first + (1 - correlation**2) ** 0.5 * other
    y = first - second / 2 + noise / 5
    x = np.column_stack([scale * first, second]) + offset
    if treatment != "none":
        x = np.where(np.ptp(x, axis=0) > 0, x - x.mean(axis=0), 0)
    scaling = "each" if treatment == "standard" else "none"
    return Dataset(x, (y - y.mean()) / y.std(), ("x₁", "x₂"), test_share=0, scaling=scaling)  # type: ignore[arg-type]


def _squared_error(w: Array, a: float, b: float, c: float, d: float, e: float) -> Array:
    """Returns ½·mean (w·x − y)² from the means of x₁², x₁x₂, x₂², x₁y and x₂y. That of y² is 1."""
    return (a * w[0] ** 2 + 2 * b * w[0] * w[1] + c * w[1] ** 2 + 1) / 2 - d * w[0] - e * w[1]


@cache
def _compiled() -> Surface:
    return Surface(_squared_error, (-2.4, 2.4), (-1.9, 1.9), settings=dict.fromkeys("abcde", 1))


@lru_cache(32)
def _surface(data: Dataset) -> Surface:
    both = np.hstack(data.train)
    means = (both.T @ both / ROWS)[[0, 0, 1, 0, 1], [0, 1, 1, 2, 2]]
    return _compiled().with_settings(dict(zip("abcde", means.tolist(), strict=True)))


def condition(x: Floats) -> float:
    """Returns the condition number of XᵀX/N, the Hessian of a linear model's squared error."""
    high, *_, low = np.linalg.svd(x, compute_uv=False)
    return float((high / low) ** 2) if low > 1e-12 * high else np.inf


@experiment(
    tr("Scale the inputs"),
    tr(
        "The model y = w₁x₁ + w₂x₂ is fitted to 200 rows. The features alone set the surface's "
        "shape."
    ),
    {
        tr("Control: z-scores"): {"treatment": "standard"},
        tr("Off centre"): {"scale": 1, "offset": 4},
        tr("Correlated"): {"treatment": "standard", "correlation": 0.95},
        tr("A constant feature"): {"treatment": "standard", "scale": 0, "offset": 3},
    },
    treatment=OptionsKnob(tr("features"), "none", TREATMENTS),
    scale=Setting(tr("scale of x₁"), 8, (0, 100), slider=(0.5, 100), step=None),
    offset=Setting(tr("offset of both"), 0, (-10, 10), step=0.1),
    correlation=Setting(tr("correlation"), 0, (-0.99, 0.99)),
)
def inputs(
    common: CommonSettings, treatment: str, scale: float, offset: float, correlation: float
) -> Findings:
    tables = [table(seed, scale, offset, correlation, treatment) for seed in common.seeds]
    looks, paths, excess = looks_of([GD, Momentum, Adam]), [], []
    for data in tables:
        surface, (x, y) = _surface(data), data.train
        rate = 1 / np.linalg.eigvalsh(surface.hessian(START))[1]
        more = {"data": data, "intervals": UPDATES, "start": START}
        rules = GD(rate), Momentum(rate, 0.7), Adam(0.1)
        runs = [recipe(common, MLP((), bias=False), rule, 0, UPDATES, **more) for rule in rules]
        paths.append(np.array([walked(run) for run in runs]))
        excess.append(np.mean(((paths[-1] - np.linalg.lstsq(x, y)[0].T) @ x.T) ** 2, axis=-1) / 2)
    above = {Arm(look, runs[0]): np.array(excess)[:, i].clip(1e-12) for i, look in enumerate(looks)}
    close = np.array(excess)[:, 0] < CLOSE
    steps = np.where(close.any(axis=1), close.argmax(axis=1), np.inf)
    plain = np.array([condition(data.train.x) for data in tables])
    biased = np.array([condition(np.column_stack([d.train.x, np.ones(ROWS)])) for d in tables])

    x = tables[0].train.x
    half = 0.55 * np.ptp(x, axis=0).max()
    axes = [Axis(middle - half, middle + half, False) for middle in (x.max(0) + x.min(0)) / 2]
    axis = spanning([np.clip(excess, 1e-6, None)], log=True)
    yield Finding(
        _conclusion([data.train.x for data in tables], plain, steps, treatment),
        caption=joined(
            tr(
                "GD and momentum (β = 0.7) run at η = 1/λ max, and Adam at 0.1. Each seed draws "
                "its own rows; the stage has the first."
            ),
            bands_of(common),
        ),
        side=[
            Panel(
                tr("Features"),
                axes[0],
                axes[1],
                [series("dots", x[:, 0], x[:, 1], BLUE)],
                foot=tr("x₁ across, x₂ up"),
                equal=True,
                name="features",
            ),
            by_update(
                tr("Loss above the lowest"), above, axis, keyed=False, name="loss-above-the-lowest"
            ),
        ],
        facts=[
            Fact(tr("condition number"), roughly(plain)),
            Fact(tr("with a bias b"), roughly(biased)),
        ],
        marks=np.arange(UPDATES + 1.0),
        surface_paths=SurfacePaths(
            _surface(tables[0]), ("w₁", "w₂"), list(map(Path, looks, paths[0]))
        ),
        values={"condition": plain, "with a bias": biased, "steps": steps},
    )


def _conclusion(features: list[Floats], ratios: Floats, steps: Floats, treatment: str) -> str:
    """Writes the headline. Each argument but the last has one entry for each seed."""
    if not features[0][:, 0].any():
        kept = (
            tr("It is left at 0, and not divided by its std of 0.")
            if treatment == "standard"
            else ""
        )
        return joined(
            tr("x₁ is constant."), kept, tr("w₁ has no effect, so the minimum is a whole line.")
        )
    if not len(arrived := steps[steps < np.inf]):
        result = tr(
            "still not within {gap:g} of the lowest loss after {updates} updates",
            gap=CLOSE,
            updates=UPDATES,
        )
    else:
        updates = plural(
            "{range} update", "{range} updates", int(arrived.max()), range=told(arrived, number)
        )
        some = (
            tr(", on {count} of {total} seeds", count=len(arrived), total=len(steps))
            if len(arrived) < len(steps)
            else ""
        )
        result = tr(
            "within {gap:g} of the lowest loss after {updates}{some}",
            gap=CLOSE,
            updates=updates,
            some=some,
        )
    text = tr(
        "The condition number is {condition}, and GD is {result}.",
        condition=roughly(ratios),
        result=result,
    )
    if (ratios < ROUND).all():
        return joined(text, tr("The surface is nearly round."))
    if (ratios < ROUND).any():
        return text
    if treatment == "standard":
        correlations = np.array([np.prod(x, axis=1).mean() for x in features])
        return joined(
            text,
            tr(
                "Z-scores leave the correlation of {correlations}.",
                correlations=roughly(correlations),
            ),
        )
    return joined(text, tr("The steepest direction caps the rate for the flattest."))
