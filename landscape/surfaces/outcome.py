"""Says how each run ended. Lengths are in windows, and docs/verdicts.md states the criteria."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np

from landscape.optim.base import Optimizer
from landscape.settings import Floats
from landscape.surfaces.critical import critical_points
from landscape.surfaces.curves import lies_on
from landscape.surfaces.examine import Kind, company, examine, kind_of
from landscape.surfaces.settle import settle
from landscape.surfaces.surface import Surface, length, survey
from landscape.words import number

REACH = 5e-3
VISIBLE_SWING = 2e-4
FAR = 10


@dataclass(frozen=True, eq=False)
class Outcome:
    kind: Literal["minimum", "saddle", "maximum", "plateau", "oscillating", "moving", "diverged"]
    text: str
    step: int | None = None
    """When it arrived for good, or diverged."""
    position: Floats | None = None
    """The critical point that it reached or swings around."""

    def __str__(self) -> str:
        return self.text


class Journey(NamedTuple):
    optimizer: Optimizer
    path: Floats
    loss: Floats
    broke: Literal["nan", "inf"] | None
    """What became of the loss at the step after the last one kept."""

    @property
    def tail(self) -> Floats:
        return self.path[-max(21, len(self.path) // 5) :]


class Site(NamedTuple):
    """A critical point near the end of a run."""

    position: Floats
    loss: float
    kind: Kind
    on_curve: bool


@np.errstate(all="ignore")
def judge(surface: Surface, journeys: Sequence[Journey]) -> list[Outcome]:
    ends = [point for journey in journeys for point in (journey.path[-1], journey.tail.mean(0))]
    sites = _sites(surface, np.array(ends).reshape(-1, 2))
    return [
        _diverged(surface, journey, at_end)
        or _oscillating(surface, journey, at_end, at_centre)
        or _arrived(surface, journey, at_end)
        or _under_way(surface, journey)
        for journey, at_end, at_centre in zip(journeys, sites[::2], sites[1::2], strict=True)
    ]


def _sites(surface: Surface, points: Floats) -> list[Site | None]:
    landed = settle(surface, points)
    critical, _, signs = examine(surface, landed)
    loss = surface.derivatives(landed).loss
    singular = critical & ~signs.all(axis=1)
    on_curve = np.zeros_like(critical)
    if singular.any():
        found = critical_points(surface)
        for curve in found.curves:
            on_curve |= singular & lies_on(surface, landed, curve.positions)
        if (unknown := singular & ~on_curve).any():
            neighbours = company(surface, landed[unknown])
            # From close by, a slope that has underflowed looks just like a valley floor.
            on_curve[unknown] = neighbours.on_curve & (not found.flat)
            critical[unknown] = on_curve[unknown] | neighbours.alone
    return [
        Site(landed[i], loss[i], kind_of(signs[i], on_curve[i]), on_curve[i])
        if critical[i]
        else None
        for i in range(len(points))
    ]


def _diverged(surface: Surface, journey: Journey, site: Site | None) -> Outcome | None:
    path, loss = journey.path, journey.loss
    beyond = surface.beyond(path) - surface.beyond(path[0]).clip(0)
    if not journey.broke:
        if beyond[-1] <= 0 or _arrival(surface, path, site) is not None:
            return None
        strides = surface.distance(path[1:], path[:-1])
        earlier, latest = strides[: -(len(strides) // 4 or 1)], strides[-(len(strides) // 4 or 1) :]
        speeding = latest.max() > 1.001 * earlier.max(initial=0)
        climbing = loss[-1] > loss[0] and loss[-1] >= loss.max()
        if not (speeding and (beyond[-1] > FAR or (climbing and _is_unstable(surface, journey)))):
            return None

    left = _since(beyond > 0)
    if journey.broke == "nan" and beyond[-1] < 1:
        text = f"Stopped at step {len(path)}, where the loss or its slope is undefined."
        return Outcome("diverged", text, len(path))
    after = loss[left : left + 3]
    if len(after) and (np.diff(after) < 0).all() and after[0] <= loss[:left].min():
        text = f"Diverged at step {left}: it ran off downhill."
        return Outcome("diverged", text + _against_limit(surface, journey, 1), left)
    text = f"Diverged at step {left}.{_against_limit(surface, journey, left)}"
    return Outcome("diverged", text, left)


def _is_unstable(surface: Surface, journey: Journey) -> bool:
    """Whether the rate is above the rule's stability limit at the end of the run."""
    return bool(journey.optimizer.lr > _limits(surface, journey.optimizer, journey.path[-1:])[0])


def _limits(surface: Surface, optimizer: Optimizer, points: Floats) -> Floats:
    """The largest stable rate at each point; infinite where there is no limit."""
    stability = optimizer.stability()
    if stability is None:
        return np.full(len(points), np.inf)
    a, b, _, c = surface.derivatives(points).hessian.reshape(-1, 4).T
    sharpest = (a + c) / 2 + np.hypot((a - c) / 2, b)
    return np.where(sharpest > 0, stability[1] / sharpest, np.inf)


def _against_limit(surface: Surface, journey: Journey, stop: int) -> str:
    """Sets the rate against the limit where it first exceeds it, or else comes closest."""
    limits = _limits(surface, journey.optimizer, journey.path[:stop])
    over = limits < journey.optimizer.lr
    index = int(over.argmax() if over.any() else limits.argmin())
    where = f"at step {index}" if index else "at the start"
    return _compare(journey.optimizer, limits[index], where)


def _compare(optimizer: Optimizer, limit: float, where: str) -> str:
    stability, rate = optimizer.stability(), optimizer.lr
    if stability is None or not 0 < limit < np.inf:
        return ""
    relation = "at" if abs(rate - limit) < 1e-9 * limit else "above" if rate > limit else "below"
    digits = next((d for d in range(3, 10) if number(rate, d) != number(limit, d)), 3)
    return (
        f" Rate {number(rate, digits)} is {relation} the stability limit "
        f"{stability[0]} = {number(limit, digits)} {where}."
    )


def _oscillating(
    surface: Surface, journey: Journey, at_end: Site | None, at_centre: Site | None
) -> Outcome | None:
    tail = journey.tail
    if len(tail) < 5 or _is_direct(surface, tail) or _is_zigzag(surface, tail):
        return None
    strides = surface.distance(tail[1:], tail[:-1])
    half = len(strides) // 2
    early, late = strides[:half].max(), strides[half:].max()
    swing = surface.distance(tail[half:], tail[half:].mean(axis=0)).max()
    lasting = late > 0.9 * early
    arrived = _arrival(surface, journey.path, at_end) is not None
    if swing < VISIBLE_SWING / 2 or (arrived and not (lasting and strides[-1] > late / 10)):
        return None

    trend = ", the swings growing" if late > 1.1 * early else "" if lasting else ", dying down"
    if at_centre and surface.distance(at_centre.position, tail.mean(axis=0)) < swing:
        text = f"Oscillating around {_name(surface, at_centre)}{trend}."
        limit = _limits(surface, journey.optimizer, at_centre.position[None])[0]
        if limit < journey.optimizer.lr * (1 + 1e-9):
            text += _compare(journey.optimizer, limit, "there")
        return Outcome("oscillating", text, position=at_centre.position)
    near = surface.describe(tail[half:].mean(axis=0))
    return Outcome("oscillating", f"Oscillating near {near}{trend}.")


def _is_direct(surface: Surface, path: Floats) -> bool:
    travelled = surface.distance(path[1:], path[:-1]).sum()
    return bool(surface.distance(path[-1], path[0]) >= travelled / 2)


def _is_zigzag(surface: Surface, path: Floats) -> bool:
    """Whether it bounces from side to side while making more headway than it bounces."""
    middles = (path[1:] + path[:-1]) / 2
    headway = surface.distance(middles[-1], middles[0])
    return (
        len(path) >= 5
        and not _is_direct(surface, path)
        and _is_direct(surface, middles)
        and bool(headway > 2 * surface.distance(path[1:], path[:-1]).max())
    )


def _arrival(surface: Surface, path: Floats, site: Site | None) -> int | None:
    """The step from which the run stays at the site, unless it may be just passing through."""
    if site is None:
        return None
    distance = surface.distance(path, site.position)
    step = _since(distance <= np.clip(distance.max() / 100, 1e-5, REACH))
    share = 0.02 if site.kind == "minimum" else 0.1
    return step if len(path) - 1 - step >= max(1, share * (len(path) - 1)) else None


def _arrived(surface: Surface, journey: Journey, site: Site | None) -> Outcome | None:
    step = _arrival(surface, journey.path, site)
    if site is None or step is None:
        return None
    name = _name(surface, site)
    if site.kind == "minimum":
        text = f"Reached {name} at step {step}." if step else f"Stayed at {name}."
        return Outcome("minimum", text, step, site.position)
    text = f"Stalled at {name} from step {step}"
    if site.kind == "degenerate":
        return Outcome("plateau", f"{text}; the Hessian is inconclusive.", step, site.position)
    return Outcome(site.kind, f"{text}.", step, site.position)


def _under_way(surface: Surface, journey: Journey) -> Outcome:
    end = journey.path[-1]
    _, gradient, hessian = surface.derivatives(end)
    around = surface.size / 20
    tilt, bend = np.abs(gradient) @ around, around @ np.abs(hessian) @ around / 2
    level = min(1e6 * (tilt + bend), 1e12 * tilt) <= survey(surface).relief
    still = surface.distance(journey.path, end) < VISIBLE_SWING
    slope = number(float(length(gradient))) if np.isfinite(gradient).all() else "undefined"
    if level and still[-len(journey.tail) :].all():
        text = f"Stalled on a plateau at {surface.describe(end)}, where ‖g‖ is {slope}."
        return Outcome("plateau", text, _since(still))
    where = "outside the window" if surface.beyond(end) > 0 else f"at {surface.describe(end)}"
    how = " in a zigzag" if _is_zigzag(surface, journey.tail) else ""
    return Outcome("moving", f"Still moving{how} {where}, with ‖g‖ {slope}.")


def _name(surface: Surface, site: Site) -> str:
    if site.kind == "minimum":
        lower = np.nanmin(survey(surface).loss) < site.loss - 1e-9 * survey(surface).relief
        noun = "valley of minima" if site.on_curve else "local minimum" if lower else "minimum"
    elif site.kind == "maximum" and site.on_curve:
        noun = "ridge of maxima"
    else:
        noun = "flat point" if site.kind == "degenerate" else site.kind
    return f"the {noun} {'at ' if site.on_curve else ''}{surface.describe(site.position)}"


def _since(flags: np.ndarray) -> int:
    """The index from which every flag is set; their count if the last is not."""
    unset = np.flatnonzero(~flags)
    return int(unset[-1]) + 1 if len(unset) else 0
