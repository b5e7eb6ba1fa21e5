"""What `landscape doctor` prints: what is installed, and whether it gets known answers right."""

import platform
from collections.abc import Callable
from importlib.metadata import version

import numpy as np

import landscape as ls
from landscape.runtime import device

PACKAGES = "loss-landscape-lab", "jax", "jaxlib", "numpy", "streamlit", "plotly"
ALLOWED = 1e-10


def _saddle() -> float:
    [saddle] = ls.critical_points(ls.surface("two-weights")).points
    return float(np.abs(saddle.eigenvalues - [-2, 2]).max())


def _race() -> float:
    [run] = ls.race(ls.formula("x^2 + 4y^2"), (1, 1), 100, [ls.GD(lr=0.01)])
    return float(np.abs(run.path - np.array([0.98, 0.92]) ** np.arange(101)[:, None]).max())


def _hessian() -> float:
    data = ls.dataset("curve")
    run = ls.train(ls.MLP(hidden=()), data, ls.GD(lr=0.1), epochs=3)
    x = np.column_stack([data.train.x, np.ones(len(data.train.x))])
    return float(np.abs(ls.spectrum(run.loss_fn, run.params).hessian - x.T @ x / len(x)).max())


CHECKS: dict[str, Callable[[], float]] = {
    "The saddle of (1 - w1*w2)^2 has eigenvalues -2 and 2": _saddle,
    "GD on a bowl follows (1 - lr*eigenvalue)^t": _race,
    "Linear regression has the Hessian X'X/N": _hessian,
}
"""Each gives its largest error. The names are ASCII, for any console."""


def examine() -> bool:
    print(f"Python {platform.python_version()} on {platform.system()} {platform.machine()}")
    print(", ".join(f"{name} {version(name)}" for name in PACKAGES))
    print(f"Grids, maps, Hessians and training run on the {device.describe_device()}")
    print(f"Races run on the {device.device_for_small_work().platform.upper()}")
    print(f"Compiled code is kept in {device.cache_folder()}")
    errors = []
    for claim, check in CHECKS.items():
        errors.append(error := check())
        print(f"{'ok' if error <= ALLOWED else 'WRONG':5} {claim} (error {error:.0e})", flush=True)
    return all(error <= ALLOWED for error in errors)
