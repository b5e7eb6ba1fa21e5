"""Reads a typed rule's names as their writer meant them: α as the rate, dx as the gradient."""

import difflib
from dataclasses import replace
from typing import NamedTuple

from landscape.expressions.assignments import GRADIENT, PARAMETERS, Assignments
from landscape.expressions.tree import Node, Tree, walk
from landscape.optim.base import EPSILON
from landscape.optim.roles import Trial
from landscape.runtime.settings import Setting
from landscape.text.errors import InputError
from landscape.text.messages import alternatives, tr

_SHARE = Setting("", 0.9, (-1e6, 1e6), slider=(0, 1), step=0.001)
_BY_NAME = {
    **dict.fromkeys(("β", "β1", "α", "γ", "μ", "momentum"), _SHARE),
    **dict.fromkeys(("λ", "wd", "decay", "weight_decay"), replace(_SHARE, default=0.01)),
    "β2": replace(_SHARE, default=0.999),
    "ρ": replace(_SHARE, default=0.05),
    "ε": replace(EPSILON, limits=_SHARE.limits),
}
_BY_ROLE = {"decay": _SHARE, "share of the new": replace(_SHARE, default=0.1)}
_OTHER = Setting("", 1, _SHARE.limits, slider=(-2, 2))


class Meaning(NamedTuple):
    rule: Assignments
    sliders: dict[str, Setting]
    taken_as: dict[str, str]
    """The names that were typed for g, θ, η or ε."""


def meaning_of(rule: Assignments) -> Meaning:
    """Refuses a rule whose step does not follow the gradient."""
    if rule.literal:
        return Meaning(rule, {name: _BY_NAME.get(name, _OTHER) for name in rule.sliders}, {})
    _refuse_doubtful_sliders(rule)
    taken_as = {name: "g" for name in rule.sliders if GRADIENT.fullmatch(name)}
    taken_as |= {name: "η" for name in rule.sliders if name == "learning_rate"}
    taken_as |= {name: "ε" for name in _guards(rule) if name == "e"}
    rule = rule.renamed(taken_as)
    trial = Trial(rule)
    if not trial.follows_the_gradient():
        raise InputError(tr("the step does not depend on the gradient; write g for it"))
    if "η" not in rule.used and (rates := [*filter(trial.is_rate, rule.sliders)]):
        if len(rates) > 1 and "α" not in rates:
            raise InputError(
                tr("{names} may be the learning rate; write η for it", names=alternatives(rates))
            )
        taken_as["α" if "α" in rates else rates[0]] = "η"
        rule = rule.renamed(taken_as)
    sliders = {name: _setting(name, trial, _guards(rule)) for name in rule.sliders}
    return Meaning(rule, sliders, taken_as)


def _setting(name: str, trial: Trial, guards: set[str]) -> Setting:
    role = trial.role(name)
    if role and not (name == "β2" and role == "decay"):
        return _BY_ROLE[role]
    return _BY_NAME["ε"] if name in guards else _BY_NAME.get(name, _OTHER)


def _guards(rule: Assignments) -> set[str]:
    """Finds the names that are added to a root or a length in a divisor, or inside that root."""
    varying = {"g", *(line.name for line in rule.lines)} - {"θ"}
    sizes = {line.name for line in rule.lines if _is_size(line.tree)}

    def added(tree: Tree, in_root: bool = False) -> set[str]:
        match tree:
            case Node("sqrt" | "^", (inside, *_)):
                return added(inside, in_root=True)
            case Node("*", factors):
                return {name for factor in factors for name in added(factor)}
            case Node("+", terms):
                return {
                    name
                    for name, other in (terms, terms[::-1])
                    if isinstance(name, str) and name not in varying and varying & {*walk(other)}
                    if in_root or _is_size(other) or other in sizes
                }
        return set()

    divisors = (
        part.operands[1]
        for line in rule.lines
        for part in walk(line.tree)
        if isinstance(part, Node) and part.operation == "/"
    )
    return {name for divisor in divisors for name in added(divisor)}


def _is_size(tree: Tree) -> bool:
    operations = {part.operation for part in walk(tree) if isinstance(part, Node)}
    return bool(operations & {"sqrt", "abs", "norm", "^"})


def _refuse_doubtful_sliders(rule: Assignments) -> None:
    unread = [line.name for line in rule.lines if line.name not in rule.used]
    for name in rule.sliders:
        if name in PARAMETERS:
            raise InputError(
                tr("{name} may mean the parameters; write θ, or use another name", name=name)
            )
        if close := difflib.get_close_matches(name, unread, 1, 0.8):
            raise InputError(
                tr("{name} is never set; did you mean {close}?", name=name, close=close[0])
            )
