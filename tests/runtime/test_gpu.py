"""A GPU's results against the CPU's. They need no Streamlit: `pytest -m gpu`."""

import jax
import numpy as np
import pytest
from numpy.testing import assert_allclose

import landscape as ls
from landscape.runtime import device

NET = ls.MLP((8,), norm="layer")


def race():
    rules = [ls.GD(0.002), ls.Momentum(0.001), ls.RMSProp(0.002), ls.Adam(0.01), ls.Newton()]
    return np.array([run.path for run in ls.race(ls.surface("himmelblau"), (1, 1), 200, rules)])


def critical_points():
    surface = ls.Surface(lambda w: (w[0] ** 2 - 1) ** 2 + (w[1] ** 2 - 2) ** 2 + w[0] * w[1] / 3)
    found = ls.critical_points(surface).points
    return np.array(sorted([*point.position.round(9), *point.eigenvalues] for point in found))


def map_of_starts():
    return ls.start_map(ls.surface("himmelblau"), ls.GD(0.005), 300, 32).place


def network():
    run = ls.train(NET, ls.dataset("digits"), ls.Adam(0.01), batch_size=64, epochs=2)
    ends = ls.extremes(run.loss_fn, run.params)
    exact = ls.spectrum(run.loss_fn, run.params).eigenvalues
    return np.concatenate([exact, [ends.lowest, ends.highest], run.slice(7).loss.ravel()])


@pytest.mark.gpu
@pytest.mark.skipif(jax.default_backend() != "gpu", reason="needs a GPU")
@pytest.mark.parametrize("work", [race, critical_points, map_of_starts, network])
def test_the_gpu_agrees_with_the_cpu(work, monkeypatch):
    results = []
    for where in (jax.devices("gpu")[0], jax.devices("cpu")[0]):
        monkeypatch.setattr(device, "device_for_small_work", lambda where=where: where)
        with jax.default_device(where):
            results.append(work())
    assert_allclose(*results, rtol=1e-7, atol=1e-8)
