"""Scene files, lecture files, and the edits to a lecture."""

import json

import pytest

import landscape as ls
from landscape.lessons.files import read
from landscape.lessons.library import lesson
from landscape.views.page_scene import PageScene, preset
from landscape.views.registry import PAGES
from tests.support.samples import FIXTURES, LECTURE, SCENE
from tests.support.visits import file, opened, request, send

EVERY_PRESET = {
    f"{one.page}/{name}" for page in PAGES.values() for name, one in page.presets.items()
}


def holds(whole, part):
    if isinstance(part, dict):
        return all(holds(whole[key], value) for key, value in part.items() if key != "version")
    if isinstance(part, list):
        return len(whole) == len(part) and all(map(holds, whole, part))
    return whole == part


@pytest.mark.parametrize("path", sorted(FIXTURES.glob("*.json")), ids=lambda path: path.name)
def test_every_released_file_opens_whole(path):
    assert holds(json.loads(read(path.read_bytes()).saved()), json.loads(path.read_bytes()))


def test_every_preset_survives_its_file_and_its_link():
    for name in sorted(EVERY_PRESET):
        page, scene = preset(name)
        scene = scene.edited("seed", 3)
        assert read(PageScene(page, scene).saved().encode()) == (page, scene)
        assert ls.scene(f"http://host/base{PageScene(page, scene).link}") == (page, scene)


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
        (LECTURE.replace('"version": 1', '"version": 3', 1), "needs a newer Landscape"),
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


def test_a_file_comes_back_to_be_added_once_and_a_damaged_one_adds_nothing():
    visit = opened()
    send(visit, request("read", file=file(LECTURE.encode())))
    assert read(visit.for_player().added.encode()) == read(LECTURE.encode())
    assert "Nothing was added" in send(visit, request("read", file=file(LECTURE[:200].encode())))
    assert visit.for_player().added == ""


def test_a_damaged_slide_from_the_browser_is_refused_and_shows_no_other_scene():
    visit, scene = opened(), preset("zigzag").scene.model_dump() | {"surface": "nope"}
    assert "there is no surface 'nope'" in send(visit, request("open", page="race", scene=scene))
    assert (visit.shown, visit.for_player().idle) == (None, True)


def test_a_lessons_question_knows_when_its_file_has_been_given_another_scene():
    saved = json.loads(lesson("momentum", "en").saved())
    assert read(json.dumps(saved).encode()).slides[0].question_holds
    saved["slides"][0]["scene"]["runs"][1]["lr"] = 0.03
    slide = read(json.dumps(saved).encode()).slides[0]
    assert (slide.question_holds, slide.question_scene.runs[1].lr) == (False, 0.041)
