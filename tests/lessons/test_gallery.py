"""The gallery's cards, the names of panels, and colours that can be told apart."""

import ast
import itertools

import numpy as np
import pytest
from PIL import ImageColor

from landscape.export.pictures.contents import contents
from landscape.figures.panels import HUES, RUNS, looks_of
from landscape.lessons.gallery import cards
from landscape.lessons.library import LESSONS
from landscape.optim.base import RULES
from landscape.player.assets import THUMBNAILS
from landscape.tables.options import MOST_CLASSES
from landscape.text.catalogues import LANGUAGES
from landscape.views.page_scene import preset
from landscape.views.registry import PAGES
from tests.support import catalogues
from tests.support.samples import FIXTURES
from tests.support.visits import opened


@pytest.mark.parametrize("language", LANGUAGES)
def test_every_lesson_and_example_has_a_card_and_a_picture(language):
    """`python -m tests.support.thumbnails` draws the pictures."""
    every = {id(page.presets): len(page.presets) for page in PAGES.values()}
    assert len(cards(language)) == len(LESSONS) + sum(every.values())
    assert {card.picture for card in cards(language)} == {f.name for f in THUMBNAILS.iterdir()}


def test_each_card_opens_its_example():
    for card in cards("en")[len(LESSONS) :]:
        shown = opened(card.page, f"example={card.name}")
        assert (shown.scene, shown.notice) == (PAGES[card.page].presets[card.name].scene, "")


def panel_names_in_the_source():
    """Reads the texts that are given as `name`, since running every experiment takes minutes."""
    for file in catalogues.PACKAGE.rglob("*.py"):
        source = file.read_text("utf-8")
        if "landscape.figures.p" not in source:
            continue
        for node in ast.walk(ast.parse(source)):
            match node:
                case ast.keyword("name", ast.Constant(str(name))):
                    yield name
                case ast.Assign([ast.Name("name")], ast.Constant(str(name))):
                    yield name


def test_the_panel_names_that_saved_scenes_hold_are_all_still_known():
    """Add new names to the list, and never change one. A title may be reworded freely."""
    saved = set((FIXTURES / "panel-names.txt").read_text("utf-8").split())
    # These names are computed, or belong to parts that are not charts, so they are asked for.
    asked_for = {
        "norm/axes": ["batchnorm", "layernorm", "instancenorm", "groupnorm"],
        "race/zigzag": ["verdicts"],
        "update/zigzag": ["working"],
        "saddles/origin": ["hessian", "prediction", "curvature"],
        "norm/one-batch": ["facts"],
    }
    known = {RUNS, *panel_names_in_the_source()}
    known |= {chart.name for page in PAGES.values() for chart in page.charts}
    for example, names in asked_for.items():
        payload = preset(example).final_payload()
        for name in names:
            assert contents("", "", payload, panel=name).alone
            known.add(name)
    assert saved - known == set()


def lab(color):
    light = np.array(ImageColor.getrgb(color)) / 255
    light = np.where(light > 0.04045, ((light + 0.055) / 1.055) ** 2.4, light / 12.92)
    to_xyz = [[0.4339, 0.3762, 0.1899], [0.2126, 0.7152, 0.0722], [0.0177, 0.1095, 0.8728]]
    x, y, z = np.cbrt(to_xyz @ light)
    return np.array([116 * y - 16, 500 * (x - y), 200 * (y - z)])


def closest(looks, theme):
    pairs = itertools.combinations([lab(look.colors[theme]) for look in looks], 2)
    return min(np.linalg.norm(one - other) for one, other in pairs)


@pytest.mark.parametrize("theme", [0, 1])
def test_runs_and_classes_differ_clearly_in_colour(theme):
    """A CIELAB distance of about 2 can just be seen."""
    assert closest(RULES.values(), theme) > 30
    assert closest(looks_of([RULES["gd"]] * 5 + [RULES["adam"]] * 3), theme) > 30
    assert len(HUES) == MOST_CLASSES
    assert closest(HUES, theme) > 15


@pytest.mark.parametrize("words", ["regression", "least squares", "sgd", "最小二乘", "回归"])
def test_cards_have_the_words_that_people_search_for(words):
    found = [card for card in cards("en") if words in card.words.lower()]
    assert 0 < len(found) < len(cards("en"))
