import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose

import landscape as ls
from landscape.optim.base import RULES
from landscape.surfaces.catalogue import SURFACES
from tests.support.oracles import surface_of


def run(surface, start, steps, optimizer):
    surface = ls.surface(surface) if isinstance(surface, str) else surface
    return ls.race(surface, start, steps, [optimizer])[0]


@pytest.mark.parametrize(
    ("surface", "start", "steps", "optimizer", "kind", "words"),
    [
        (
            "two-weights",
            (1.5, -1.499),
            800,
            ls.GD(0.01),
            "minimum",
            "valley of minima at (1, 0.999)",
        ),
        ("two-weights", (1.5, -1.47), 400, ls.Momentum(0.03), "minimum", "minima at (3.2, 0.312)"),
        ("two-weights", (1.5, -1.5), 800, ls.GD(0.01), "saddle", "Stalled at the saddle (0, 0)"),
        ("two-weights", (1.5, -1.5), 800, ls.Momentum(0.01), "saddle", "saddle (0, 0)"),
        ("two-weights", (1.5, -1.499), 30, ls.GD(0.01), "moving", "Still moving"),
        ("two-weights", (1, 1), 10, ls.Adam(0.1), "minimum", "Stayed at"),
        ("himmelblau", (1, 1), 300, ls.GD(0.01), "minimum", "Reached the minimum (3, 2)"),
        ("rastrigin", (1.1, 0.1), 100, ls.GD(0.001), "minimum", "local minimum (0.995, 0)"),
        ("rosenbrock", (-1.2, 1), 500, ls.GD(0.001), "moving", "Still moving at"),
        ("rosenbrock", (0.5, 0.25), 100, ls.GD(1e-8), "moving", "‖g‖ 1"),
        ("bowl", (-4, 1), 500, ls.GD(0.04), "oscillating", "is at the stability limit 2/λ = 0.04"),
        ("bowl", (-4, 0.01), 500, ls.GD(0.0401), "oscillating", "the swings growing"),
        ("bowl", (-4, 1), 300, ls.Momentum(0.03, 0.99), "oscillating", "dying down"),
        ("bowl", (-4, 1), 900, ls.RMSProp(0.03, 0.9), "oscillating", "around the minimum (0, 0)"),
        ("bowl", (-4, 1), 500, ls.GD(0.041), "diverged", "0.041 is above the stability limit"),
        ("bowl", (-4, 1), 60, ls.GD(0.041), "diverged", "2/λ = 0.04 at the start"),
        ("bowl", (-4, 1), 500, ls.Momentum(0.08), "diverged", "2(1+β)/λ = 0.076"),
        ("saddle", (1, 0.1), 300, ls.GD(0.05), "diverged", "the surface has no bottom."),
        ("saddle", (1, 0.1), 300, ls.Adam(0.02), "moving", "outside the window"),
        ("saddle", (-1.8, 0.001), 250, ls.GD(0.02), "diverged", "at step 194"),
        ("long-valley", (-10, 0.2), 1000, ls.AdaGrad(0.07), "oscillating", "minimum (0, 0)."),
        ("rastrigin", (1.7, -1.35), 200, ls.GD(0.9), "oscillating", "ends outside the window"),
        ("rastrigin", (1.7, -1.35), 200, ls.GD(0.02), "oscillating", "Oscillating; it ends"),
        ("quartic", (0, 0), 10, ls.GD(0.1), "plateau", "the Hessian is inconclusive"),
        ("quartic", (1, 1), 300, ls.GD(0.01), "moving", "Still moving"),
        ("steep-stretch", (0, 1), 220, ls.RMSProp(0.05, 0.9), "moving", "in a zigzag"),
    ],
)
def test_the_verdict(surface, start, steps, optimizer, kind, words):
    outcome = run(surface, start, steps, optimizer).outcome
    assert outcome.kind == kind, outcome
    assert words in outcome.text


@pytest.mark.parametrize(
    ("formula", "start", "kind", "words"),
    [
        ("-x^2 - y^2", (0, 0), "maximum", "Stalled at the maximum"),
        ("-exp(-(x^2 + y^2)/0.001)", (1.5, 1.5), "plateau", "‖g‖ is 0"),
        ("-exp(-(x^2 + y^2)/0.1)", (1.5, 1), "plateau", "on a plateau"),
        ("-exp(-x^2/0.001) + y^2", (1.5, 1), "plateau", "on a plateau"),
        ("x^2*y^2", (0, 0), "minimum", "valley of minima"),
        ("sqrt(x) + y^2", (0.5, 1), "diverged", "undefined"),
        ("(x - 500)^2 + y^2", (0, 1), "minimum", "(500, 0)"),
    ],
)
def test_the_verdict_on_an_awkward_surface(formula, start, kind, words):
    outcome = run(surface_of(formula), start, 300, ls.GD(0.1)).outcome
    assert outcome.kind == kind, outcome
    assert words in outcome.text


@pytest.mark.parametrize("half_width", [1, 10])
@pytest.mark.parametrize("start", [(-0.5, 0.5), (7.2, 0.5), (9, 0)])
def test_no_run_reaches_a_critical_point_on_a_saturated_slope(half_width, start):
    window = (-half_width, half_width)
    surface = ls.formula("(sigmoid(5x) - 1)^2 + y^2", window, window)
    for ran in ls.race(surface, start, 500, [ls.GD(0.1), ls.Newton(1), ls.Momentum(0.5)]):
        assert ran.outcome.kind in ("plateau", "moving"), ran.outcome
        assert ran.outcome.position is None, ran.outcome


@pytest.mark.parametrize(
    ("formula", "words"),
    [
        ("max(x,0) + ln(1 + exp(-|x|)) - x/2 + y^2", "Reached the minimum (0, 0)"),
        ("relu(x)^2 + x^2 + y^2", "Reached the minimum at the kink (0, 0)"),
        ("relu(x)^2 + x^2 + relu(y)", "on a kink"),
    ],
)
def test_the_verdict_on_a_seam(formula, words):
    assert words in run(ls.formula(formula), (1, 1), 900, ls.GD(0.4)).outcome.text


@pytest.mark.parametrize("rule", [ls.GD(0.01), ls.Momentum(0.01), ls.Adam(0.05)])
@pytest.mark.parametrize("formula", ["x^4 - y^4", "x^2 - exp(y)", "x^2 - (x + 2y)^2"])
def test_a_run_that_falls_for_ever_is_told_that_there_is_no_bottom(formula, rule):
    text = run(ls.formula(formula), (1.5, 1), 300, rule).outcome.text
    assert "the surface has no bottom" in text
    assert "limit" not in text


@pytest.mark.parametrize("formula", ["x^2 - y^2 + 1e-12y^4", "x^2 + exp(-y)", "x^2 + 1/(y + 3)"])
def test_a_surface_with_a_distant_bottom_is_not_said_to_have_none(formula):
    text = run(ls.formula(formula), (1.5, 1), 300, ls.Adam(0.05)).outcome.text
    assert "keeps falling" in text
    assert "bottom" not in text


@pytest.mark.parametrize(
    ("rule", "start", "cause"),
    [
        (ls.BFGS(), (0, 0), "line search"),
        (ls.LineSearch(), (0, 0), "line search"),
        (ls.GD(1e-40), (1, 1), "its step is zero"),
    ],
)
def test_a_run_that_has_not_moved_is_not_still_moving(rule, start, cause):
    years = ls.fit_line([(2018, 21), (2019, 23.9), (2020, 26), (2021, 28.9), (2022, 31)])
    ran = run(years, start, 100, rule)
    assert (ran.path == start).all()
    assert (ran.outcome.kind, ran.outcome.step) == ("plateau", 0)
    assert ran.outcome.text.startswith(f"Never moved from {start}")
    assert cause in ran.outcome.text


def test_the_step_of_arrival_is_the_closed_forms():
    # x shrinks by 0.99 a step from 4, and has arrived within a hundredth of that history.
    assert run("bowl", (4, 0), 800, ls.GD(0.01)).outcome.step == np.ceil(
        np.log(0.01) / np.log(0.99)
    )


def test_the_step_of_divergence_is_when_it_leaves_the_window_for_good():
    # |y| grows by 1.05 a step from 1, and the window ends at 4.
    assert run("bowl", (-4, 1), 500, ls.GD(0.041)).outcome.step == np.ceil(np.log(4) / np.log(1.05))


def test_passing_through_a_minimum_at_the_last_step_is_not_reaching_it():
    passing = run("bowl", (4, 0), 1, ls.Momentum(1.0))
    assert_allclose(passing.path[-1], 0)
    assert passing.outcome.kind == "moving"


def test_a_diverged_run_ends_finite_and_leaves_the_others_alone():
    surface, calm = ls.surface("rosenbrock"), ls.Adam(0.05)
    wild, beside = ls.race(surface, (-1, 2), 300, [ls.GD(1), calm])
    assert wild.outcome.kind == "diverged"
    assert len(wild.path) == len(wild.loss) < 301
    assert np.isfinite(wild.path).all()
    assert np.isfinite(wild.loss).all()
    assert (beside.path == run(surface, (-1, 2), 300, calm).path).all()


def test_no_limit_is_quoted_for_an_adaptive_rule():
    outcome = run("rosenbrock", (-1, 2), 50, ls.Adam(1e100)).outcome
    assert outcome.kind == "diverged"
    assert "limit" not in outcome.text


@given(
    st.sampled_from(["two-weights", "himmelblau", "monkey-saddle", "beale", "rastrigin"]),
    st.sampled_from(list(RULES.values())),
    st.tuples(st.floats(0, 1), st.floats(0, 1)),
    st.floats(-5, 3),
    st.integers(1, 500),
)
def test_any_verdict_is_borne_out_by_its_run(name, rule, place, power, steps):
    surface = ls.surface(name)
    ran = run(surface, surface.corner + surface.size * place, steps, rule(lr=10**power))
    outcome = ran.outcome
    assert outcome.text.endswith(".")
    assert "nan" not in outcome.text
    assert len(ran.path) == steps + 1 or outcome.kind == "diverged"
    if outcome.kind in ("minimum", "saddle", "maximum"):
        low, high = np.linalg.eigvalsh(surface.hessian(outcome.position))
        assert np.abs(surface.gradient(outcome.position)).max() < 1e-8 * max(abs(low), abs(high))
        assert (low > -1e-9 * high) == (outcome.kind == "minimum")
        assert np.abs(ran.path[outcome.step :] - outcome.position).max() <= 0.005 * surface.size[0]
    if outcome.kind == "diverged":
        assert (np.abs(ran.path[outcome.step :]).max(axis=1) > SURFACES[name].x[1]).all()


@pytest.mark.parametrize("rotation", [0, 30])
def test_gd_overshoots_and_arrives_exactly_between_one_and_two_over_lambda(rotation):
    bowl = ls.surface("bowl", condition=10, rotation=rotation)
    rates = [0.01, 0.05, 0.099, 0.1, 0.1001, 0.101, 0.15, 0.199, 0.2, 0.21]
    for lr, found in zip(rates, ls.race(bowl, (-4, 3), 2000, map(ls.GD, rates)), strict=True):
        assert found.outcome.overshoots is (0.1 < lr < 0.2), lr
        assert (found.outcome.kind == "minimum") == (lr < 0.2)


def test_momentum_overshoots_past_critical_damping_and_rounding_error_does_not():
    """On curvature 1 its roots turn complex at β = (1 − √η)², which is 0.49 here."""
    bowl, betas = ls.surface("bowl", condition=1), [0.3, 0.48, 0.55, 0.9]
    runs = ls.race(bowl, (-4, 3), 2000, [ls.Momentum(0.09, beta) for beta in betas])
    assert [one.outcome.overshoots for one in runs] == [False, False, True, True]
    assert not run("himmelblau", (3.1, 2.1), 2000, ls.GD(0.002)).outcome.overshoots
