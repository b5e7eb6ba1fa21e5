"""The Saddles page: one point's derivatives, its Taylor quadratic, and a cut through it."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from landscape.figures.layers import Overlay, taylor_overlays
from landscape.figures.panels import BLUE, MUTED, ORANGE, Panel, line, series
from landscape.figures.rows import Rows, rows_of
from landscape.figures.scales import Axis, Scale
from landscape.runtime.arrays import Floats
from landscape.runtime.settings import Setting
from landscape.scenes.scene import ANGLE, Scene
from landscape.surfaces.anatomy import Anatomy, anatomy
from landscape.surfaces.critical import critical_points
from landscape.surfaces.surface import Surface
from landscape.surfaces.survey import LARGEST, is_masked
from landscape.text.errors import InputError
from landscape.text.messages import sentence, tr
from landscape.text.numbers import cleaned, number, signed
from landscape.views import answers, sidebars
from landscape.views.controls import SideControls
from landscape.views.payload import AnatomyData, Payload
from landscape.views.surfaces.race import surface_at

VERDICTS = {
    "minimum": tr("A minimum: zero gradient, and both eigenvalues positive."),
    "maximum": tr("A maximum: zero gradient, and both eigenvalues negative."),
    "saddle": tr("A saddle: zero gradient, and eigenvalues of both signs."),
    "degenerate": tr("Inconclusive: the gradient and an eigenvalue are zero. Higher terms decide."),
    "slope": tr("Not a critical point: the gradient is not zero, so its term leads."),
}
FLAT = tr("Level to rounding error: a very gentle slope cannot be told from a critical point here.")
ON_CURVE = {
    "minimum": tr("A minimum in a valley of them: level along the valley, curving up across it."),
    "maximum": tr("A maximum on a ridge of them: level along the ridge, curving down across it."),
}


def probe_of(scene: Scene) -> Floats:
    """Returns the scene's probe, or else the saddle nearest to the start.

    With no saddle it takes the nearest critical point that has a Hessian, or else the start.
    """
    if scene.probe:
        return np.array(scene.probe)
    surface, start = scene.whole_surface(), np.array(scene.start)
    ranked = sorted(
        (point for point in critical_points(surface).points if not point.kink),
        key=lambda point: (point.kind != "saddle", float(surface.distance(point.position, start))),
    )
    return ranked[0].position if ranked else start


def side_controls(scene: Scene, _: object) -> SideControls:
    own = sidebars.under("settings", scene.entry.settings)
    return SideControls(sliders_for(scene.surface_in(scene.home_window)) | own)


def sliders_for(surface: Surface) -> dict[str, Setting]:
    side = float(surface.size.max())
    step = float(10 ** np.floor(np.log10(side / 300)))
    reach = Setting(
        tr("step length s"), side / 8, (0, 2 * side), slider=(0, 0.75 * side), step=step
    )
    return {"angle": ANGLE, "reach": reach}


def render(scene: Scene, _: object) -> Iterator[Payload]:
    point = probe_of(scene)
    shown = surface_at(scene, point)
    try:
        at = anatomy(scene.shown_surface(), point)
    except InputError as error:
        yield replace(shown, refusal=sentence(error.message))
    else:
        described, asked = describe(scene, at), answers.about_point(at.kind)
        rows = partial(_quantities, at, described.cut)
        yield replace(shown, anatomy=described, answers=asked, rows=rows)


def _quantities(at: Anatomy, cut: Panel) -> Rows:
    vectors = {
        "position": at.position,
        "gradient": at.gradient,
        **{f"hessian_row_{i + 1}": row for i, row in enumerate(at.hessian)},
    }
    yield {"quantity": "loss", "value": at.loss}
    for name, (x, y) in vectors.items():
        yield {"quantity": name, "x": float(x), "y": float(y)}
    x, y = at.eigenvectors
    yield from rows_of(quantity="eigenpair", value=at.eigenvalues, x=x, y=y)
    for curve in (one for one in cut.series if one.look.label):
        yield from rows_of(quantity=f"cut_{curve.look.label.lower()}", value=curve.y, s=curve.x)


def describe(scene: Scene, at: Anatomy) -> AnatomyData:
    surface = at.surface
    direction = np.array([np.cos(np.radians(scene.angle)), np.sin(np.radians(scene.angle))])
    escape = at.escape_length
    # A saddle that is small beside the window would not show in a cut of the usual length.
    closer = 3 * escape if escape and at.kind == "saddle" else np.inf
    half = max(1.25 * scene.reach, min(float(surface.size.min()) / 4, closer))
    along = np.linspace(-half, half, 161)
    cut, step = at.cut(direction, along), at.cut(direction, scene.reach)
    true = _broken_at_seams(at, direction, half, cut.true)
    axis, scale = _range(true, cut.taylor, _scale(at, half)), _scale(at, scene.reach)
    overlays = [Overlay("cut", np.column_stack([cut.positions, true]))]
    if scene.taylor:
        overlays += taylor_overlays(at, Scale.for_height(surface, scene.height == "log"))
    way_out = None if at.way_out is None else float(np.degrees(np.arctan2(*at.way_out[::-1])))
    marks = [
        line([0, 0], [axis.low, axis.high], replace(MUTED, width=0.5)),
        line(along, true, BLUE.named(tr("true"))),
        line(along, cut.taylor, ORANGE.dashed.named(tr("Taylor"))),
        series("ball", [scene.reach], [step.true], BLUE),
        series("halo", [scene.reach], [step.taylor], ORANGE),
    ]
    return AnatomyData(
        **_numbers(at),
        verdict=_verdict(at),
        along_cut=_along(at, direction),
        way_out=way_out and round(way_out, 9),
        escape_length=escape,
        overlays=overlays,
        cut=Panel(
            tr("Loss along the cut, by s"), Axis(-half, half, log=False), axis, marks, name="cut"
        ),
        step=np.array([*step.positions, step.true, step.taylor]),
        predicted=_change(at, float(step.taylor), scale),
        real=_change(at, float(step.true), scale),
    )


def _verdict(at: Anatomy) -> str:
    if at.on_curve and at.kind in ON_CURVE:
        return ON_CURVE[at.kind]
    return FLAT if at.flat else VERDICTS[at.kind]


def _numbers(at: Anatomy) -> dict[str, Any]:
    scale = np.abs(at.hessian).max()

    def tidy(values: Floats, unit: float) -> list[str]:
        return [number(cleaned(value, unit), 4) for value in values]

    low, high = at.eigenvalues.tolist()
    terms = [(-(low + high), "λ", scale), (low * high, "", 0)]
    equation = "".join(
        f" {'−' if value < 0 else '+'} {number(abs(value), 4)}{power}"
        for value, power, unit in terms
        if cleaned(value, unit)
    )
    return {
        "loss": number(cleaned(at.loss, float(np.abs(at.gradient * at.position).sum())), 4),
        "gradient": tidy(at.gradient, np.abs(at.gradient).max()),
        "hessian": tidy(at.hessian.ravel(), scale),
        "equation": f"λ²{equation} = 0",
        "eigenpairs": [
            [signed(value, 4), f"({', '.join(number(round(part, 3)) for part in vector)})"]
            for value, vector in zip(at.eigenvalues, at.eigenvectors.T, strict=True)
        ],
    }


def _along(at: Anatomy, direction: Floats) -> str:
    curvature = float((direction @ at.eigenvectors) ** 2 @ at.eigenvalues)
    curvature = cleaned(curvature, 1e4 * np.abs(at.eigenvalues).max())
    if at.kind == "slope":
        slope = cleaned(float(direction @ at.gradient), np.abs(at.gradient).max())
        return tr(
            "Along this cut the slope is {slope} and the curvature {curvature}.",
            slope=signed(slope),
            curvature=signed(curvature),
        )
    if not curvature:
        return tr("Along this cut the curvature is 0, so the quadratic is level.")
    seems = tr("minimum") if curvature > 0 else tr("maximum")
    though = tr(", yet the point is a saddle") if at.kind == "saddle" else ""
    return tr(
        "This cut curves by {curvature} and shows a {seems}{though}.",
        curvature=signed(curvature),
        seems=seems,
        though=though,
    )


def _scale(at: Anatomy, distance: float) -> float:
    """Returns the size of the Taylor terms at this distance, to judge rounding error against."""
    terms = (
        abs(at.loss),
        np.abs(at.gradient).max() * distance,
        np.abs(at.hessian).max() * distance**2,
    )
    return float(sum(terms))


def _change(at: Anatomy, loss: float, scale: float) -> list[str]:
    if not np.isfinite(loss):
        return [tr("undefined"), ""]
    return [number(cleaned(loss, scale), 4), signed(cleaned(loss - at.loss, scale), 4)]


def _broken_at_seams(at: Anatomy, direction: Floats, half: float, true: Floats) -> Floats:
    """Puts a gap in the cut wherever it crosses the mask, which may be thinner than its spacing."""
    points = at.position + np.linspace(-half, half, 15 * len(true))[:, None] * direction
    inside = at.surface.beyond(points) <= 0
    masked = np.zeros(len(points), bool)
    masked[inside] = is_masked(at.surface, points[inside])
    return np.where(masked.reshape(-1, 15).any(axis=1) | ~(np.abs(true) < LARGEST), np.nan, true)


def _range(true: Floats, taylor: Floats, scale: float) -> Axis:
    shown = true[np.isfinite(true)]
    if 0 < len(shown) < len(true):
        # Beside a pole the loss has no bound, so it is left to run off the chart.
        shown = np.quantile(shown, [0.03, 0.97])
    values = np.concatenate([shown, taylor]).clip(-LARGEST, LARGEST)
    margin = (cleaned(np.ptp(values), 100 * scale) or scale or 1) / 20
    return Axis(float(values.min() - margin), float(values.max() + margin), log=False)
