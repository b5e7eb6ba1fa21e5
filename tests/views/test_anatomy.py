import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.integrate import solve_ivp

import landscape as ls
from landscape.figures.layers import LAYERS, taylor_overlays
from landscape.figures.scales import Scale
from landscape.scenes.scene import Scene
from landscape.surfaces.catalogue import SURFACES
from tests.support.examples import probed

TWO_WEIGHTS = ls.surface("two-weights")
WITHOUT_SADDLE = {
    *("monkey-saddle", "quartic", "shelf", "bowl", "rosenbrock", "long-valley", "steep-stretch")
}


def test_the_origin_of_two_weights():
    at = ls.anatomy(TWO_WEIGHTS, (0, 0))
    assert (at.kind, at.hessian.tolist()) == ("saddle", [[0, -2], [-2, 0]])
    cut = at.cut((1, 1), [0.1, 1, 2])
    assert_allclose([cut.true, cut.taylor], [[0.9801, 0, 9], [0.98, -1, -7]], atol=1e-12)
    step = at.escape(0.1 * 2**0.5)
    assert_allclose([*step.positions, step.true, step.taylor], [0.1, 0.1, 0.9801, 0.98])


def saddles_of(surface):
    return [p.position for p in ls.critical_points(surface).points if p.kind == "saddle"]


@pytest.mark.parametrize(
    "source",
    [
        *(name for name in SURFACES if name not in WITHOUT_SADDLE),
        "x^2 - y^2 + 5y^4",
        "x^2 - y^2 + 5000y^4",
        "x^2 - y^2 + 40y^3",
        "1000 + x^2 + cos(30y)",
    ],
)
def test_escape_lowers_the_loss_by_what_it_predicts(source):
    surface = ls.surface(source) if source in SURFACES else ls.formula(source)
    assert saddles_of(surface)
    for saddle in saddles_of(surface):
        at = ls.anatomy(surface, saddle)
        step = at.escape()
        assert surface.loss(step.positions) < at.loss
        assert step.true - at.loss == pytest.approx(step.taylor - at.loss, rel=0.1)


def test_escape_goes_about_as_far_as_the_quadratic_holds():
    # 5s⁴ is a tenth of s² at s = √0.02.
    at = ls.anatomy(ls.formula("x^2 - y^2 + 5y^4"), (0, 0))
    assert 0.85 * 0.02**0.5 < at.escape_length <= 0.02**0.5
    assert ls.anatomy(ls.surface("saddle"), (0, 0)).escape_length == 0.5


def test_the_taylor_error_is_of_third_order_anywhere():
    at = ls.anatomy(ls.surface("himmelblau"), (1, -0.5))
    cut = at.cut((0.6, 0.8), [0.01, 0.001])
    assert at.kind == "slope"
    assert np.divide(*(cut.true - cut.taylor)) == pytest.approx(1000, rel=0.02)
    assert at.way_out @ at.gradient < 0


def test_a_valley_floor_is_a_minimum_with_no_way_out():
    at = ls.anatomy(TWO_WEIGHTS, (2, 0.5))
    assert (at.kind, at.on_curve) == ("minimum", True)
    assert_allclose(at.eigenvalues, [0, 2 * (4 + 0.25)])
    with pytest.raises(ls.InputError, match="no eigenvalue is negative"):
        at.escape(0.1)


@pytest.mark.parametrize("formula", ["|x| + y^2", "ln(x - 1) + y", "sqrt(x^2 + y^2)", "1/x + y"])
def test_a_kink_or_a_gap_has_no_hessian(formula):
    with pytest.raises(ls.InputError, match=r"a kink.*no Hessian"):
        ls.anatomy(ls.formula(formula), (0, 0))


@pytest.mark.parametrize(
    ("x", "words"), [(3, "Not a critical point"), (9, "Level to rounding error")]
)
def test_a_saturated_slope_is_not_called_critical_nor_a_rounded_gradient_nonzero(x, words):
    fields = {"formula": "(sigmoid(5x) - 1)^2 + y^2", "window": [-10, 10, -10, 10], "probe": [x, 0]}
    race = {"start": [0, 0], "steps": 1, "runs": [{"rule": "gd"}]}
    scene = Scene.read({"surface": "formula", **race, **fields})
    assert probed(scene).verdict.startswith(words)


def test_the_curves_of_the_two_weight_saddle_are_the_diagonals():
    [curves] = ls.saddle_curves(TWO_WEIGHTS)
    assert_allclose(curves.stable @ [1, 1], 0, atol=1e-9)
    assert_allclose(curves.unstable @ [1, -1], 0, atol=1e-9)
    assert np.abs(curves.stable[[0, -1]]).min() >= 2
    assert_allclose(np.abs(curves.unstable[[0, -1]]), 1, atol=0.01)


def test_himmelblaus_curves_agree_with_an_ode_solver():
    def downhill(_, w):
        first, second = w[0] ** 2 + w[1] - 11, w[0] + w[1] ** 2 - 7
        return [-4 * w[0] * first - 2 * second, -2 * first - 4 * w[1] * second]

    found = ls.saddle_curves(ls.surface("himmelblau"))
    assert len(found) == 4
    for curves in found:
        for curve, column, time in [(curves.unstable, 0, 1), (curves.stable, 1, -1)]:
            for side in (-1, 1):
                start = curves.saddle.position + side * 1e-6 * curves.saddle.eigenvectors[:, column]
                leaves = lambda _, w: 5 - abs(w).max()  # noqa: E731
                leaves.terminal = True
                flow = solve_ivp(
                    downhill, (0, 2 * time), start, rtol=1e-10, atol=1e-12, events=leaves
                )
                gaps = np.linalg.norm(flow.y.T[:, None] - curve, axis=-1).min(axis=1)
                assert gaps.max() < 0.025


def test_the_region_of_negative_curvature_has_the_closed_forms_edge():
    # det H = −4(3p − 1)(p − 1) for p = w₁w₂, so both eigenvalues are positive only for ⅓ < p < 1.
    dots, edge = (overlay.points for overlay in LAYERS["concave"].draw(TWO_WEIGHTS))
    p = dots[:, 0] * dots[:, 1]
    assert len(p) > 2000
    assert ((p < 1 / 3) | (p > 1)).all()
    p = (edge[:, 0] * edge[:, 1])[np.isfinite(edge[:, 0])]
    assert np.minimum(abs(p - 1 / 3), abs(p - 1)).max() < 0.01


def test_the_field_points_downhill():
    [field] = LAYERS["field"].draw(ls.surface("bowl"))
    tails, tips = field.points[:, 0, :2], field.points[:, 1, :2]
    expected = -tails * [1, 50]
    assert_allclose(np.arctan2(*(tips - tails).T + 0.0), np.arctan2(*expected.T + 0.0), atol=1e-8)


def test_the_taylor_overlays_lie_on_the_quadratic():
    at, height = ls.anatomy(TWO_WEIGHTS, (0, 0)), Scale.for_height(TWO_WEIGHTS, log=True)
    for overlay in taylor_overlays(at, height):
        x, y, loss = overlay.points[np.isfinite(overlay.points[:, 2])].T
        assert len(x) > 100
        assert_allclose(loss, 1 - 2 * x * y, atol=1e-12)
