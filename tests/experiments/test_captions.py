"""The words for made-up curves: ties, peaks, divergence and rounding error."""

import numpy as np
import pytest

from landscape.experiments.captions import best_place, either, ends, never_learns, ranked
from landscape.figures.panels import spanning

LOST = np.nan


@pytest.mark.parametrize(
    ("first", "second", "verdict"),
    [
        ([0.9, 0.91, 0.92], [0.85, 0.87, 0.89], "first"),
        ([0.5, 0.7, 0.9], [0.4, 0.6, 0.8], "first"),
        ([0.9, 0.9, 0.9], [LOST, LOST, LOST], "first"),
        ([0.9, 0.9, 0.9], [0.9, 0.9, 0.9], "level"),
        ([0.975, 0.976, 0.977], [0.97, 0.971, 0.972], "level"),
        # Ahead on every seed, but the lines all but coincide inside their bands.
        ([0.209, 0.132, 0.19], [0.195, 0.13, 0.178], "level"),
        ([0.95, 0.95, 0.95], [0.3, 0.5, 0.97], "Neither is ahead on every seed."),
        ([0.97, 0.97, LOST], [0.6, 0.6, 0.6], "The seeds that diverged leave it open."),
        ([0.9, 0.9, 0.9], [LOST, LOST, 0.899], "The seeds that diverged leave it open."),
        ([0.18, 0.17, 0.19], [0.1, 0.1, 0.1], "Neither ends above 20%."),
        ([0.1, 0.1, 0.1], [LOST, LOST, LOST], "Neither ends above 20%."),
        ([LOST, LOST, LOST], [LOST, LOST, LOST], "Neither ends above 20%."),
    ],
)
def test_a_verdict_is_what_the_two_bands_show(first, second, verdict):
    first, second = np.array(first), np.array(second)
    assert either(first, second, "first", "second", "level") == verdict
    assert either(second, first, "second", "first", "level") == verdict


def test_a_band_that_peaks_before_its_end_is_not_stuck():
    fallen = np.array([[0.1, 0.43, 0.1], [0.1, 0.2, 0.12], [LOST, LOST, LOST]])
    assert ends(fallen) == "ends at 10–12% (1 diverged) after a peak of 43%"
    assert ends(np.array([[0.1, 0.95, 0.9], [0.1, 0.8, 0.92]])) == "ends at 90–92%"
    assert ends(np.full((3, 3), LOST)) == "diverges"
    assert not never_learns(fallen[:2])
    assert not never_learns(fallen[1:])
    assert never_learns(fallen[1:2])


def test_the_order_and_the_best_place_are_those_of_the_drawn_lines():
    arms = {"lost": [LOST] * 3, "low": [0.1] * 3, "high": [0.4, LOST, LOST]}
    assert ranked({name: np.array(found) for name, found in arms.items()}) == [
        "high",
        "low",
        "lost",
    ]
    assert best_place(np.array([[0.5, 0.9, 0.99], [0.6, 0.8, 0.99], [0.7, 0.9, LOST]])) == 1


@pytest.mark.parametrize("kind", [{"log": True}, {"zero": True}])
def test_rounding_error_is_drawn_flat_and_a_small_value_is_not(kind):
    noise = np.array([0, 1e-17, 3e-18, -2e-17, 6e-16])
    axis = spanning([noise], **kind)
    assert not axis.log
    assert axis.low < -1e6 * np.ptp(noise) < 1e6 * np.ptp(noise) < axis.high
    assert spanning([1e6 * noise], **kind).high < 1e-9


def test_data_in_tiny_units_keeps_its_scale():
    assert spanning([[1.6e-19, 4.8e-19]]).high < 1e-18
