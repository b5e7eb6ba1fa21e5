"""What the player is told about a slide. player/types.d.ts has it as SlideData."""

from dataclasses import replace

from landscape.figures.board import Board, Choice
from landscape.figures.panels import looks_of
from landscape.lessons.library import words
from landscape.lessons.questions import KINDS
from landscape.optim.base import CONVENTIONS, RULES
from landscape.runtime.settings import Setting
from landscape.scenes.files import Lecture
from landscape.scenes.parts import RATE_SCALE
from landscape.views.surfaces.grid import Data


def slide_data(lecture: Lecture, index: int, content: Data, asked: Data | None = None) -> Data:
    """`content` is the payload of the slide's scene, as it has been edited.

    A question is about the scene before that, whose payload is `asked`; or {} if it never came.
    """
    slide, said = lecture.slides[index], words(lecture.language)
    shown = content | content.get("blank", {})
    board, wanted = shown.get("board", Board()), slide.controls or ()
    sliders = _run_sliders(content) | shown["sliders"]
    menus = [*board.choices, Choice("convention", "convention", list(CONVENTIONS.items()))]
    question = None
    if slide.question:
        options, right = KINDS[slide.question.kind](asked or content, said["options"])
        marked = {"options": options, "right": right if asked is None or asked else None}
        question = slide.question.model_dump() | marked
        if asked is not None:
            question["answer"] = f"{said['labels']['changed']} {slide.question.answer}"
    return {
        "key": str(index),
        "course": lecture.title,
        "language": lecture.language,
        "index": index,
        "count": len(lecture.slides),
        "before": index > 0,
        "after": index < len(lecture.slides) - 1,
        "title": slide.title,
        "text": slide.notes,
        "equation": slide.equation,
        "bare": slide.controls is not None,
        "sliders": {path: sliders[path] for path in wanted if path in sliders},
        "choices": [menu for menu in menus if menu.path in wanted],
        "actions": board.actions if "cases" in wanted else [],
        "question": question,
        "words": said["labels"],
    }


def _run_sliders(content: Data) -> dict[str, Setting]:
    names = [run["rule"] for run in content["scene"].get("runs", ())]
    looks = looks_of([RULES[name] for name in names])
    own = {
        f"runs.{i}.{key}": replace(spec, label=f"{look.label} {spec.label.removeprefix('rate ')}")
        for i, (name, look) in enumerate(zip(names, looks, strict=True))
        for key, spec in content["rules"][name]["settings"].items()
    }
    return own | {"rate_scale": RATE_SCALE} if own else {}
