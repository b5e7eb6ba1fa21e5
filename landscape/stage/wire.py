"""One bytes message for data that holds arrays. static/wire.js reads it.

Four bytes give the length of a JSON header, padded to eight. The float64 arrays follow, and the
header holds {"floats": [offset, count]} in the place of each. Only arrays may hold NaN.
"""

import dataclasses
import json
from typing import Any

import numpy as np


def pack(message: dict[str, Any]) -> bytes:
    arrays: list[bytes] = []
    count = 0

    def lift(value: Any) -> Any:
        nonlocal count
        if dataclasses.is_dataclass(value):
            return vars(value)
        arrays.append(np.asarray(value, dtype="<f8").tobytes())
        count += value.size
        return {"floats": [count - value.size, value.size]}

    header = json.dumps(message, default=lift, allow_nan=False, separators=(",", ":")).encode()
    header += b" " * (-(len(header) + 4) % 8)
    return b"".join([len(header).to_bytes(4, "little"), header, *arrays])
