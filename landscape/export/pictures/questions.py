"""A picture of a slide that asks a question: before it is answered, and after."""

from dataclasses import replace

import numpy as np

from landscape.export.pictures.contents import Contents, Words, run_settings
from landscape.lessons.files import Slide
from landscape.text.messages import tr
from landscape.views.answers import standard_question
from landscape.views.payload import Answer, RunData
from landscape.views.registry import PAGES


def with_question(shown: Contents, slide: Slide, answered: bool) -> Contents:
    if not (asked := slide.question):
        return shown
    own = Answer(asked.options, asked.right)
    options, right = own if slide.is_choice else shown.payload.answers.get(asked.kind, ((), None))
    text = (slide.question_holds and asked.text) or standard_question(asked.kind, slide.scene)
    if answered:
        marked = [tr("✓ {option}", option=option) for option in options[right:][:1]]
        said = [text, *marked * (right is not None), asked.answer * slide.question_holds]
        return replace(shown, words=[*(Words(line) for line in said if line), *shown.words])
    words = [Words(text), *(Words(tr("○ {option}", option=option)) for option in options)]
    if slide.is_choice and not asked.hides_result:
        return replace(shown, words=[*words, *shown.words])
    return replace(
        _without_result(shown), words=[*words, *run_settings(shown.payload, shown.looks)]
    )


def _without_result(shown: Contents) -> Contents:
    """Keeps what the screen shows until a question is answered: the surface, and the start."""
    payload = shown.payload
    runs = [*map(_at_start, payload.runs)] if shown.surface else []
    grid = payload.grid
    if grid and PAGES[payload.page].side in ("saddles", "board"):
        grid = replace(grid, points=(), curves=())
    hidden = {"swarm": None, "map": None, "frames": ()}
    payload = replace(payload, grid=grid, runs=runs, **hidden)  # type: ignore[arg-type]
    still = {"marks": np.zeros(1), "working": False, "headline": ""}
    return replace(shown, payload=payload, main=(), side=(), **still)  # type: ignore[arg-type]


def _at_start(run: RunData) -> RunData:
    return replace(run, path=run.path[:1], loss=run.loss[:1], inner={}, diverged_at=None)
