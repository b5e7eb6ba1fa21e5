"""Time and memory at ten times the usual job: `python -m benchmarks.scaling`. Linux only."""

from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace
from multiprocessing import get_context

import numpy as np

import landscape as ls
from benchmarks.peers.timing import megabytes, timed

RULES = [rule(0.003) for rule in (ls.GD, ls.Momentum, ls.AdaGrad, ls.RMSProp, ls.Adam)]


def digits(times):
    data = ls.dataset("digits")
    rows = np.arange(1250 * times) % len(data.features)
    return replace(data, features=data.features[rows], targets=data.targets[rows])


def trained(data, epochs=1):
    return ls.train(ls.MLP((16,)), data, ls.Adam(0.01), batch_size=32, epochs=epochs)


def race(times):
    surface = ls.surface("himmelblau")
    return lambda: [run.outcome for run in ls.race(surface, (1, 1), 500 * times, RULES)]


def start_map(times):
    surface = ls.surface("himmelblau")
    return lambda: ls.start_map(surface, RULES[0], 500, round(128 * times**0.5))


def slice_points(times):
    run = trained(digits(1))
    return lambda: run.slice(round(51 * times**0.5))


def training(times):
    data = digits(times)
    return lambda: trained(data, 20)


def hessian(times):
    run = trained(digits(times))
    return lambda: ls.spectrum(run.loss_fn, run.params)


JOBS = {
    "Steps: a judged race of five, from 500": race,
    "Grid: a map, from 128² starts": start_map,
    "Grid: a slice, from 51² points": slice_points,
    "Rows: 20 epochs, from 1,250 digits": training,
    "Rows: the spectrum of that net": hessian,
}


def measure(job, times):
    before = megabytes()
    warm = timed(job(times))["warm"]
    return 1000 * warm, megabytes() - before


def main():
    print("| Ten times the | Usual | Tenfold | Ratio | MB added, usual | Tenfold |")
    print("|---" * 6 + "|")
    with ProcessPoolExecutor(1, get_context("spawn"), max_tasks_per_child=1) as fresh:
        for title, job in JOBS.items():
            (a, small), (b, large) = fresh.map(measure, [job, job], [1, 10])
            times = f"{a:,.1f} ms | {b:,.1f} ms | {b / a:.1f}x"
            print(f"| {title} | {times} | {small:.0f} | {large:.0f} |", flush=True)


if __name__ == "__main__":
    main()
