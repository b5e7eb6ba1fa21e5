"""Values that owe nothing to the code under test."""

import json
from pathlib import Path

import sympy

import landscape as ls

X, Y = sympy.symbols("x y", real=True)


def reference(name):
    """critical-points.json was made with SymPy and mpmath, pytorch-paths.json with torch.optim."""
    return json.loads((Path(__file__).parent / "reference" / f"{name}.json").read_text())


def expression(formula):
    return sympy.sympify(formula, locals={"x": X, "y": Y})


def surface_of(formula, x=(-2, 2), y=None):
    """A surface from a formula written in these tests, by way of SymPy."""
    fn = sympy.lambdify((X, Y), expression(formula), "jax")
    return ls.Surface(lambda w: fn(w[0], w[1]) + 0 * w[0], x, y or x)
