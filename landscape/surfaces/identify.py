"""Says what a point is, in agreement with the search: where a run ends, or what is probed."""

from typing import NamedTuple

import numpy as np

from landscape.runtime.arrays import Floats
from landscape.surfaces.criteria import CRITERIA, say
from landscape.surfaces.critical import CriticalCurve, CriticalPoint, critical_points
from landscape.surfaces.curves import lies_on
from landscape.surfaces.examine import Kind, examine, kind_of, neighbours_of, onto_axes
from landscape.surfaces.nearby import NEARBY, Flags
from landscape.surfaces.saturation import is_saturated
from landscape.surfaces.settle import settle
from landscape.surfaces.surface import Surface
from landscape.surfaces.survey import survey
from landscape.text.messages import tr

KINK_NAMES = {"minimum": tr("minimum at a kink"), "maximum": tr("maximum at a kink")}


class EndPoint(NamedTuple):
    """A critical point near the end of a run."""

    position: Floats
    loss: float
    kind: Kind
    on_curve: bool
    kink: bool = False


class Identity(NamedTuple):
    critical: Flags
    signs: Floats
    on_curve: Flags
    flat: Flags
    """It is not known to be critical, though its gradient has been rounded to zero."""


def identify(surface: Surface, points: Floats) -> Identity:
    """Finds which of the points are critical, and which of those lie on a curve.

    From close by, a slope that has underflowed looks like a valley, so the search decides.
    """
    critical, flat, signs = examine(surface, points)
    singular = critical & ~signs.all(axis=1)
    on_curve, alone = np.zeros((2, len(points)), bool)
    if singular.any():
        found = critical_points(surface)
        for curve in found.curves:
            on_curve |= singular & lies_on(surface, points, curve.positions)
        for point in found.points:
            alone |= surface.distance(points, point.position) < NEARBY
        searched = found.complete & (surface.beyond(points) <= 0)
        if (unknown := singular & ~(on_curve | alone | searched)).any():
            neighbours = neighbours_of(surface, points[unknown])
            saturated = found.flat or is_saturated(surface, points[unknown], neighbours.heading)
            on_curve[unknown] = neighbours.on_curve & np.logical_not(saturated)
            alone[unknown] = neighbours.alone
    faded = singular & ~on_curve & ~alone
    return Identity(critical & ~faded, signs, on_curve, flat | faded)


def sites_near(surface: Surface, points: Floats) -> list[EndPoint | None]:
    """Returns the critical point that each point settles on, or a kink's extremum if nearer."""
    landed = settle(surface, points)
    critical, signs, on_curve, _ = identify(surface, landed)
    landed[critical & ~on_curve] = onto_axes(surface, landed[critical & ~on_curve])
    loss = surface.derivatives(landed).loss
    if on_curve.any():
        # Where two valleys cross, the Hessian is zero; nothing in the window being lower decides.
        lowest = loss <= survey(surface).lowest + 1e-20 * survey(surface).relief
        signs[on_curve & lowest & (surface.beyond(landed) < 0)] = 1
    kinks = [
        EndPoint(point.position, point.loss, point.kind, on_curve=False, kink=True)
        for point in critical_points(surface).points
        if point.kink
    ]

    def nearest(i: int) -> EndPoint | None:
        smooth = EndPoint(landed[i], loss[i], kind_of(signs[i], on_curve[i]), on_curve[i])
        sites = [smooth, *kinks] if critical[i] else kinks
        apart = surface.distance(np.reshape([site.position for site in sites], (-1, 2)), points[i])
        return sites[apart.argmin()] if sites else None

    return list(map(nearest, range(len(points))))


def name_of(surface: Surface, site: EndPoint) -> str:
    place = surface.describe(site.position)
    if site.on_curve:
        return say(f"{site.kind} on curve", place=place)
    local = site.kind == "minimum" and _is_above(
        surface, site, critical_points(surface).lowest_loss
    )
    place = say("at kink", place=place) if site.kink else place
    return say("local minimum" if local else site.kind, place=place)


def is_lowest_minimum(surface: Surface, site: EndPoint) -> bool:
    """Tells whether no minimum in the window is lower. The window's edge may be."""
    found = critical_points(surface)
    places: list[CriticalPoint | CriticalCurve] = [*found.points, *found.curves]
    minima = (place.loss for place in places if place.kind == "minimum")
    return not _is_above(surface, site, min(minima, default=np.inf))


def _is_above(surface: Surface, site: EndPoint, loss: float) -> bool:
    return bool(loss < site.loss - CRITERIA.same_loss * survey(surface).relief)
