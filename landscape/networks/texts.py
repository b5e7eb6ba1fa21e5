"""What the text of a cell can stand for: a number, a missing value or a word.

A table repeats its texts, so each different one is read once, and Arrow reads them all together.
"""

from collections.abc import Collection, Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from landscape.runtime.settings import Floats

Mask = NDArray[np.bool_]
Places = NDArray[np.integer[Any]]

PERCENT = 1

# The patterns are matched against folded text, which is in lower case and has plain spaces.
_CURRENCY = (
    r"[a-z]{0,2}\p{Sc}|usd|eur|euros?|gbp|chf|cny|rmb|jpy|inr|krw|cad|aud|nzd|hkd|sgd|brl|mxn|sek"
    r"|nok|dkk|pln|czk|huf|rub|zar|s?fr\.?|kr\.?|rs\.?|zł|kč|руб\.?|元|円|원"
)
_UNIT = rf"(?:{_CURRENCY}|%)"
_DIGITS = {
    # The second way to group is India's: 12,34,567.
    ".": r"(\d+|[1-9]\d{0,2}(,\d\d)*([, ']\d{3})+)(\.\d*)?|\.\d+",
    ",": r"(\d+|[1-9]\d{0,2}([. ']\d{3})+)(,\d+)?|,\d+",
}
_REWRITES = {
    # Accountants write zero as “$ -”, and no cents as “12.-”.
    rf"^({_CURRENCY}) ?-$|^- ?({_CURRENCY})$": "0",
    rf"^([-+(]?) ?{_UNIT} ?| ?{_UNIT} ?([-)]?)$": r"\1\2",
    r"(\d)[.,]--?$": r"\1",
    r"^\( ?(.*?) ?\)$|^(.*)-$|^- (.*)$": r"-\1\2\3",
}
# It ends with the errors of formulas, such as #DIV/0!, in any language.
_GAP = r"|n/?a|n\.a\.?|<na>|nan|null|\\n|\?+|\.+|-+|#(n/[ad]|nv|na)|#\pL[\pL/0 ]*[!?]|err ?:\d+"
_GAP_AMONG_NUMBERS = (
    r"none|nil|missing|unknown|not available|n[./]?[cd]\.?|k\. ?a\.?|n\. ?v\.?|s/d|fehlt|unbekannt"
    r"|inconnu|manquant|无|缺失|未知|[:*/_]+"
)


@dataclass(frozen=True)
class Texts:
    """The different texts of a table. Each field has an entry for each."""

    written: Any
    """An Arrow array, without the spaces around each text."""
    folded: Any
    """The same with one spelling for texts that differ in case, spacing or typography."""
    keys: Places
    """Equal where the folded texts are, but for a full stop at the end."""
    numbers: dict[str, Floats]
    """For each decimal mark, the number that the text is with that mark, or NaN."""
    units: Places
    """A code for the currency or percent sign beside a number: 0 for none, or `PERCENT`."""
    is_number: Mask
    is_gap: Mask
    is_gap_among_numbers: Mask
    """Also true of words such as “unknown”, which among other words are a category."""

    @cached_property
    def is_word(self) -> Mask:
        return ~(self.is_number | self.is_gap_among_numbers)

    @cached_property
    def is_plus(self) -> Mask:
        return self.matching("[+]+")

    @cached_property
    def is_minus(self) -> Mask:
        return self.matching("-+")

    def matching(self, pattern: str) -> Mask:
        """Which texts match as a whole, once they are folded."""
        return _matches(self.folded, pattern)

    def spell(self, places: Any) -> list[str]:
        return self.written.take(np.asarray(places, int)).to_pylist()


def read_texts(written: Any, exact: Collection[str] = ()) -> Texts:
    """From a list or an Arrow array. No decimal mark changes the `exact` ones, from a workbook."""
    # Arrow's import is slow enough to be felt at every start.
    import pyarrow as pa
    import pyarrow.compute as pc

    written = pc.utf8_trim_whitespace(pa.array(written, pa.string()))
    # Most texts of a large table are bare digits, which need no folding and no rewriting.
    is_ornate = ~_matches(written, r"-?\d[\d.,]*")
    ornate = bare = _folded(written.filter(is_ornate))
    for pattern, replacement in _REWRITES.items():
        bare = pc.replace_substring_regex(bare, pattern, replacement)
    folded, bare = (pc.replace_with_mask(written, is_ornate, part) for part in (ornate, bare))

    signs = pc.utf8_trim(ornate, "0123456789 .,'+-()").dictionary_encode()
    codes = np.where(_matches(signs.dictionary, _CURRENCY), 2 + np.arange(len(signs.dictionary)), 0)
    units = np.zeros(len(written), int)
    units[is_ornate] = np.where(_matches(signs.dictionary, ".*%.*"), PERCENT, codes)[signs.indices]
    numbers = {mark: _numbers(bare, mark) / np.where(units == PERCENT, 100, 1) for mark in _DIGITS}
    is_exact = np.asarray(pc.is_in(written, pa.array(list(exact), pa.string())))
    numbers[","][is_exact] = numbers["."][is_exact]
    return Texts(
        written,
        folded,
        pc.utf8_rtrim(folded, ".。").dictionary_encode().indices.to_numpy(),
        numbers,
        units,
        ~(np.isnan(numbers["."]) & np.isnan(numbers[","])),
        _matches(folded, _GAP),
        _matches(folded, f"{_GAP}|{_GAP_AMONG_NUMBERS}"),
    )


def fold(texts: Iterable[str]) -> list[str]:
    return read_texts(list(texts)).folded.to_pylist()


def _folded(column: Any) -> Any:
    import pyarrow.compute as pc

    # Normalizing alone would turn 10² into 102.
    column = pc.replace_substring_regex(column, r"\p{No}", r"^\0")
    column = pc.utf8_lower(pc.utf8_normalize(column, "NFKC"))
    for pattern, replacement in {r"\s\s+|[\t\r\n]": " ", "[−–—‐]": "-", "’": "'"}.items():
        column = pc.replace_substring_regex(column, pattern, replacement)
    return column


def _matches(column: Any, pattern: str) -> Mask:
    import pyarrow.compute as pc

    return np.asarray(pc.match_substring_regex(column, f"^(?:{pattern})$"))


def _numbers(column: Any, mark: str) -> Floats:
    import pyarrow.compute as pc

    valid = _matches(column, rf"[-+]?({_DIGITS[mark]})(e[-+]?\d+)?")
    digits = column.filter(valid)
    for grouping in " '" + ".,".replace(mark, ""):
        digits = pc.replace_substring(digits, grouping, "")
    values = np.full(len(column), np.nan)
    values[valid] = pc.replace_substring(digits, mark, ".").cast("float64").to_numpy()
    return values
