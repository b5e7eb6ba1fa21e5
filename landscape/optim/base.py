"""What every update rule is made of."""

import dataclasses
from collections.abc import Callable, Mapping
from typing import Any, ClassVar, Literal, NamedTuple, Self, dataclass_transform

import jax
import numpy as np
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
EPSILON = Setting(tr("guard ε"), 1e-8, (0, 1), slider=(1e-12, 1), step=None, symbol="ε")

State = dict[str, Any]
"""What an update computed, by name. Each value is shaped like the parameters."""

SYMBOLS = {
    "momentum": "m",
    "square": "v",
    "sigma": "σ",
    "rate": "a",
    "rectifier": "r",
    "trust": "q",
    "direction": "d",
    "offset": "ξ",
    "length": "‖g‖",
    "inverse_x": "A₁",
    "inverse_y": "A₂",
}
"""Of the built-in rules' state. "rate" is the effective rate, which multiplies the gradient or its
average. "carried", which has no symbol, is the part of the step that is owed to earlier gradients.
"""


class StepContext(NamedTuple):
    """What one update knows besides its gradient. The functions are for rules that act on "all"."""

    t: Array
    """Updates made so far."""
    rate: Array
    """`lr`, times the schedule's factor."""
    convention: Convention
    theta: Any
    loss: Array
    loss_at: Callable[[Any], Array]
    """On the same batch. It also takes a stack of vectors, and gives a loss for each."""
    gradient_at: Callable[[Any], Any]
    """On the same batch, and with the same noise."""
    hessian: Callable[[], Array]


class Line(NamedTuple):
    """One equation, from which the page writes both the symbols and a step's numbers.

    Braces mark a value: a symbol of `SYMBOLS`, a setting's symbol, θ, η, ε, t, n = t + 1, g, or
    g₁ and g₂ for its two parts. A prime marks the value from before this update.
    """

    template: str
    when: str = ""
    """Conventions, switches or values that must all be non-zero; or zero, after a "!"."""
    note: str = ""


def lines(*equations: str | tuple[str, ...]) -> tuple[Line, ...]:
    return tuple(Line(line) if isinstance(line, str) else Line(*line) for line in equations)


def decay(label: str, symbol: str, default: float, step: float = 0.01) -> Setting:
    """Returns a setting for the share of a running average that survives one update."""
    return Setting(
        label, default, limits=(0, 1 - 1e-6), slider=(0, 1 - step), step=step, symbol=symbol
    )


def setting(spec: Setting) -> Any:
    """Declares a rule's hyperparameter."""
    return dataclasses.field(default=spec.default, metadata={"setting": spec})


@dataclass_transform(frozen_default=True)
class Optimizer:
    """An update rule with its settings. A subclass declares numbers, `state` and `step`.

    Instances are pytrees whose leaves are the settings, so changing one never compiles.
    """

    name: ClassVar[str]
    """In links. The subclasses in this package that set one are listed in `RULES`."""
    label: ClassVar[str]
    colors: ClassVar[tuple[str, str]] = ("#1f1fff", "#6f7bff")
    """On a light page and on a dark one."""
    equations: ClassVar[tuple[Line, ...]] = ()
    state: ClassVar[tuple[str, ...]] = ()
    """The names of what it keeps from one update to the next, or shows."""
    symbols: ClassVar[Mapping[str, str]] = SYMBOLS
    acts_on: ClassVar[Literal["all", "layers", "coordinates", "tree"]] = "all"
    """What `step` is given: all the parameters as one vector; each array in turn; any share of
    them, since it treats every coordinate alone; or the pytree as it is."""
    planar: ClassVar[bool] = False
    """It takes two parameters only, and so cannot train a network."""
    as_text: ClassVar[Mapping[Convention, str]] = {}
    """The same rule as one would type it, if one can."""
    settings: ClassVar[dict[str, Setting]]

    lr: float

    def __init_subclass__(cls) -> None:
        if "settings" not in vars(cls):
            if not hasattr(cls, "lr") and "lr" not in cls.__annotations__:
                cls.__annotations__, cls.lr = {"lr": float, **cls.__annotations__}, RATE.default
            fields = dataclasses.fields(dataclasses.dataclass(frozen=True)(cls))  # type: ignore[arg-type]
            cls.settings = {field.name: _setting_of(field) for field in fields}
        jax.tree_util.register_pytree_node(cls, cls._flatten, cls._unflatten)
        # A program's own subclass must not change what the app's names mean.
        if "name" in vars(cls) and cls.__module__.startswith(f"{__package__}."):
            RULES[cls.name] = cls
        elif "label" not in vars(cls):
            cls.label = cls.__name__

    def __post_init__(self) -> None:
        for name, spec in self.settings.items():
            object.__setattr__(self, name, spec.check(name, getattr(self, name)))

    def start(self, theta: Any) -> State:
        """Returns the state before the first update."""
        return {name: np.zeros(theta.shape, theta.dtype) for name in self.state}

    def step(self, g: Array, state: State, context: StepContext) -> tuple[Array, State]:
        """Returns the change to the parameters, and the state after it."""
        raise NotImplementedError(f"{type(self).__name__} needs a step(g, state, context) method")

    def stability(self) -> tuple[str, float] | None:
        """Returns the formula of the stability limit c/λ_max, and c, if the rule has one."""
        return None

    def divided_stability(self) -> float | None:
        """Returns c, if the rule is stable while λ max of P⁻¹H is under c/η, where P = σ + ε."""
        return None

    def epsilon(self, convention: Convention) -> float:
        return getattr(self, "eps", 0.0)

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


def _setting_of(field: dataclasses.Field[Any]) -> Setting:
    """Returns the setting that a field declares. A program's own rule may give a plain default."""
    default = field.default if isinstance(field.default, int | float) else 0
    plain = RATE if field.name == "lr" else Setting(field.name, 0, (-1e300, 1e300), (0, 1))
    return field.metadata.get("setting") or dataclasses.replace(plain, default=default)


def in_both(*written: str) -> dict[Convention, str]:
    return dict.fromkeys(CONVENTIONS, "; ".join(written))


def single(optimizer: Optimizer) -> Optimizer:
    if not isinstance(optimizer, Optimizer):
        raise InputError(f"expected an optimizer, such as ls.GD(lr=0.01), not {optimizer!r:.40}")
    return optimizer
