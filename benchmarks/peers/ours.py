"""Our side of each comparison, through the public interface wherever it has the work."""

from dataclasses import replace

import numpy as np
from timing import serve

import landscape as ls
from landscape.curvature import dense
from landscape.curvature.objective import flatten

NET = ls.MLP((16,), "tanh")
DIGITS = replace(ls.dataset("digits"), test_share=797 / 1797)
EPOCHS = 32
"""Of 1,000 digits in batches of 32, which makes 1,024 updates."""


def trained():
    return ls.train(NET, DIGITS, ls.Adam(0.01), 32, EPOCHS, convention="pytorch")


def _race():
    rules = [rule(0.003) for rule in (ls.GD, ls.Momentum, ls.AdaGrad, ls.RMSProp, ls.Adam)]
    return ls.race(ls.surface("two-weights"), (1.5, -1.499), 500, rules, "pytorch")


def race(_):
    return lambda: np.array([run.path for run in _race()])


def judged(_):
    return lambda: np.array([run.path for run in _race() if run.outcome.kind])


def plane(_):
    run = trained()
    return lambda: run.slice(51, precision="float32").loss[:, ::2]


def plane64(_):
    run = trained()
    return lambda: run.slice(51).loss[:, ::2]


def hessian(_):
    run = trained()
    return lambda: dense.hessian(run.objective())


def top(_):
    run = trained()
    return lambda: ls.extremes(run.loss_fn, run.params, tolerance=1e-2, end="highest").highest


def adam(_):
    return lambda: flatten(trained().params)


if __name__ == "__main__":
    serve(globals())
