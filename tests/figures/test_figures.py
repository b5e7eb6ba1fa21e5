import numpy as np
import pytest

import landscape as ls
from landscape.figures.grid import Grid, contour_figure, relief_figure
from landscape.figures.scales import Scale
from landscape.surfaces.catalogue import SURFACES
from landscape.text.numbers import number, rounded


def test_both_figures_put_each_loss_at_its_own_x_and_y():
    surface = ls.surface("shallow-minimum")
    figures = [
        (contour_figure(Grid.of(surface, "xy", True)), Scale.for_shade(surface)),
        (relief_figure(Grid.of(surface, "xy", True, 3)), Scale.for_height(surface, log=True)),
    ]
    for figure, scale in figures:
        [trace] = figure.data
        x, y = np.meshgrid(trace.x, trace.y)
        loss = 0.05 * (x - 4) ** 2 - 0.5 * np.exp(-(x**2) / 0.32) + y**2 / 2
        np.testing.assert_allclose(trace.z, scale(loss), atol=1e-6)


@pytest.mark.parametrize("name", SURFACES)
def test_a_scales_ticks_lie_on_it_and_say_the_true_loss(name):
    scale = Scale.for_shade(ls.surface(name))
    ticks = scale.ticks()
    assert len(ticks) >= 3
    for place, text in ticks:
        loss = float(text.translate(str.maketrans("−⁵", "-5")).replace("×10", "e"))
        span = np.log1p((scale.high - scale.low) / scale.knee)
        assert -1e-6 <= place <= 1 + 1e-6
        assert scale.low + scale.knee * np.expm1(place * span) == pytest.approx(loss, abs=1e-6)


@pytest.mark.parametrize(
    ("value", "text"),
    [(-0.0, "0"), (-2, "−2"), (0.012345, "0.0123"), (1001.6, "1000"), (-1.5e-7, "−1.5×10⁻⁷")],
)
def test_numbers_read_as_on_a_blackboard(value, text):
    assert number(value) == text


def test_a_coordinate_keeps_the_digits_that_its_window_can_show():
    assert [rounded(-1e-17, 4), rounded(3.58443, 10), rounded(1000.256, 4)] == [
        "0",
        "3.58",
        "1000.26",
    ]
