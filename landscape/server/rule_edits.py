"""Adding a typed rule to a scene, changing its text, and opening a built-in rule as text."""

from typing import Any, TypeVar

from landscape.optim.typed import EXAMPLE, as_text, typed_rule
from landscape.scenes.parts import MOST_RUNS, RATE, RaceScene
from landscape.views.surfaces.tapes import rule_tapes

Kind = TypeVar("Kind", bound=RaceScene)


def with_rule_text(scene: Kind, index: int, text: str | None) -> Kind:
    """With no text, the run becomes its own text; or past the last run, an example is added."""
    runs = scene.model_dump()["runs"]
    if not 0 <= index < len(runs):
        rate = next((run["lr"] for run in runs if "lr" in run), RATE.default)
        added = [*runs, {"rule": EXAMPLE, "lr": rate}]
        return scene.edited("runs", added).edited("focus", len(runs))
    if text is None:
        text, settings = as_text(scene.runs[index].optimizer(1), scene.convention)
    else:
        # A slider that was never moved starts afresh, since its name may now do another job.
        usual = {k: spec.default for k, spec in scene.runs[index].kind.settings.items()}
        settings = {k: v for k, v in runs[index].items() if k == "lr" or v != usual.get(k)}
    rule = typed_rule(text)
    rule_tapes(rule)
    kept = {name: settings[name] for name in rule.settings if name in settings}
    return scene.edited(f"runs.{index}", {"rule": text, "on": True, **kept}).edited("focus", index)


def with_rules(scene: Kind, rules: list[dict[str, Any]], followed: str) -> Kind:
    """Adds the runs whose rules the scene lacks. If there is no room, its last runs make way."""
    runs = scene.model_dump()["runs"]
    added = [one for one in rules if all(one.get("rule") != run["rule"] for run in runs)]
    scene = scene.edited("runs", [*runs[: MOST_RUNS - len(added)], *added])
    names = [run.rule for run in scene.runs]
    return scene.edited("focus", names.index(followed)) if followed in names else scene
