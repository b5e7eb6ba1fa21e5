"""Whatever surface a visitor types, every page has something to show."""

import pytest

from landscape.scenes.presets import PRESETS
from landscape.stage import payload
from landscape.stage.wire import pack


@pytest.mark.parametrize(
    "formula",
    ["sqrt(-1 - x^2)", "0x", "1/(x y)", "exp(1000x) - y", "1e300 x^2", "1e-300(x^2 - y^2)", "|x|"],
)
def test_an_extreme_formula_gives_a_picture_or_a_warning_on_every_page(formula):
    scene = PRESETS["your-formula"].scene.edited("formula", formula).edited("start", [0, 1])
    scene = scene.edited("runs", [{"rule": "gd"}]).edited("steps", 20).edited("particles", 10)
    scene = scene.edited("layers", ["field", "concave", "curves"])
    pages = [("race", "ends"), ("saddles", "ends")]
    for page, tab in pages + [("maps", tab) for tab in ("ends", "momentum", "sweep", "escape")]:
        shown = scene.edited("map", tab)
        data = payload.result(shown, page) | payload.fixtures(shown, page)
        assert data["runs"] or data.get("anatomy") or "(0, 1)" in data["warning"]
        assert pack(data)
