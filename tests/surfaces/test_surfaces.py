import gc
import subprocess
import sys
import weakref

import jax.numpy as jnp
import numpy as np
import pytest
import sympy
from numpy.testing import assert_allclose

import landscape as ls
from landscape.surfaces.catalogue import SURFACES
from tests.support.oracles import FORMULAS, X, Y, expression

ADJUSTED = [
    (
        "two-weights",
        {"sample_x": 0.5, "sample_y": -1.5, "weight_decay": 0.25},
        "(-1.5 - 0.5*x*y)^2 + 0.25*(x^2 + y^2)",
    ),
    ("bowl", {"condition": 7, "rotation": 45}, "((x + y)^2 + 7*(y - x)^2)/4"),
]


@pytest.mark.parametrize(
    ("name", "settings", "formula"), [(name, {}, FORMULAS[name]) for name in SURFACES] + ADJUSTED
)
def test_derivatives_match_sympy(name, settings, formula):
    surface, loss = ls.surface(name, **settings), expression(formula)
    exact = [loss, [loss.diff(X), loss.diff(Y)], sympy.hessian(loss, (X, Y))]
    at = sympy.lambdify((X, Y), exact)
    for point in surface.corner + surface.size * np.random.default_rng(0).random((12, 2)):
        ours = surface.loss(point), surface.gradient(point), surface.hessian(point)
        for got, expected in zip(ours, at(*point), strict=True):
            assert_allclose(got, expected, rtol=1e-11, atol=1e-11)


def test_dragging_traces_nothing_new():
    traces = []

    def loss(w, tilt):
        traces.append(w)
        return (1 - w[0] * w[1]) ** 2 + tilt * w[0]

    def drag(surface, start, lr, beta, steps):
        ls.race(surface, start, steps, [ls.GD(lr), ls.Momentum(lr, beta), ls.Adam(lr, beta)])
        ls.critical_points(surface)

    surface = ls.Surface(loss, settings={"tilt": 0})
    drag(surface, (1.5, -1.4), 0.03, 0.9, 400)
    before = len(traces)
    drag(surface, (1, 2), 1, 0, 300)
    drag(surface.with_settings({"tilt": 0.3}), np.float32([0.1, 0.2]), np.float32(1e-3), 0.5, 400)
    assert len(traces) == before > 0


def test_a_surface_takes_its_compiled_code_with_it():
    def loss(w):
        return w @ w

    ls.race(ls.Surface(loss), (1, 1), 10, [ls.GD(0.1)])
    alive = weakref.ref(loss)
    del loss
    gc.collect()
    assert alive() is None


def test_using_the_package_changes_no_jax_setting_and_loads_no_streamlit():
    script = """
import sys, jax
before = dict(jax.config.values)
import landscape as ls
[run] = ls.race(ls.surface("bowl"), (1, 1), 5, [ls.GD(0.01)])
assert run.path.dtype == "float64" and jax.numpy.ones(1).dtype == "float32"
assert before.items() <= jax.config.values.items() and "streamlit" not in sys.modules
"""
    assert subprocess.run([sys.executable, "-c", script]).returncode == 0


def race(**changes):
    usual = {"surface": ls.surface("bowl"), "start": (1, 1), "steps": 5, "optimizers": [ls.GD()]}
    return ls.race(**usual | changes)


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: ls.surface("bowel"), "no surface 'bowel'; choose from two-weights"),
        (lambda: ls.surface("bowl", kappa=3), "no setting 'kappa'; it has condition"),
        (lambda: ls.surface("bowl", condition=0), "condition must be between"),
        (lambda: ls.Surface(jnp.sum, x=(2, -2)), "x must run from low to high"),
        (lambda: ls.Surface(jnp.sum, y=(0, np.inf)), "y must be two finite numbers"),
        (lambda: ls.Surface(jnp.sin), "must return one real number"),
        (lambda: ls.Surface(lambda x, y: x * y), "function of one 2-vector"),
        (lambda: ls.Surface(lambda w: np.sin(w[0])), "must be a JAX function"),
        (lambda: ls.critical_points("bowl"), "expected a surface"),
        (lambda: race(surface="bowl"), "expected a surface"),
        (lambda: race(start=(1, 2, 3)), "start must be two"),
        (lambda: race(start=(np.nan, 0)), "start must be two finite"),
        (lambda: race(steps=0), "steps must be"),
        (lambda: race(steps=2.5), "steps must be"),
        (lambda: race(steps=10**12), "steps must be"),
        (lambda: race(optimizers=ls.GD()), "optimizers must be a list"),
        (lambda: race(optimizers=[ls.GD]), "optimizers must be a list"),
        (lambda: race(convention="keras"), "no convention 'keras'"),
        (lambda: race(surface=ls.Surface(lambda w: jnp.log(-w[0]))), "not a finite number at the"),
    ],
)
def test_bad_input_names_its_cause(call, cause):
    with pytest.raises(ls.InputError, match=cause):
        call()
