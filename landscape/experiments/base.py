"""What an experiment is: a generator of findings, with its knobs and its ready-made cases."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from landscape.figures.board import Board
from landscape.optim.base import Convention
from landscape.runtime.arrays import Floats
from landscape.runtime.settings import Setting
from landscape.text.errors import InputError
from landscape.text.messages import tr

Settings = dict[str, Any]

SEEDS = Setting(tr("seeds"), 3, (3, 8), step=1)


@dataclass(frozen=True)
class OptionsKnob:
    """A knob with a few values, each with its title."""

    label: str
    default: float | str
    titles: Mapping[Any, str]

    @classmethod
    def among(cls, label: str, default: float, *values: float) -> "OptionsKnob":
        return cls(label, default, {value: f"{value:,g}" for value in values})

    def check(self, name: str, value: Any) -> Any:
        for option in (
            self.titles if isinstance(value, str) or not hasattr(value, "__len__") else ()
        ):
            if option == value:
                return option
        offer = ", ".join(map(str, self.titles))
        raise InputError(
            tr(
                "{name} must be one of {offer}, not {value!r:.40}",
                name=name,
                offer=offer,
                value=value,
            )
        )


def count(label: str, default: int, low: int, high: int) -> Setting:
    return Setting(label, default, (low, high), step=1)


def factor(label: str, default: float, low: float, high: float) -> Setting:
    """Returns a setting that has a logarithmic slider."""
    return Setting(label, default, (low, high), step=None)


class CommonSettings(NamedTuple):
    """What every experiment is told, besides its own settings."""

    seeds: tuple[int, ...]
    convention: Convention


@dataclass(frozen=True, eq=False)
class Finding(Board):
    """A board with the values from which its headline is computed. A partial one has neither."""

    values: Mapping[str, Floats] = field(default_factory=dict, metadata={"sent": False})


Findings = Iterator[Finding]


@dataclass(frozen=True, eq=False)
class Experiment:
    name: str
    title: str
    about: str
    findings: Callable[..., Findings]
    knobs: Mapping[str, Setting | OptionsKnob]
    cases: Mapping[str, Settings]
    """What each button changes from the defaults. The first is the control."""
    only: Mapping[str, tuple[str, Any]]
    """Knobs that matter only while another has a certain value."""

    def fill(self, given: Mapping[str, Any]) -> Settings:
        """Returns every setting, checked, with defaults for those not given."""
        if unknown := [name for name in given if name not in self.knobs]:
            offer = ", ".join(self.knobs)
            raise InputError(
                tr(
                    "{name} has no setting {setting!r:.40}; it has {offer}",
                    name=self.name,
                    setting=unknown[0],
                    offer=offer,
                )
            )
        filled = {}
        for name, knob in self.knobs.items():
            filled[name] = value = knob.check(name, given.get(name, knob.default))
            if isinstance(knob, Setting) and knob.step == 1:
                if value % 1:
                    raise InputError(
                        tr("{name} must be a whole number, not {value:g}", name=name, value=value)
                    )
                filled[name] = int(value)
        return filled

    def in_use(self, settings: Settings) -> dict[str, Setting | OptionsKnob]:
        idle = {name for name, (other, value) in self.only.items() if settings[other] != value}
        return {name: knob for name, knob in self.knobs.items() if name not in idle}


def experiment(
    title: str,
    about: str,
    cases: Mapping[str, Settings],
    only: Mapping[str, tuple[str, Any]] | None = None,
    **knobs: Setting | OptionsKnob,
) -> Callable[[Callable[..., Findings]], Experiment]:
    """Makes an experiment of `function(common, **settings)`. The defaults are "Show it"."""

    def made(function: Callable[..., Findings]) -> Experiment:
        name = function.__name__.replace("_", "-")
        return Experiment(name, title, about, function, knobs, cases, only or {})

    return made
