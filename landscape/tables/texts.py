"""Reads the text of a cell as a number, a missing value or a word.

A table repeats its texts, so each different one is read once, and Arrow reads them all together.
"""

from collections.abc import Collection
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from landscape.runtime.arrays import Floats

Mask = NDArray[np.bool_]
IntArray = NDArray[np.integer[Any]]

PERCENT = 1
LARGEST = 1e100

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


class Texts(NamedTuple):
    """Describes the different texts of a table. Each field has an entry for each text."""

    written: Any
    folded: Any
    """Has one spelling for texts that differ only in case, spacing or typography."""
    keys: IntArray
    """Two keys are equal where the folded texts are, but for a full stop at the end."""
    numbers: dict[str, Floats]
    """Gives, for each decimal mark, the number that the text is with that mark, or NaN."""
    units: IntArray
    """Gives a code for the currency beside a number, `PERCENT`, or 0 for neither."""
    is_number: Mask
    is_word: Mask
    is_gap: Mask
    """A text such as “unknown” is none of the three: it is a gap only among numbers."""

    def matching(self, pattern: str) -> Mask:
        """Tells which texts match as a whole, once they are folded."""
        return _matches(self.folded, pattern)

    def spell(self, indices: Any) -> list[str]:
        return self.written.take(np.asarray(indices, int)).to_pylist()


def read_texts(written: Any, exact: Collection[str] = ()) -> Texts:
    """Reads a list or an Arrow array. No decimal mark changes the `exact` numbers of a workbook."""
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
    keys = pc.utf8_rtrim(folded, ".。").dictionary_encode().indices.to_numpy()
    is_number = ~(np.isnan(numbers["."]) & np.isnan(numbers[","]))
    is_word = ~(is_number | _matches(folded, f"{_GAP}|{_GAP_AMONG_NUMBERS}"))
    return Texts(written, folded, keys, numbers, units, is_number, is_word, _matches(folded, _GAP))


def _folded(column: Any) -> Any:
    # Normalizing alone would turn 10² into 102.
    column = pc.replace_substring_regex(column, r"\p{No}", r"^\0")
    column = pc.utf8_lower(pc.utf8_normalize(column, "NFKC"))
    for pattern, replacement in {r"\s\s+|[\t\r\n]": " ", "[−–—‐]": "-", "’": "'"}.items():
        column = pc.replace_substring_regex(column, pattern, replacement)
    return column


def _matches(column: Any, pattern: str) -> Mask:
    return np.asarray(pc.match_substring_regex(column, f"^(?:{pattern})$"))


def _numbers(column: Any, mark: str) -> Floats:
    valid = _matches(column, rf"[-+]?({_DIGITS[mark]})(e[-+]?\d+)?")
    digits = column.filter(valid)
    for grouping in " '" + ".,".replace(mark, ""):
        digits = pc.replace_substring(digits, grouping, "")
    values = np.full(len(column), np.nan)
    values[valid] = pc.replace_substring(digits, mark, ".").cast("float64").to_numpy()
    # A number beyond the limit is refused later, and must not overflow until then.
    return values.clip(-2 * LARGEST, 2 * LARGEST)
