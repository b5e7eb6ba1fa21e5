"""A scene as a query string, one dotted field to a parameter: `steps=500&runs.0.lr=0.03`."""

from collections.abc import Iterator, Mapping
from typing import Any
from urllib.parse import parse_qsl, urlencode

from landscape.optim.base import RULES
from landscape.optim.typed import rule_named
from landscape.runtime.checks import checked_choice
from landscape.scenes.base import BaseScene
from landscape.scenes.migration import migrated_link
from landscape.scenes.parts import MOST_RUNS
from landscape.scenes.presets import SURFACE_PRESETS, Kind, Presets
from landscape.text.errors import InputError
from landscape.text.messages import tr

MOST_FIELDS = 200
_LISTS = ("points", "home", "window", "start", "probe", "layers", "panels", "camera")
_FIRST = ("formula", "points", "settings.standardize", "home", "window", "schedule.kind")
"""These decide what other fields may hold."""


def write_link(scene: BaseScene) -> str:
    data = dict.fromkeys(("version", scene.SUBJECT)) | scene.model_dump(exclude_none=True)
    return urlencode(list(_fields("", data)), safe=",")


def brief_link(scene: BaseScene, presets: Presets[Any]) -> str:
    """Writes a link without the fields that reading would fill in with the same values.

    Those defaults may change, so the link is for use now and not for keeping.
    """
    fields = dict(parse_qsl(write_link(scene), keep_blank_values=True))
    # Naming a rule resets its run, so the rules can only go all together, and had best go first.
    rules = {path for path in fields if path.endswith(".rule")}
    kept = {"version", scene.SUBJECT, "view", *rules}
    for needless in [rules, *({path} for path in fields if path not in kept)]:
        fewer = {path: text for path, text in fields.items() if path not in needless}
        fields = fewer if read_link(fewer, presets) == (scene, []) else fields
    return urlencode(fields, safe=",")


def read_link(
    query: Mapping[str, str],
    presets: Presets[Kind] = SURFACE_PRESETS,  # type: ignore[assignment]
) -> tuple[Kind, list[str]]:
    """Returns the scene, and what was wrong with the link. Good fields survive bad ones.

    Reading starts from the subject's first preset and applies each field as an edit.
    """
    opening, fields, problems = presets[presets.opening].scene, dict(query), []
    if len(fields) > MOST_FIELDS:
        return opening, [
            tr(
                "it has {count} fields, and the limit is {limit}",
                count=len(fields),
                limit=MOST_FIELDS,
            )
        ]
    if "version" in fields and "view" not in fields:
        problems.append(tr("view: the last field is missing, so the link may have been cut short"))
    try:
        name = checked_choice(
            opening.SUBJECT, fields.pop(opening.SUBJECT, opening.subject), opening.TITLES
        )
    except InputError as error:
        # The other fields describe a race on something else.
        return opening, [
            tr("{field:.60}: {reason}", field=opening.SUBJECT, reason=error.message),
            *problems,
        ]
    scene = presets[presets.on(name)[0]].scene
    fields = migrated_link(fields)

    rules = [fields.get(f"runs.{i}.rule") for i in range(MOST_RUNS)]
    while rules and rules[-1] is None:
        rules.pop()
    runs: list[dict[str, Any]] = []
    for i, rule in enumerate(rules):
        try:
            if rule_named(rule or "").planar and opening.SUBJECT != "surface":
                checked_choice(
                    "rule", rule, [name for name, one in RULES.items() if not one.planar]
                )
            runs.append({"rule": rule})
        except InputError as error:
            field = f"runs.{i}.rule"
            problems.append(tr("{field:.60}: {reason}", field=field, reason=error.message))
            fields = {k: v for k, v in fields.items() if not k.startswith(f"runs.{i}.")}
            # It keeps its place, switched off, so the others keep theirs.
            runs.append({"rule": "gd", "on": False})
    if runs and "runs" in presets.kind.model_fields:
        scene = scene.edited("runs", runs)

    for path, text in ({path: fields[path] for path in _FIRST if path in fields} | fields).items():
        try:
            scene = scene.edited(path, text.replace(",", " ").split() if path in _LISTS else text)
        except InputError as error:
            problems.append(error.message)
    return scene, problems


def _fields(path: str, value: Any) -> Iterator[tuple[str, str]]:
    if path in _LISTS:
        yield path, ",".join(map(_text, value))
    elif isinstance(value, dict | tuple):
        for name, part in value.items() if isinstance(value, dict) else enumerate(value):
            yield from _fields(f"{path}.{name}".lstrip("."), part)
    else:
        yield path, _text(value)


def _text(value: str | float) -> str:
    return value if isinstance(value, str) else str(+value).removesuffix(".0")
