"""Values that owe nothing to the code under test."""

import json
from pathlib import Path

import jax.numpy as jnp
import numpy as np
import sympy

import landscape as ls

X, Y = sympy.symbols("x y", real=True)


def reference(name):
    """critical-points.json was made with SymPy and mpmath, pytorch-paths.json with torch.optim."""
    return json.loads((Path(__file__).parents[1] / "reference" / f"{name}.json").read_text())


def expression(formula):
    return sympy.sympify(formula, locals={"x": X, "y": Y})


def surface_of(formula, x=(-2, 2), y=None):
    """A surface from a formula written in these tests, by way of SymPy."""
    fn = sympy.lambdify((X, Y), expression(formula), "jax")
    return ls.Surface(lambda w: fn(w[0], w[1]) + 0 * w[0], x, y or x)


def quadratic(eigenvalues):
    """½wᵀHw for a random H with this spectrum."""
    n = len(eigenvalues)
    turn = np.linalg.qr(np.random.default_rng(n).normal(size=(n, n)))[0]
    matrix = turn @ np.diag(eigenvalues) @ turn.T
    return (lambda w: w @ jnp.asarray(matrix) @ w / 2), np.zeros(n), matrix


FORMULAS = {
    **{name: case["formula"] for name, case in reference("critical-points").items()},
    "two-weights": "(1 - x*y)^2",
    "saddle": "x^2 - y^2",
    "monkey-saddle": "x^3 - 3*x*y^2",
    "quartic": "x^4 + y^4",
    "shelf": "x^2 + y^3",
    "bowl": "(x^2 + 50*y^2)/2",
    "beale": "(1.5 - x + x*y)^2 + (2.25 - x + x*y^2)^2 + (2.625 - x + x*y^3)^2",
    "shallow-minimum": "0.05*(x - 4)^2 - 0.5*exp(-x^2/0.32) + y^2/2",
    "long-valley": "(x^2 + 100*y^2)/2 + 0.01*x*y",
    "steep-stretch": "-0.05*x - 0.2*(log(1 + exp(10*(x-3))) - log(1 + exp(10*(x-5)))) + y^2/2",
    "sharp-and-flat": "-exp(-((x+1)^2 + y^2)/0.045) - exp(-((x-1.5)^2 + y^2)/2)"
    " + 0.02*((x-0.25)^2 + y^2)",
}
