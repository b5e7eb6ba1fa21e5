"""One side's work, in a process of its own: `python -m benchmarks.million.sides FOLDER REQUEST`.

Each function imports its library and returns the work, so that only the work is timed.
"""

import copy
import json
import sys
import time
from pathlib import Path

import numpy as np
import torch

from benchmarks.million.model import BATCH, CRITERION, SIDE, STEPS, loader, network
from benchmarks.peers.timing import megabytes


def our_top(model, batches, _, **options):
    from landscape import extremes, from_torch

    return lambda: extremes(*from_torch(model, CRITERION, batches), end="highest", **options).top


def our_density(model, batches, _):
    from landscape import density, from_torch

    return lambda: density(*from_torch(model, CRITERION, batches), probes=1, steps=STEPS).nodes[-1:]


def our_slice(model, batches, given):
    from landscape import from_torch, loss_slice

    def work():
        loss_fn, params = from_torch(model, CRITERION, batches)
        return loss_slice(loss_fn, params, SIDE, directions=given["directions"]).loss[:, ::2]

    return work


def _pyhessian(model, batches):
    from pyhessian import hessian

    # Given one batch as `data`, it keeps that batch's graph, as we do.
    data = {"data": next(iter(batches))} if len(batches) == 1 else {"dataloader": batches}
    return lambda: hessian(model, CRITERION, cuda=False, **data)


def their_top(model, batches, _, k, tolerance):
    hessian = _pyhessian(model, batches)
    return lambda: sorted(hessian().eigenvalues(1000, tolerance, k)[0], reverse=True)


def their_density(model, batches, _):
    def eig(matrix, eigenvectors):
        values, vectors = torch.linalg.eigh(matrix)
        return values[:, None], vectors

    # PyHessian calls this on a small symmetric matrix, and PyTorch has removed it.
    torch.eig, hessian = eig, _pyhessian(model, batches)
    return lambda: hessian().density(STEPS, 1)[0][0][-1:]


def their_slice(model, batches, given):
    import loss_landscapes

    def moved(x, y):
        other = copy.deepcopy(model)
        for name, tensor in other.named_parameters():
            tensor.data += x * given["directions"][0][name] + y * given["directions"][1][name]
        return other

    # Its walk starts a step along the second direction, and goes back over the same points.
    step, stored = 2 / (SIDE - 1), list(batches)
    corners = [
        moved(x * SIDE * step - 1, (y * SIDE - 1) * step - 1) for x, y in [(0, 0), (1, 0), (0, 1)]
    ]

    @torch.no_grad()
    def metric(wrapper):
        return np.mean([CRITERION(wrapper.forward(x), y).item() for x, y in stored])

    # Every second row is a step out of line, so the comparison leaves those out.
    return lambda: loss_landscapes.planar_interpolation(*corners, metric, SIDE)[::2].T


def main(folder, side, width=1024, repeats=1, batch=BATCH, **options):
    torch.set_num_threads(1)
    given, model = torch.load(folder / "given.pt"), network(width).eval()
    model.load_state_dict(torch.load(folder / f"{width}.pt"))
    work = globals()[side](model, loader(given, repeats, batch), given, **options)
    torch.manual_seed(0)
    # The processor's time, which other programs disturb less than the clock's.
    before, began = megabytes(), time.process_time()
    result = work()
    seconds, peak = time.process_time() - began, megabytes()
    np.savez(folder / "found.npz", result=result, seconds=seconds, peak=peak, added=peak - before)


if __name__ == "__main__":
    main(Path(sys.argv[1]), **json.loads(sys.argv[2]))
