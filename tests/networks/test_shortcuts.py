"""A net's quick slices and Hessians, against JAX's own on the same loss."""

from dataclasses import replace

import jax
import numpy as np
import pytest
from jax.flatten_util import ravel_pytree
from numpy.testing import assert_allclose

import landscape as ls
from landscape.networks.planes import _looks_the_same

DIGITS = replace(ls.dataset("digits"), test_share=0.96)
NETS = {
    "tanh": ls.MLP((3,)),
    "ReLU, no bias": ls.MLP((3, 4), "relu", bias=False),
    "linear model": ls.MLP(()),
    "LayerNorm, no bias": ls.MLP((3, 2), "gelu", norm="layer", bias=False),
    "BatchNorm": ls.MLP((3,), norm="batch"),
    "CNN": ls.CNN((2,)),
}


def trained(net):
    return ls.train(net, DIGITS, ls.Adam(0.02), epochs=5, weight_decay=0.03)


@pytest.mark.parametrize("name", NETS)
@pytest.mark.slow
def test_the_shortcuts_change_no_result(name):
    run = trained(NETS[name])
    found, cut = ls.spectrum(run.loss_fn, run.params), run.slice(3)
    with jax.enable_x64(True):
        point, unravel = ravel_pytree(run.params)
        loss = jax.jit(lambda flat: run.loss_fn(unravel(flat)))
        assert_allclose(found.hessian, jax.jit(jax.hessian(loss))(point), atol=1e-11)
        plain = [[loss(point + np.array([x, y]) @ cut.directions) for x in cut.x] for y in cut.y]
    assert_allclose(cut.loss, plain, rtol=1e-12)


def test_a_slice_in_float32_says_so_and_is_as_near_as_float32_allows():
    run = trained(NETS["tanh"])
    single, double = run.slice(5, precision="float32"), run.slice(5)
    assert (single.precision, double.precision) == ("float32", "float64")
    assert 0 < np.abs(single.loss / double.loss - 1).max() < 1e-5


@pytest.mark.parametrize(("end", "place"), [("lowest", 0), ("highest", -1)])
def test_one_end_of_the_spectrum_takes_no_more_products_than_both(end, place):
    run = trained(NETS["tanh"])
    one, both = (ls.extremes(run.loss_fn, run.params, end=end) for end in (end, "both"))
    exact = ls.spectrum(run.loss_fn, run.params).eigenvalues[place]
    assert (one.converged, getattr(one, end)) == (True, pytest.approx(exact, rel=1e-8))
    assert one.products <= both.products


@pytest.mark.filterwarnings("error")
def test_a_large_slice_is_in_float32_only_where_that_looks_the_same():
    run = ls.train(ls.MLP((16,)), ls.dataset("digits"), ls.Adam(0.01), epochs=20)
    wide = ls.slice_runs([run], "random", resolution=31)
    exact = run.slice(31, directions=[run._layout.unflatten(one) for one in wide.directions])
    assert (wide.precision, "float32" in wide.note) == ("float32", True)
    assert_allclose(wide.loss, exact.loss, 1e-5)
    assert not _looks_the_same(run.objective(), run.slice(31, span=1e-6, precision="float32"))
