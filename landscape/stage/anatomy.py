"""What the saddles page is told about its point, with the numbers written out."""

import numpy as np

from landscape.figures.layers import Overlay, taylor_overlays
from landscape.figures.scales import Axis, Scale
from landscape.scenes.scene import ANGLE, Scene
from landscape.settings import Floats, Setting
from landscape.stage.terrain import Data, describe_loss
from landscape.surfaces.anatomy import Anatomy, anatomy
from landscape.surfaces.critical import critical_points
from landscape.surfaces.survey import LARGEST
from landscape.words import number, signed

VERDICTS = {
    "minimum": "A minimum: zero gradient, and both eigenvalues positive.",
    "maximum": "A maximum: zero gradient, and both eigenvalues negative.",
    "saddle": "A saddle: zero gradient, and eigenvalues of both signs.",
    "degenerate": "Inconclusive: the gradient and an eigenvalue are zero. Higher terms decide.",
    "slope": "Not a critical point: the gradient is not zero, so its term leads.",
}
ON_CURVE = {
    "minimum": "A minimum in a valley of them: level along the valley, curving up across it.",
    "maximum": "A maximum on a ridge of them: level along the ridge, curving down across it.",
}


def probe_of(scene: Scene) -> Floats:
    """The scene's probe; or else the saddle, or other critical point, nearest to the start."""
    if scene.probe:
        return np.array(scene.probe)
    surface, start = scene.terrain(), np.array(scene.start)
    ranked = sorted(
        critical_points(surface).points,
        key=lambda point: (point.kind != "saddle", float(surface.distance(point.position, start))),
    )
    return ranked[0].position if ranked else start


def sliders(scene: Scene) -> dict[str, Setting]:
    side = float(scene.terrain().size.max())
    step = float(10 ** np.floor(np.log10(side / 300)))
    reach = Setting("step length s", side / 8, (0, 2 * side), slider=(0, 0.75 * side), step=step)
    return {"angle": ANGLE, "reach": reach}


def dissect(scene: Scene) -> Data:
    surface = scene.terrain()
    at = anatomy(surface, probe_of(scene))
    direction = np.array([np.cos(np.radians(scene.angle)), np.sin(np.radians(scene.angle))])
    half = max(1.25 * scene.reach, float(surface.size.min()) / 4)
    cut, step = at.cut(direction, np.linspace(-half, half, 161)), at.cut(direction, scene.reach)
    overlays = [Overlay("cut", np.column_stack([cut.positions, cut.true]))]
    if scene.taylor:
        overlays += taylor_overlays(at, Scale.for_height(surface, scene.height == "log"))
    way_out = None if at.way_out is None else float(np.degrees(np.arctan2(*at.way_out[::-1])))
    return {
        **_numbers(at),
        "verdict": (at.on_curve and ON_CURVE.get(at.kind)) or VERDICTS[at.kind],
        "alongCut": _along(at, direction),
        "wayOut": way_out and round(way_out, 9),
        "overlays": overlays,
        "cut": {"half": half, "true": cut.true, "taylor": cut.taylor, "axis": _range(cut[1:])},
        "step": np.array([*step.positions, step.true, step.taylor]),
        "predicted": _change(at, float(step.taylor)),
        "real": _change(at, float(step.true)),
    }


def _numbers(at: Anatomy) -> Data:
    scale = np.abs(at.hessian).max()

    def tidy(values: Floats, unit: float) -> list[str]:
        return [number(0 if abs(value) < 1e-12 * unit else value, 4) for value in values]

    low, high = at.eigenvalues.tolist()
    terms = [(-(low + high), "λ", scale), (low * high, "", 0)]
    equation = "".join(
        f" {'−' if value < 0 else '+'} {number(abs(value), 4)}{power}"
        for value, power, unit in terms
        if abs(value) > 1e-12 * unit
    )
    return {
        "loss": describe_loss(at.surface, at.loss, 4),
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
    curvature *= abs(curvature) > 1e-9 * np.abs(at.eigenvalues).max()
    if at.kind == "slope":
        slope = float(direction @ at.gradient)
        slope *= abs(slope) > 1e-12 * np.abs(at.gradient).max()
        return f"Along this cut the slope is {signed(slope)} and the curvature {signed(curvature)}."
    if not curvature:
        return "Along this cut the curvature is 0, so the quadratic is level."
    seems = "minimum" if curvature > 0 else "maximum"
    though = ", yet it is a saddle" if at.kind == "saddle" else ""
    return f"Curvature {signed(curvature)}: along this cut it is a {seems}{though}."


def _change(at: Anatomy, loss: float) -> list[str]:
    if not np.isfinite(loss):
        return ["undefined", ""]
    change = loss - at.loss
    return [
        describe_loss(at.surface, loss, 4),
        signed(change * (abs(change) > 1e-14 * abs(loss)), 4),
    ]


def _range(curves: tuple[Floats, ...]) -> Axis:
    values = np.concatenate(curves)
    values = values[np.abs(values) < LARGEST]
    margin = (np.ptp(values) or abs(values[0]) or 1) / 20
    return Axis(float(values.min() - margin), float(values.max() + margin), log=False)
