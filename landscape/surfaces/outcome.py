"""Says how each run ended. Lengths are in windows. player/judging/outcome.js is its twin."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

import numpy as np

from landscape.optim.base import Optimizer
from landscape.optim.searching import BFGS, LineSearch
from landscape.runtime.arrays import Floats
from landscape.surfaces.criteria import CRITERIA, say
from landscape.surfaces.critical import critical_points
from landscape.surfaces.identify import EndPoint, is_lowest_minimum, name_of, sites_near
from landscape.surfaces.nearby import has_kink
from landscape.surfaces.stability import against_limit, compare, limits_at
from landscape.surfaces.surface import Surface, length
from landscape.surfaces.survey import survey
from landscape.text.messages import joined, sentence, with_semicolons
from landscape.text.numbers import number

_COMPASS = np.array([(x, y) for x in (-1, 0, 1) for y in (-1, 0, 1) if x or y])
_FARTHER = 2.0 ** np.arange(-4, 41)[:, None]


@dataclass(frozen=True, eq=False)
class Outcome:
    kind: Literal["minimum", "saddle", "maximum", "plateau", "oscillating", "moving", "diverged"]
    text: str
    step: int | None = None
    """When it arrived for good, or diverged."""
    position: Floats | None = None
    """The critical point that it reached or swings around."""

    undefined: bool = False
    """It "diverged" only in that it stepped to where the loss has no value."""
    overshoots: bool = False
    """It crossed the minimum that it reached three times or more, along some eigenvector."""
    lowest: bool = False
    """It reached a minimum, and none in the window is lower."""

    def __str__(self) -> str:
        return str(self.text)


class RunHistory(NamedTuple):
    optimizer: Optimizer
    path: Floats
    loss: Floats
    rates: Floats
    noisy: bool
    broke: Literal["nan", "inf", "rule"] | None
    """What became of the loss at the step after the last one kept; or the rule gave no step."""

    @property
    def tail(self) -> Floats:
        return self.path[-tail_length(len(self.path)) :]


@np.errstate(all="ignore")
def judge(surface: Surface, journeys: Sequence[RunHistory]) -> list[Outcome]:
    ends = [point for history in journeys for point in (history.path[-1], history.tail.mean(0))]
    sites = sites_near(surface, np.array(ends).reshape(-1, 2))
    return [
        _diverged(surface, history, at_end)
        or _oscillating(surface, history, at_end, at_centre)
        or _arrived(surface, history, at_end)
        or _under_way(surface, history)
        for history, at_end, at_centre in zip(journeys, sites[::2], sites[1::2], strict=True)
    ]


def _diverged(surface: Surface, history: RunHistory, site: EndPoint | None) -> Outcome | None:
    path, loss = history.path, history.loss
    beyond = surface.beyond(path) - surface.beyond(path[0]).clip(0)
    if not history.broke:
        if beyond[-1] <= 0 or _arrival(surface, path, site) is not None:
            return None
        strides = surface.distance(path[1:], path[:-1])
        earlier, latest = strides[: -(len(strides) // 4 or 1)], strides[-(len(strides) // 4 or 1) :]
        growth = latest.max() / earlier.max(initial=0)
        escaping = (growth > CRITERIA.growth and beyond[-1] > CRITERIA.far) or (
            CRITERIA.fast_growth < growth < np.inf and beyond[-1] > 1
        )
        climbing = growth > CRITERIA.growth and loss[-1] >= loss.max()
        if not (escaping or (climbing and _is_unstable(surface, history))):
            return None

    left = _since(beyond > 0)
    if history.broke == "rule" and beyond[-1] < 1:
        text = say("rule undefined", step=len(path) - 1)
        return Outcome("diverged", text, len(path), undefined=True)
    if history.broke == "nan" and beyond[-1] < 1:
        text = say("loss undefined", step=len(path))
        return Outcome("diverged", text, len(path), undefined=True)
    if falling := _falling_away(surface, history, left):
        # Far down such a slope any rate is above the limit, which is not why the run left.
        rate = against_limit(surface, history.optimizer, path[:1], history.rates)
    else:
        rate = against_limit(surface, history.optimizer, path, history.rates)
    cause = with_semicolons([falling, rate])
    text = say("diverged because", step=left, cause=cause) if cause else say("diverged", step=left)
    return Outcome("diverged", text, left)


def _falling_away(surface: Surface, history: RunHistory, left: int) -> str:
    """Says so if the loss falls after the run has left the window, and if it has no bottom."""
    path, loss, inside = history.path, history.loss, max(left, 1)
    if not (loss[inside:] < loss[:inside].min()).any():
        return ""
    bottomless = _has_no_bottom(surface, path[inside - 1], path[loss.argmin()])
    return with_semicolons(
        [
            say("falling") if loss[-1] == loss.min() else "",
            say("bottomless") if bottomless else "",
        ]
    )


def _has_no_bottom(surface: Surface, point: Floats, towards: Floats) -> bool:
    """Tells whether the loss falls without slowing on a ray to `towards`, an axis or a diagonal."""
    ways = np.vstack([(towards - point) / np.abs(towards - point).max(), _COMPASS])
    rays = surface.derivatives(point + ways[:, None] * _FARTHER * surface.size.max()).loss
    for ray in rays:
        drops = -np.diff(ray[np.isfinite(ray)])[-3:]
        steady = (
            len(drops) == 3
            and drops[0] > 0
            and (drops[1:] > CRITERIA.steady_fall * drops[:-1]).all()
        )
        if steady and not np.isposinf(ray).any():
            return True
    return False


def _is_unstable(surface: Surface, history: RunHistory) -> bool:
    """Tells whether the rate is above the rule's stability limit at the end of the run."""
    return bool(history.rates[-1] > limits_at(surface, history.optimizer, history.path[-1:])[0])


def _oscillating(
    surface: Surface, history: RunHistory, at_end: EndPoint | None, at_centre: EndPoint | None
) -> Outcome | None:
    tail = history.tail
    if len(tail) < 5 or _is_direct(surface, tail) or _is_zigzag(surface, tail):
        return None
    strides = surface.distance(tail[1:], tail[:-1])
    half = len(strides) // 2
    early, late = strides[:half].max(), strides[half:].max()
    swing = surface.distance(tail[half:], tail[half:].mean(axis=0)).max()
    arrived = _arrival(surface, history.path, at_end) is not None
    if swing < CRITERIA.visible_swing / 2 or (
        arrived and not keeps_bouncing(early, late, strides[-1])
    ):
        return None

    verb = say("jittering") if history.noisy else say("oscillating")
    trend = "" if history.noisy else _trend(surface, history.path)
    if at_centre and _is_sole_centre(surface, at_centre, tail.mean(axis=0), swing):
        text = say("swings around", motion=verb, place=name_of(surface, at_centre), trend=trend)
        if not at_centre.kink:
            limit = limits_at(surface, history.optimizer, at_centre.position[None])[0]
            rate = compare(history.optimizer, history.rates[-1], limit, say("there"))
            text = joined(text, rate and sentence(rate))
        return Outcome("oscillating", text, position=at_centre.position)
    return Outcome(
        "oscillating",
        say("swings", motion=verb, trend=trend, where=_where(surface, tail[-1])),
    )


def _trend(surface: Surface, path: Floats) -> str:
    """Says whether the swings grow or die down, if they do so all through the run's second half."""
    strides = surface.distance(path[1:], path[:-1])[len(path) // 2 :]
    if len(strides) < 8:
        return ""
    peaks = np.array([part.max() for part in np.array_split(strides, 4)])
    if (peaks[1:] > (1 + CRITERIA.trend) * peaks[:-1]).all():
        return say("growing")
    return say("dying down") if (peaks[1:] < (1 - CRITERIA.trend) * peaks[:-1]).all() else ""


def _is_sole_centre(surface: Surface, site: EndPoint, middle: Floats, swing: float) -> bool:
    """Tells whether the run oscillates around this site, and over no other critical point."""
    others = np.reshape([point.position for point in critical_points(surface).points], (-1, 2))
    apart = surface.distance(others, site.position)
    # The slope does not shrink towards a kink, so a bounce across one need not be even.
    off_centre = swing * (CRITERIA.off_kink if site.kink else CRITERIA.off_centre)
    return bool(
        surface.beyond(site.position) <= 0
        and surface.distance(site.position, middle) < off_centre
        and not ((apart > CRITERIA.same_point) & (apart < swing)).any()
    )


def _is_direct(surface: Surface, path: Floats) -> bool:
    travelled = surface.distance(path[1:], path[:-1]).sum()
    return bool(surface.distance(path[-1], path[0]) >= travelled / 2)


def _is_zigzag(surface: Surface, path: Floats) -> bool:
    """Tells whether a run bounces from side to side while making more headway than it bounces."""
    middles = (path[1:] + path[:-1]) / 2
    headway = surface.distance(middles[-1], middles[0])
    return (
        len(path) >= 5
        and not _is_direct(surface, path)
        and _is_direct(surface, middles)
        and bool(headway > 2 * surface.distance(path[1:], path[:-1]).max())
    )


def _arrival(surface: Surface, path: Floats, site: EndPoint | None) -> int | None:
    """Returns the step from which the run stays at the site, unless it may be passing through."""
    if site is None:
        return None
    distance = surface.distance(path, site.position)
    step = _since(distance <= nearness(distance.max()))
    return step if stayed(step, len(path) - 1, site.kind == "minimum") else None


def tail_length(points: int) -> int:
    return min(points, max(CRITERIA.shortest_tail, points // CRITERIA.tail_parts))


def keeps_bouncing(early: Any, late: Any, last: Any) -> Any:
    """Tells whether a run still bounces.

    It compares the longest step in each half of the run's tail, and the last step.
    """
    lasting = (late > CRITERIA.lasting_bounce * early) & (last > CRITERIA.last_bounce * late)
    return lasting & (late > CRITERIA.visible_swing)


def nearness(farthest: Any) -> Any:
    """Returns how near counts as arrived, for a run that has been this far away.

    Maps trace it in JAX.
    """
    return (CRITERIA.near_share * farthest).clip(CRITERIA.least_near, CRITERIA.most_near)


def stayed(arrival: Any, steps: int, at_minimum: Any) -> Any:
    share = np.where(at_minimum, CRITERIA.stay_at_minimum, CRITERIA.stay_elsewhere)
    return steps - arrival >= np.maximum(1, share * steps)


def _arrived(surface: Surface, history: RunHistory, site: EndPoint | None) -> Outcome | None:
    step = _arrival(surface, history.path, site)
    if site is None or step is None:
        return None
    name = name_of(surface, site)
    text = say("reached", place=name, step=step) if step else say("stayed", place=name)
    if site.kind == "minimum":
        overshoots = _crossings(surface, history.path, site.position) >= CRITERIA.crossings
        more = {"overshoots": overshoots, "lowest": is_lowest_minimum(surface, site)}
        return Outcome("minimum", sentence(text), step, site.position, **more)
    if site.kind == "degenerate":
        return Outcome(
            "plateau",
            say("inconclusive", arrival=text),
            step,
            site.position,
        )
    return Outcome(
        site.kind,
        say("stalled", place=name, step=step),
        step,
        site.position,
    )


def _crossings(surface: Surface, path: Floats, minimum: Floats) -> int:
    """Counts how often the run crosses a point, along the eigenvector where that is most often."""
    (a, b), (_, c) = np.nan_to_num(surface.hessian(minimum))
    angle = np.arctan2(2 * b, a - c) / 2
    cos, sin = np.cos(angle), np.sin(angle)
    rounding = CRITERIA.least_crossing * (length(path) + length(minimum))
    offsets = np.array([[cos, sin], [-sin, cos]]) @ (path - minimum).T
    return max(int(np.diff(along[np.abs(along) > rounding] > 0).sum()) for along in offsets)


def _under_way(surface: Surface, history: RunHistory) -> Outcome:
    end = history.path[-1]
    _, gradient, hessian = surface.derivatives(end)
    around = CRITERIA.plateau_reach * surface.size
    tilt, bend = np.abs(gradient) @ around, around @ np.abs(hessian) @ around / 2
    unevenness = min((tilt + bend) / CRITERIA.level_loss, tilt / CRITERIA.level_slope)
    level = unevenness <= survey(surface).relief
    still = surface.distance(history.path, end) < CRITERIA.visible_swing
    slope = number(float(length(gradient)))
    if still[-len(history.tail) :].all() and has_kink(surface, end[None])[0]:
        text = say("on kink", place=surface.describe(end))
        return Outcome("plateau", text, _since(still))
    if level and still[-len(history.tail) :].all():
        text = say("on plateau", place=surface.describe(end), slope=slope)
        return Outcome("plateau", text, _since(still))
    slowed = still[-len(history.tail) // 4 :].all() and _brake(surface, history, gradient)
    if cause := slowed or _refusal_to_step(history):
        if (history.path == end).all():
            text = say("never moved", place=surface.describe(end), slope=slope, cause=cause)
            return Outcome("plateau", text, 0)
        text = say("at rest", where=_where(surface, end), slope=slope, cause=cause)
        return Outcome("plateau", text, _since(still))
    motion = "zigzag" if _is_zigzag(surface, history.tail) else "moving"
    text = say(motion, where=_where(surface, end), slope=slope)
    if falling := _falling_away(surface, history, _since(surface.beyond(history.path) > 0)):
        text = joined(text, sentence(falling))
    return Outcome("moving", text)


def _refusal_to_step(history: RunHistory) -> str:
    """Says why the last step went nowhere, if it did."""
    if len(history.path) < 2 or (history.path[-1] != history.path[-2]).any():
        return ""
    if isinstance(history.optimizer, BFGS | LineSearch):
        return say("no step found")
    return say("zero step")


def _brake(surface: Surface, history: RunHistory, gradient: Floats) -> str:
    """Says what holds a run still on a slope, if something does."""
    if history.rates[-1] < CRITERIA.decayed_rate * history.rates.max():
        return say("decayed")
    strides = surface.distance(history.path[1:], history.path[:-1])
    inwards = -gradient @ history.path[-1] > 0 and strides[-1] < CRITERIA.held_step * strides.max()
    return say("held") if getattr(history.optimizer, "weight_decay", 0) and inwards else ""


def _where(surface: Surface, point: Floats) -> str:
    return (
        say("outside")
        if surface.beyond(point) > 0
        else say("at place", place=surface.describe(point))
    )


def _since(flags: np.ndarray) -> int:
    """Returns the index from which every flag is set, or their count if the last is not set."""
    unset = np.flatnonzero(~flags)
    return int(unset[-1]) + 1 if len(unset) else 0
