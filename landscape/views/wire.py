"""One bytes message for data that holds arrays. player/sources/wire.js reads it.

Four bytes give the length of a JSON header. The arrays follow, as float64, int16 or bytes, and the
header holds {"array": [type, offset in bytes, count]} in the place of each. Every part is padded
to eight bytes. Only arrays may hold NaN. The names of a dataclass's fields become camelCase.
A message is {"english", "key", "values", "amount"}, which player/language.js translates.
"""

import dataclasses
import json
from functools import cache
from typing import Any

import numpy as np
from pydantic import BaseModel
from pydantic.alias_generators import to_camel

from landscape.text.messages import Message
from landscape.views.controls import Control


@cache
def sent_names(kind: Any) -> dict[str, str]:
    """The player's name for each field of a dataclass that it is sent."""
    sent = (one for one in dataclasses.fields(kind) if one.metadata.get("sent", True))
    return {one.name: one.metadata.get("sent as", to_camel(one.name)) for one in sent}


def fields_of(value: Any) -> dict[str, Any]:
    kind: Any = type(value)
    fields = {theirs: getattr(value, ours) for ours, theirs in sent_names(kind).items()}
    return fields | {"type": kind.__name__} if isinstance(value, Control) else fields


def pack(message: object) -> bytes:
    body = bytearray()

    def plain(value: Any) -> Any:
        if isinstance(value, Message):
            return {"english": str(value), **plain(vars(value))}
        if isinstance(value, str | int | float | None):
            return value
        if isinstance(value, list | tuple):
            return [*map(plain, value)]
        if isinstance(value, dict):
            return {key: plain(part) for key, part in value.items()}
        if dataclasses.is_dataclass(value):
            return plain(fields_of(value))
        if isinstance(value, BaseModel):
            return value.model_dump()
        array = np.frombuffer(value, np.uint8) if isinstance(value, bytes) else value
        kind, offset = {"int16": "i2", "uint8": "u1"}.get(array.dtype.name, "f8"), len(body)
        body.extend(np.asarray(array, dtype=f"<{kind}").tobytes())
        body.extend(bytes(-len(body) % 8))
        return {"array": [kind, offset, array.size]}

    header = json.dumps(plain(message), allow_nan=False, separators=(",", ":")).encode()
    header += b" " * (-(len(header) + 4) % 8)
    return b"".join([len(header).to_bytes(4, "little"), header, body])
