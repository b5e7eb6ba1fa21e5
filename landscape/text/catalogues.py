"""Puts messages into a language, with the gettext catalogues in locales/."""

import copy
import dataclasses
import gettext
from collections.abc import Callable, Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

from babel.messages.pofile import read_po

from landscape.text.messages import Message, fill, tr_as

T = TypeVar("T")
FOLDER = Path(__file__).with_name("locales")
ENGLISH = "en"
LANGUAGES = (ENGLISH, *sorted(file.stem for file in FOLDER.glob("*.po")))
OWN_NAME = tr_as("this catalogue's language", "English")


class Catalogue(NamedTuple):
    messages: Mapping[str, Sequence[str]]
    """The plural forms of each key; or its one translation."""
    forms: Sequence[int]
    """The form for each count below 200. Larger counts repeat the second hundred."""


@cache
def catalogue(language: str) -> Catalogue:
    if language == ENGLISH:
        return Catalogue({}, [])
    with (FOLDER / f"{language}.po").open("rb") as file:
        entries = read_po(file)
    messages = {}
    for entry in entries:
        english, forms = (
            [part] if isinstance(part, str) else list(part or ())
            for part in (entry.id, entry.string)
        )
        if entry.id and all(forms) and not entry.fuzzy:
            messages["\x04".join(filter(None, [entry.context, english[0]]))] = forms
    form_of = gettext.c2py(entries.plural_expr)
    return Catalogue(messages, [form_of(n) for n in range(200)])


def translate(text: str, language: str) -> str:
    """Translates a message, as player/language.js does in the browser.

    A plain string is unchanged.
    """
    if not isinstance(text, Message) or text.key not in (own := catalogue(language)).messages:
        return str(text)
    count = text.amount
    form = 0 if count is None else own.forms[count if count < 200 else 100 + count % 100]
    values = {name: translate(value, language) for name, value in text.values.items()}
    return fill(own.messages[text.key][form], values)


def map_text(data: T, change: Callable[[str], str]) -> T:
    """Copies nested dataclasses, lists, tuples and dicts, with `change` applied to each string."""
    value: Any = data
    if isinstance(value, str):
        value = change(value)
    elif isinstance(value, list | tuple):
        parts = [map_text(part, change) for part in value]
        value = getattr(value, "_make", type(value))(parts)
    elif isinstance(value, dict):
        value = {key: map_text(part, change) for key, part in value.items()}
    elif dataclasses.is_dataclass(value):
        value = copy.copy(value)
        vars(value).update(map_text(vars(value), change))
    return value
