"""Sets a model and PyTorch up for second derivatives, and puts everything back afterwards."""

import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from typing import Any
from unittest.mock import patch

import torch
from torch import Tensor, nn
from torch.nn.attention import SDPBackend, sdpa_kernel
from torch.utils.checkpoint import CheckpointFunction


@contextmanager
def measuring(model: nn.Module, device: torch.device, derivatives: bool) -> Iterator[None]:
    """Uses eval mode at full precision for a while, whatever mode the caller is in."""
    with ExitStack() as stack:
        for module in model.modules():
            stack.enter_context(_in_eval_mode(module))
        stack.enter_context(_without_tf32())
        stack.enter_context(torch.autocast(device.type, enabled=False))
        stack.enter_context(torch.inference_mode(False))
        # A physics-informed net differentiates in its forward pass.
        stack.enter_context(torch.enable_grad())
        # Reentrant checkpointing only saves memory, and hides its weights from `autograd.grad`.
        stack.enter_context(patch.object(CheckpointFunction, "apply", _called_plainly))
        # Compiled code has no second derivative. The compiler is slow to import if it is unused.
        if "torch._dynamo" in sys.modules:
            stack.enter_context(torch.compiler.set_stance("force_eager"))
        # Transformers' fast path has no derivative, and gives other outputs where rows are padded.
        stack.callback(
            torch.backends.mha.set_fastpath_enabled, torch.backends.mha.get_fastpath_enabled()
        )
        torch.backends.mha.set_fastpath_enabled(False)
        if derivatives:
            # Fused attention and cuDNN's recurrent layers have no second derivative.
            stack.enter_context(sdpa_kernel(SDPBackend.MATH))
            if any(isinstance(module, nn.RNNBase) for module in model.modules()):
                stack.callback(
                    setattr, torch.backends.cudnn, "enabled", torch.backends.cudnn.enabled
                )
                torch.backends.cudnn.enabled = False
            # The fused kernel of weight normalization has a wrong second derivative.
            for home in torch, sys.modules[nn.utils.weight_norm.__module__]:
                stack.enter_context(patch.object(home, "_weight_norm", _plain_weight_norm))
        yield


def _called_plainly(function: Any, _: bool, *arguments: Any) -> Any:
    return function(*arguments)


def _plain_weight_norm(v: Tensor, g: Tensor, axis: int) -> Tensor:
    return v * (g / torch.norm_except_dim(v, 2, axis))


@contextmanager
def same_noise(device: torch.device) -> Iterator[None]:
    """Makes a model that draws random numbers even in eval mode draw the same ones each time."""
    with torch.random.fork_rng([] if device.type == "cpu" else [device], device_type=device.type):
        torch.default_generator.manual_seed(0)
        if device.type != "cpu":
            seeded = torch.Generator(device).manual_seed(0)
            torch.get_device_module(device).set_rng_state(seeded.get_state(), device)
        yield


@contextmanager
def _in_eval_mode(module: nn.Module) -> Iterator[None]:
    """Puts a module in eval mode, and afterwards undoes what a forward pass left in its attributes.

    Pruning and caches leave such values.
    """
    holders: list[Any] = [vars(module), module._parameters, module._buffers]
    before, training = [dict(holder) for holder in holders], module.training
    try:
        # Not eval(), which some layers override to rewrite their weights.
        module.training = False
        if isinstance(module, nn.Embedding | nn.EmbeddingBag):
            # A sparse gradient cannot be differentiated.
            module.sparse = False
        yield
    finally:
        for holder, entries in zip(holders, before, strict=True):
            holder.clear()
            holder.update(entries)
        module.training = training


@contextmanager
def _without_tf32() -> Iterator[None]:
    """Turns off TF32, which keeps three digits of a product and causes false negative eigenvalues.

    PyTorch has an older and a newer set of switches, and refuses to read the older if they differ.
    """
    backends: Any = torch.backends
    cudnn, mkldnn = backends.cudnn, backends.mkldnn
    switches = backends.cuda.matmul, cudnn.conv, cudnn.rnn, mkldnn.matmul, mkldnn.conv, mkldnn.rnn
    with ExitStack() as stack:
        for switch in switches:
            stack.callback(_restore, switch, switch.fp32_precision)
        with suppress(RuntimeError):
            stack.callback(torch.set_float32_matmul_precision, torch.get_float32_matmul_precision())
            torch.set_float32_matmul_precision("highest")
        with suppress(RuntimeError):
            stack.callback(setattr, cudnn, "allow_tf32", cudnn.allow_tf32)
            cudnn.allow_tf32 = False
        for switch in switches:
            switch.fp32_precision = "ieee"
        yield


def _restore(switch: Any, precision: str) -> None:
    # At "none" a switch follows, and reads as, its backend's. It should go on following.
    switch.fp32_precision = "none"
    if switch.fp32_precision != precision:
        switch.fp32_precision = precision
