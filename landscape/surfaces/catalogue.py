"""The built-in surfaces. Each line on what one shows must hold at all of its settings."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from typing import Any

import jax.numpy as jnp
from jax import Array
from jax.nn import softplus

from landscape.runtime.arrays import Floats
from landscape.runtime.checks import checked_choice
from landscape.runtime.settings import Setting, fill
from landscape.surfaces.surface import Surface, interval
from landscape.surfaces.taped import SurfaceTapes, TapedSurface
from landscape.text.messages import tr

Interval = tuple[float, float]
MOST_KEPT = 64
"""Surfaces, of about 2 MB once searched: two for each visitor of a class.

One that has been dropped is searched again in a tenth of a second, with nothing to compile.
"""


@dataclass(frozen=True, eq=False)
class SurfaceDefinition:
    title: str
    shows: str
    latex: str
    fn: Callable[..., Array]
    """Takes the two coordinates, then the settings by name."""
    x: Interval = (-2, 2)
    y: Interval = (-2, 2)
    axes: tuple[str, str] = ("x", "y")
    settings: Mapping[str, Setting] = field(default_factory=dict)
    tapes: SurfaceTapes | None = None
    """With these it compiles no code of its own."""
    own_scales: Callable[..., Floats] | None = None
    known_lowest: Callable[..., tuple[Floats, float]] | None = None

    @property
    def equation(self) -> str:
        """Returns the equation as LaTeX. A typed formula may have a heading of its own."""
        return self.latex if self.latex.startswith("L(") else f"L = {self.latex}"

    @cached_property
    def _first(self) -> Surface:
        """Builds the surface at its default settings.

        The others copy it, and share its compiled code.
        """
        fn, defaults = self.fn, fill(self.title, self.settings, {})

        def loss(w: Array, /, **given: Array) -> Array:
            return fn(w[0], w[1], **given)

        first = TapedSurface(loss, self.tapes) if self.tapes else Surface(loss, settings=defaults)
        first.latex, first.elementwise = self.latex, not self.tapes
        first.axes, first.sliders, first.own_scales = self.axes, self.settings, self.own_scales
        first.known_lowest = self.known_lowest
        return first

    def at(
        self,
        settings: Mapping[str, float],
        x: Sequence[float] | None = None,
        y: Sequence[float] | None = None,
    ) -> Surface:
        """Returns the surface at these settings.

        Recent ones are cached, with what is known of them.
        """
        window = (
            interval("x", self.x if x is None else x),
            interval("y", self.y if y is None else y),
        )
        return _recent(self, tuple(fill(self.title, self.settings, settings).items()), *window)


@lru_cache(MOST_KEPT)
def _recent(entry: SurfaceDefinition, settings: Any, x: Interval, y: Interval) -> Surface:
    return entry._first.with_settings(dict(settings), x, y)


def _two_weights(
    w1: Array, w2: Array, sample_x: Array, sample_y: Array, weight_decay: Array
) -> Array:
    return (sample_y - w1 * w2 * sample_x) ** 2 + weight_decay * (w1**2 + w2**2)


def _bowl(x: Array, y: Array, condition: Array, rotation: Array) -> Array:
    cos, sin = jnp.cos(jnp.radians(rotation)), jnp.sin(jnp.radians(rotation))
    u, v = cos * x + sin * y, cos * y - sin * x
    return (u**2 + condition * v**2) / 2


def _sharp_and_flat(w1: Array, w2: Array) -> Array:
    def squared_distance(centre: float) -> Array:
        return (w1 - centre) ** 2 + w2**2

    sharp, flat = jnp.exp(-squared_distance(-1) / 0.045), jnp.exp(-squared_distance(1.5) / 2)
    return -sharp - flat + 0.02 * squared_distance(0.25)


SURFACES: dict[str, SurfaceDefinition] = {
    "two-weights": SurfaceDefinition(
        tr("Two weights"),
        tr(
            "The smallest deep network, y = w₁w₂x, fitted to one sample. Its gradient vanishes at "
            "the origin."
        ),
        r"(y - w_1 w_2 x)^2 + d\,(w_1^2 + w_2^2)",
        _two_weights,
        axes=("w₁", "w₂"),
        settings={
            "sample_x": Setting(tr("input x"), 1, (0.25, 2), step=0.05, rare=True),
            "sample_y": Setting(tr("target y"), 1, (-2, 2), step=0.05, rare=True),
            "weight_decay": Setting(tr("weight decay d"), 0, (0, 1.5), rare=True),
        },
    ),
    "saddle": SurfaceDefinition(
        tr("Plain saddle"),
        tr("Up along one axis, down along the other: eigenvalues of both signs, and no minimum."),
        r"x^2 - y^2",
        lambda x, y: x**2 - y**2,
    ),
    "monkey-saddle": SurfaceDefinition(
        tr("Monkey saddle"),
        tr("Three ways down from a point whose Hessian is zero, so its eigenvalues cannot tell."),
        r"x^3 - 3xy^2",
        lambda x, y: x**3 - 3 * x * y**2,
    ),
    "quartic": SurfaceDefinition(
        tr("Flat-bottomed bowl"),
        tr("A true minimum with the monkey saddle's zero Hessian: the eigenvalues leave it open."),
        r"x^4 + y^4",
        lambda x, y: x**4 + y**4,
        x=(-1.5, 1.5),
        y=(-1.5, 1.5),
    ),
    "shelf": SurfaceDefinition(
        tr("Shelf"),
        tr("One positive and one zero eigenvalue. Uphill on three sides, downhill on the fourth."),
        r"x^2 + y^3",
        lambda x, y: x**2 + y**3,
        x=(-1.5, 1.5),
        y=(-1.5, 1.5),
    ),
    "bowl": SurfaceDefinition(
        tr("Bowl"),
        tr("Curvature 1 along the axis u and κ along v. The steeper one limits the rate of GD."),
        r"\tfrac12 (u^2 + \kappa\, v^2)",
        _bowl,
        x=(-5, 5),
        y=(-4, 4),
        settings={
            "condition": Setting(tr("condition number κ"), 50, (1, 1000), step=None),
            "rotation": Setting(tr("rotation °"), 0, (-90, 90), step=1),
        },
    ),
    "rosenbrock": SurfaceDefinition(
        "Rosenbrock",
        tr("A curved, narrow valley: quick to fall into and slow to follow."),
        r"(1 - x)^2 + 100\,(y - x^2)^2",
        lambda x, y: (1 - x) ** 2 + 100 * (y - x**2) ** 2,
        y=(-1, 3),
    ),
    "himmelblau": SurfaceDefinition(
        "Himmelblau",
        tr("Four equally good minima, four saddles and a maximum. The start and the rule decide."),
        r"(x^2 + y - 11)^2 + (x + y^2 - 7)^2",
        lambda x, y: (x**2 + y - 11) ** 2 + (x + y**2 - 7) ** 2,
        x=(-5, 5),
        y=(-5, 5),
    ),
    "beale": SurfaceDefinition(
        "Beale",
        tr("Nearly level valleys between steep walls. Only one of them holds a minimum."),
        r"(1.5 - x + xy)^2 + (2.25 - x + xy^2)^2 + (2.625 - x + xy^3)^2",
        lambda x, y: (
            (1.5 - x + x * y) ** 2 + (2.25 - x + x * y**2) ** 2 + (2.625 - x + x * y**3) ** 2
        ),
        x=(-4.5, 4.5),
        y=(-4.5, 4.5),
    ),
    "six-hump-camel": SurfaceDefinition(
        tr("Six-hump camel"),
        tr("Six minima at three depths, with saddles as the passes between them."),
        r"(4 - 2.1x^2 + \tfrac13 x^4)\,x^2 + xy + (4y^2 - 4)\,y^2",
        lambda x, y: (4 - 2.1 * x**2 + x**4 / 3) * x**2 + x * y + (4 * y**2 - 4) * y**2,
        y=(-1.1, 1.1),
    ),
    "rastrigin": SurfaceDefinition(
        "Rastrigin",
        tr(
            "A bowl covered in dimples. Every dimple is a minimum, and only the middle one is "
            "global."
        ),
        r"20 + x^2 - 10\cos 2\pi x + y^2 - 10\cos 2\pi y",
        lambda x, y: 20 + x**2 + y**2 - 10 * (jnp.cos(2 * jnp.pi * x) + jnp.cos(2 * jnp.pi * y)),
        x=(-2.2, 2.2),
        y=(-2.2, 2.2),
    ),
    "shallow-minimum": SurfaceDefinition(
        tr("Shallow minimum"),
        tr("A dip on the way to a deeper minimum. Enough momentum rolls through it."),
        r"0.05\,(x - 4)^2 - 0.5\,e^{-x^2/0.32} + \tfrac12 y^2",
        lambda x, y: 0.05 * (x - 4) ** 2 - 0.5 * jnp.exp(-(x**2) / 0.32) + y**2 / 2,
        x=(-5, 7),
        y=(-2, 2),
    ),
    "long-valley": SurfaceDefinition(
        tr("Long valley"),
        tr(
            "A hundred times more curved across than along, so one rate cannot suit both "
            "directions."
        ),
        r"\tfrac12 (x^2 + 100y^2) + 0.01\,xy",
        lambda x, y: (x**2 + 100 * y**2) / 2 + 0.01 * x * y,
        x=(-11, 2),
        y=(-1.5, 1.5),
    ),
    "steep-stretch": SurfaceDefinition(
        tr("Steep stretch"),
        tr("A gentle slope, a steep stretch from x = 3 to 5, and the gentle slope again."),
        r"-0.05x - 0.2\,[s(x-3) - s(x-5)] + \tfrac12 y^2,\;\; s(z) = \ln(1 + e^{10z})",
        lambda x, y: -0.05 * x - 0.2 * (softplus(10 * (x - 3)) - softplus(10 * (x - 5))) + y**2 / 2,
        x=(-1, 11),
        y=(-2, 2),
    ),
    "sharp-and-flat": SurfaceDefinition(
        tr("Sharp and flat"),
        tr(
            "Two minima of about the same depth. A rate that suits the flat one can be too much "
            "for the sharp one."
        ),
        r"-e^{-\|w - (-1, 0)\|^2/0.045} - e^{-\|w - (1.5, 0)\|^2/2} + 0.02\,\|w - (0.25, 0)\|^2",
        _sharp_and_flat,
        x=(-2, 3),
        y=(-1.8, 1.8),
        axes=("w₁", "w₂"),
    ),
}


def surface(name: str, **settings: float) -> Surface:
    """Returns a built-in surface, such as `surface("bowl", condition=10)`."""
    return SURFACES[checked_choice("surface", name, SURFACES)].at(settings)
