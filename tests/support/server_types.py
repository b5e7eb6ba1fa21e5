"""Writes player/server.d.ts from the classes that are sent: `python -m tests.support.server_types`.

TypeScript checks the player against that file, and a test checks the file against the classes.
"""

import dataclasses
import json
import types
from collections.abc import Mapping, Sequence
from typing import Any, Literal, Union, get_args, get_origin, get_type_hints

import numpy as np
from pydantic import BaseModel

from landscape.export.web.site import SiteIndex
from landscape.player import assets
from landscape.scenes.base import BaseScene
from landscape.scenes.scene import Scene
from landscape.views import state
from landscape.views.controls import Control
from landscape.views.payload import Payload
from landscape.views.wire import sent_names

FILE = assets.FOLDER / "server.d.ts"
SENT = Payload, SiteIndex, state.PageState, state.JobProgress, state.Download, state.Thumbnail
SENT += state.Deck, state.Card, state.AppSetup, state.StageSetup, state.FigureOptions
SENT += (state.ResultSetup,)
PLAIN = {str: "string", int: "number", float: "number", bool: "boolean", type(None): "null"}
PLAIN |= {Any: "any", bytes: "Uint8Array<ArrayBuffer>"}


def declarations():
    found = {}

    def name(kind):
        origin, parts = get_origin(kind), get_args(kind)
        if kind in PLAIN:
            return PLAIN[kind]
        if origin is Literal:
            return " | ".join(map(json.dumps, parts))
        if origin in (Union, types.UnionType):
            return " | ".join(dict.fromkeys(map(name, parts)))
        if origin in (dict, Mapping):
            return f"Record<string, {name(parts[1])}>"
        if origin in (list, Sequence) or parts[1:] == (...,):
            return f"Array<{name(parts[0])}>"
        if origin is tuple:
            return f"[{', '.join(map(name, parts))}]"
        if origin is not None:
            return "Int16Array" if np.int16 in (*parts, *get_args(parts[-1])) else "Float64Array"
        # The player reads other kinds of scene by path only.
        kind = Scene if kind is BaseScene else kind
        if kind.__name__ not in found:
            found[kind.__name__] = ""
            found[kind.__name__] = body(kind)
        return kind.__name__

    def body(kind):
        if kind is Control:
            return " | ".join(map(name, Control.__subclasses__()))
        hints = get_type_hints(kind)
        if issubclass(kind, tuple):
            return f"[{', '.join(f'{field}: {name(hint)}' for field, hint in hints.items())}]"
        names = sent_names(kind) if dataclasses.is_dataclass(kind) else kind.model_fields
        fields = [
            f"{field if issubclass(kind, BaseModel) else names[field]}: {name(hints[field])}"
            for field in names
        ]
        if issubclass(kind, Control):
            fields.insert(0, f'type: "{kind.__name__}"')
        if getattr(kind, "model_config", {}).get("extra") == "allow":
            fields.append("[setting: string]: any")
        return f"{{ {'; '.join(fields)} }}"

    for kind in SENT:
        name(kind)
    lines = [f"type {title} = {text};\n" for title, text in sorted(found.items())]
    return (
        "// Generated from the Python classes by `python -m tests.support.server_types`.\n"
        + "".join(lines)
    )


if __name__ == "__main__":
    FILE.write_text(declarations(), "utf-8")
