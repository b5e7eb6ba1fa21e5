"""What every update rule is made of."""

import dataclasses
from collections.abc import Callable, Mapping
from typing import Any, ClassVar, Literal, NamedTuple, Self, dataclass_transform

import jax
from jax import Array

from landscape.runtime.settings import Setting
from landscape.text.errors import InputError
from landscape.text.messages import tr, tr_as

Convention = Literal["lecture", "pytorch"]
CONVENTIONS: dict[Convention, str] = {
    "lecture": tr_as("convention", "Lecture"),
    "pytorch": "PyTorch",
}

RULES: dict[str, type["Optimizer"]] = {}


RATE = Setting(tr("learning rate η"), 0.01, (1e-300, 1e300), (1e-5, 10), step=None, symbol="η")


class State(NamedTuple):
    """What an update computed, per coordinate. A rule's fields start at zero; the rest are None."""

    momentum: Any = None
    square: Any = None
    """The running sum or average of g²."""
    sigma: Any = None
    rate: Any = None
    """The effective rate: what multiplies the gradient, or its average."""
    carried: Any = None
    """The part of the step that is owed to earlier gradients."""
    rectifier: Any = None
    trust: Any = None
    """The factor that a whole layer's step is scaled by."""
    direction: Any = None
    inverse_x: Any = None
    """With `inverse_y`, the columns of the matrix that turns the gradient into the direction."""
    inverse_y: Any = None


SYMBOLS = {
    "momentum": "m",
    "square": "v",
    "sigma": "σ",
    "rate": "a",
    "rectifier": "r",
    "trust": "q",
    "direction": "d",
    "inverse_x": "A₁",
    "inverse_y": "A₂",
}


class StepContext(NamedTuple):
    """What one update knows besides its gradient."""

    t: Array
    """Updates made so far."""
    rate: Array
    convention: Convention
    theta: Array
    by_curvature: Callable[[Callable[[Array, Array], Array]], Array]
    """These parameters' part of a vector made from the whole gradient and the Hessian."""


class Line(NamedTuple):
    """One equation, from which the page writes both the symbols and a step's numbers.

    Braces mark a value: a symbol of `SYMBOLS`, a setting's label, θ, η, ε, t, n = t + 1, g, or
    g₁ and g₂ for its two parts. A prime marks the value from before this update.
    """

    template: str
    when: str = ""
    """Conventions, switches or values that must all be non-zero; or zero, after a "!"."""
    note: str = ""


def lines(*equations: str | tuple[str, ...]) -> tuple[Line, ...]:
    return tuple(Line(line) if isinstance(line, str) else Line(*line) for line in equations)


def decay(label: str, symbol: str, default: float, step: float = 0.01) -> Setting:
    """The share of a running average that survives one update."""
    return Setting(
        label, default, limits=(0, 1 - 1e-6), slider=(0, 1 - step), step=step, symbol=symbol
    )


def setting(spec: Setting) -> Any:
    """Declares a rule's hyperparameter."""
    return dataclasses.field(default=spec.default, metadata={"setting": spec})


@dataclass_transform(frozen_default=True)
class Optimizer:
    """An update rule with its settings. Each subclass in this package is listed in `RULES`.

    Instances are pytrees whose leaves are the settings, so changing one never compiles.
    """

    name: ClassVar[str]
    label: ClassVar[str]
    colors: ClassVar[tuple[str, str]]
    """On a light page and on a dark one."""
    equations: ClassVar[tuple[Line, ...]]
    shows: ClassVar[tuple[str, ...]] = ()
    """The fields of `State` that the rule fills."""
    planar: ClassVar[bool] = False
    """It takes two parameters only, and so cannot train a network."""
    settings: ClassVar[dict[str, Setting]]

    lr: float

    def __init_subclass__(cls) -> None:
        fields = dataclasses.fields(dataclasses.dataclass(frozen=True)(cls))  # type: ignore[arg-type]
        cls.settings = {field.name: field.metadata["setting"] for field in fields}
        jax.tree_util.register_pytree_node(cls, cls._flatten, cls._unflatten)
        # A program's own subclass must not change what the app's names mean.
        if cls.__module__.startswith(f"{__package__}."):
            RULES[cls.name] = cls

    def __post_init__(self) -> None:
        for name, spec in self.settings.items():
            object.__setattr__(self, name, spec.check(name, getattr(self, name)))

    def step(self, g: Array, state: State, context: StepContext) -> tuple[Array, State]:
        """The change to the parameters, and the state after it."""
        raise NotImplementedError

    def stability(self) -> tuple[str, float] | None:
        """Where the rule has a stability limit c/λ_max: its formula, and c."""
        return None

    def epsilon(self, convention: Convention) -> float:
        return 1e-8

    def with_unchecked(self, settings: Mapping[str, Any]) -> Self:
        return self._unflatten(None, [settings.get(k, getattr(self, k)) for k in self.settings])

    def _flatten(self) -> tuple[list[Any], None]:
        return [getattr(self, name) for name in self.settings], None

    @classmethod
    def _unflatten(cls, _: None, leaves: Any) -> Self:
        # Traced values cannot be range-checked, and were checked before they were traced.
        rule = object.__new__(cls)
        rule.__dict__.update(zip(cls.settings, leaves, strict=True))
        return rule


def single(optimizer: Optimizer) -> Optimizer:
    if not isinstance(optimizer, Optimizer):
        raise InputError(f"expected an optimizer, such as ls.GD(lr=0.01), not {optimizer!r:.40}")
    return optimizer
