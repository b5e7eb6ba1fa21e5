"""What every update rule is made of."""

import dataclasses
from collections.abc import Mapping
from typing import Any, ClassVar, Literal, NamedTuple, Self, dataclass_transform

import jax
from jax import Array

from landscape.settings import Setting

Convention = Literal["lecture", "pytorch"]
CONVENTIONS: dict[Convention, str] = {"lecture": "Lecture", "pytorch": "PyTorch"}

RULES: dict[str, type["Optimizer"]] = {}


class State(NamedTuple):
    """What a rule remembers, per coordinate. Every field starts at zero."""

    momentum: Array
    square: Array
    """The running sum or average of g²."""
    sigma: Array
    """What the step is divided by."""


class Tick(NamedTuple):
    """What one update knows besides its gradient."""

    t: Array
    """Updates made so far."""
    rate: Array
    convention: Convention


def setting(spec: Setting) -> Any:
    """Declares a rule's hyperparameter."""
    return dataclasses.field(default=spec.default, metadata={"setting": spec})


@dataclass_transform(frozen_default=True)
class Optimizer:
    """An update rule with its settings. Defining a subclass registers it in `RULES`.

    Instances are pytrees whose leaves are the settings, so changing one never compiles.
    """

    name: ClassVar[str]
    label: ClassVar[str]
    colors: ClassVar[tuple[str, str]]
    """On a light page and on a dark one."""
    equations: ClassVar[Mapping[Convention, tuple[str, ...]]]
    shows: ClassVar[Mapping[str, str]] = {}
    """The fields of `State` that the rule uses, and their symbols in its equations."""
    settings: ClassVar[dict[str, Setting]]

    lr: float

    def __init_subclass__(cls) -> None:
        fields = dataclasses.fields(dataclasses.dataclass(frozen=True)(cls))  # type: ignore[arg-type]
        cls.settings = {field.name: field.metadata["setting"] for field in fields}
        jax.tree_util.register_pytree_node(cls, cls._flatten, cls._unflatten)
        RULES[cls.name] = cls

    def __post_init__(self) -> None:
        for name, spec in self.settings.items():
            object.__setattr__(self, name, spec.check(name, getattr(self, name)))

    def step(self, g: Array, state: State, tick: Tick) -> tuple[Array, State]:
        """The change to the parameters, and the state after it."""
        raise NotImplementedError

    def stability(self) -> tuple[str, float] | None:
        """Where the rule has a stability limit c/λ_max: its formula, and c."""
        return None

    def _flatten(self) -> tuple[list[Any], None]:
        return [getattr(self, name) for name in self.settings], None

    @classmethod
    def _unflatten(cls, _: None, leaves: Any) -> Self:
        # Traced values cannot be range-checked, and were checked before they were traced.
        rule = object.__new__(cls)
        rule.__dict__.update(zip(cls.settings, leaves, strict=True))
        return rule
