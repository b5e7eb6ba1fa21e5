"""The static site, from a double click and from a plain file server, with no Python behind it."""

import gzip
import re
import sys
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread

import pytest
from playwright.sync_api import expect

from landscape import cli
from landscape.export.web import library, site
from landscape.lessons.library import lesson
from landscape.scenes.links import brief_link, write_link
from landscape.scenes.presets import OPENING, SURFACE_PRESETS
from landscape.surfaces.catalogue import SURFACES
from landscape.views.page_scene import PageScene
from tests.support.harness import LANDSCAPE, PROJECTOR, serve
from tests.support.node import in_node
from tests.support.samples import FIXTURES, VERSION_1
from tests.support.session import stored
from tests.support.visitor import Visitor, title

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """With two lessons on surfaces. The lecture brings a network and an experiment."""
    folder = tmp_path_factory.mktemp("host") / "课程 one" / "site"
    with pytest.MonkeyPatch.context() as patch:
        for module in site, library:
            patch.setattr(module, "LESSONS", ["momentum", "adaptive-rates"])
        some = [one for one in site.recorded_examples() if one[0] in ("moons", "your-formula")]
        patch.setattr(site, "recorded_examples", lambda: some)
        patch.setattr(sys, "argv", ["", "site", str(folder), str(FIXTURES / "lecture-1.json")])
        cli.main()
    return folder


@pytest.fixture(scope="module")
def hosted(folder):
    files = partial(SimpleHTTPRequestHandler, directory=folder.parents[1])
    with ThreadingHTTPServer(("127.0.0.1", 0), files) as server:
        Thread(target=server.serve_forever).start()
        yield f"http://127.0.0.1:{server.server_port}/%E8%AF%BE%E7%A8%8B%20one/site"
        server.shutdown()


@pytest.fixture(params=["file", "host"])
def student(request, browser, folder, hosted):
    address = folder.as_uri() if request.param == "file" else hosted
    with browser.new_context(viewport=PROJECTOR, reduced_motion="reduce") as context:
        visitor = Visitor(context.new_page(), address)
        yield visitor
    assert visitor.errors == []
    assert [
        url for url in visitor.requests if not url.startswith((address, "data:", "blob:"))
    ] == []


def test_the_opening_race_is_judged_and_a_drag_races_again(student, folder):
    student.open("index.html")
    opening = SURFACE_PRESETS[OPENING].scene
    assert student.scene == opening
    expect(student.row("Adam")).to_contain_text(opening.race()[4].outcome.text)
    loaded = [
        folder / "data" / url.rpartition("/")[2] for url in student.requests if "/data/" in url
    ]
    assert 0 < sum(len(gzip.compress(file.read_bytes())) for file in loaded) < 395_000

    student.hold(student.centre(".handle"), student.pixel((1, 0.5)))
    student.draws_the_engines_race(lambda scene: abs(scene.start[0] - 1) < 0.02)
    student.let_go()
    student.until(lambda: student.scene == student.drawn)
    expect(student.row("GD")).to_contain_text(student.drawn.race()[0].outcome.text)
    scene = student.scene
    student.go("update")
    student.settle()
    student.page.reload()
    student.settle()
    assert student.drawn == scene
    student.go("saddles")
    expect(student.page.locator(".side")).to_contain_text("At the marked saddle")
    student.button("3D").click()
    student.settle()


@pytest.mark.parametrize("student", ["file"], indirect=True)
def test_a_phone_has_the_navigation_behind_a_button_at_the_top(student):
    student.page.set_viewport_size({"width": 360, "height": 740})
    student.open("index.html")
    start = student.page.get_by_role("link", name="Start here")
    expect(start).to_be_hidden()
    student.button("Menu").click()
    expect(start).to_be_in_viewport()


def test_every_surface_races(student):
    student.open("index.html")
    for name in SURFACES:
        student.page.get_by_label("Surface").select_option(name)
        student.until(lambda name=name: student.drawn.surface == name)
        student.type_number("Steps", 31)
        student.draws_the_engines_race(lambda scene: scene.steps == 31)


def test_a_lesson_leads_into_the_next_in_either_language(student):
    student.open("lessons.html?lesson=momentum&step=1&language=zh")
    expect(title(student)).to_have_text("太慢与太快")
    student.choose("语言", "English")
    expect(title(student)).to_have_text("Too slow, too fast")
    student.open("lessons.html?lesson=adaptive-rates&step=1")
    student.page.keyboard.press("PageUp")
    student.until(lambda: "lesson=momentum" in student.page.url)

    student.go("lectures")
    student.button("A saddle").click()
    student.page.keyboard.press("PageDown")
    expect(title(student)).to_have_text("<b>Kick</b>")
    expect(student.page.locator(".recording")).to_be_visible()


@pytest.mark.parametrize("student", ["host"], indirect=True)
def test_next_after_a_failed_load_goes_to_the_step_that_failed(student):
    slides, page = lesson("momentum", "en").slides, student.page
    student.open("lessons.html?lesson=momentum&step=4")
    page.route("**/data/*", lambda route: route.abort())
    page.keyboard.press("PageDown")
    expect(page.locator(".fault")).to_contain_text("could not be loaded")
    expect(title(student)).to_have_text(slides[3].title)
    page.unroute("**/data/*")
    page.keyboard.press("PageDown")
    expect(title(student)).to_have_text(slides[4].title)
    expect(page.locator(".fault")).to_be_hidden()


def test_the_site_gives_a_link_and_a_code_of_a_slide_with_its_changes(student):
    student.open("exercises.html?step=2&runs.0.lr=0.02&start=0,0")
    expect(student.stage).to_have_attribute("data-goal", "unmet")
    link = f"{student.address}/exercises.html?step=2&runs.0.lr=0.02"
    student.unfold("Share")
    student.button("Copy link").click()
    expect(student.page.get_by_text("The link is copied.")).to_be_visible()
    expect(student.page.get_by_label("Link", exact=True)).to_have_value(link)
    title(student).click()
    student.page.keyboard.press("q")
    expect(student.page.locator(".code img")).to_have_attribute("alt", f"QR code of {link}")

    # Solving it in another tab solves it here, and the link then gives nothing away.
    student.page.keyboard.press("q")
    Visitor(student.page.context.new_page(), student.address).open(
        "exercises.html?step=2&runs.0.lr=0.038"
    )
    expect(student.stage).to_have_attribute("data-goal", "met")
    student.unfold("Share")
    expect(student.page.get_by_label("Link", exact=True)).to_have_value(link.partition("&")[0])


def test_back_undoes_a_choice_of_surface(student):
    student.open("index.html?surface=bowl&steps=77")
    student.choose("Surface", "Himmelblau")
    student.until(lambda: student.scene.surface == "himmelblau")
    student.page.go_back()
    student.until(lambda: (student.drawn.surface, student.drawn.steps) == ("bowl", 77))


def test_a_link_gives_the_scene_that_it_gives_in_the_app(folder):
    [name] = re.findall(r'"index": ?"(\w+)"', (folder / "index.html").read_text("utf-8"))
    index = stored(folder / "data" / f"{name}.js")
    links = [
        write(one.scene)
        for one in SURFACE_PRESETS.values()
        for write in (write_link, brief_link)
        if not (one.scene.formula or one.scene.typed_rules)
    ]
    links += [
        VERSION_1,
        "version=2&surface=saddle&start=1,1&view=2d",
        "surface=bowl&settings.condition=10&start=-4,2&runs.0.rule=gd&runs.0.lr=0.19",
        "steps=7&schedule.gamma=0.9&schedule.kind=exponential&equal_axes=no&layers=field",
        "surface=bowl&start=30,30&window=-1,1,-1,1&runs.1.rule=adam&runs.1.bias_correction=0",
        "surface=nope",
        "steps=lots&noise=-1&view=4d&start=99,0&runs.0.lr=1e9&focus=8&nonsense=1&steps.x=2",
        "runs.0.rule=nope&runs.0.lr=1&runs.1.rule=adam&runs.1.beta1=2&window=1,0,0,1",
        VERSION_1[:-20],
        "example=zigzag",
        "example=zigzag&view=3d&runs.0.lr=0.01&steps=lots",
        "example=zigzag&surface=saddle",
        "example=nope",
    ]
    for link, found in zip(links, in_node("read", links=links, site=index), strict=True):
        (_, scene), problems = PageScene.linked("race", link)
        assert scene.read(found["scene"]) == scene, link
        named = [{text.split(":")[0] for text in texts} for texts in (found["problems"], problems)]
        assert named[0] == named[1], link


def test_shared_links_point_to_the_site_if_it_can_show_the_scene(visit):
    def shared(query, path=""):
        visitor = visit(query, at=address, path=path)
        visitor.page.keyboard.press("q")
        return visitor.page.locator(".code img").get_attribute("alt").removeprefix("QR code of ")

    with serve([*LANDSCAPE, "--site", "https://example.org/course/index.html"]) as address:
        assert shared("surface=bowl").startswith("https://example.org/course/?version=2&surface=b")
        assert shared("lesson=momentum", "lessons").startswith(
            "https://example.org/course/lessons.html?lesson=momentum"
        )
        assert shared("surface=formula").startswith(address)
