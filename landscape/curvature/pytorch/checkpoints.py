"""Finds a model's tensors in a checkpoint, in the forms in which people save them."""

import os
from collections.abc import Collection, Mapping
from typing import Any

import torch
from torch import Tensor, nn

from landscape.text.errors import InputError

WRAPPERS = ("module", "_orig_mod")
"""What DataParallel and torch.compile put into the names."""
HOLDERS = ("state_dict", "model_state_dict", "model")
"""Where a checkpoint that also has an optimizer's state keeps the model's."""


def loaded(what: str, checkpoint: object) -> tuple[str, Any]:
    """Opens a checkpoint that is a file, without running any code from it, and names it."""
    if not isinstance(checkpoint, str | os.PathLike):
        return what, checkpoint
    try:
        return str(checkpoint), torch.load(os.fspath(checkpoint), "cpu", weights_only=True)
    except OSError as error:
        raise InputError(f"{checkpoint} cannot be read: {error.strerror or error}") from error
    except Exception as error:
        raise InputError(
            f"{checkpoint} is damaged, or holds more than tensors and plain values; "
            "save state_dicts, and not the model or the optimizer itself"
        ) from error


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


def refuse_others(what: str, checkpoint: object, module: nn.Module) -> None:
    """Refuses a checkpoint of a larger model, whose further layers would be dropped unseen."""
    own = {_unwrapped(name) for name in module.state_dict(keep_vars=True)}
    for name, value in _entries(what, checkpoint).items():
        if isinstance(value, Tensor) and value.ndim and _unwrapped(str(name)) not in own:
            raise InputError(f"{what} has {name!r}, which the model has not")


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
