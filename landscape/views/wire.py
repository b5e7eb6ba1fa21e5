"""One bytes message for data that holds arrays. player/connection/wire.js reads it.

Four bytes give the length of a JSON header. The arrays follow, float64 or int16, and the header
holds {"array": [type, offset in bytes, count]} in the place of each. Every part is padded to
eight bytes. Only arrays may hold NaN.
"""

import dataclasses
import json
from typing import Any

import numpy as np


def pack(message: dict[str, Any]) -> bytes:
    body = bytearray()

    def lift(value: Any) -> Any:
        if dataclasses.is_dataclass(value):
            return vars(value)
        kind, offset = "i2" if value.dtype == np.int16 else "f8", len(body)
        body.extend(np.asarray(value, dtype=f"<{kind}").tobytes())
        body.extend(bytes(-len(body) % 8))
        return {"array": [kind, offset, value.size]}

    header = json.dumps(message, default=lift, allow_nan=False, separators=(",", ":")).encode()
    header += b" " * (-(len(header) + 4) % 8)
    return b"".join([len(header).to_bytes(4, "little"), header, body])
