"""`ls.track`: the curvature at each checkpoint of a user's runs, and their stability limits."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from math import nan
from typing import Any

import numpy as np

from landscape.curvature import runs as user_runs
from landscape.curvature.krylov import Krylov
from landscape.curvature.lanczos import RESIDUAL, highest_of
from landscape.curvature.losses import objective_of
from landscape.curvature.objective import Objective, Precision, PyTree
from landscape.curvature.stability import DividedHessian, NoLimitError
from landscape.runtime import progress
from landscape.runtime.arrays import Floats
from landscape.runtime.checks import checked_integer
from landscape.runtime.progress_bar import progress_bar
from landscape.runtime.seeds import seeded
from landscape.text.errors import InputError
from landscape.text.messages import joined, tr

MEASURES = "loss", "gradient_norm", "highest", "trace", "trace_error", "sharpness", "limit"
PROBES_AT_ONCE = 5
"""They share a pass over the data."""


@dataclass(frozen=True, eq=False)
class TrackedRun:
    """One value for each checkpoint. All are NaN at one whose loss is not finite."""

    name: str
    steps: Floats
    loss: Floats
    gradient_norm: Floats
    highest: Floats
    trace: Floats
    trace_error: Floats
    """The standard error of `trace`."""
    sharpness: Floats
    """What `limit` bounds: `highest`, or λ max of P⁻¹H for a rule that divides its steps by P."""
    limit: Floats
    note: str
    """Why there is no limit, or no value, where there is none."""


@dataclass(frozen=True, eq=False)
class Tracked(Mapping[str, TrackedRun]):
    """The runs by name. A lone run's name is empty."""

    runs: Sequence[TrackedRun]
    unit: str
    """What `steps` counts: "step", "epoch" or "checkpoint"."""
    precision: Precision
    note: str

    def __getitem__(self, name: str) -> TrackedRun:
        return {run.name: run for run in self.runs}[name]

    def __iter__(self) -> Iterator[str]:
        return (run.name for run in self.runs)

    def __len__(self) -> int:
        return len(self.runs)

    def rows(self) -> list[dict[str, Any]]:
        """Returns a dict of plain numbers for each checkpoint of each run."""
        return [
            {"run": run.name, "step": int(step) if step.is_integer() else step}
            | {name: float(getattr(run, name)[i]) for name in MEASURES}
            for run in self.runs
            for i, step in enumerate(run.steps.tolist())
        ]


def track(
    loss_fn: Callable[[PyTree], Any],
    runs: user_runs.Runs,
    *,
    tolerance: float = 1e-5,
    probes: int = 10,
    seed: int = 0,
    precision: Precision | None = None,
) -> Tracked:
    """Measures each checkpoint of one run, or of a dict of runs, loading one at a time.

    `tolerance` is that of `extremes`, and `probes` counts the random vectors for the trace.
    """
    options = RESIDUAL.check("tolerance", tolerance), checked_integer("probes", probes, 2, 10_000)
    if not (every := user_runs.named("runs", runs)):
        raise InputError("runs holds no checkpoints")
    total, done, doing = sum(map(len, every.values())), 0, tr("Following the eigenvalues")
    with progress_bar():
        first = objective_of(loss_fn, next(iter(every.values()))[0], precision)
        # A bad file is named now, and not after an hour's work.
        unit, times = first.times_of("runs", every)
        for checkpoints in every.values():
            first.refuse_shared(checkpoints)
        followers = [_Follower(*options, seeded(seed)) for _ in every]
        for follower, checkpoints in zip(followers, every.values(), strict=True):
            for checkpoint in checkpoints:
                with progress.part(doing, done, total):
                    follower.measure(first.at_tree("runs", checkpoint, finite=False), checkpoint)
                done += 1
    found = [
        TrackedRun(name, steps, *np.transpose(one.rows), one.note)  # type: ignore[call-arg]
        for name, steps, one in zip(every, times, followers, strict=True)
    ]
    notes = dict.fromkeys([first.note, *(note for one in followers for note in one.notes)])
    return Tracked(found, unit, first.precision, max(notes, key=len))


class _Follower:
    """Measures one run's checkpoints in turn, and starts each search from the last one's vector."""

    def __init__(self, tolerance: float, probes: int, random: np.random.Generator) -> None:
        self.tolerance, self.probes, self.random = tolerance, probes, random
        self.rows: list[tuple[float, ...]] = []
        self.remarks: dict[str, None] = {}
        self.notes: list[str] = []
        self._reasons: dict[str, None] = {}
        self._vectors: dict[str, Floats] = {}
        self._exact = False

    @property
    def note(self) -> str:
        some = any(np.isfinite(row[-1]) for row in self.rows)
        reasons = (
            tr("There is no limit where {reason}.", reason=reason)
            if some
            else tr("There is no limit, since {reason}.", reason=reason)
            for reason in self._reasons
        )
        return joined(*reasons, *self.remarks)

    def measure(self, objective: Objective, checkpoint: object) -> None:
        loss, gradient = objective.value_and_gradient()
        if not (np.isfinite(loss) and np.isfinite(gradient).all()):
            self.remarks[tr("The loss is not finite at some checkpoints.")] = None
            return self.rows.append((nan,) * len(MEASURES))
        try:
            stability = objective.stability(checkpoint)
        except NoLimitError as error:
            stability = None
            self._reasons[error.args[0]] = None
        # The check takes as long as a measurement, so it stops once autograd has passed it.
        if not self._exact:
            checked = objective.with_checked_derivatives()
            self._exact, objective = type(checked) is type(objective), checked
            self.notes.append(checked.note)
        divided = stability and stability.divisor is not None
        with progress.part("", 0, 2 + bool(divided)):
            krylov, highest = self._highest("plain", objective)
        with progress.part("", 1, 2 + bool(divided)):
            trace = self._trace(objective, krylov)
        del krylov
        sharpness = highest if stability else nan
        if stability and stability.divisor is not None:
            with progress.part("", 2, 3):
                hessian = DividedHessian(objective, stability.divisor, stability.decay)
                sharpness = self._highest("divided", hessian)[1]
        limit, slope = stability.limit if stability else nan, np.linalg.norm(gradient.astype(float))
        return self.rows.append((loss, float(slope), highest, *trace, sharpness, limit))

    def _highest(self, kind: str, hessian: Objective | DividedHessian) -> tuple[Krylov, float]:
        start = self.random.standard_normal(hessian.size)
        # Half of the start stays random, so a new top eigenvalue shows as it would in a new search.
        start = start / np.linalg.norm(start) + self._vectors.get(kind, 0) * (hessian.size > 1)
        krylov, converged = highest_of(hessian, start, self.tolerance)
        if not converged:
            self.remarks[tr("Some eigenvalues have not converged, and may be too low.")] = None
        values, mixes = krylov.ritz()
        [self._vectors[kind]] = krylov.combine(mixes[:, -1:])
        return krylov, float(values[-1])

    def _trace(self, objective: Objective, krylov: Krylov) -> tuple[float, float]:
        """Takes the trace exactly within the search's basis, and by Hutchinson's method outside it.

        The basis holds the largest eigenvalues, which would cause most of the variance.
        """
        basis, inside = krylov.basis[: krylov.size], float(krylov.ritz()[0].sum())
        if krylov.size == objective.size:
            return inside, 0
        estimates: list[float] = []
        for first in progress.counted("", range(0, self.probes, PROBES_AT_ONCE)):
            shape = min(PROBES_AT_ONCE, self.probes - first), objective.size
            probes = (2 * self.random.integers(2, size=shape, dtype=np.int8) - 1).astype(
                basis.dtype
            )
            probes -= (probes @ basis.T) @ basis
            estimates += [*np.einsum("ij,ij->i", probes, objective.hessian_times(probes))]
        return inside + np.mean(estimates), np.std(estimates, ddof=1) / np.sqrt(self.probes)
