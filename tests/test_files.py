"""Scene files, lecture files, and the edits to a lecture."""

import json
from pathlib import Path
from urllib.parse import parse_qsl, urlsplit

import pytest
from landscape.ui.author import Author

import landscape as ls
from landscape.scenes.links import read_link, write_link
from landscape.server.qr_codes import shortened
from landscape.views.files import MOST_SLIDES, SHELVES, Lecture, PageScene, preset, read

# Files of a released version must open in every later release. Add fixtures; never edit one.
FIXTURES = Path(__file__).with_name("fixtures")
SCENE, LECTURE = ((FIXTURES / f"{kind}-1.json").read_text("utf-8") for kind in ("scene", "lecture"))
EVERY_PRESET = {
    f"{one.page}/{name}" for presets in SHELVES.values() for name, one in presets.items()
}


def holds(whole, part):
    if isinstance(part, dict):
        return all(holds(whole[key], value) for key, value in part.items())
    if isinstance(part, list):
        return len(whole) == len(part) and all(map(holds, whole, part))
    return whole == part


@pytest.mark.parametrize("file", sorted(FIXTURES.glob("*.json")), ids=lambda file: file.name)
def test_every_released_file_opens_whole(file):
    assert holds(json.loads(read(file.read_bytes()).saved()), json.loads(file.read_bytes()))


def test_every_preset_survives_its_file_and_its_shortened_address():
    for name in sorted(EVERY_PRESET):
        page, scene = preset(name)
        scene = scene.edited("seed", 3)
        assert read(PageScene(page, scene).saved().encode()) == (page, scene)
        address = f"http://host/base/{page}?{write_link(scene)}"
        short = shortened(address)
        assert len(short) < 0.8 * len(address)
        assert read_link(dict(parse_qsl(urlsplit(short).query, True)), SHELVES[page]) == (scene, [])


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_opens_as_windows_saves_it(encoding):
    assert read(LECTURE.replace("\n", "\r\n").encode(encoding)) == read(LECTURE.encode())


@pytest.mark.parametrize(
    ("text", "fault"),
    [
        (LECTURE[:-40], r"not whole JSON.*line \d+"),
        ("", "not whole JSON"),
        ("[" * 100_000, "not JSON"),
        ("[1]", "neither"),
        ("{}", "names no surface"),
        (" " * 2_000_001, "limit of 2 MB"),
        (LECTURE.replace('"version": 1', '"version": 2', 1), "needs a newer Landscape"),
        (json.dumps({"version": 10**400}), "needs a newer Landscape"),
        (LECTURE.replace('"kick": 0.5', '"kick": -1'), "slide 2, scene: kick"),
        (LECTURE.replace('"page": "norm"', '"page": "race"'), "slide 3, scene"),
        (LECTURE.replace("Axes", "x" * 200), "slide 3, title"),
        (SCENE.replace('"update"', '"train"'), "no page 'train'"),
        (SCENE.replace('"steps": 300', '"steps": NaN'), "steps"),
    ],
    ids=lambda value: value[:24],
)
def test_a_damaged_file_names_its_fault(text, fault):
    with pytest.raises(ls.InputError, match=fault):
        read(text.encode())


def test_slides_are_added_moved_retitled_removed_and_put_back():
    desk, lecture = Author.new(), read(LECTURE.encode())
    first, second, third = lecture.slides
    desk.add(lecture)
    desk.act("down")
    assert (desk.lecture.slides, desk.index) == ((second, first, third), 1)

    stale = f"title.{desk.take}"
    desk.apply(stale, "New")
    desk.edit("angle", 77)
    desk.act("keep")
    desk.edit("turn.0", 1)
    desk.apply(stale, "Late")
    assert [slide.title for slide in desk.lecture.slides] == [second.title, "New", third.title]
    assert desk.lecture.slides[1].scene.angle == 77

    whole = desk.lecture
    desk.act("remove")
    assert (len(desk.lecture.slides), desk.scene.angle) == (2, 77)
    desk.act("undo")
    with pytest.raises(ls.InputError, match="limit"):
        desk.add(Lecture(slides=(first,) * MOST_SLIDES))
    assert desk.lecture == whole == read(whole.saved().encode())
