"""The curvature of a model that Landscape knows nothing about: `python examples/own_model.py`.

It fits a·exp(−k·t) + c to noisy points, and writes three figures into the current folder.
"""

import jax
import jax.numpy as jnp
import numpy as np

import landscape as ls

times = np.linspace(0, 4, 60)
measured = 2 * np.exp(-1.3 * times) + 0.5 + np.random.default_rng(0).normal(0, 0.05, 60)


def loss(params):
    fitted = params["a"] * jnp.exp(-params["k"] * times) + params["c"]
    return jnp.mean((fitted - measured) ** 2)


@jax.jit
def descend(params):
    return jax.tree.map(lambda value, slope: value - 0.5 * slope, params, jax.grad(loss)(params))


path = [{"a": 1.0, "k": 0.5, "c": 0.0}]
for _ in range(1000):
    path.append(descend(path[-1]))

spectrum, ends = ls.spectrum(loss, path[-1]), ls.extremes(loss, path[-1])
print(spectrum.verdict)
print(f"GD is stable here up to a rate of {2 / ends.highest:.2f}")

cut = ls.loss_slice(loss, path[-1], path=path[::10])
# In a notebook, a cell that ends with ls.figure(result) shows it.
for name, result in {"spectrum": spectrum, "extremes": ends, "slice": cut}.items():
    ls.figure(result).write_html(f"{name}.html")
