"""Reads the stability limit from the state_dict of torch.optim's SGD, RMSprop, Adam or AdamW."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from torch import Tensor

from landscape.curvature.pytorch.model import Model
from landscape.curvature.stability import NoLimitError, Stability
from landscape.runtime.arrays import Floats
from landscape.text.messages import tr

HOLDERS = "optimizer", "optimizer_state_dict"
USED = "lr", "momentum", "nesterov", "betas", "alpha", "eps", "weight_decay"
WITHOUT_EFFECT = (
    *("foreach", "fused", "capturable", "differentiable", "decoupled_weight_decay"),
    *("initial_lr", "max_lr", "min_lr", "base_momentum", "max_momentum"),
)
"""Ways of computing the same update, and what schedulers leave in a group."""
SQUARES = {"amsgrad": "exp_avg_sq", "centered": "square_avg", "nesterov": ""}
"""By a setting that only this optimizer has: the name of its average of g², if it has one."""


def state_in(checkpoint: object) -> Mapping[str, Any] | None:
    """Returns the checkpoint's optimizer state, if it has one."""
    entries = checkpoint if isinstance(checkpoint, Mapping) else {}
    found = (entries.get(key) for key in HOLDERS)
    return next((one for one in found if isinstance(one, Mapping) and "param_groups" in one), None)


def stability_of(saved: Mapping[str, Any], model: Model) -> Stability:
    group, square = _settings(saved["param_groups"])
    rate, decay, states = float(group["lr"]), group["weight_decay"], _states(saved, model, square)
    if not rate > 0:
        raise NoLimitError(tr("the learning rate is 0"))
    if not square:
        beta = group["momentum"]
        # The decay adds itself to every eigenvalue.
        return Stability((2 + 2 * beta) / (1 + 2 * beta * group["nesterov"]) / rate - decay)
    if not any(states):
        raise NoLimitError(tr("the optimizer has made no step yet"))
    beta, memory = map(float, group.get("betas", (0, 0)))

    def divisor(state: Mapping[str, Any], size: int) -> Floats:
        if not state:
            return np.full(size, np.inf)
        mean = state[square].detach().cpu().double().numpy().ravel()
        return np.sqrt(mean / (1 - memory ** float(state["step"]))) + group["eps"]

    sizes = (block.stop - block.start for block in model.layout.blocks)
    whole = np.concatenate([*map(divisor, states, sizes)])
    shrinking = rate * decay * bool(group.get("decoupled_weight_decay"))
    limit = (2 - shrinking) * (1 + beta) / ((1 - beta) * rate)
    return Stability(limit, whole, 0 if shrinking else decay)


def _settings(groups: list[dict[str, Any]]) -> tuple[dict[str, Any], str]:
    """Returns the settings that all groups share. Any that the limits ignore must be off."""
    first, *others = groups
    square = next((name for key, name in SQUARES.items() if key in first), None)
    if square is None:
        raise NoLimitError(tr("only SGD, RMSprop, Adam and AdamW are covered"))
    for group in groups:
        for name, value in group.items():
            unknown = name not in (*USED, *WITHOUT_EFFECT) and isinstance(value, int | float)
            # Older files do not say whether they are of Adam or of AdamW.
            unclear = name == "weight_decay" and "betas" in group
            unclear &= "decoupled_weight_decay" not in group
            if (unknown or unclear or (square and name == "momentum")) and value:
                raise NoLimitError(tr("the setting {name} is not covered", name=name))
    for name in USED:
        if any(group.get(name) != first.get(name) for group in others):
            raise NoLimitError(tr("the groups of parameters differ in {name}", name=name))
    return first, square


def _states(saved: Mapping[str, Any], model: Model, square: str) -> list[Mapping[str, Any]]:
    """Returns each trained parameter's state. A file lists them by their place in the optimizer."""
    groups, every = saved["param_groups"], [name for name, _ in model.module.named_parameters()]
    places = [place for group in groups for place in group["params"]]
    names = [name for group in groups for name in group.get("param_names", ())]
    if not names and square and len(groups) > 1:
        raise NoLimitError(tr("the groups have no names: give the optimizer named_parameters()"))
    names = names or (every if len(places) == len(every) else model.trained)
    by_name = dict(zip(names, places, strict=False))
    states = [saved["state"].get(by_name.get(name), {}) for name in model.trained]
    fits = (
        isinstance(state.get(square), Tensor) and state[square].shape == block.shape
        for state, block in zip(states, model.layout.blocks, strict=True)
        if state and square
    )
    if len(names) != len(places) or set(model.trained) - set(names) or not all(fits):
        raise NoLimitError(tr("the optimizer's parameters are not the model's trainable ones"))
    return states
