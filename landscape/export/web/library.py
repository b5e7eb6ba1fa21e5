"""The lessons, other decks and the gallery, as data that the browser's shell loads when needed."""

from collections.abc import Callable, Mapping, Sequence

from landscape.export.web.pages import Recording, Store
from landscape.lessons import gallery
from landscape.lessons.files import Lecture
from landscape.lessons.library import LESSONS, lesson
from landscape.lessons.notation import NOTATION
from landscape.text.catalogues import ENGLISH, LANGUAGES
from landscape.text.messages import tr
from landscape.views.controls import TextTable
from landscape.views.state import DeckEntry, Library, Shelf

Recorder = Callable[[Lecture], Sequence[Recording]]


def library(
    store: Store, record: Recorder = lambda _: (), more: Mapping[str, Shelf] | None = None
) -> Library:
    """The app needs no recordings, since its server computes each slide."""
    lessons = []
    for name in LESSONS:
        versions = {code: lesson(name, code) for code in LANGUAGES}
        lessons.append(deck_entry(store, name, versions, record(versions[ENGLISH])))
    notation = TextTable(tr("Notation"), (), list(NOTATION.items()), wide=True)
    shelves = {"lessons": Shelf("lesson", tr("Lesson"), lessons, [notation]), **(more or {})}
    return Library(shelves, {code: store.add(gallery.cards(code)) for code in LANGUAGES})


def deck_entry(
    store: Store,
    name: str,
    versions: Mapping[str, Lecture],
    recordings: Sequence[Recording],
    page: str = "",
) -> DeckEntry:
    """`versions` has the deck in each language."""
    titles = {
        code: one.slides[0].title if page or not one.title else one.title
        for code, one in versions.items()
    }
    stored = {code: store.add_deck(one, recordings) for code, one in versions.items()}
    return DeckEntry(name, page, titles, stored)
