"""Writes our results as JSON and raw arrays, and reads them back without running any code."""

import dataclasses
import json
import zlib
from importlib import import_module
from typing import Any

import numpy as np
from pydantic import BaseModel

from landscape.text.messages import Message


def dumps(value: object) -> bytes:
    """Leaves out fields that are not sent to the player. Raises TypeError for what is no data."""
    arrays = bytearray()

    def plain(one: Any) -> Any:
        kind = type(one)
        name = f"{kind.__module__}:{kind.__qualname__}"
        if kind is Message:
            return ["message", str(one), plain(vars(one))]
        if isinstance(one, np.generic):
            return one.item()
        if one is None or kind in (str, int, float, bool):
            return one
        if kind is np.ndarray and one.dtype.kind in "fiub":
            arrays.extend(one.tobytes())
            return ["array", one.dtype.str, one.shape, len(arrays) - one.nbytes]
        if kind in (list, tuple, dict):
            return [kind.__name__, *map(plain, one.items() if kind is dict else one)]
        if isinstance(one, BaseModel):
            return [name, one.model_dump(mode="json")]
        if isinstance(one, tuple) and hasattr(one, "_fields"):
            return [name, *map(plain, one)]
        if dataclasses.is_dataclass(one):
            return [name, *(plain(getattr(one, f.name)) for f in _sent_fields(kind))]
        raise TypeError(f"a {kind.__name__} is not plain data")

    return zlib.compress(json.dumps(plain(value)).encode() + b"\n" + arrays, 1)


def loads(data: bytes) -> Any:
    """Raises an exception for damaged data, since zlib keeps a checksum."""
    header, _, arrays = zlib.decompress(data).partition(b"\n")

    def built(one: Any) -> Any:
        match one:
            case ["message", text, fields]:
                vars(message := Message(text)).update(built(fields))
                return message
            case ["array", dtype, shape, offset]:
                return np.frombuffer(arrays, dtype, int(np.prod(shape)), offset).reshape(shape)
            case ["list" | "tuple" | "dict" as name, *parts]:
                return {"list": list, "tuple": tuple, "dict": dict}[name](map(built, parts))
            case [name, *parts]:
                return _instance(name, [*map(built, parts)])
        return one

    return built(json.loads(header))


def _sent_fields(kind: Any) -> list[dataclasses.Field[Any]]:
    return [one for one in dataclasses.fields(kind) if one.metadata.get("sent", True)]


def _instance(name: str, parts: list[Any]) -> Any:
    """Builds one of this package's own records, and nothing else."""
    module, _, own = name.partition(":")
    if not module.startswith("landscape."):
        raise ValueError(name)
    kind = getattr(import_module(module), own)
    if not kind.__module__.startswith("landscape."):
        raise ValueError(name)
    if issubclass(kind, BaseModel):
        return kind.model_validate(parts[0])
    if issubclass(kind, tuple):
        return kind._make(parts)
    record = object.__new__(kind)
    vars(record).update(zip((one.name for one in _sent_fields(kind)), parts, strict=True))
    return record
