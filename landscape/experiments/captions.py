"""What may be said of results over seeds. NaN stands for a run that diverged."""

from collections.abc import Callable

import numpy as np

from landscape.settings import Floats
from landscape.words import number, percent

NOISE = 0.01
"""A gap in accuracy below this is not called one."""
WORKS, FAILS = 0.8, 0.5
"""The accuracies on the digits from which a run has trained, and below which it has failed."""


def told(values: Floats, write: Callable[[float], str] = percent) -> str:
    """The range, such as "97–98%", with any seeds that diverged."""
    sound = np.sort(values[~np.isnan(values)])
    if not len(sound):
        return "diverged"
    low, high = write(sound[0]), write(sound[-1])
    dash = " to " if "−" in low or "×" in low + high else "–"
    text = low if low == high else low.removesuffix("%") + dash + high
    lost = values.size - len(sound)
    return f"{text} ({lost} diverged)" if lost else text


def roughly(values: Floats) -> str:
    return told(values, lambda value: number(value, 2))


def gets(values: Floats) -> str:
    return "diverges" if np.isnan(values).all() else f"gets {told(values)}"


def typical(accuracies: Floats) -> Floats:
    """The median over seeds, with a diverged run as the worst."""
    return np.median(np.nan_to_num(accuracies), axis=0)


def beats(first: Floats, second: Floats, by: float = NOISE) -> bool:
    """Ahead on every seed, and typically by more than noise."""
    gaps = np.nan_to_num(first) - np.nan_to_num(second)
    return bool((gaps > 0).all() and np.median(gaps) >= by)


def works(accuracies: Floats) -> bool:
    return bool((accuracies >= WORKS).all())


def fails(accuracies: Floats) -> bool:
    return not (accuracies >= FAILS).any()


def either(first: Floats, second: Floats, ahead: str, behind: str, level: str = "") -> str:
    """The words for whichever is ahead, if one is."""
    if beats(first, second):
        return ahead
    return behind if beats(second, first) else level or "Neither is clearly ahead."


def listed(names: list[str]) -> str:
    return " and ".join(filter(None, [", ".join(names[:-1]), *names[-1:]]))
