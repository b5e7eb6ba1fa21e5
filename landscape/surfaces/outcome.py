"""Says how each run ended. Lengths are in windows, and docs/verdicts.md states the criteria."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

import numpy as np

from landscape.optim.base import Optimizer
from landscape.optim.searching import BFGS, LineSearch
from landscape.runtime.arrays import Floats
from landscape.surfaces.critical import critical_points
from landscape.surfaces.identify import EndPoint, name_of, sites_near
from landscape.surfaces.nearby import has_kink
from landscape.surfaces.stability import against_limit, compare, limits_at
from landscape.surfaces.surface import Surface, length
from landscape.surfaces.survey import survey
from landscape.text.messages import joined, sentence, tr, with_semicolons
from landscape.text.numbers import number

REACH = 5e-3
VISIBLE_SWING = 2e-4
FAR = 10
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
        escaping = (growth > 1.001 and beyond[-1] > FAR) or (
            1.5 < growth < np.inf and beyond[-1] > 1
        )
        climbing = growth > 1.001 and loss[-1] >= loss.max()
        if not (escaping or (climbing and _is_unstable(surface, history))):
            return None

    left = _since(beyond > 0)
    if history.broke == "rule" and beyond[-1] < 1:
        text = tr(
            "Stopped at step {step}, where the rule's own step is undefined.", step=len(path) - 1
        )
        return Outcome("diverged", text, len(path), undefined=True)
    if history.broke == "nan" and beyond[-1] < 1:
        text = tr(
            "Stopped at step {step}, where the loss or its slope is undefined.", step=len(path)
        )
        return Outcome("diverged", text, len(path), undefined=True)
    if falling := _falling_away(surface, history, left):
        # Far down such a slope any rate is above the limit, which is not why the run left.
        rate = against_limit(surface, history.optimizer, path[:1], history.rates)
    else:
        rate = against_limit(surface, history.optimizer, path, history.rates)
    cause = with_semicolons([falling, rate])
    text = (
        tr("Diverged at step {step}: {cause}.", step=left, cause=cause)
        if cause
        else tr("Diverged at step {step}.", step=left)
    )
    return Outcome("diverged", text, left)


def _falling_away(surface: Surface, history: RunHistory, left: int) -> str:
    """Says so if the loss falls after the run has left the window, and if it has no bottom."""
    path, loss, inside = history.path, history.loss, max(left, 1)
    if not (loss[inside:] < loss[:inside].min()).any():
        return ""
    bottomless = _has_no_bottom(surface, path[inside - 1], path[loss.argmin()])
    return with_semicolons(
        [
            tr("the loss keeps falling") if loss[-1] == loss.min() else "",
            tr("the surface has no bottom") if bottomless else "",
        ]
    )


def _has_no_bottom(surface: Surface, point: Floats, towards: Floats) -> bool:
    """Tells whether the loss falls without slowing on a ray to `towards`, an axis or a diagonal."""
    ways = np.vstack([(towards - point) / np.abs(towards - point).max(), _COMPASS])
    rays = surface.derivatives(point + ways[:, None] * _FARTHER * surface.size.max()).loss
    for ray in rays:
        drops = -np.diff(ray[np.isfinite(ray)])[-3:]
        steady = len(drops) == 3 and drops[0] > 0 and (drops[1:] > 0.99 * drops[:-1]).all()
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
    if swing < VISIBLE_SWING / 2 or (arrived and not keeps_bouncing(early, late, strides[-1])):
        return None

    verb = tr("Jittering") if history.noisy else tr("Oscillating")
    trend = "" if history.noisy else _trend(surface, history.path)
    if at_centre and _is_sole_centre(surface, at_centre, tail.mean(axis=0), swing):
        text = tr(
            "{motion} around {place}{trend}.",
            motion=verb,
            place=name_of(surface, at_centre),
            trend=trend,
        )
        if not at_centre.kink:
            limit = limits_at(surface, history.optimizer, at_centre.position[None])[0]
            rate = compare(history.optimizer, history.rates[-1], limit, tr("there"))
            text = joined(text, rate and sentence(rate))
        return Outcome("oscillating", text, position=at_centre.position)
    return Outcome(
        "oscillating",
        tr(
            "{motion}{trend}; it ends {where}.",
            motion=verb,
            trend=trend,
            where=_where(surface, tail[-1]),
        ),
    )


def _trend(surface: Surface, path: Floats) -> str:
    """Says whether the swings grow or die down, if they do so all through the run's second half."""
    strides = surface.distance(path[1:], path[:-1])[len(path) // 2 :]
    if len(strides) < 8:
        return ""
    peaks = np.array([part.max() for part in np.array_split(strides, 4)])
    if (peaks[1:] > 1.02 * peaks[:-1]).all():
        return tr(", the swings growing")
    return tr(", dying down") if (peaks[1:] < 0.98 * peaks[:-1]).all() else ""


def _is_sole_centre(surface: Surface, site: EndPoint, middle: Floats, swing: float) -> bool:
    """Tells whether the run oscillates around this site, and over no other critical point."""
    others = np.reshape([point.position for point in critical_points(surface).points], (-1, 2))
    apart = surface.distance(others, site.position)
    # The slope does not shrink towards a kink, so a bounce across one need not be even.
    off_centre = swing * (1.1 if site.kink else 0.5)
    return bool(
        surface.beyond(site.position) <= 0
        and surface.distance(site.position, middle) < off_centre
        and not ((apart > 1e-4) & (apart < swing)).any()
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
    return min(points, max(21, points // 5))


def keeps_bouncing(early: Any, late: Any, last: Any) -> Any:
    """Tells whether a run still bounces.

    It compares the longest step in each half of the run's tail, and the last step.
    """
    return (late > VISIBLE_SWING) & (late > 0.9 * early) & (last > late / 10)


def nearness(farthest: Any) -> Any:
    """Returns how near counts as arrived, for a run that has been this far away.

    Maps trace it in JAX.
    """
    return (farthest / 100).clip(1e-5, REACH)


def stayed(arrival: Any, steps: int, at_minimum: Any) -> Any:
    return steps - arrival >= np.maximum(1, np.where(at_minimum, 0.02, 0.1) * steps)


def _arrived(surface: Surface, history: RunHistory, site: EndPoint | None) -> Outcome | None:
    step = _arrival(surface, history.path, site)
    if site is None or step is None:
        return None
    name = name_of(surface, site)
    text = (
        tr("Reached {place} at step {step}", place=name, step=step)
        if step
        else tr("Stayed at {place}", place=name)
    )
    if site.kind == "minimum":
        return Outcome("minimum", sentence(text), step, site.position)
    if site.kind == "degenerate":
        return Outcome(
            "plateau",
            tr("{arrival}; the Hessian is inconclusive.", arrival=text),
            step,
            site.position,
        )
    return Outcome(
        site.kind,
        tr("Stalled at {place} from step {step}.", place=name, step=step),
        step,
        site.position,
    )


def _under_way(surface: Surface, history: RunHistory) -> Outcome:
    end = history.path[-1]
    _, gradient, hessian = surface.derivatives(end)
    around = surface.size / 20
    tilt, bend = np.abs(gradient) @ around, around @ np.abs(hessian) @ around / 2
    level = min(1e6 * (tilt + bend), 1e12 * tilt) <= survey(surface).relief
    still = surface.distance(history.path, end) < VISIBLE_SWING
    slope = number(float(length(gradient)))
    if still[-len(history.tail) :].all() and has_kink(surface, end[None])[0]:
        text = tr(
            "Came to rest at {place}, on a kink, where there is no Hessian.",
            place=surface.describe(end),
        )
        return Outcome("plateau", text, _since(still))
    if level and still[-len(history.tail) :].all():
        text = tr(
            "Stalled on a plateau at {place}, where ‖g‖ is {slope}.",
            place=surface.describe(end),
            slope=slope,
        )
        return Outcome("plateau", text, _since(still))
    slowed = still[-len(history.tail) // 4 :].all() and _brake(surface, history, gradient)
    if cause := slowed or _refusal_to_step(history):
        if (history.path == end).all():
            text = tr(
                "Never moved from {place}, where ‖g‖ is {slope}: {cause}.",
                place=surface.describe(end),
                slope=slope,
                cause=cause,
            )
            return Outcome("plateau", text, 0)
        text = tr(
            "Came to rest {where}, where ‖g‖ is {slope}: {cause}.",
            where=_where(surface, end),
            slope=slope,
            cause=cause,
        )
        return Outcome("plateau", text, _since(still))
    where = _where(surface, end)
    text = tr("Still moving at the last step, {where}; ‖g‖ {slope}.", where=where, slope=slope)
    if _is_zigzag(surface, history.tail):
        text = tr(
            "Still moving in a zigzag at the last step, {where}; ‖g‖ {slope}.",
            where=where,
            slope=slope,
        )
    if falling := _falling_away(surface, history, _since(surface.beyond(history.path) > 0)):
        text = joined(text, sentence(falling))
    return Outcome("moving", text)


def _refusal_to_step(history: RunHistory) -> str:
    """Says why the last step went nowhere, if it did."""
    if len(history.path) < 2 or (history.path[-1] != history.path[-2]).any():
        return ""
    if isinstance(history.optimizer, BFGS | LineSearch):
        return tr("no step that its line search tries lowers the loss enough")
    return tr("its step is zero there")


def _brake(surface: Surface, history: RunHistory, gradient: Floats) -> str:
    """Says what holds a run still on a slope, if something does."""
    if history.rates[-1] < history.rates.max() / 50:
        return tr("its rate has decayed")
    strides = surface.distance(history.path[1:], history.path[:-1])
    inwards = -gradient @ history.path[-1] > 0 and strides[-1] < strides.max() / 100
    return (
        tr("weight decay holds it")
        if getattr(history.optimizer, "weight_decay", 0) and inwards
        else ""
    )


def _where(surface: Surface, point: Floats) -> str:
    return (
        tr("outside the window")
        if surface.beyond(point) > 0
        else tr("at {place}", place=surface.describe(point))
    )


def _since(flags: np.ndarray) -> int:
    """Returns the index from which every flag is set, or their count if the last is not set."""
    unset = np.flatnonzero(~flags)
    return int(unset[-1]) + 1 if len(unset) else 0
