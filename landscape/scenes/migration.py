"""Brings the scene of a version 1 link or file up to the present format.

One that names no version was written by hand or for an old QR code. It is read as today, unless
it has a setting that only version 1's reading gave it.
"""

from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from landscape.expressions import upgrade
from landscape.expressions.assignments import looks_like_a_rule
from landscape.optim.typed import TypedRule, typed_rule
from landscape.scenes.base import VERSION
from landscape.scenes.parts import MOST_RUNS
from landscape.text.errors import InputError


def migrated(data: Any) -> Any:
    """Upgrades a scene as a file holds it. What is malformed is left for validation to name."""
    if not isinstance(data, dict) or data.get("version") not in (None, 1, "1"):
        return data
    stored, changed = "version" in data, dict[str, Any](version=VERSION)
    match data:
        case {"formula": str(text), "settings": dict(sliders)} if sliders or stored:
            text = upgrade.without_word_roots(text) if stored else text
            changed["formula"] = upgrade.saved_formula(text, sliders)
    if isinstance(runs := data.get("runs"), list) and len(runs) <= MOST_RUNS:
        changed["runs"] = [_run(run, stored) for run in runs]
    return data | changed


def migrated_link(fields: Mapping[str, str]) -> dict[str, str]:
    """Upgrades a link's dotted fields in the same way as a file's scene."""

    def under(prefix: str) -> dict[str, str]:
        return {k.removeprefix(prefix): text for k, text in fields.items() if k.startswith(prefix)}

    runs = [under(f"runs.{i}.") for i in range(MOST_RUNS)]
    scene = migrated({**fields, "settings": under("settings."), "runs": runs})
    result = dict(fields) | {k: scene[k] for k in ("version", "formula") if k in fields}
    for i, (before, after) in enumerate(zip(runs, scene["runs"], strict=True)):
        for name in before:
            if name in after:
                result[f"runs.{i}.{name}"] = after[name]
            else:
                del result[f"runs.{i}.{name}"]
    return result


def _run(run: Any, stored: bool) -> Any:
    match run:
        case {"rule": str(text)} if looks_like_a_rule(text):
            old_text = upgrade.saved_rule(upgrade.without_word_roots(text))
        case _:
            return run
    old, new, given = _rule(old_text), _rule(text), run.keys() - {"rule", "on", "lr"}
    if old is None:
        return run
    if stored:
        # A slider that was not saved has the default that it had then.
        unsaved = old.settings.keys() - given
        same = new and new.lines == old.lines
        same = same and new and all(new.settings[k] == old.settings[k] for k in unsaved)
    else:
        same = not (given & old.settings.keys()) - (new.settings.keys() if new else set())
    if not (rule := new if same else old):
        return run
    # Version 1 gave a rate to a rule that used none.
    kept = {name: value for name, value in run.items() if name != "lr" or "lr" in rule.settings}
    return kept | {"rule": rule.name}


def _rule(text: str) -> type[TypedRule] | None:
    with suppress(InputError):
        return typed_rule(text)
    return None
