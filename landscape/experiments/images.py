"""Which statistics to standardize colour images with."""

import numpy as np
from numpy.random import Generator

from landscape.experiments.base import (
    CommonSettings,
    Finding,
    Findings,
    OptionsKnob,
    experiment,
    factor,
)
from landscape.experiments.captions import roughly
from landscape.figures.board import Fact
from landscape.figures.pictures import coloured
from landscape.runtime.arrays import Floats
from landscape.runtime.seeds import seeded
from landscape.runtime.settings import Setting
from landscape.text.messages import listed_clauses, tr
from landscape.text.numbers import number

SIDE, COUNT, SHIFT = 16, 300, (3, 4)
GROUND, RED, BLUE, YELLOW = np.array([[2, 3, 5], [8, 2, 2], [2, 4, 9], [9, 8, 2]]) / 10
AXES = {"image": (1, 2), "pixel": (0,), "channel": (0, 1, 2)}
TITLES = {"image": tr("per image"), "pixel": tr("per pixel"), "channel": tr("per channel")}


def _discs(centres: Floats, colours: Floats) -> Floats:
    grid = np.indices((SIDE, SIDE)).transpose(1, 2, 0)
    inside = np.linalg.norm(grid - centres[:, None, None], axis=-1) < 3.3
    return np.where(inside[..., None], colours[:, None, None], GROUND)


def _measured(random: Generator, over: str, divide: bool, noise: float) -> list[Floats]:
    """Returns the samples before and after, their means and stds, and three measures of harm."""
    training = _discs(random.uniform(5.5, 9.5, (COUNT, 2)), random.uniform(0.4, 1, (COUNT, 3)))
    training += random.normal(0, noise, training.shape)
    [disc], plain = _discs(np.array([[7.5, 7.5]]), YELLOW[None]), np.ones((SIDE, SIDE, 1))
    clean = np.array([RED * plain, BLUE * plain, disc, np.roll(disc, SHIFT, (0, 1))])
    before = clean + random.normal(0, noise, clean.shape)
    before[3] = np.roll(before[2], SHIFT, (0, 1))

    source = before if over == "image" else training
    mean, deviation = (f(source, AXES[over], keepdims=True) for f in (np.mean, np.std))
    deviation = deviation if divide else np.ones_like(deviation)
    after = (before - mean) / deviation
    colour = np.linalg.norm((after[0] - after[1]).mean(axis=(0, 1)))
    moved = np.sqrt(np.mean((np.roll(after[2], SHIFT, (0, 1)) - after[3]) ** 2))
    return [
        before,
        after,
        mean + 0 * before,
        deviation + 0 * before,
        np.round([colour, moved, (noise / deviation).max()], 9),
    ]


@experiment(
    tr("Image statistics"),
    tr("A mean and a std can be taken for each image, for each pixel, or for each colour channel."),
    {tr("Control: per channel"): {"over": "channel"}, tr("Per pixel"): {"over": "pixel"}},
    over=OptionsKnob(tr("statistics"), "image", TITLES),
    noise=factor(tr("sensor noise"), 0.01, 0.001, 0.2),
    divide=Setting(tr("divide by the std"), 1, (0, 1), switch=True),
)
def images(common: CommonSettings, over: str, noise: float, divide: float) -> Findings:
    found = [_measured(seeded(seed), over, bool(divide), noise) for seed in common.seeds]
    colour, moved, grain = np.transpose([one[-1] for one in found])
    before, after, mean, std = (part.reshape(2, 2, SIDE, SIDE, 3) for part in found[0][:-1])
    harms = {
        tr("plain red and plain blue come out alike, so the colour is lost"): not colour.any(),
        tr("a shifted disc is no longer the same picture, shifted"): moved.any(),
        tr(
            "noise of {noise} grows to as much as {grain}",
            noise=number(noise),
            grain=roughly(grain),
        ): grain.min() > 0.5,
    }
    harm = listed_clauses([text for text, done in harms.items() if done])
    harmless = tr(
        "the colours stay apart, a shift stays a shift, and noise of {noise} comes out as at most "
        "{grain}",
        noise=number(noise),
        grain=roughly(grain),
    )
    reach = 3 if divide else 0.6
    yield Finding(
        tr("With statistics {over}, {outcome}.", over=TITLES[over], outcome=harm or harmless),
        [
            coloured(tr("Before"), before, " ", name="before"),
            coloured(
                tr("After"),
                0.5 + after / (2 * reach),
                tr("grey is 0; clipped at ±{reach:g}", reach=reach),
                name="after",
            ),
            coloured(
                tr("The mean that is taken off"), mean, " ", name="the-mean-that-is-taken-off"
            ),
            coloured(
                tr("The std that divides"),
                std / 0.4,
                tr("black is 0; white from 0.4 on"),
                name="the-std-that-divides",
            ),
        ][: 3 + int(divide)],
        tr(
            "Two plain images, a disc, and that disc shifted. Statistics per image are each "
            "image's own, for each colour. The others come from {count} images of discs near the "
            "middle. Pictures are the first seed's, and figures span {seeds} seeds.",
            count=COUNT,
            seeds=len(common.seeds),
        ),
        facts=[
            Fact(tr("red–blue distance"), roughly(colour)),
            Fact(tr("error of a shift"), roughly(moved)),
            Fact(tr("noise, at most"), roughly(grain)),
        ],
        values={"colour": colour, "shift error": moved, "noise": grain},
    )
