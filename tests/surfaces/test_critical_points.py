from collections import Counter

import jax.numpy as jnp
import numpy as np
import pytest
import sympy
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose

import landscape as ls
from tests.support.oracles import FORMULAS, X, Y, expression, reference, surface_of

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
        ("Abs(x) + y^2", 2, {"minimum": 1}, {}),
        ("sqrt(x^2 + y^2)", 2, {"minimum": 1}, {}),
        # Slopes and poles are not critical points.
        ("x + y", 2, {}, {}),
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


WINDOWS = [((-10, 10), (-10, 10)), ((-37, 37), (-37, 37)), ((-200, 200), (-90, 90))]


@pytest.mark.parametrize(
    "formula",
    [
        "(sigmoid(5x) - 1)^2 + y^2",
        "(sigmoid(3(x + y)) - 1)^2 + (x - y)^2",
        "(tanh(x + 0.3y) - 1)^2 + (y - 0.5)^2",
        "(1/(1 + exp(-x - 2y)) - 1)^2",
        "ln(1 + exp(3x)) - 3x + y^2",
        "softplus(-2x - y) + softplus(2y - x)",
        "sigmoid(9x - 20) + sigmoid(9x + 20) - y^2",
    ],
)
def test_a_slope_that_saturates_has_no_critical_point_in_any_window(formula):
    # Each of these is strictly monotonic along some fixed direction wherever it is level across.
    for x, y in [*WINDOWS, ((8, 12), (-1, 1)), ((14, 18), (14, 18))]:
        surface = ls.formula(formula, x, y)
        found = ls.critical_points(surface)
        assert (found.points, found.curves) == ((), ())
        for along in np.linspace(*x, 9):
            for point in [(along, 0), (along, along)]:
                assert ls.anatomy(surface, point).kind == "slope"


@pytest.mark.parametrize(
    ("formula", "x", "y"),
    [
        ("(sigmoid(5x) - 1)^2 + (y - sin(x))^2", (8, 12), (-2, 2)),
        ("tanh(x) + (y - x^2/400)^2", (20, 30), (0, 3)),
        ("exp(-x) + (y - sin(x))^2", (50, 60), (-2, 2)),
        ("-exp(-x) - (y - ln(x))^2", (50, 60), (2, 6)),
        ("(x y - 100)^2 + sigmoid(-8x)", (8, 12), (8, 12)),
        ("(x^2 + y^2 - 1)^2 + exp(x - 40)", (-2, 2), (-2, 2)),
    ],
)
def test_a_saturated_curved_valley_is_flat(formula, x, y):
    # Along each floor the loss is strictly monotonic in x.
    surface = ls.formula(formula, x, y)
    found = ls.critical_points(surface)
    assert (found.curves, found.flat) == ((), True)
    [run] = ls.race(surface, surface.corner + surface.size * [0.4, 0.6], 50, [ls.Newton(1)])
    assert "valley" not in run.outcome.text
    assert "ridge" not in run.outcome.text


@pytest.mark.parametrize(
    "formula",
    [
        "(y - sin(x))^2",
        "(y - ln(x + 3))^2",
        "(y - tanh(20x)/9)^2",
        "(y - x^2)^2 exp(-x^2)",
        "(y - x^2)^2 + relu(x - 3)^2",
        "y^2 + relu(x - 3)",
    ],
)
def test_a_valley_that_is_level_throughout_the_window_stays(formula):
    found = ls.critical_points(ls.formula(formula))
    assert [(curve.kind, curve.loss) for curve in found.curves] == [("minimum", 0)]


@pytest.mark.parametrize(
    ("formula", "half_width", "where", "loss"),
    [
        ("(x - 0.00123)^2 + (y - 456.7)^2 + 0.1", 1e6, "(0.00123, 457)", 0.1),
        ("(x - 1e-7)^2 + y^2 + 1e-12", 2, "(1×10⁻⁷, 0)", 1e-12),
        ("x^2 - 0.2x + 0.01 + y^2", 2, "(0.1, 0)", 0),
        ("(x + y)^2 + (x - y)^4", 1.7, "(0, 0)", 0),
    ],
)
def test_zero_is_written_only_for_what_is_zero_within_its_error(formula, half_width, where, loss):
    surface = ls.formula(formula, (-half_width, 1.1 * half_width), (-half_width, half_width))
    [point] = ls.critical_points(surface).points
    assert surface.describe(point.position) == where
    assert_allclose(point.loss, loss, rtol=1e-6)


def test_a_real_minimum_in_a_saturated_region_is_found():
    slope = expression("(1/(1 + exp(-5*x)) - 1)^2 + x^2/10^16").diff(X)
    x = sympy.nsolve(slope, X, (3, 5), solver="bisect", prec=50)
    expected = [float(x), float(slope.diff(X).subs(X, x))]
    surface = ls.formula("(sigmoid(5x) - 1)^2 + y^2 + 1e-16 x^2", *WINDOWS[0])
    [point] = ls.critical_points(surface).points
    assert point.kind == ls.anatomy(surface, point.position).kind == "minimum"
    assert_allclose([point.position[0], point.eigenvalues[0]], expected, rtol=1e-5)


@pytest.mark.parametrize(("half_width", "complete"), [(10, True), (100, False), (1000, False)])
def test_easoms_minimum_is_found_and_missed_ripples_are_owned_up_to(half_width, complete):
    window = (-half_width, half_width)
    found = ls.critical_points(ls.formula("-cos(x)cos(y)exp(-(x-pi)^2-(y-pi)^2)", window, window))
    lowest = min(found.points, key=lambda point: point.loss)
    assert_allclose([*lowest.position, *lowest.eigenvalues], [np.pi, np.pi, 3, 3])
    assert found.complete == complete
    for point in found.points:
        # Either both cosines vanish, or tan u = −2u for u = x − π and for u = y − π.
        u = point.position - np.pi
        residual = np.cos(u) if point.kind == "saddle" else np.sin(u) + 2 * u * np.cos(u)
        assert_allclose(residual, 0, atol=1e-6)


@pytest.mark.parametrize(
    ("formula", "kind", "eigenvalues"),
    [
        ("max(x,0) + ln(1 + exp(-|x|)) - x/2 + y^2", "minimum", (0.25, 2)),
        ("max(x+y,0) + ln(1 + exp(-|x+y|)) - (x+y)/2 - (x-y)^2", "saddle", (-4, 0.5)),
        ("|x|^2 + relu(y)^2 + relu(-y)^2", "minimum", (2, 2)),
        ("cos(sqrt(x^2 + y^2))", "maximum", (-1, -1)),
    ],
)
def test_a_smooth_function_written_with_kinks_has_its_true_hessian(formula, kind, eigenvalues):
    for window in [(-2, 2), (-1, 2.3)]:
        surface = ls.formula(formula, window, window)
        found = ls.critical_points(surface)
        assert found.complete
        for point in (*found.points, ls.anatomy(surface, (0, 0))):
            assert point.kind == kind
            assert_allclose([*point.position, *point.eigenvalues], [0, 0, *eigenvalues], atol=1e-7)
        assert len(found.points) == 1


@pytest.mark.parametrize(
    ("formula", "kinks"), [("relu(x)^2 + x^2 + y^2", [True]), ("x|x| + y^2", [])]
)
def test_a_jump_in_the_hessian_is_a_kink_to_the_search_and_to_anatomy(formula, kinks):
    assert [point.kink for point in ls.critical_points(ls.formula(formula)).points] == kinks
    with pytest.raises(ls.InputError, match=r"a kink.*no Hessian"):
        ls.anatomy(ls.formula(formula), (0, 0))


@pytest.mark.parametrize(
    ("formula", "windows", "guess"),
    [
        (
            "-200*exp(-0.2*sqrt(x^2 + y^2)) + 5*exp(cos(3*x) + sin(3*y))",
            [(-5, 5), (-3, 4.1)],
            (0, -0.007),
        ),
        (
            "x^2 + y^2 - 5*exp(-((x - 1.003)^2 + (y - 0.7)^2)/0.00001)",
            [(-2, 2), (-3, 3)],
            (1.003, 0.7),
        ),
    ],
)
def test_a_global_minimum_narrower_than_a_cell_is_found(formula, windows, guess):
    loss = expression(formula)
    exact = sympy.nsolve([loss.diff(X), loss.diff(Y)], [X, Y], guess, prec=30)
    for window in windows:
        found = ls.critical_points(ls.formula(formula, window, window))
        lowest = min(found.points, key=lambda point: point.loss)
        assert (lowest.kind, found.complete) == ("minimum", True)
        assert_allclose([lowest.position, found.lowest], [list(map(float, exact))] * 2, atol=1e-8)


def test_the_tip_of_a_cone_is_the_lowest_place_and_makes_other_minima_local():
    surface = ls.formula("(x - 1)^2 + y^2 - 5exp(-300sqrt((x + 1.004)^2 + (y - 0.507)^2))")
    found = ls.critical_points(surface)
    assert_allclose(found.lowest, (-1.004, 0.507), atol=1e-4)
    assert found.lowest_loss == pytest.approx(2.004**2 + 0.507**2 - 5, abs=0.03)
    [run] = ls.race(surface, (1.5, 1), 100, [ls.GD(0.1)])
    assert "the local minimum (1, 0)" in run.outcome.text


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
