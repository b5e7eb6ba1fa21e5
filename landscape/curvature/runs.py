"""A user's runs of training: lists of checkpoints, or folders of their files, each with a name."""

import os
import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from landscape.runtime.arrays import Floats
from landscape.text.errors import InputError

Checkpoints = Iterable[Any] | str | os.PathLike[str]
Runs = Checkpoints | Mapping[str, Checkpoints]
Clock = Mapping[str, float]
"""What a checkpoint says of its own time, by the keys of `UNITS`."""

UNITS = {"step": "step", "global_step": "step", "iteration": "step", "epoch": "epoch"}
ENDINGS = ".pt", ".pth", ".ckpt", ".bin", ".tar"
_DIGITS = re.compile(r"(\d+)")


def named(what: str, runs: Runs) -> dict[str, list[Any]]:
    """Lists each run's checkpoints, and loads none. A lone run's name is empty."""
    if not isinstance(runs, Mapping):
        return {"": found} if (found := _listed(what, runs)) else {}
    every = {str(name): _listed(f"{what}[{name!r}]", one) for name, one in runs.items()}
    for name in (name for name, found in every.items() if not found):
        raise InputError(f"{what}[{name!r}] has no checkpoints")
    return every


def _listed(what: str, given: object) -> list[Any]:
    if isinstance(given, str | os.PathLike):
        return _in_order(_in_folder(Path(given)))
    if isinstance(given, Mapping) or not isinstance(given, Iterable):
        raise InputError(f"{what} must be a list of checkpoints or a folder, not {given!r:.40}")
    items = list(given)
    files = all(isinstance(item, str | os.PathLike) for item in items)
    return _in_order([*map(Path, items)]) if files else items


def _in_folder(folder: Path) -> list[Path]:
    """Takes the largest set of names that differ only in numbers, and so leaves out best.pt."""
    if not folder.is_dir():
        raise InputError(f"{folder} is not a folder; for files, give a list of their paths")
    files = [one for one in folder.iterdir() if one.suffix in ENDINGS and _DIGITS.search(one.name)]
    kinds = Counter(_DIGITS.sub("*", one.name) for one in files).most_common(2)
    if not kinds:
        raise InputError(f"{folder} holds no numbered checkpoints, such as epoch-1.pt")
    if len(kinds) == 2 and kinds[1][1] > 1:
        raise InputError(
            f"{folder} holds both {kinds[0][0]} and {kinds[1][0]}; list one run's files"
        )
    return [one for one in files if _DIGITS.sub("*", one.name) == kinds[0][0]]


def _in_order(files: list[Path]) -> list[Path]:
    """Sorts names that differ only in numbers, since `glob` and `sorted` put 10 before 2."""
    if len({_DIGITS.sub("*", str(one)) for one in files}) != 1:
        return files
    return sorted(files, key=lambda one: [*map(int, _DIGITS.findall(str(one)))])


def timed(clocks: Sequence[Sequence[Clock]]) -> tuple[str, list[Floats]]:
    """Returns the unit that all the runs' checkpoints state, and each run's times in it."""
    for key, unit in UNITS.items():
        times = [np.array([clock.get(key, np.nan) for clock in run], float) for run in clocks]
        if all(np.isfinite(one).all() and (np.diff(one) > 0).all() for one in times):
            return unit, times
    return "checkpoint", [np.arange(len(run), dtype=float) for run in clocks]
