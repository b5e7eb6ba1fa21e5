"""Draws the gallery's missing pictures, and deletes unused ones.

Run it with `python -m tests.support.thumbnails`.
"""

from landscape.export.pictures.thumbnails import thumbnail
from landscape.lessons import gallery
from landscape.lessons.library import LESSONS
from landscape.player.assets import THUMBNAILS


def wanted():
    scenes = [*map(gallery.pictured, LESSONS), *(shown for _, shown in gallery.examples())]
    return {gallery.thumbnail_name(shown): shown for shown in scenes}


if __name__ == "__main__":
    THUMBNAILS.mkdir(exist_ok=True)
    for file in THUMBNAILS.iterdir():
        if file.name not in wanted():
            file.unlink()
    for name, shown in wanted().items():
        if not (THUMBNAILS / name).exists():
            (THUMBNAILS / name).write_bytes(thumbnail(shown))
