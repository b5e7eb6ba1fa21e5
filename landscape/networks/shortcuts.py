"""Quicker slices and Hessians, since a net's first layer is linear in its weights."""

from dataclasses import dataclass, replace
from functools import reduce
from itertools import combinations_with_replacement

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array

from landscape.curvature.jax_loss import FlatLoss, JaxObjective, PureLoss
from landscape.curvature.objective import Layout
from landscape.networks import losses
from landscape.networks.losses import Problem
from landscape.networks.model import ACTIVATIONS, MLP
from landscape.runtime import progress
from landscape.runtime.arrays import Floats
from landscape.runtime.device import runs_long
from landscape.text.messages import tr

FEWEST_INPUTS = 8
"""With fewer, the first layer is too cheap to be worth a detour."""
MOST_CLASSES = 16
"""`_by_columns` writes out a term for each."""


@jax.tree_util.register_pytree_node_class
class NetLoss(PureLoss):
    """A problem's loss, as a function of the parameters."""

    def at(self, layout: Layout, point: Floats) -> JaxObjective:
        return NetObjective(FlatLoss(self, layout), point)


def loss_of(problem: Problem) -> NetLoss:
    return NetLoss(losses.loss, problem)


@dataclass(frozen=True, eq=False)
class NetObjective(JaxObjective):
    def on_plane(self, directions: Floats, coordinates: Floats) -> Floats:
        return self.run_on_plane(_on_plane, directions, coordinates)

    def corner(self) -> Floats:
        """Computes the first weights' block of the Hessian directly, unless a norm ties the rows.

        It is ∂²L/∂W_aj∂W_bk = Σ x_a x_b ∂²L/∂z_j∂z_k, summed over the rows.
        """
        [problem], (inputs, *rest) = self.loss.fn.args, self.loss.layout.blocks[0].shape
        if inputs < FEWEST_INPUTS or len(rest) > 1 or problem.net.batch_normed:
            return super().corner()
        [units], x, bends = rest, np.asarray(problem.rows.x), self.run(_bends)
        block = np.empty((inputs, units, inputs, units))
        for j, k in progress.counted(
            tr("Computing the Hessian"), [*combinations_with_replacement(range(units), 2)]
        ):
            block[:, j, :, k] = block[:, k, :, j] = (x.T * bends[j, :, k]) @ x
        return block.reshape(inputs * units, -1) + problem.weight_decay * np.eye(inputs * units)


def _product(loss: FlatLoss, point: Array) -> Array:
    [problem] = loss.fn.args
    return problem.net.mix(problem.rows.x, loss.layout.unflatten(point)[0].weights)


def _given(loss: FlatLoss, point: Array, product: Array) -> Array:
    [problem] = loss.fn.args
    known = replace(problem, mode=problem.mode._replace(product=product))
    return losses.loss(known, loss.layout.unflatten(point))


def _by_columns(loss: FlatLoss, point: Array, product: Array) -> Array:
    """Computes the same as `_given` for a plain classifier, with an example in each column.

    The long axis then fills the processor's vectors, which a row of ten logits cannot.
    """
    [problem], params, z = loss.fn.args, loss.layout.unflatten(point), product
    for depth, layer in enumerate(params):
        z = layer.weights.T @ ACTIVATIONS[problem.net.activation].apply(z) if depth else z
        z = z if layer.bias is None else z + layer.bias[:, None]
    top = reduce(jnp.maximum, z)
    own = sum(jnp.where(problem.rows.y == label, logit, 0) for label, logit in enumerate(z))
    each = jnp.log(sum(jnp.exp(logit - top) for logit in z)) + (top - own)
    return each.mean() + problem.weight_decay / 2 * jnp.sum(point**2)


@runs_long
def _on_plane(loss: FlatLoss, centre: Array, directions: Array, coordinates: Array) -> Array:
    loss = loss.in_precision_of(centre)
    points = centre, *directions
    products = [_product(loss, point) for point in points]
    [problem], given = loss.fn.args, _given
    plain = isinstance(problem.net, MLP) and not problem.net.norm and problem.rows.y.ndim == 1
    if (
        plain
        and 1 < loss.layout.blocks[-1].shape[-1] <= MOST_CLASSES
        and not jax.tree.leaves(problem.mode)
    ):
        products, given = [product.T for product in products], _by_columns

    def at(place: Array) -> Array:
        point, product = (a + place[0] * b + place[1] * c for a, b, c in (points, products))
        return given(loss, point, product)

    return jax.lax.map(at, coordinates)


def _bends(loss: FlatLoss, point: Array) -> Array:
    """Returns the loss's second derivatives by the first layer's products, as [unit, row, unit].

    Rows do not affect each other, so one Hessian-vector product serves them all.
    """
    z = _product(loss, point)
    times = jax.linearize(jax.grad(lambda z: _given(loss, point, z)), z)[1]
    return jax.lax.map(lambda unit: times(jnp.broadcast_to(unit, z.shape)), jnp.eye(z.shape[1]))
