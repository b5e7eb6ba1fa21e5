"""What earlier releases wrote in format version 1 opens whole, and is written back as version 2.

Each folder of fixtures/version-1 was written by the code of the commit that it is named after.
Its links.json and ends.json are keyed by the titles of its lecture's slides, and ends.json holds
where each run ended in that release. browser-lecture.json is what the player of 03a8a10 left in
localStorage. Add samples; never edit one.
"""

import json
from urllib.parse import parse_qsl, urlsplit

import pytest
from numpy.testing import assert_allclose

from landscape.lessons.files import read
from landscape.scenes.links import write_link
from landscape.views.page_scene import PageScene
from tests.support.samples import FIXTURES

SAMPLES = FIXTURES / "version-1"
RELEASES = "a63370c", "03a8a10"
LECTURES = [*(f"{release}/lecture.json" for release in RELEASES), "browser-lecture.json"]

RESPELT = {
    "(σ(2x+y)-1)^2/50": "(σ*(2x+y)-1)^2/50",
    "L(w,b) = (wx+b-y)^2/20": "(wx+b-y)^2/20",
    "√(8&y^2+1)+x^2": "√(8 y^2+1)+x^2",
    "theta -= lr*gradient": "# names as written\ntheta -= lr*gradient",
    "θ = θ − α g": "# names as written\nθ = θ − α g",
}
"""Typed texts that would mean something else today, with the spelling that keeps their meaning."""
WITH_NO_RATE = "θ = θ − α g", "θ = θ − 0.1 g"
"""Version 1 stored a learning rate with these rules, though they never used it."""


def sample(name):
    data = json.loads((SAMPLES / name).read_bytes())
    # The browser gives each slide an id for its own use, and leaves it out of a saved file.
    for slide in data.get("slides", ()):
        slide.pop("id", None)
    return data


def opened(name):
    return read(json.dumps(sample(name)).encode())


def linked(page, query):
    page_scene, problems = PageScene.linked(page, query)
    assert problems == []
    return page_scene


def fields_of(data, prefix=""):
    """Flattens a file's contents into dotted paths, like those of a link."""
    if not (data and isinstance(data, dict | list)):
        return {prefix.rstrip("."): data}
    parts = data.items() if isinstance(data, dict) else enumerate(data)
    return {k: v for key, part in parts for k, v in fields_of(part, f"{prefix}{key}.").items()}


def link_fields(query):
    return dict(parse_qsl(query, keep_blank_values=True))


def assert_keeps(old, new):
    """Fails unless each old field is among the new ones, changed only as version 2 needs."""
    for path, value in old.items():
        name = path.rpartition(".")[2]
        if name == "version":
            assert (int(value), int(new[path])) == (1, 2)
        elif name == "written_for":
            assert_keeps(link_fields(value), link_fields(new[path]))
        elif name == "lr" and old[path.removesuffix("lr") + "rule"] in WITH_NO_RATE:
            assert path not in new
        elif name in ("formula", "rule"):
            assert new[path] == RESPELT.get(value, value), path
        else:
            assert new[path] == value, path


def assert_ends_at(scene, ends):
    runs = scene.race()
    assert list(map(str, runs)) == list(ends)
    assert_allclose([run.path[-1] for run in runs.values()], list(ends.values()), 1e-9, 1e-12)


@pytest.mark.parametrize("name", [*LECTURES, *(f"{release}/scene.json" for release in RELEASES)])
def test_a_file_keeps_every_field_and_is_written_back_as_version_2(name):
    saved = opened(name).saved()
    assert_keeps(fields_of(sample(name)), fields_of(json.loads(saved)))
    assert read(saved.encode()) == opened(name)


@pytest.mark.parametrize("release", RELEASES)
def test_a_link_keeps_every_field_and_is_written_back_as_version_2(release):
    slides = {slide.title: slide for slide in opened(f"{release}/lecture.json").slides}
    for title, link in sample(f"{release}/links.json").items():
        address = urlsplit(link)
        page, scene = linked(address.path.lstrip("/"), address.query)
        assert (page, scene) == slides[title].page_scene
        assert_keeps(link_fields(address.query), link_fields(write_link(scene)))
        assert linked(page, write_link(scene)) == (page, scene)


@pytest.mark.parametrize("release", RELEASES)
def test_every_race_ends_where_it_did(release):
    """The links and the scene file hold the same scenes as slides, so this covers them too."""
    slides, ends = opened(f"{release}/lecture.json").slides, sample(f"{release}/ends.json")
    assert opened(f"{release}/scene.json") in [slide.page_scene for slide in slides]
    races = {slide.title: slide.scene for slide in slides if slide.scene.SUBJECT == "surface"}
    assert races.keys() == ends.keys()
    for title, scene in races.items():
        assert_ends_at(scene, ends[title])


@pytest.mark.parametrize("name", LECTURES)
def test_a_question_still_knows_whether_it_was_written_for_its_scene(name):
    slides = [slide for slide in opened(name).slides if slide.question]
    assert slides
    for slide in slides:
        assert slide.question_holds == (slide.title != "A question for another scene")
