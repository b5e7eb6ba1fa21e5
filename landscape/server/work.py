"""What the server asks of a worker: a page's payloads, or a file."""

from collections.abc import Iterator
from dataclasses import replace

from landscape.export.formats import FORMATS, export
from landscape.runtime.jobs import Work
from landscape.runtime.settings import choose
from landscape.scenes.base import BaseScene
from landscape.scenes.network import TABLE, Upload
from landscape.views.files import Lecture, PageScene
from landscape.views.registry import PAGES
from landscape.views.state import Download
from landscape.views.wire import pack


def rendering(shown: PageScene, upload: Upload = None) -> Work:
    """An upload is part of the key, so only a visitor with the same file shares its result."""
    page, scene = shown.page, shown.scene.without_display()
    upload, cost = upload if scene.subject == TABLE else None, PAGES[page].cost_of(scene)
    key, topic = (page, scene.model_dump_json(), upload), getattr(scene, "formula", None)
    kept = cost != "quick" and not upload
    return Work(key, cost, _messages, (page, scene, upload), topic or scene.subject, kept)


def _messages(page: str, scene: BaseScene, upload: Upload) -> Iterator[tuple[bytes, bytes]]:
    """The grid has a message of its own, which need not be sent again while it is the same."""
    for payload in PAGES[page].payloads(scene, upload):
        yield pack({"grid": payload.grid}), pack({"payload": replace(payload, grid=None)})


def exporting(
    source: PageScene | Lecture, ending: str, name: str, upload: Upload, **options: str
) -> Work:
    choose("format", ending, FORMATS)
    return Work(
        (source.saved(), ending, name, upload, *options.items()),
        "quick" if ending == "json" else "long",
        _file,
        (source, ending, name, upload, options),
        source.scene.subject if isinstance(source, PageScene) else "",
        parts=max(len(source.slides), 1) if isinstance(source, Lecture) else 1,
    )


def _file(
    source: PageScene | Lecture, ending: str, name: str, upload: Upload, options: dict[str, str]
) -> Iterator[bytes]:
    data = export(source, ending, upload, **options)
    yield pack({"download": Download(f"{name}.{ending}", FORMATS[ending].mime, data)})


def thumbnail(shown: PageScene, upload: Upload) -> Work:
    upload = upload if shown.scene.subject == TABLE else None
    key, topic = ("thumbnail", shown.saved(), upload), rendering(shown).topic
    return Work(key, "long", _thumbnail, (shown, upload), topic, kept=not upload)


def _thumbnail(shown: PageScene, upload: Upload) -> Iterator[bytes]:
    # Matplotlib takes half a second to import, and most visits never need it.
    from landscape.export.thumbnails import thumbnail

    yield thumbnail(shown, upload)
