"""A noisy swarm on a surface with a sharp minimum and a flat one."""

from functools import cache

import jax
import numpy as np
from jax import Array

from landscape.experiments.arms import bands_of
from landscape.experiments.base import (
    CommonSettings,
    Finding,
    Findings,
    OptionsKnob,
    experiment,
    factor,
)
from landscape.experiments.captions import told
from landscape.figures.bands import banded, places_axis, upright
from landscape.figures.board import Fact, SurfacePaths
from landscape.figures.layers import Overlay
from landscape.figures.panels import BLUE, INK, ORANGE, Panel, line, series, shares, spanning
from landscape.figures.scales import Axis
from landscape.optim.loop import StepInputs, at_rest, update
from landscape.optim.rules import GD
from landscape.runtime import progress
from landscape.runtime.arrays import Floats
from landscape.runtime.memory import remembered
from landscape.runtime.seeds import seeded
from landscape.runtime.settings import Setting
from landscape.surfaces import catalogue
from landscape.surfaces.critical import critical_points
from landscape.surfaces.surface import Loss, Surface
from landscape.text.messages import joined, tr, tr_as
from landscape.text.numbers import number, signed

SIZES = (1, 2, 4, 8, 16, 32)
PARTICLES, FRAMES, STRIDE = 200, 100, 20


@cache
def _surface() -> Surface:
    return catalogue.surface("sharp-and-flat")


@remembered
def _swarms(rate: float, seed: int) -> Floats:
    """Returns positions by [batch size, frame, particle]. Every size has the same random draws."""
    draws = seeded(seed).standard_normal((FRAMES, STRIDE, PARTICLES, 2))
    starts, rule = np.tile([-1.0, 0.0], (PARTICLES, 1)), GD(rate)
    paths = [_surface().run(_jittered, rule, starts, draws, 0.5 / size**0.5) for size in SIZES]
    return np.insert(paths, 0, starts, axis=1)


def _jittered(loss: Loss, rule: GD, starts: Array, draws: Array, scale: Array) -> Array:
    def advance(points: Array, offsets: Array) -> tuple[Array, None]:
        def total(points: Array) -> Array:
            return jax.vmap(loss)(points + scale * offsets).sum()

        carry = at_rest(rule, points)
        return update(total, rule, "lecture", carry, 0 * scale, StepInputs(rule.lr))[0][0], None

    def frame(points: Array, own: Array) -> tuple[Array, Array]:
        return (jax.lax.scan(advance, points, own)[0],) * 2

    return jax.lax.scan(frame, starts, draws)[1]


@experiment(
    tr("Sharp and flat minima"),
    tr(
        "200 runs start in the sharp minimum. Batch noise is simulated, by taking g a random way "
        "off."
    ),
    {tr("Control: a large batch"): {"batch": 32}},
    batch=OptionsKnob.among(tr("batch size B"), 2, *SIZES),
    rate=factor(tr("learning rate η"), 0.02, 0.002, 0.04),
    shift=Setting(tr("test shift"), 0.25, (-0.6, 0.6)),
)
def sharp_and_flat(common: CommonSettings, batch: int, rate: float, shift: float) -> Findings:
    surface, chosen = _surface(), SIZES.index(batch)
    sharp, ridge, flat = sorted(critical_points(surface).points, key=lambda p: p.position[0])
    swarms = [_swarms(rate, seed) for seed in progress.counted(tr("Simulating"), common.seeds)]
    left = np.array([(swarm[:, -1, :, 0] > ridge.position[0]).mean(axis=1) for swarm in swarms])
    points = swarms[0][chosen]
    dots = np.dstack([points, surface.derivatives(points).loss])

    def along(w: Floats, moved: float) -> Floats:
        return surface.derivatives(np.column_stack([w - moved, 0 * w])).loss

    w, minima = np.linspace(*surface.x, 300), np.array([sharp.position[0], flat.position[0]])
    rises = along(minima, shift) - along(minima, 0)
    curves = [
        line(w, along(w, 0), INK.named(tr("train"))),
        line(w, along(w, shift), BLUE.named(tr("test"))),
        series("ball", minima, along(minima, 0), INK),
        series("ball", minima, along(minima, shift), BLUE),
    ]
    escapes = [upright(batch, shares()), *banded(SIZES, left, ORANGE, dots=True)]
    costs = (
        tr(
            "A shift of {shift} between train and test adds {sharp} to the loss at the sharp one, "
            "and {flat} at the flat one.",
            shift=number(shift),
            sharp=number(rises[0], 2),
            flat=number(rises[1], 2),
        )
        if shift
        else tr("With no shift between train and test, sharpness costs nothing.")
    )
    share = told(left[:, chosen]) if left[:, chosen].any() else tr_as("share", "none")
    yield Finding(
        joined(
            tr(
                "With the simulated noise of B = {batch}, {share} of the runs leave the sharp "
                "minimum for the flat one's side.",
                batch=batch,
                share=share,
            ),
            costs,
        ),
        caption=joined(
            tr(
                "The gradient is taken at w + 0.5ξ/√B, with ξ standard Gaussian. The stage has the "
                "first seed."
            ),
            bands_of(common),
        ),
        side=[
            Panel(
                tr("Runs that left"),
                places_axis(SIZES),
                shares(),
                escapes,
                tr("batch size"),
                name="runs-that-left",
            ),
            Panel(
                tr("Loss"),
                Axis(*surface.x, False),
                spanning([curves[0].y]),
                curves,
                tr("w₁, at w₂ = 0"),
                name="loss",
            ),
        ],
        facts=[
            Fact(tr("λ max, sharp"), signed(sharp.eigenvalues[1])),
            Fact(tr("λ max, flat"), signed(flat.eigenvalues[1])),
        ],
        marks=STRIDE * np.arange(FRAMES + 1.0),
        surface_paths=SurfacePaths(
            surface, ("w₁", "w₂"), frames=[[Overlay("swarm", at)] for at in dots]
        ),
        values={"left": left, "rise": rises},
    )
