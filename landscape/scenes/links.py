"""A scene as a query string, one dotted field to a parameter: `steps=500&runs.0.lr=0.03`."""

from collections.abc import Iterator, Mapping
from typing import Any
from urllib.parse import parse_qsl, urlencode

from pydantic_core import PydanticUndefined

from landscape.optim.base import RULES
from landscape.optim.typed import rule_named
from landscape.runtime.checks import checked_choice
from landscape.scenes.base import VERSION, BaseScene
from landscape.scenes.migration import migrated_link
from landscape.scenes.parts import MOST_RUNS, RaceScene, ScheduleSettings
from landscape.scenes.presets import SURFACE_PRESETS, Kind, Presets
from landscape.text.errors import InputError
from landscape.text.messages import tr

MOST_FIELDS = 200
_LISTS = ("points", "home", "window", "start", "probe", "layers", "panels", "camera")
_FIRST = ("formula", "points", "settings.standardize", "home", "window", "schedule.kind")
"""These decide what other fields may hold."""
_OF_THE_SUBJECT = "formula", "points", "window"
"""A formula or a line cannot be without these, so its links always give them."""


def write_link(scene: BaseScene) -> str:
    data = dict.fromkeys(("version", scene.SUBJECT)) | scene.model_dump(exclude_none=True)
    return urlencode(list(_fields("", data)), safe=",")


def brief_link(scene: BaseScene) -> str:
    """Writes a link without the values that the format version fixes as defaults."""
    fields, usual = dict(parse_qsl(write_link(scene), keep_blank_values=True)), defaults_for(scene)
    return urlencode({k: text for k, text in fields.items() if usual.get(k) != text}, safe=",")


def defaults_for(scene: BaseScene) -> dict[str, str]:
    """Returns the text of each field that a link with a version may leave out.

    player/scene/links.js has its twin. Stored links rely on these, so a test pins them.
    """
    usual = _default_fields(type(scene))
    if isinstance(scene, RaceScene):
        usual["schedule"] = dict(ScheduleSettings(kind=scene.schedule.kind)) | {"kind": "constant"}
        usual["runs"] = {
            str(i): {"on": True} | {k: one.default for k, one in settings.items() if k != "lr"}
            for i, run in enumerate(scene.runs)
            for settings in [RULES[run.rule].settings if run.rule in RULES else {}]
        }
    given = {name: value for name, value in usual.items() if value is not None}
    return dict(_fields("", given))


def _default_fields(kind: type[BaseScene]) -> dict[str, Any]:
    spelt_out = "version", "view", kind.SUBJECT
    return {
        name: field.default
        for name, field in kind.model_fields.items()
        if field.default is not PydanticUndefined and name not in spelt_out
    }


def read_link(
    query: Mapping[str, str],
    presets: Presets[Kind] = SURFACE_PRESETS,  # type: ignore[assignment]
) -> tuple[Kind, list[str]]:
    """Returns the scene, and what was wrong with the link. Good fields survive bad ones.

    Reading starts from the subject's first preset and applies each field as an edit. In a link of
    the present version, a field that is left out has its default, whatever that preset has.
    """
    opening, fields, problems = presets[presets.opening].scene, dict(query), []
    if len(fields) > MOST_FIELDS:
        return opening, [_too_many(fields)]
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
    if fields.get("version") == str(VERSION):
        usual = _default_fields(type(scene)).items()
        scene = scene.model_copy(update={k: v for k, v in usual if k not in _OF_THE_SUBJECT})
    scene, more = with_fields(scene, migrated_link(fields))
    return scene, problems + more


def with_fields(scene: Kind, fields: Mapping[str, str]) -> tuple[Kind, list[str]]:
    """Applies each field as an edit. Any rule that is named replaces all the runs."""
    if len(fields) > MOST_FIELDS:
        return scene, [_too_many(fields)]
    problems = []
    rules = [fields.get(f"runs.{i}.rule") for i in range(MOST_RUNS)]
    while rules and rules[-1] is None:
        rules.pop()
    runs: list[dict[str, Any]] = []
    for i, rule in enumerate(rules):
        try:
            if rule_named(rule or "").planar and scene.SUBJECT != "surface":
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
    if runs and isinstance(scene, RaceScene):
        scene = scene.edited("runs", runs)

    for path, text in {
        **{path: fields[path] for path in _FIRST if path in fields},
        **fields,
    }.items():
        try:
            scene = scene.edited(path, text.replace(",", " ").split() if path in _LISTS else text)
        except InputError as error:
            problems.append(error.message)
    return scene, problems


def _too_many(fields: Mapping[str, str]) -> str:
    return tr(
        "it has {count} fields, and the limit is {limit}", count=len(fields), limit=MOST_FIELDS
    )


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
