"""Text as data: an English string that remembers its template and values, for translation.

Joining, slicing or formatting a message gives a plain string, which stays English. To put one
message inside another, pass it as a value.
"""

import re
from collections.abc import Callable, Iterable, Mapping

PLACEHOLDER = re.compile(r"\{(\w+)([!:][^}]*)?\}")
CHINESE = "[\u2e80-\u9fff\uff00-\uffef]"
_WITH_SPACES = re.compile(f"((?<={CHINESE}) )?{PLACEHOLDER.pattern}( (?={CHINESE}))?")
CASES: dict[str, Callable[[str], str]] = {":upper": str.upper, ":lower": str.lower}
"""Formats that change the case of a value's first letter."""


class Message(str):
    key: str
    """Its entry in a catalogue: the English template, after any context and a U+0004."""
    values: Mapping[str, str]
    """Already written out. Some may be messages themselves."""
    amount: int | None
    """What chooses among the plural forms, if it has any."""


def fill(template: str, values: Mapping[str, str]) -> str:
    """Puts the values into a template's placeholders.

    Chinese puts a space beside a number or a Latin name, but not beside more Chinese.
    """

    def value(found: re.Match[str]) -> str:
        before, name, form, after = found.groups("")
        if (text := values.get(name)) is None:
            return found[0]
        before = "" if re.match(CHINESE, text[:1]) else before
        after = "" if re.match(CHINESE, text[-1:]) else after
        return before + CASES.get(form, str)(text[:1]) + text[1:] + after

    return _WITH_SPACES.sub(value, template)


def _message(key: str, template: str, amount: int | None, given: Mapping[str, object]) -> Message:
    values = {}
    for name, form in PLACEHOLDER.findall(template) if given else ():
        value = given[name]
        text = value if isinstance(value, Message) else None
        values[name] = text or f"{{0{'' if form in CASES else form}}}".format(value)
    message = Message(fill(template, values))
    message.key, message.values, message.amount = key, values, amount
    return message


def tr(template: str, /, **values: object) -> str:
    """Marks text for translation. Placeholders take Python's formats, as in "{rows:,}"."""
    return _message(template, template, None, values)


def tr_as(context: str, text: str) -> str:
    """Marks text for translation in a context, for a word that has another meaning elsewhere."""
    return _message(f"{context}\x04{text}", text, None, {})


def plural(one: str, several: str, count: int, /, **values: object) -> str:
    """Marks a singular and a plural for translation, and chooses between them by `count`.

    Both forms must have the same placeholders. They may use {count}.
    """
    given = {"count": f"{count:,}", **values}
    return _message(one, one if count == 1 else several, int(count), given)


def sentence(clause: str) -> str:
    return tr("{clause:upper}.", clause=clause)


def _chain(parts: Iterable[str], pair: str) -> str:
    """Joins the parts that are not empty.

    It halves the list, so a long one does not nest deeply.
    """
    kept = [part for part in parts if part]
    if len(kept) < 2:
        return kept[0] if kept else ""
    assert isinstance(pair, Message)
    half = len(kept) // 2
    halves = {"first": _chain(kept[:half], pair), "rest": _chain(kept[half:], pair)}
    return _message(pair.key, pair, None, halves)


def joined(*sentences: str) -> str:
    return _chain(sentences, tr_as("sentences", "{first} {rest}"))


def with_semicolons(clauses: Iterable[str]) -> str:
    return _chain(clauses, tr_as("clauses", "{first}; {rest}"))


def with_commas(names: Iterable[str]) -> str:
    return _chain(names, tr_as("names", "{first}, {rest}"))


def listed(names: list[str]) -> str:
    return _chain([with_commas(names[:-1]), *names[-1:]], tr_as("names", "{first} and {rest}"))


def alternatives(names: list[str]) -> str:
    return _chain([with_commas(names[:-1]), *names[-1:]], tr_as("names", "{first} or {rest}"))


def listed_clauses(clauses: list[str]) -> str:
    most = _chain(clauses[:-1], tr_as("clauses", "{first}, {rest}"))
    return _chain([most, *clauses[-1:]], tr_as("clauses", "{first} and {rest}"))
