"""Keeps the lecture of the person who started the app in a file, behind a key that only they have.

The visitor's address proves nothing, since behind a proxy everyone comes from this machine. So the
command puts the key into the address that it opens, and that browser sends it from then on.
"""

import contextlib
import hashlib
import secrets
from pathlib import Path

from platformdirs import user_data_path
from starlette.requests import Request
from starlette.responses import Response

from landscape.export.saving import save
from landscape.lessons.files import MOST_BYTES


def folder() -> Path:
    return user_data_path("landscape", False)


def owner_key() -> str:
    """Returns the key, which is made at the first start and is readable by its owner alone."""
    folder().mkdir(mode=0o700, parents=True, exist_ok=True)
    path = folder() / "key"
    with contextlib.suppress(FileExistsError):
        path.touch(0o600, exist_ok=False)
        path.write_text(secrets.token_urlsafe(24), "ascii")
    return path.read_text("ascii")


async def answer(request: Request) -> Response:
    """Gives or replaces the lecture. A change must name the version that it was made to."""
    if not _is_owner(request):
        return Response(status_code=403)
    path, body = folder() / "my-lecture.json", b""
    async for part in request.stream():
        if len(body := body + part) > 2 * MOST_BYTES:
            return Response(status_code=413)
    stored = path.read_bytes() if path.exists() else b"null"
    headers = {"Lecture-Version": hashlib.sha256(stored).hexdigest(), "Cache-Control": "no-store"}
    if request.method != "PUT":
        return Response(stored, headers=headers, media_type="application/json")
    if request.headers.get("Lecture-Version") != headers["Lecture-Version"]:
        return Response(status_code=412)
    save(path, body)
    return Response(status_code=204)


def _is_owner(request: Request) -> bool:
    try:
        key = (folder() / "key").read_bytes()
    except OSError:
        return False
    return bool(key) and secrets.compare_digest(request.headers.get("Owner-Key", "").encode(), key)
