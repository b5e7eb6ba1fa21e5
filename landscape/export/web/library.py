"""The lessons, other decks and the gallery, as data that the browser's shell loads when needed."""

from collections.abc import Callable, Mapping, Sequence

from landscape.export.web.pages import Recording, Store
from landscape.lessons import gallery
from landscape.lessons.files import Lecture
from landscape.lessons.library import EXERCISES, LESSONS, exercises_of, lesson
from landscape.lessons.notation import NOTATION
from landscape.text.catalogues import ENGLISH, LANGUAGES
from landscape.text.messages import tr
from landscape.views.controls import TextTable
from landscape.views.state import DeckEntry, Library, Practice, Shelf

Recorder = Callable[[Lecture], Sequence[Recording]]


def library(
    store: Store,
    lectures: Sequence[Lecture] = (),
    record: Recorder = lambda _: (),
    more: Mapping[str, Shelf] | None = None,
) -> Library:
    """The app needs no recordings, since its server computes each slide."""

    def of_the_course(name: str) -> DeckEntry:
        versions = {code: lesson(name, code) for code in LANGUAGES}
        return deck_entry(store, name, versions, record(versions[ENGLISH]), exercises_of(name))

    notation = TextTable(tr("Notation"), (), list(NOTATION.items()), wide=True)
    own = [
        deck_entry(store, str(number), dict.fromkeys(LANGUAGES, one), record(one))
        for number, one in enumerate(lectures, 1)
    ]
    shelves = {
        "lessons": Shelf("lesson", tr("Lesson"), [*map(of_the_course, LESSONS)], [notation]),
        EXERCISES: Shelf("", "", [of_the_course(EXERCISES)], [notation]),
        **({"lectures": Shelf("lecture", tr("Lecture"), own)} if own else {}),
        **(more or {}),
    }
    return Library(shelves, {code: store.add(gallery.cards(code)) for code in LANGUAGES})


def deck_entry(
    store: Store,
    name: str,
    versions: Mapping[str, Lecture],
    recordings: Sequence[Recording],
    exercises: Sequence[int] = (),
    page: str = "",
) -> DeckEntry:
    """`versions` has the deck in each language."""
    titles = {
        code: one.slides[0].title if page or not one.title else one.title
        for code, one in versions.items()
    }
    stored = {}
    for code, one in versions.items():
        slides = {i + 1: lesson(EXERCISES, code).slides[i] for i in exercises}
        practice = [Practice(slide.title, step, slide.key) for step, slide in slides.items()]
        stored[code] = store.add_deck(one, recordings, practice)
    return DeckEntry(name, page, titles, stored)
