"""Adding a typed rule to a scene, changing its text, and opening a built-in rule as text."""

from typing import TypeVar

from landscape.optim.typed import EXAMPLE, as_text, typed_rule
from landscape.scenes.parts import RaceScene
from landscape.views.surfaces.tapes import rule_tapes

Kind = TypeVar("Kind", bound=RaceScene)


def with_rule_text(scene: Kind, index: int, text: str | None) -> Kind:
    """With no text, the run becomes its own text; or past the last run, an example is added."""
    runs = scene.model_dump()["runs"]
    if not 0 <= index < len(runs):
        return scene.edited("runs", [*runs, {"rule": EXAMPLE, "lr": runs[0]["lr"]}]).edited(
            "focus", len(runs)
        )
    settings = runs[index]
    if text is None:
        text, settings = as_text(scene.runs[index].optimizer(1), scene.convention)
    rule = typed_rule(text)
    rule_tapes(rule)
    kept = {name: settings[name] for name in rule.settings if name in settings}
    return scene.edited(f"runs.{index}", {"rule": text, "on": True, **kept}).edited("focus", index)
