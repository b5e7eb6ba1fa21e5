"""The gallery: a card for every lesson, example and experiment."""

import hashlib
import re
from collections.abc import Iterator
from functools import cache

from landscape.lessons.files import about as about_scene
from landscape.lessons.library import LESSONS, about, lesson
from landscape.text.catalogues import LANGUAGES, translate
from landscape.text.messages import tr
from landscape.views.page_scene import PageScene
from landscape.views.registry import PAGES
from landscape.views.state import Card

SYNONYMS = {
    "GD": tr("SGD, stochastic gradient descent, steepest descent"),
    "Momentum": tr("heavy ball, Polyak, SGD with momentum"),
    "Fit a line": tr("linear regression, least squares, mean squared error, MSE"),
    "regression": tr("least squares, mean squared error, MSE, curve fitting"),
    "batch": tr("SGD, stochastic gradient descent, mini-batch"),
    "rate": tr("step size, hyperparameter tuning"),
    "decay": tr("annealing, scheduler"),
    "weight decay": tr("L2 regularization, ridge"),
    "Hessian": tr("second derivative, second order, eigenvalues"),
    "Bowl": tr("convex quadratic, conditioning"),
    "Train a network": tr("neural network, deep learning, backpropagation"),
    "BatchNorm": tr("batch normalization"),
    "initial weights": tr("initialization, Kaiming, Glorot, vanishing and exploding gradients"),
    "convolution": tr("CNN, convolutional neural network"),
}
"""A card that has one of these words in English is also found by the others."""


def _searched(texts: list[str]) -> str:
    """Joins a card's texts and their synonyms, in every language."""
    english = " ".join(texts).lower()
    texts += [more for word, more in SYNONYMS.items() if re.search(rf"\b{word.lower()}", english)]
    return " ".join(dict.fromkeys(translate(text, code) for code in LANGUAGES for text in texts))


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
        words += [slide.page_scene.title for slide in versions[0][0].slides if not slide.text_only]
        own = lesson(name, language).title, about(name, language), "lessons", name
        found.append(Card(*own, thumbnail_name(pictured(name)), _searched(words)))
    for name, shown in examples():
        page = PAGES[shown.page]
        title, note, _, scene = page.presets[name]
        texts = [title, note, shown.title, about_scene(shown), page.title, page.group]
        texts += [
            look.label
            for run, look in zip(
                getattr(scene, "runs", ()), getattr(scene, "looks", ()), strict=True
            )
            if run.on
        ]
        if shown.title != title:
            title = tr("{subject}: {example}", subject=shown.title, example=title)
        found.append(Card(title, note, page.name, name, thumbnail_name(shown), _searched(texts)))
    return found
