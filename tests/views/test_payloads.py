"""Whatever surface a visitor types, every page has something to show."""

import numpy as np
import pytest

from landscape.scenes.presets import SURFACE_PRESETS
from landscape.views.page_scene import PageScene
from landscape.views.wire import pack
from tests.support.examples import cut_of, probed
from tests.support.marks import slow


@pytest.mark.parametrize(
    "formula",
    [
        "sqrt(-1 - x^2)",
        "1/(x y)",
        *slow("0x", "exp(1000x) - y", "1e300 x^2", "1e-300(x^2 - y^2)", "|x|"),
    ],
)
def test_an_extreme_formula_gives_a_picture_or_a_warning_on_every_page(formula):
    scene = SURFACE_PRESETS["your-formula"].scene.edited("formula", formula).edited("start", [0, 1])
    scene = scene.edited("runs", [{"rule": "gd"}]).edited("steps", 20).edited("particles", 10)
    scene = scene.edited("layers", ["field", "concave", "curves"])
    pages = [("race", "ends"), ("saddles", "ends")]
    for page, tab in pages + [("maps", tab) for tab in ("ends", "momentum", "sweep", "escape")]:
        shown = scene.edited("map", tab)
        data = PageScene(page, shown).final_payload()
        assert data.runs or data.anatomy or "(0, 1)" in data.refusal
        assert pack(data)


def test_a_level_cut_is_not_magnified_into_its_rounding_error():
    shown = probed(SURFACE_PRESETS["exactly-quadratic"].scene.edited("angle", 45))
    assert shown.predicted == shown.real == ["0", "0"]
    assert shown.cut.y.high > 0.01


def test_a_cut_is_broken_at_a_pole_and_not_scaled_by_it():
    scene = SURFACE_PRESETS["your-formula"].scene.edited("formula", "1/x + y^2")
    scene = scene.edited("probe", [-0.7, 0]).edited("angle", 0)
    true, _ = cut_of(scene)
    assert not (true[:-1] * true[1:] < 0).any()
    assert np.nanmin(true) < 0 < np.nanmax(true)
    assert probed(scene).cut.y.high < 30
