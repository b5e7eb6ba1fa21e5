from collections import Counter

import jax.numpy as jnp
import numpy as np
import pytest
import sympy
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose

import landscape as ls
from tests.oracles import X, Y, expression, reference, surface_of
from tests.test_surfaces import FORMULAS

REFERENCE = reference("critical-points")


def assert_matches(found, expected, stretch=(1, 1), shift=(0, 0)):
    assert not found.curves
    assert [point.kind for point in found.points] == [point["kind"] for point in expected]
    positions = (np.array([point.position for point in found.points]) - shift) / stretch
    assert_allclose(positions, [point["position"] for point in expected], rtol=0, atol=1e-8)


@pytest.mark.parametrize("name", REFERENCE)
def test_the_search_finds_every_reference_point_and_no_other(name):
    decayed = name == "two-weights-with-decay"
    surface = ls.surface("two-weights", weight_decay=0.1) if decayed else ls.surface(name)
    found, expected = ls.critical_points(surface), REFERENCE[name]["points"]
    assert_matches(found, expected)
    for point, known in zip(found.points, expected, strict=True):
        assert_allclose(point.eigenvalues, known["eigenvalues"], rtol=1e-9)
        rebuilt = point.eigenvectors * point.eigenvalues @ point.eigenvectors.T
        assert_allclose(rebuilt, surface.hessian(point.position), atol=1e-9)


@pytest.mark.parametrize(
    ("scale", "offset", "stretch", "shift"),
    [
        (1e-12, 0, (1, 1), (0, 0)),
        (1e-200, 0, (1, 1), (0, 0)),
        (1e200, 0, (1, 1), (0, 0)),
        (1, 1e12, (1, 1), (0, 0)),
        (1, 0, (1e-7, 1e-7), (0, 0)),
        (1e6, 0, (1e-5, 1e6), (0, 0)),
        (1, 0, (1, 1), (1e5, -1e4)),
    ],
)
def test_no_scale_of_loss_or_axes_changes_the_answer(scale, offset, stretch, shift):
    def loss(w):
        x, y = (w - jnp.array(shift)) / jnp.array(stretch)
        return offset + scale * ((x**2 + y - 11) ** 2 + (x + y**2 - 7) ** 2)

    window = [(centre - 5 * a, centre + 5 * a) for a, centre in zip(stretch, shift, strict=True)]
    found = ls.critical_points(ls.Surface(loss, *window))
    assert_matches(found, REFERENCE["himmelblau"]["points"], stretch, shift)


def test_beale_has_just_the_points_that_exact_algebra_gives():
    loss = sympy.nsimplify(expression(FORMULAS["beale"]))
    # The slope in x is linear in x, so solving it leaves one polynomial in y.
    [x] = sympy.solve(loss.diff(X), X)
    ys = sympy.real_roots(sympy.numer(sympy.cancel(loss.diff(Y).subs(X, x))))
    # At y = 1 that slope vanishes for every x, and the other one is zero at x = 0.
    exact = [(float(x.subs(Y, y.n(30))), float(y)) for y in ys] + [(0, 1)]
    inside = sorted(point for point in exact if max(map(abs, point)) <= 4.5)
    found = ls.critical_points(ls.surface("beale"))
    assert_allclose([point.position for point in found.points], inside, atol=1e-9)


@pytest.mark.parametrize(("x", "y"), [(1, 1), (2, 0.05), (0.5, -1)])
def test_each_branch_of_the_hyperbola_is_one_curve_of_minima(x, y):
    found = ls.critical_points(ls.surface("two-weights", sample_x=x, sample_y=y))
    [saddle] = found.points
    assert saddle.kind == "saddle"
    assert_allclose(saddle.eigenvalues, [-2 * abs(x * y), 2 * abs(x * y)])
    assert_allclose(abs(saddle.eigenvectors[:, 0] @ [1, np.sign(y)]), 2**0.5)
    assert [curve.kind for curve in found.curves] == ["minimum"] * 2
    assert {np.sign(curve.positions[0, 0]) for curve in found.curves} == {-1, 1}
    for curve in found.curves:
        assert_allclose(curve.positions.prod(axis=1), y / x, atol=1e-10)
        assert len(set(np.sign(np.diff(curve.positions[:, 0])))) == 1
        assert np.abs(curve.positions[[0, -1]]).max(axis=1).min() > 1.97


@pytest.mark.parametrize(
    ("formula", "where", "eigenvalues"),
    [
        ("x^3 - 3*x*y^2", (0, 0), (0, 0)),
        ("x^4 + y^4", (0, 0), (0, 0)),
        ("x^2 + y^3", (0, 0), (0, 2)),
        ("-x^2 - y^4", (0, 0), (-2, 0)),
        ("x^10 + y^10", (0, 0), (0, 0)),
        ("1e-30*((x - 0.31)^4 + (y + 0.77)^4)", (0.31, -0.77), (0, 0)),
        ("(x + y)^2 + (x - y - 0.3)^4", (0.15, -0.15), (0, 4)),
        ("x^4 - 4*x^3 + 6*x^2 - 4*x + y^4", (1, 0), (0, 0)),
        ("(1 - x*y)^2 + x^2 + y^2", (0, 0), (0, 4)),
    ],
)
def test_a_lone_point_with_a_zero_eigenvalue_is_inconclusive(formula, where, eigenvalues):
    found = ls.critical_points(surface_of(formula))
    [point] = found.points
    assert (point.kind, found.curves) == ("degenerate", ())
    assert_allclose(point.position, where, atol=1e-4)
    assert_allclose(point.eigenvalues, eigenvalues, rtol=1e-6)


@pytest.mark.parametrize(
    ("formula", "half_width", "points", "curves"),
    [
        ("(x^2 + y^2 - 1)^2", 2, {"maximum": 1}, {"minimum": 1}),
        ("-(x - 0.3*y)^2", 2, {}, {"maximum": 1}),
        ("x^3", 2, {}, {"degenerate": 1}),
        ("x^2*y^2", 2, {}, {"minimum": 2}),
        ("x^2*y", 2, {}, {"minimum": 1, "maximum": 1}),
        ("1 - 2*x*y + x^2*y^2", 2, {"saddle": 1}, {"minimum": 2}),
        ("sin(x*y)", 3, {"saddle": 1}, {"minimum": 6, "maximum": 6}),
        ("sin(20*x)*sin(20*y)", 2, {"saddle": 625, "minimum": 338, "maximum": 338}, {}),
        # Very gentle is not flat.
        ("x^2 + 1e-20*y^2", 2, {"minimum": 1}, {}),
        ("(1 - x*y)^2 + 1e-6*(x^2 + y^2)", 2, {"saddle": 1, "minimum": 2}, {}),
        ("(1 - x)^2 + 100*(y - x^2)^2", 1000, {"minimum": 1}, {}),
        # Slopes, kinks and poles are not critical points.
        ("x + y", 2, {}, {}),
        ("Abs(x) + y^2", 2, {}, {}),
        ("sqrt(x^2 + y^2)", 2, {}, {}),
        ("1/x + y^2", 2, {}, {}),
        ("log(x^2 + y^2)", 2, {}, {}),
        ("x*log(x) + y^2", 2, {"minimum": 1}, {}),
    ],
)
def test_the_census_of_a_hard_surface(formula, half_width, points, curves):
    found = ls.critical_points(surface_of(formula, (-half_width, half_width)))
    assert Counter(point.kind for point in found.points) == points
    assert Counter(curve.kind for curve in found.curves) == curves
    assert not found.flat
    assert found.complete


@pytest.mark.parametrize(
    ("formula", "half_width", "kinds"),
    [
        ("-exp(-(x^2 + y^2)/0.01)", 5, ["minimum"]),
        ("-exp(-x^2/0.01) + y^2", 5, ["minimum"]),
        ("-exp(-(x + y)^2/0.01) + (x - y)^2", 5, ["minimum"]),
        ("x*exp(-x^2 - y^2)", 40, ["minimum", "maximum"]),
        ("tanh(x) + y^2", 30, []),
        ("tanh(x)*tanh(y)", 40, ["saddle"]),
        ("3", 2, []),
    ],
)
def test_an_underflowed_region_holds_no_critical_points(formula, half_width, kinds):
    found = ls.critical_points(surface_of(formula, (-half_width, half_width)))
    assert ([point.kind for point in found.points], found.curves) == (kinds, ())
    assert found.flat


def _quadratic(w, a, b, c, x, y):
    return a * (w[0] - x) ** 2 / 2 + b * (w[0] - x) * (w[1] - y) + c * (w[1] - y) ** 2 / 2


QUADRATIC = ls.Surface(_quadratic, settings=dict.fromkeys("abcxy", 1))
EIGENVALUE = st.builds(lambda sign, p: sign * 10**p, st.sampled_from([-1, 1]), st.floats(-4, 4))


@settings(max_examples=40)
@given(EIGENVALUE, EIGENVALUE, st.floats(0, 3.2), st.floats(-2, 2), st.floats(-2, 2))
def test_a_quadratic_gives_back_the_spectrum_it_was_built_from(first, second, angle, x, y):
    turn = np.array([[np.cos(angle), -np.sin(angle)], [np.sin(angle), np.cos(angle)]])
    (a, b), (_, c) = (turn * [first, second] @ turn.T).tolist()
    surface = QUADRATIC.with_settings({"a": a, "b": b, "c": c, "x": x, "y": y})
    [point] = ls.critical_points(surface).points
    assert_allclose(point.position, (x, y), atol=1e-6)
    assert_allclose(point.eigenvalues, sorted([first, second]), rtol=1e-6)
    assert point.kind == ["maximum", "saddle", "minimum"][(first > 0) + (second > 0)]


@pytest.mark.parametrize("formula", ["sin(100*x)*sin(100*y)", "sin(60*(x^2 + y^2))"])
def test_a_search_that_stops_early_says_so(formula):
    found = ls.critical_points(surface_of(formula))
    assert not found.complete
    assert 0 < len(found.points) + len(found.curves) < 1600
