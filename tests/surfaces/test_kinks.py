"""Minima and maxima where the loss has no Hessian, against their closed forms."""

import jax.numpy as jnp
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose

import landscape as ls
from landscape.scenes.links import read_link
from landscape.views.surfaces import saddles
from tests.support.races import from_server, in_browser


def kinks_of(surface):
    return [point for point in ls.critical_points(surface).points if point.kink]


@pytest.mark.parametrize(("sign", "kind"), [("", "minimum"), ("-", "maximum")])
@pytest.mark.parametrize(
    ("formula", "tips"),
    [
        ("|x| + |y - 1|", [(0, 1)]),
        ("sqrt(x^2 + y^2)", [(0, 0)]),
        ("sqrt((x - 0.313)^2 + (y + 0.771)^2)", [(0.313, -0.771)]),
        ("max(|x|, |y|)", [(0, 0)]),
        ("|x| + y^2", [(0, 0)]),
        ("|x + y| + (x - y)^4", [(0, 0)]),
        ("sqrt(|x|) + sqrt(|y|)", [(0, 0)]),
        ("x^2 + y^2 + 0.0001|x|", [(0, 0)]),
        ("1e6 + |x - 0.1| + |y|", [(0.1, 0)]),
        ("1e-30(|x - 0.1| + |y|)", [(0.1, 0)]),
        ("|x - 2| + |y - 2|", [(2, 2)]),
        ("|x^2 - 1| + |y|", [(-1, 0), (1, 0)]),
        ("100|y - x^2| + (1 - x)^2", [(1, 1)]),
        ("|x^2 + y^2 - 1| + 0.3x", [(-1, 0)]),
        # The lasso shrinks each coordinate by half the penalty, and no further than to zero.
        ("(x - 1)^2 + (y - 0.2)^2 + |x| + |y|", [(0.5, 0)]),
        ("(x + 2y - 1)^2 + 0.01(x - y)^2 + 0.1(|x| + |y|)", [(0, 3.9 / 8.02)]),
        ("(x - 1)^2 + y^2 - 5exp(-300sqrt((x + 1.004)^2 + (y - 0.507)^2))", [(-1.004, 0.507)]),
    ],
)
def test_an_extremum_at_a_kink_is_listed_without_eigenvalues(formula, tips, sign, kind):
    surface = ls.formula(f"{sign}({formula})")
    found = kinks_of(surface)
    assert [(point.kind, point.eigenvalues.size) for point in found] == [(kind, 0)] * len(tips)
    assert_allclose([point.position for point in found], tips, rtol=1e-5)
    assert_allclose([point.loss for point in found], [*map(surface.loss, tips)], rtol=1e-9)


def _turned(w, angle, x, y, steepness, power):
    u, v = jnp.array([[jnp.cos(angle), jnp.sin(angle)], [-jnp.sin(angle), jnp.cos(angle)]]) @ (
        w - jnp.array([x, y])
    )
    return steepness * jnp.abs(u) + jnp.where(power == 1, jnp.abs(v), jnp.where(power, v**2, 0))


TURNED = ls.Surface(_turned, settings=dict.fromkeys(["angle", "x", "y", "steepness", "power"], 1))
PLACE = st.floats(-1.9, 1.9)


@settings(max_examples=25)
@given(st.floats(0, 3.2), PLACE, PLACE, st.floats(-1, 2), st.sampled_from([0, 1, 2]))
def test_a_turned_crease_has_one_tip_unless_its_floor_is_level(angle, x, y, steepness, power):
    values = {"angle": angle, "x": x, "y": y, "steepness": 10**steepness, "power": power}
    found = ls.critical_points(TURNED.with_settings(values)).points
    assert [(point.kind, point.kink) for point in found] == [("minimum", True)] * (power > 0)
    for point in found:
        assert_allclose(point.position, (x, y), atol=1e-5)


@pytest.mark.parametrize(
    "formula",
    [
        *("|x| - |y|", "|x| - y^2", "|x| + y^3", "|x| + y", "|x| + 0.000001y", "|x - 3| + |y|"),
        # Level floors.
        *("|x - 0.3y + 0.01|", "|x^2 + y^2 - 1|", "|x y|", "|x| + |x - 0.05| + |y|"),
        *("relu(x) + relu(y)", "relu(sqrt(x^2 + y^2) - 1)", "|y| + tanh(20x)"),
        # Jumps, poles and edges.
        *("sign(x) + |x| + |y|", "0.001sign(x) + |x| + |y|", "x y/(x^2 + y^2)"),
        *("ln(x^2 + y^2)", "ln(|x - 0.31|) + y^2", "-1/((x - 0.31)^2 + (y - 0.17)^2)"),
        *("tan(3x) + |y|", "sqrt(x) + |y|"),
        # Smooth, though written with kinks.
        *("|x|^2 + y^2", "|x|^3 + y^2"),
    ],
)
def test_nothing_else_is_taken_for_one(formula):
    assert kinks_of(ls.formula(formula)) == []
    assert ls.critical_points(ls.formula(formula)).complete


@pytest.mark.parametrize("formula", ["|x| + |y - 1|", "sqrt(x^2 + (y - 1)^2)", "|x| + (y - 1)^2"])
def test_a_run_that_ends_at_a_kink_is_told_so(formula):
    surface, start = ls.formula(formula), (1.234, -0.77)
    [decayed] = ls.race(surface, start, 500, [ls.GD(0.05)], schedule=ls.Schedule("cosine"))
    assert decayed.outcome.kind == "minimum"
    assert decayed.outcome.text.startswith("Reached the minimum at the kink (0, 1) at step")
    [bouncing] = ls.race(surface, start, 500, [ls.GD(0.1)])
    assert bouncing.outcome.text == "Oscillating around the minimum at the kink (0, 1)."


def test_a_map_of_starts_ends_at_each_kink():
    surface, cosine = ls.formula("|x^2 - 1| + |y|"), ls.Schedule("cosine")
    found = ls.start_map(surface, ls.GD(0.02), steps=400, resolution=4, schedule=cosine)
    assert (found.place == (found.x > 0)).all()
    assert np.isfinite(found.steps).all()


def test_the_saddles_page_opens_beside_a_kink_and_says_what_it_is():
    scene, _ = read_link({"surface": "formula", "formula": "|x| + |y - 1|", "start": "1,-1"})
    assert saddles.probe_of(scene).tolist() == [1, -1]
    known, probed = from_server(scene, "saddles"), scene.edited("probe", (0, 1))
    said = "The minimum at a kink (0, 1) has no Hessian, and so no eigenvalues."
    assert from_server(probed, "saddles")["refusal"] == said
    assert in_browser([probed], "saddles", known)[0]["refusal"] == said
