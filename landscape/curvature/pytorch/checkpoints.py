"""Finds a model's tensors in a checkpoint, in the forms in which people save them."""

from collections.abc import Collection, Mapping
from typing import Any

import torch
from torch import Tensor, nn

from landscape.text.errors import InputError

WRAPPERS = ("module", "_orig_mod")
"""What DataParallel and torch.compile put into the names."""
HOLDERS = ("state_dict", "model_state_dict", "model")
"""Where a checkpoint that also has an optimizer's state keeps the model's."""


def read(
    what: str, checkpoint: object, like: Mapping[str, Tensor], needed: Collection[str]
) -> dict[str, Tensor]:
    """Returns the checkpoint's tensors for the names in `like`.

    It must have all that are `needed`.
    """
    given, found = _entries(what, checkpoint), {}
    unwrapped = {_unwrapped(str(name)): value for name, value in given.items()}
    for name, own in like.items():
        value = given.get(name, unwrapped.get(_unwrapped(name)))
        if value is None and name in needed:
            raise InputError(f"{what} has no {name!r}, which the model has")
        if value is not None:
            found[name] = value.detach() if isinstance(value, Tensor) else torch.tensor(value)
            if found[name].shape != own.shape:
                raise InputError(
                    f"{what} has {name!r} of shape {tuple(found[name].shape)}, "
                    f"and the model's is {tuple(own.shape)}"
                )
    return found


def _entries(what: str, checkpoint: object) -> Mapping[Any, Any]:
    if isinstance(checkpoint, nn.Module):
        return checkpoint.state_dict()
    if not isinstance(checkpoint, Mapping):
        raise InputError(f"{what} must be a state_dict, not a {type(checkpoint).__name__}")
    for key in HOLDERS:
        if isinstance(checkpoint.get(key), Mapping | nn.Module):
            return _entries(what, checkpoint[key])
    return checkpoint


def _unwrapped(name: str) -> str:
    return ".".join(part for part in name.split(".") if part not in WRAPPERS)
