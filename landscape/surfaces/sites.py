"""The critical point that a run ends near, inside the window or outside it."""

from typing import NamedTuple

import numpy as np

from landscape.settings import Floats
from landscape.surfaces.critical import critical_points
from landscape.surfaces.curves import lies_on
from landscape.surfaces.examine import Kind, company, examine, kind_of
from landscape.surfaces.settle import settle
from landscape.surfaces.surface import Surface
from landscape.surfaces.survey import survey


class Site(NamedTuple):
    """A critical point near the end of a run."""

    position: Floats
    loss: float
    kind: Kind
    on_curve: bool


def sites_near(surface: Surface, points: Floats) -> list[Site | None]:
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
        # Where two valleys cross, the Hessian is zero; nothing in the window being lower decides.
        lowest = loss <= survey(surface).lowest + 1e-20 * survey(surface).relief
        signs[on_curve & lowest & (surface.beyond(landed) < 0)] = 1
    return [
        Site(landed[i], loss[i], kind_of(signs[i], on_curve[i]), on_curve[i])
        if critical[i]
        else None
        for i in range(len(points))
    ]


def name_of(surface: Surface, site: Site) -> str:
    if site.kind == "minimum":
        lower = survey(surface).lowest < site.loss - 1e-9 * survey(surface).relief
        noun = "valley of minima" if site.on_curve else "local minimum" if lower else "minimum"
    elif site.kind == "maximum" and site.on_curve:
        noun = "ridge of maxima"
    else:
        noun = "flat point" if site.kind == "degenerate" else site.kind
    return f"the {noun} {'at ' if site.on_curve else ''}{surface.describe(site.position)}"
