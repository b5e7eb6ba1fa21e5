"""The gallery: a card for every lesson, example and experiment."""

import hashlib
from collections.abc import Iterator
from functools import cache

from landscape.lessons.library import LESSONS, about, lesson
from landscape.text.catalogues import LANGUAGES, translate
from landscape.text.messages import tr
from landscape.views.page_scene import PageScene
from landscape.views.registry import PAGES
from landscape.views.state import Card


def examples() -> Iterator[tuple[str, PageScene]]:
    for page in PAGES.values():
        for name, preset in page.presets.items():
            if preset.page == page.name:
                yield name, PageScene(page.name, preset.scene)


def thumbnail_name(shown: PageScene) -> str:
    """It changes with the scene, so that no card keeps the picture of another."""
    text = shown.page + shown.scene.model_dump_json(exclude_defaults=True)
    return f"{hashlib.sha256(text.encode()).hexdigest()[:12]}.webp"


def pictured(name: str) -> PageScene:
    """The scene that stands for a lesson."""
    return lesson(name, LANGUAGES[0]).slides[0].page_scene


@cache
def cards(language: str) -> list[Card]:
    found = []
    for name in LESSONS:
        versions = [(lesson(name, code), about(name, code)) for code in LANGUAGES]
        words = [
            text
            for one, line in versions
            for text in (one.title, line, *(s.title for s in one.slides))
        ]
        own = lesson(name, language).title, about(name, language), "lessons", name
        found.append(Card(*own, thumbnail_name(pictured(name)), " ".join(words)))
    for name, shown in examples():
        page = PAGES[shown.page]
        title, note, _, scene = page.presets[name]
        texts = [title, note, shown.title, page.title, page.group]
        texts += [
            look.label
            for run, look in zip(
                getattr(scene, "runs", ()), getattr(scene, "looks", ()), strict=True
            )
            if run.on
        ]
        if shown.title != title:
            title = tr("{subject}: {example}", subject=shown.title, example=title)
        words = [translate(text, code) for code in LANGUAGES for text in texts]
        found.append(Card(title, note, page.name, name, thumbnail_name(shown), " ".join(words)))
    return found
