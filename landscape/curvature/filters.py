"""Which axis of each array counts its filters. A filter is all that feeds one output."""

import sys
from collections.abc import Mapping

import jax

from landscape.curvature.objective import Block, Layout, Objective
from landscape.runtime.checks import checked_choice, checked_integer

FilterAxis = int | Mapping[str, int] | None
"""One axis for all weights, or axes by the arrays' names. None leaves it to the library's habit."""


def jax_axes(layout: Layout) -> list[int | None]:
    """Returns the axis that counts the filters of each array.

    Weights are (out, in) inside an Equinox module, and (in, out) elsewhere, as in Flax.
    """
    equinox = sys.modules.get("equinox")

    def is_module(node: object) -> bool:
        return equinox is not None and isinstance(node, equinox.Module)

    numbered = jax.tree.unflatten(layout.structure, range(len(layout.blocks)))
    modules = filter(is_module, jax.tree.leaves(numbered, is_leaf=is_module))
    inside = set(jax.tree.leaves(list(modules)))

    def axis(index: int, block: Block) -> int | None:
        if len(block.shape) < 2:
            return None
        if index not in inside:
            return -1
        # Equinox gives a convolution's bias the shape (out, 1, 1), but it is still a vector.
        return None if block.name.rpartition(".")[2] == "bias" else 0

    return [axis(index, block) for index, block in enumerate(layout.blocks)]


def chosen_axes(objective: Objective, filter_axis: FilterAxis) -> list[int | None]:
    """Returns the objective's own filter axes, except where the user has given others."""
    blocks, axes = objective.loss.layout.blocks, objective.filter_axes()
    if filter_axis is None:
        return axes
    if not isinstance(filter_axis, Mapping):
        pairs = zip(blocks, axes, strict=True)
        filter_axis = {block.name: filter_axis for block, own in pairs if own is not None}
    weights = {block.name: i for i, block in enumerate(blocks) if len(block.shape) > 1}
    for name, axis in filter_axis.items():
        index = weights[checked_choice("array of weights", name, weights)]
        rank = len(blocks[index].shape)
        axes[index] = checked_integer(f"filter_axis of {name or 'params'}", axis, -rank, rank - 1)
    return axes
