"""Update rules from typed text."""

from dataclasses import replace
from functools import lru_cache
from typing import Any, ClassVar

import jax.numpy as jnp
from jax import Array

from landscape.expressions import assignments
from landscape.expressions.assignments import Assignment, spelt, written
from landscape.expressions.spelling import GREEK
from landscape.expressions.tree import Node, evaluate, walk
from landscape.optim.base import (
    RATE,
    RULES,
    Convention,
    Line,
    Optimizer,
    State,
    StepContext,
)
from landscape.optim.meaning import meaning_of
from landscape.runtime.checks import checked_choice
from landscape.runtime.settings import Setting, fill
from landscape.text.errors import InputError
from landscape.text.messages import tr

EXAMPLE = "m ← β m + g; θ ← θ − η sign(m)"

_KEYWORDS = {letter: name for name, letter in GREEK.items()} | {"ε": "eps", "λ": "lambda_"}
_LOWERED = str.maketrans("0123456789", "₀₁₂₃₄₅₆₇₈₉")
_RAISED = str.maketrans("0123456789", "⁰¹²³⁴⁵⁶⁷⁸⁹")
_SPECIAL = "step", "gradient", "rate", "carried", "sigma", "path"
"""State that the pages would take for their own."""


class TypedRule(Optimizer):
    """An optimizer that was typed as text. Each text has a subclass, whose name is the text."""

    label = tr("Own rule")
    settings: ClassVar[dict[str, Setting]] = {}
    lines: ClassVar[tuple[tuple[str, Assignment], ...]]
    """Each with the name of its result in the state, if it has one there."""
    sliders: ClassVar[dict[str, str]]
    """The keyword of each name that is a setting."""
    taken_as: ClassVar[dict[str, str]]
    """The names that were typed for g, η or ε."""
    lr: float = 0
    """It stays 0 in a rule that uses no rate, which then has no such setting."""

    def __init__(self, **settings: Any) -> None:
        vars(self).update(fill(self.label, self.settings, settings))

    def __repr__(self) -> str:
        given = "".join(f", {name}={value!r}" for name, value in vars(self).items())
        return f"rule({self.name!r}{given})"

    def __eq__(self, other: object) -> bool:
        return type(other) is type(self) and vars(other) == vars(self)

    def __hash__(self) -> int:
        return hash((self.name, *vars(self).values()))

    def step(self, g: Array, state: State, context: StepContext) -> tuple[Array, State]:
        values: dict[str, Any] = {line.name: state.get(field) for field, line in self.lines}
        values |= {name: getattr(self, keyword) for name, keyword in self.sliders.items()}
        values |= {"g": g, "θ": context.theta, "η": context.rate, "t": context.t}
        values["norm"] = lambda x: jnp.linalg.norm(jnp.broadcast_to(x, g.shape).ravel())
        values["grad"] = lambda x: context.gradient_at(jnp.broadcast_to(x, g.shape))
        after = {}
        for field, (name, tree) in self.lines:
            after[field] = values[name] = evaluate(tree, values)
        return values["θ"] - context.theta, {field: after[field] for field in self.state}


def rule(text: str, **settings: float) -> Optimizer:
    """Makes an optimizer from lines such as "m = beta*m + g; theta = theta - lr*m"."""
    kind = typed_rule(text) if isinstance(text, str) else assignments.read(text)
    assert isinstance(kind, type)
    keywords, given = {"η": "lr", **kind.sliders}, {}
    for name, value in settings.items():
        keyword = keywords.get(kind.taken_as.get(spelt(name), spelt(name)), name)
        if keyword in given:
            raise InputError(f"{name} is this rule's {keyword}, which is given twice")
        given[keyword] = value
    return kind(**given)


def rule_named(name: str) -> type[Optimizer]:
    """Returns the class of a scene's rule, which is a built-in rule's name or a typed text."""
    if assignments.looks_like_a_rule(name):
        return typed_rule(name)
    return RULES[checked_choice("rule", name, RULES)]


def as_text(optimizer: Optimizer, convention: Convention) -> tuple[str, dict[str, float]]:
    """Returns the text and settings of a typed rule that does the same."""
    if not (text := optimizer.as_text.get(convention)):
        raise InputError(tr("{label} cannot be written as such lines", label=optimizer.label))
    if not getattr(optimizer, "bias_correction", True):
        text = text.rpartition("; ")[0] + "; θ ← θ − η m / (√(v) + ε)"
    given = vars(optimizer) | {"eps": optimizer.epsilon(convention)}
    return text, {name: given[name] for name in typed_rule(text).settings}


@lru_cache(256)
def typed_rule(text: str) -> type[TypedRule]:
    read = assignments.read(text)
    for name in read.sliders:
        if name in ("rule", "on", "name", "lines", "sliders") or hasattr(Optimizer, name):
            raise InputError(tr("{name} is given, so use another name", name=name))
    meant, names, taken_as = meaning_of(read)
    lines, sliders = (
        meant.lines,
        {name: _KEYWORDS.get(name[0], name[0]) + name[1:] for name in names},
    )
    settings = {"lr": RATE} if "η" in meant.used else {}
    for name, keyword in sliders.items():
        settings[keyword] = replace(names[name], label=_symbol(name), symbol=_symbol(name))
    # A name that is set twice has a symbol for each value, so that the working can show both.
    now = {name: _symbol(name) for name in (*names, "g", "η", "t")}
    now |= {name: _symbol(name) + "′" for name, _ in lines}
    fields, symbols, equations = [], {}, []
    for i, (name, tree) in enumerate(lines):
        again = any(later.name == name for later in lines[i + 1 :])
        mark = f"⁽{str(i + 1).translate(_RAISED)}⁾" * again
        fields.append(name + mark + "_" * (name in _SPECIAL))
        equations.append(Line(f"{_symbol(name)}{mark} ← {written(tree, now)}"))
        now[name] = symbols[fields[-1]] = _symbol(name) + mark
    del symbols["θ"]
    used = {part.operation for _, tree in lines for part in walk(tree) if isinstance(part, Node)}
    own = {
        "settings": settings,
        "sliders": sliders,
        "taken_as": taken_as,
        "lines": tuple(zip(fields, lines, strict=True)),
        "state": tuple(symbols),
        "symbols": symbols,
        "equations": tuple(equations),
        "label": TypedRule.label,
        "acts_on": "all" if "grad" in used else "layers" if "norm" in used else "coordinates",
    }
    kind: Any = type("TypedRule", (TypedRule,), own)
    kind.name = text
    return kind


def _symbol(name: str) -> str:
    """Returns a name's symbol. An n is set in italics, since a plain n in an equation is t + 1."""
    return "𝑛" if name == "n" else name.translate(_LOWERED)
