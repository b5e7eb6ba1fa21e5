"""A PyTorch model of a million parameters, beside the peers: `python -m benchmarks.million`.

It needs `pip install --no-deps pyhessian==0.1 loss-landscapes==3.0.6`. Linux only.
"""

import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import torch
from scipy.sparse.linalg import LinearOperator, eigsh
from sklearn.datasets import load_digits
from torch.nn.utils import parameters_to_vector

from benchmarks.million.model import CRITERION, ROWS, SIDE, STEPS, loader, network

ACCURACY = 1e-4
"""The relative error that each eigenvalue, and each loss of a slice, may have."""
TOLERANCES = {"our_top": (1e-1, 1e-2, 1e-3), "their_top": (1e-3, 1e-4, 1e-5, 1e-6, 1e-7)}
"""They mean different things, so each side gets the loosest that is accurate enough."""
WIDE = 4096


def prepare(folder):
    """Trains the models, and returns the usual one's five highest eigenvalues."""
    torch.manual_seed(0)
    digits = load_digits()
    images = torch.tensor(digits.images[:ROWS, None] / 16, dtype=torch.float32)
    given = {
        "x": torch.nn.functional.interpolate(images, 16),
        "y": torch.tensor(digits.target[:ROWS]),
    }
    for width in WIDE, 1024:
        model = network(width)
        optimizer = torch.optim.SGD(model.parameters(), 0.02, momentum=0.9)
        for x, y in loader(given, repeats=10):
            optimizer.zero_grad()
            CRITERION(model(x), y).backward()
            optimizer.step()
        torch.save(model.state_dict(), folder / f"{width}.pt")
    given["directions"] = [
        {name: torch.randn_like(own) * own.detach().std() for name, own in model.named_parameters()}
        for _ in range(2)
    ]
    torch.save(given, folder / "given.pt")
    return reference(model.eval(), given)


def reference(model, given):
    """By ARPACK, with neither side's code."""
    parameters = list(model.parameters())
    loss = CRITERION(model(given["x"]), given["y"])
    gradient = torch.cat(
        [g.flatten() for g in torch.autograd.grad(loss, parameters, create_graph=True)]
    )

    def times(vector):
        along = torch.tensor(vector, dtype=torch.float32)
        found = torch.autograd.grad(gradient, parameters, along, retain_graph=True)
        return parameters_to_vector(part.contiguous() for part in found).double().numpy()

    operator = LinearOperator((len(gradient),) * 2, times, dtype=float)
    return np.sort(eigsh(operator, 5, which="LA", tol=1e-6, return_eigenvectors=False))[::-1]


def measure(folder, side, **request):
    core = str(max(os.sched_getaffinity(0)))
    python = [sys.executable, "-W", "ignore", "-m", "benchmarks.million.sides"]
    command = ["taskset", "-c", core, *python, folder, json.dumps({"side": side, **request})]
    subprocess.run(command, check=True, env=os.environ | {"JAX_PLATFORMS": "cpu"})
    return dict(np.load(folder / "found.npz"))


def error(found, exact):
    return np.abs(found["result"] / exact - 1).max()


def told(found):
    return f"{found['seconds']:.1f} | {found['peak']:,.0f} ({found['added']:,.0f})"


def report(title, peer, ours, theirs, errors):
    ratio, gaps = theirs["seconds"] / ours["seconds"], ", ".join(f"{e:.0e}" for e in errors)
    print(
        f"| {title} | {told(ours)} | {peer} | {told(theirs)} | {ratio:.2f}x | {gaps} |", flush=True
    )
    if not max(errors) <= ACCURACY:
        raise SystemExit(f"an error is more than {ACCURACY:g}")


def loosest(folder, side, exact, **request):
    for tolerance in TOLERANCES[side]:
        found = measure(folder, side, k=len(exact), tolerance=tolerance, **request)
        if error(found, exact) <= ACCURACY:
            break
    return found, f"{tolerance:.0e}"


def compare_top(folder, title, exact, **request):
    (ours, own), (theirs, other) = (loosest(folder, side, exact, **request) for side in TOLERANCES)
    errors = error(ours, exact), error(theirs, exact)
    report(f"{title} ({own})", f"PyHessian ({other})", ours, theirs, errors)


def main(folder):
    exact = prepare(folder)
    print("| Work | Ours, s | MB (added) | Peer | Theirs, s | MB (added) | Ratio | Errors |")
    print("|---" * 8 + "|")
    compare_top(folder, "Top eigenvalue", exact[:1])
    compare_top(folder, "The same, as one batch", exact[:1], batch=ROWS)
    compare_top(folder, "Top five", exact)
    both = measure(folder, "our_density"), measure(folder, "their_density")
    report(f"Density, {STEPS} steps", "PyHessian", *both, [error(one, exact[0]) for one in both])
    ours, theirs = measure(folder, "our_slice"), measure(folder, "their_slice")
    report(f"{SIDE}×{SIDE} slice", "loss-landscapes", ours, theirs, [error(ours, theirs["result"])])
    for title, request in (
        ("Top eigenvalue, default tolerance", {}),
        ("Four times the rows", {"repeats": 4}),
        ("Four times the parameters", {"width": WIDE}),
    ):
        print(f"| {title} | {told(measure(folder, 'our_top', k=1, **request))} |", flush=True)


with tempfile.TemporaryDirectory() as name:
    main(Path(name))
