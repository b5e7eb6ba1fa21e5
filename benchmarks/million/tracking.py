"""`ls.track` beside PyHessian, and memory by checkpoints: `python -m benchmarks.million.tracking`.

It needs `pip install --no-deps pyhessian==0.1`. Linux only.
"""

import json
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import torch

from benchmarks.million.model import CRITERION, network
from benchmarks.peers.timing import megabytes

ROWS, COUNT = 128, 20
ACCURACY = 1e-4
"""Of the top eigenvalue. The traces are to have equal standard errors."""


def data():
    from landscape import dataset

    digits = dataset("digits")
    images = torch.tensor(digits.features[:ROWS] / 16, dtype=torch.float32).reshape(-1, 1, 8, 8)
    return torch.nn.functional.interpolate(images, 16), torch.tensor(digits.targets[:ROWS])


def train(folder):
    torch.manual_seed(0)
    model, (x, y) = network(), data()
    optimizer = torch.optim.SGD(model.parameters(), 0.002, momentum=0.9)
    for step in range(10 * COUNT):
        optimizer.zero_grad()
        CRITERION(model(x), y).backward()
        optimizer.step()
        torch.save(model.state_dict(), folder / f"{step}.pt")


def files(folder, count=COUNT):
    return [folder / f"{step}.pt" for step in range(0, 10 * COUNT, 10 * COUNT // count)]


def ours(folder, **options):
    from landscape import from_torch, track

    batch, began = data(), time.process_time()
    [run] = track(from_torch(network(), CRITERION, [batch])[0], files(folder), **options).values()
    return time.process_time() - began, run.highest, run.trace_error / run.trace


def theirs(folder, tolerance, errors):
    """PyHessian gets as many probes as it needs for our standard error, up to its usual 100."""
    from pyhessian import hessian

    model, batch, began, rows = network(), data(), time.process_time(), []
    for file, wanted in zip(files(folder), errors, strict=True):
        model.load_state_dict(torch.load(file))
        found = hessian(model, CRITERION, data=batch, cuda=False)
        [top], probes = found.eigenvalues(1000, tolerance)[0], found.trace(5, 0)
        while (error := np.std(probes, ddof=1) / np.mean(probes) / len(probes) ** 0.5) > wanted:
            if len(probes) >= 100:
                break
            probes += found.trace(5, 0)
        rows.append((top, error))
    return time.process_time() - began, *np.transpose(rows)


def memory(folder, count):
    from landscape import from_torch, loss_slice, track

    x, y = data()
    loss_fn, _ = from_torch(network(), CRITERION, [(x[:4], y[:4])])
    path = files(folder, count)
    loss_slice(loss_fn, path[-1], 3, directions="pca", path=path)
    sliced = megabytes()
    track(loss_fn, path, tolerance=0.5, probes=2)
    print(
        f"{count} checkpoints: a peak of {sliced:.0f} MB after PCA, {megabytes():.0f} after track"
    )


def main(folder):
    train(folder)
    torch.set_num_threads(1)
    exact = ours(folder, tolerance=1e-6, probes=2)[1]
    seconds, top, errors = ours(folder, tolerance=0.1)
    told = "{}: {:.1f} s, eigenvalues within {:.0e}, traces' median standard error {:.1%}".format
    print(told("Ours", seconds, np.abs(top / exact - 1).max(), np.median(errors)), flush=True)
    other, top, spread = theirs(folder, ACCURACY, errors)
    print(told("PyHessian", other, np.abs(top / exact - 1).max(), np.median(spread)))
    print(f"Ratio {other / seconds:.2f}x", flush=True)
    for count in COUNT, 10 * COUNT:
        subprocess.run([sys.executable, "-m", __spec__.name, json.dumps([str(folder), count])])


if __name__ == "__main__":
    if len(sys.argv) > 1:
        name, count = json.loads(sys.argv[1])
        torch.set_num_threads(1)
        memory(Path(name), count)
    else:
        with tempfile.TemporaryDirectory() as name:
            main(Path(name))
