"""The options of a question, and the right one, read from the result that is on the stage."""

from collections.abc import Callable, Mapping, Sequence

from landscape.experiments.captions import beats
from landscape.figures.panels import looks_of
from landscape.optim.base import RULES
from landscape.views.surfaces.grid import Data

Words = Mapping[str, str]
Marked = tuple[list[str], int | None]

FATES = {"minimum": 0, "saddle": 1, "maximum": 1, "plateau": 1, "oscillating": 2, "diverged": 3}
POINTS = ("minimum", "maximum", "saddle", "degenerate")


def _first(content: Data, words: Words) -> Marked:
    """Which run reaches a minimum first?"""
    runs = [run for run in content["runs"] if "arrivedAt" in run]
    entrants = content["scene"].get("runs", ())
    looks = looks_of([RULES[run["rule"]] for run in entrants])
    times = [run["arrivedAt"] for run in runs]
    best = min((time for time in times if time is not None), default=None)
    options = [looks[i].label + _contrast(entrants, i) for i in (run["index"] for run in runs)]
    alone = best is not None and times.count(best) == 1
    return [*options, words["none"]], times.index(best) if alone else len(runs)


def _contrast(entrants: Sequence[Data], index: int) -> str:
    """The settings in which it differs from other runs of its rule."""
    own = entrants[index]
    twins = [other for other in entrants if other["rule"] == own["rule"]]
    return "".join(
        f", {spec.label} = {own[name]:g}"
        for name, spec in RULES[own["rule"]].settings.items()
        if any(twin[name] != own[name] for twin in twins)
    )


def _fate(content: Data, words: Words) -> Marked:
    """How does the run in focus end?"""
    runs = [run for run in content["runs"] if run["index"] == content["focus"]]
    options = [words[key] for key in ("arrives", "stalls", "bounces", "diverges", "moving")]
    return options, FATES.get(runs[0]["kind"], 4) if runs and "arrivedAt" in runs[0] else None


def _point(content: Data, words: Words) -> Marked:
    """What does the Hessian make of the point?"""
    kind = content.get("anatomy", {}).get("kind")
    return [words[key] for key in POINTS], POINTS.index(kind) if kind in POINTS else None


def _best(content: Data, words: Words) -> Marked:
    """Which arm is the most accurate, at the end of its sweep if it has one?"""
    values = getattr(content.get("board"), "values", {})
    ends = [found.reshape(len(found), -1)[:, -1] for found in values.values()]
    if not ends or len({len(end) for end in ends}) > 1:
        return [], None
    ahead = [all(beats(one, other) for other in ends if other is not one) for one in ends]
    return [*values, words["level"]], [*ahead, True].index(True)


KINDS: dict[str, Callable[[Data, Words], Marked]] = {
    "first": _first,
    "fate": _fate,
    "point": _point,
    "best": _best,
}
