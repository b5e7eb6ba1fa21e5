"""What the server asks of a worker: a page's payloads, or a file."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from landscape.export.formats import FORMATS, export
from landscape.lessons.files import Lecture
from landscape.runtime import disk
from landscape.runtime.checks import checked_choice
from landscape.scenes.base import BaseScene
from landscape.scenes.network import TABLE, Upload
from landscape.server.jobs import QUICK_SECONDS, Stored, Work
from landscape.views.page_scene import PageScene
from landscape.views.payload import Payload
from landscape.views.registry import PAGES
from landscape.views.state import Download
from landscape.views.wire import pack

_SHARED = "formula", "points", "settings", "window", "depth", "width", "activation", "batch"
"""The fields that decide what a worker can take over from its earlier work."""
EXPORT_SECONDS = 5


def rendering(shown: PageScene, upload: Upload = None, example: bool = False) -> Work:
    """An upload is part of the key, so only a visitor with the same file shares its result."""
    page, scene = shown.page, shown.scene.without_display()
    upload, seconds = upload if scene.subject == TABLE else None, PAGES[page].seconds(scene)
    key = page, scene.model_dump_json(), upload
    detail = scene.model_dump_json(include={scene.SUBJECT, *_SHARED})
    # Races are too many, and too quick, to be worth keeping.
    kept = not (PAGES[page].needs_no_server or upload)
    on_disk = PAGES[page].key_on_disk(scene)
    arguments = page, scene, upload, on_disk if kept or example else None
    stored = Stored(on_disk, _packed) if on_disk else None
    return Work(key, seconds, _messages, arguments, scene.subject, detail, kept, stored=stored)


def previewing(shown: PageScene) -> Work | None:
    """Only for scenes that are small enough for the quick worker."""
    if not PAGES[shown.page].preview or shown.scene.subject == TABLE:
        return None
    if (whole := rendering(shown)).cost == "long":
        return None
    arguments = *whole.arguments[:3], None, True
    return Work(("preview", whole.key), QUICK_SECONDS, _messages, arguments, whole.topic)


def _messages(
    page: str, scene: BaseScene, upload: Upload, on_disk: str | None, preview: bool = False
) -> Iterator[tuple[bytes, bytes]]:
    for payload in PAGES[page].payloads(scene, upload, preview):
        yield _packed(payload)
    if on_disk:
        disk.write(on_disk, payload)


def _packed(payload: Payload) -> tuple[bytes, bytes]:
    """The grid has a message of its own, which need not be sent again while it is the same."""
    return pack({"grid": payload.grid}), pack({"payload": replace(payload, grid=None)})


def exporting(
    source: PageScene | Lecture, ending: str, name: str, upload: Upload, **options: Any
) -> Work:
    checked_choice("format", ending, FORMATS)
    parts = max(len(source.slides), 1) if isinstance(source, Lecture) else 1
    return Work(
        (source.saved(), ending, name, upload, *options.items()),
        0 if ending == "json" else EXPORT_SECONDS * parts,
        _file,
        (source, ending, name, upload, options),
        source.scene.subject if isinstance(source, PageScene) else "",
        parts=parts,
    )


def _file(
    source: PageScene | Lecture, ending: str, name: str, upload: Upload, options: dict[str, Any]
) -> Iterator[bytes]:
    data = export(source, ending, upload, **options)
    yield pack({"download": Download(f"{name}.{ending}", FORMATS[ending].mime, data)})


def thumbnail(shown: PageScene, upload: Upload) -> Work:
    upload = upload if shown.scene.subject == TABLE else None
    key, page = ("thumbnail", shown.saved(), upload), rendering(shown)
    return Work(key, page.seconds + 1, _thumbnail, (shown, upload), page.topic, kept=not upload)


def _thumbnail(shown: PageScene, upload: Upload) -> Iterator[bytes]:
    # Matplotlib takes half a second to import, and most visits never need it.
    from landscape.export.pictures.thumbnails import thumbnail

    yield thumbnail(shown, upload)
