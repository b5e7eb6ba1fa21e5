"""Reads an experiment's page as a visitor does: its headline, and the curves that are drawn.

Nothing here uses the code that writes the headlines, or the values behind the picture.
"""

import re
from typing import NamedTuple

import numpy as np

NUMBER = r"(?:∞|−?\d+(?:,\d{3})*(?:\.\d+)?(?:×10[⁻⁰¹²³⁴⁵⁶⁷⁸⁹]+)?)"
RANGE = rf"(?:{NUMBER}(?:(?:–| to ){NUMBER})?%?(?: \(\d+ diverged\))?|diverged)"
PLACEHOLDERS = {
    "{n}": f"({NUMBER}%?)",
    "{range}": f"({RANGE})",
    "{gets}": f"(diverges|gets {RANGE})",
    "{ends}": f"(diverges|ends at {RANGE}(?: after a peak of {NUMBER}%)?)",
    "{words}": r"((?:[^.]|\.\d)+?)",
}
PLAIN_DIGITS = str.maketrans("−⁻⁰¹²³⁴⁵⁶⁷⁸⁹", "--0123456789", ",%")


class Headline:
    """Each phrase is struck out as it is checked, so that none can go unchecked."""

    def __init__(self, text):
        self.rest = text

    def may_say(self, phrase):
        """What stands at the phrase's placeholders; True if it has none; None if it is not said."""
        pattern = re.escape(phrase)
        for placeholder, part in PLACEHOLDERS.items():
            pattern = pattern.replace(re.escape(placeholder), part)
        if not (found := re.search(pattern, self.rest)):
            return None
        self.rest = f"{self.rest[: found.start()]}|{self.rest[found.end() :]}"
        return found[1] if len(found.groups()) == 1 else found.groups() or True

    def says(self, phrase):
        found = self.may_say(phrase)
        assert found, f"{phrase!r} is not in {self.rest!r}"
        return found

    def claims(self, phrase, only_if, surely_if=False):
        """The phrase needs the first condition, and may not be left out under the second."""
        said = bool(self.may_say(phrase))
        assert only_if if said else not surely_if, f"{phrase!r} is {'false' if said else 'missing'}"
        return said

    def finish(self):
        assert not re.sub(r"\band\b|[|.,: ]", "", self.rest), f"not checked: {self.rest!r}"


def value(text):
    plain = text.translate(PLAIN_DIGITS).replace("×10", "e").replace("∞", "inf")
    return float(plain) / (100 if text.endswith("%") else 1)


def is_rounded(text, true):
    """To a whole percent, or else to two digits or more."""
    allowed = 0.00501 if text.endswith("%") else 0.0501 * abs(true) + 1e-12
    assert value(text) == true or abs(value(text) - true) <= allowed, f"{text} stands for {true}"


def is_range(text, low, high, lost=None):
    if np.isnan(low):
        assert text in ("diverged", "diverges"), f"{text} stands where nothing is drawn"
        return
    figures, _, count = text.partition(" (")
    ends = re.findall(NUMBER, figures)
    assert ends, f"{text} stands for {low} to {high}"
    for end, true in ((ends[0], low), (ends[-1], high)):
        is_rounded(end + "%" * ("%" in figures), true)
    assert lost is None or int(count[:1] or 0) == lost, f"{text}, but {lost} diverged"


def spans(text, values):
    is_range(text, np.min(values), np.max(values))


class Curve(NamedTuple):
    x: np.ndarray
    low: np.ndarray
    line: np.ndarray
    high: np.ndarray
    lost: int
    """The diverged seeds that its key counts."""
    crossed: np.ndarray
    """The places at which a cross marks a diverged seed."""

    def at(self, place):
        """The same curve, cut off after that place."""
        [[i]] = np.nonzero(np.isclose(self.x, place))
        return Curve(*(part[: i + 1] for part in self[:4]), self.lost, self.crossed)

    @property
    def whole(self):
        """No seed has diverged at its end."""
        return not (self.lost or self.x[-1] in self.crossed or np.isnan(self.line[-1]))

    @property
    def trains(self):
        return self.whole and self.low[-1] >= 0.8

    @property
    def fails(self):
        return not self.high[-1] >= 0.5

    def over(self, other):
        """How far its line ends above the other's. A missing line is at 0."""
        return np.nan_to_num(self.line[-1]) - np.nan_to_num(other.line[-1])

    def clear_of(self, other):
        return self.whole and not self.low[-1] <= other.high[-1]

    def may_lead(self, other, by=0.01):
        """The least that the picture must show for it to be called ahead."""
        return self.whole and self.over(other) >= (by if self.clear_of(other) else 0.03) - 1e-9

    def must_lead(self, other, by=0.01):
        return self.clear_of(other) and self.over(other) > by + 1e-9

    def ends_in(self, text):
        is_range(text.removeprefix("gets "), self.low[-1], self.high[-1])
        assert ("diverge" in text) != self.whole, f"{text}: the picture disagrees on divergence"

    def goes(self, text):
        """Its end, and its peak if the band has fallen far from it."""
        end, _, peak = text.removeprefix("ends at ").partition(" after a peak of ")
        is_range(end, self.low[-1], self.high[-1], self.lost)
        if peak:
            is_rounded(peak, self.high.max())
        assert peak or not self.high.max() > self.high[-1] + 0.101, f"{text} hides a peak"


def panel(found, title):
    [one] = [p for p in (*found.main, *found.side) if p.title.startswith(title)]
    return one


def curves(found, title):
    """Each band with its line, by its name in the key, or else by its place in the panel."""
    marks, drawn = panel(found, title).series, {}
    for band, line in ((m, marks[i + 1]) for i, m in enumerate(marks) if m.kind == "band"):
        name, count = re.fullmatch(r"(.*?)(?: \((\d|all) diverged\))?", line.look.label).groups("")
        lost = int(count) if count.isdigit() else 0
        crossed = [m.x for m in marks if m.kind == "crosses" and m.look == band.look]
        drawn[name or len(drawn)] = Curve(
            band.x, band.base, line.y, band.y, lost, np.concatenate([[], *crossed])
        )
    return drawn


def facts(found):
    return {fact.label: fact.value for fact in found.facts}
