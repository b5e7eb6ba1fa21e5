"""A surface's grid for the player, with its critical points."""

import hashlib
from dataclasses import replace

from landscape.figures.grid import RELIEF_STRIDE, Grid
from landscape.figures.layers import LAYERS
from landscape.figures.scales import loss_axis, slope_axis
from landscape.scenes.scene import Scene
from landscape.surfaces.critical import CriticalCurve, CriticalPoint, critical_points
from landscape.surfaces.identify import KINK_NAMES
from landscape.surfaces.surface import Surface
from landscape.surfaces.survey import survey
from landscape.text.messages import tr
from landscape.text.numbers import number, signed
from landscape.views.controls import TextTable
from landscape.views.payload import GridData, MarkedCurve, MarkedPoint

MOST_ROWS = 200
POINT_NAMES = {
    "minimum": tr("minimum"),
    "maximum": tr("maximum"),
    "saddle": tr("saddle"),
    "degenerate": tr("inconclusive"),
}
CURVE_NAMES = {
    "minimum": tr("valley of minima"),
    "maximum": tr("ridge of maxima"),
    "degenerate": tr("curve of critical points, inconclusive"),
}


def scene_grid(scene: Scene, fine: bool = False) -> GridData:
    surface, home = scene.shown_surface(), scene.surface_in(scene.home_window)
    grid = surface.remember(marked_grid, scene.entry.axes, scene.height == "log", fine)
    return replace(
        grid,
        # Zooming the picture moves no chart's axis.
        loss_axis=home.remember(loss_axis),
        slope_axis=home.remember(slope_axis),
        layers=scene.layers,
        overlays=[part for name in scene.layers for part in surface.remember(LAYERS[name].draw)],
        table=_table(surface, grid),
    )


def marked_grid(surface: Surface, axes: tuple[str, str], log: bool, fine: bool) -> GridData:
    found = critical_points(surface)
    return replace(
        plain_grid(Grid.of(surface, axes, log, RELIEF_STRIDE)),
        scales=tuple(surface.scales.tolist()),
        fine=survey(surface).loss if fine else None,
        masked=tr("undefined, kink or pole") if survey(surface).masked else "",
        complete=found.complete,
        loss_axis=surface.remember(loss_axis),
        slope_axis=surface.remember(slope_axis),
        points=[_marked_point(surface, point) for point in found.points],
        curves=[MarkedCurve(**vars(curve), name=CURVE_NAMES[curve.kind]) for curve in found.curves],
    )


def plain_grid(grid: Grid) -> GridData:
    x, y = ((float(axis[0]), float(axis[-1])) for axis in (grid.x, grid.y))
    drawn = repr((x, y, grid.axes, grid.shade, grid.height)).encode() + grid.loss.tobytes()
    sides = x[1] - x[0], y[1] - y[0]
    scales = grid.shade, grid.height, grid.shade.ticks(), grid.height.bent, sides
    axes = grid.axes[0], grid.axes[1]
    return GridData(hashlib.sha256(drawn).hexdigest()[:16], axes, x, y, grid.loss, *scales)


def _name(point: CriticalPoint) -> str:
    return (KINK_NAMES if point.kink else POINT_NAMES)[point.kind]


def _marked_point(surface: Surface, point: CriticalPoint) -> MarkedPoint:
    return MarkedPoint(
        **vars(point),
        name=_name(point),
        where=surface.describe(point.position),
        value=number(point.loss),
        spectrum=", ".join(map(signed, point.eigenvalues)),
    )


def _table(surface: Surface, grid: GridData) -> TextTable:
    notes = []
    if len(grid.points) > MOST_ROWS:
        notes.append(
            tr("These are the first {count} of {total:,}.", count=MOST_ROWS, total=len(grid.points))
        )
    for curve in grid.curves:
        first, last = map(surface.describe, curve.positions[[0, -1]])
        notes.append(
            tr("A {name} from {first} to {last}.", name=curve.name, first=first, last=last)
        )
    if not grid.points and not grid.curves:
        notes.append(tr("The search found none."))
    if critical_points(surface).flat:
        notes.append(tr("Part of the window is too flat to resolve, and nothing is marked there."))
    rows = [(p.name, p.where, p.value, p.spectrum or "—") for p in grid.points[:MOST_ROWS]]
    head = tr("Kind"), tr("At"), tr("Loss"), tr("Eigenvalues")
    return TextTable(tr("Critical points in this window"), head, rows, notes)


def name_place(surface: Surface, place: CriticalPoint | CriticalCurve) -> str:
    if isinstance(place, CriticalCurve):
        middle = place.positions[len(place.positions) // 2]
        return tr(
            "{curve} through {place}", curve=CURVE_NAMES[place.kind], place=surface.describe(middle)
        )
    kind = tr("flat point") if place.kind == "degenerate" else _name(place)
    return tr("{kind} {place}", kind=kind, place=surface.describe(place.position))
