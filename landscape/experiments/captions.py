"""What may be said of the lines and bands that are drawn for several seeds.

Values are by seed, or by [seed, checkpoint] for a whole curve, and NaN stands for a run that
diverged. A figure is a band's range unless its sentence calls it a median. A verdict on a curve is
about its end unless it says "never".
"""

from collections.abc import Callable, Mapping

import numpy as np

from landscape.figures.bands import band_of
from landscape.runtime.arrays import Floats
from landscape.text.messages import tr
from landscape.text.numbers import number, percent

NOISE, GAP = 0.01, 0.03
"""A gap in accuracy below the first is never called one. From the second on it is a wide one."""
WORKS, FAILS, STUCK = 0.8, 0.5, 0.2
"""On the digits, a run has trained from the first accuracy on, and failed below the second. Up to
the third it is hardly better than guessing."""
FALL = 0.1
"""A band whose top ends this far below its peak has the peak named too."""


def final(values: Floats) -> Floats:
    """Returns each seed's last value."""
    return values.reshape(len(values), -1)[:, -1]


def told(values: Floats, write: Callable[[float], str] = percent) -> str:
    """Writes the range of the values, such as "97–98%", and mentions any seeds that diverged."""
    sound = np.sort(values[~np.isnan(values)])
    if not len(sound):
        return tr("diverged")
    low, high = write(sound[0]), write(sound[-1])
    text = low if low == high else f"{low.removesuffix('%')}–{high}"
    if low != high and ("−" in low or "×" in low + high):
        text = tr("{low} to {high}", low=low, high=high)
    lost = values.size - len(sound)
    return tr("{what} ({count} diverged)", what=text, count=lost) if lost else text


def roughly(values: Floats) -> str:
    return told(values, lambda value: number(value, 2))


def gets(values: Floats) -> str:
    """Writes "gets 97%" or "diverges", for accuracies that are drawn as one point of a band."""
    return (
        tr("diverges") if np.isnan(values).all() else tr("gets {accuracy}", accuracy=told(values))
    )


def ends(curve: Floats) -> str:
    """Writes how a curve of accuracy ends, and mentions its peak if it has fallen since."""
    if np.isnan(final(curve)).all():
        return tr("diverges")
    top, text = band_of(curve).high, tr("ends at {accuracy}", accuracy=told(final(curve)))
    return (
        tr("{ends} after a peak of {peak}", ends=text, peak=percent(top.max()))
        if top.max() - top[-1] >= FALL
        else text
    )


def works(accuracies: Floats) -> bool:
    return bool((final(accuracies) >= WORKS).all())


def fails(accuracies: Floats) -> bool:
    return not (final(accuracies) >= FAILS).any()


def never_learns(curve: Floats) -> bool:
    """Tells whether every seed is stuck at every checkpoint. One that diverged is not stuck."""
    return bool((curve <= STUCK).all())


def above(first: Floats, second: Floats) -> bool:
    """Tells whether the first band ends wholly above the second, and no seed diverged."""
    return bool(final(first).min() > final(second).max())


def lead(first: Floats, second: Floats) -> float:
    """Returns how far the first line ends above the second. A line that is missing counts as 0."""
    one, other = (np.nan_to_num(band_of(final(own)).middle) for own in (first, second))
    return float(one - other)


def beats(first: Floats, second: Floats, by: float = NOISE) -> bool:
    """Tells whether the first is ahead on every seed, and by enough to be seen.

    If their bands overlap, the two lines must be widely apart.
    """
    one, other = np.nan_to_num(final(first)), np.nan_to_num(final(second))
    least = by if above(one, other) else max(by, GAP)
    return bool((one > other).all()) and lead(first, second) >= least


def close(first: Floats, second: Floats) -> bool:
    """Tells whether the lines end less than a wide gap apart, and no seed diverged."""
    return not np.isnan([final(first), final(second)]).any() and abs(lead(first, second)) < GAP


def either(first: Floats, second: Floats, ahead: str, behind: str, level: str = "") -> str:
    """Returns the words for whichever is ahead, or else for why neither is."""
    if not (np.array([final(first), final(second)]) > STUCK).any():
        return tr("Neither ends above {accuracy}.", accuracy=percent(STUCK))
    if beats(first, second):
        return ahead
    if beats(second, first):
        return behind
    if close(first, second):
        return level or tr("Neither is clearly ahead.")
    if np.isnan([final(first), final(second)]).any():
        return tr("The seeds that diverged leave it open.")
    return tr("Neither is ahead on every seed.")


def ranked(accuracies: Mapping[str, Floats]) -> list[str]:
    """Returns the names, from the line that ends highest down to any that is missing."""
    return sorted(accuracies, key=lambda name: lead(np.zeros(1), accuracies[name]))


def best_place(accuracies: Floats) -> int:
    """Returns the place with the highest median, among those where the fewest seeds diverged.

    The accuracies are indexed [seed, place].
    """
    lost = np.isnan(accuracies).sum(axis=0)
    return int(np.where(lost == lost.min(), np.nan_to_num(band_of(accuracies).middle), -1).argmax())
