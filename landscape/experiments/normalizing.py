"""What a norm layer does to one batch, and which values it looks at."""

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array

from landscape.experiments.arms import digits, relu
from landscape.experiments.base import (
    CommonSettings,
    Finding,
    Findings,
    OptionsKnob,
    count,
    experiment,
)
from landscape.figures.board import Fact
from landscape.figures.panels import (
    BLUE,
    INK,
    MUTED,
    ORANGE,
    Panel,
    RunStyle,
    categories,
    cells,
    line,
    series,
    spanning,
)
from landscape.figures.pictures import tiled
from landscape.networks.model import PLAIN
from landscape.networks.norms import EPSILON, NORMS, Mode, normalized
from landscape.optim.base import Convention
from landscape.runtime import compiled
from landscape.runtime.arrays import Floats
from landscape.runtime.seeds import seeded
from landscape.runtime.settings import Setting
from landscape.text.messages import joined, plural, tr
from landscape.text.numbers import number

STEPS = ("z", "− μ", "÷ σ", "× γ", "+ β", "ReLU")
OTHERS = 400
THREAD = RunStyle(BLUE.colors, width=0.7)
SHAPE = (4, 3, 3, 8)
"""Images, their height and width, and channels."""


def _standardized(z: Array, convention: Convention) -> tuple[Array, Array]:
    return normalized("batch", z, PLAIN, convention)


@experiment(
    tr("BatchNorm, step by step"),
    tr("One unit's input z for each digit of a batch, on its way to the activation."),
    {tr("Control: γ = σ, β = μ"): {"scaling": "undo"}, tr("A batch of one"): {"batch": 1}},
    {"gamma": ("scaling", "free"), "beta": ("scaling", "free")},
    batch=OptionsKnob.among(tr("batch size"), 16, 1, 2, 4, 16, 64),
    scaling=OptionsKnob(
        tr("γ and β"), "free", {"free": tr("from the sliders"), "undo": tr("σ and μ")}
    ),
    gamma=Setting("γ", 1, (-3, 3), step=0.05),
    beta=Setting("β", 0, (-3, 3), step=0.05),
)
def one_batch(
    common: CommonSettings, batch: int, scaling: str, gamma: float, beta: float
) -> Findings:
    layer = digits().train.x @ relu(32, 1, gain=2).initial(64, 10, common.seeds[0])[0].weights
    unit, random = layer[:, layer.mean(axis=0).argmax()], seeded(common.seeds[0], stream=4)
    # Every column is a batch, and all of them begin with the same digit.
    others = random.permuted(np.tile(np.arange(1, len(unit)), (OTHERS, 1)), axis=1)
    columns = unit[np.insert(others[:, : batch - 1], 0, 0, axis=1)].T
    scores, moments = compiled.fetch(
        compiled.run(_standardized, columns, convention=common.convention)
    )
    z, score, (mean, variance) = columns[:, 0], scores[:, 0], moments[:, 0, 0]
    sigma = (variance + EPSILON[common.convention]) ** 0.5
    undone = scaling == "undo"
    gamma, beta = (sigma, mean) if undone else (gamma, beta)
    out = gamma * score + beta
    table = np.array([z, z - mean, score, gamma * score, out, out.clip(0)])

    places = np.arange(len(STEPS)) + 0.5
    marks = [line(places, row, THREAD) for row in table.T[1:]]
    marks += [
        series("dots", places.repeat(batch), table.ravel(), BLUE),
        line(places, table[:, 0], ORANGE.named(tr("the first digit"))),
        line(places, table.mean(axis=1), INK.dashed.named(tr("the mean"))),
    ]
    counts, edges = np.histogram(scores[0], 31, (scores[0].min() - 0.2, scores[0].max() + 0.2))
    spread = [series("bars", edges, counts, ORANGE, 0 * counts)]
    if batch == 1:
        result = (
            tr("β = {beta}, which was set to this digit's z", beta=number(beta))
            if undone
            else tr("β = {beta} whatever the digit", beta=number(beta))
        )
        headline = tr(
            "A batch of one is its own mean. z − μ is 0, and ε keeps the division finite, so the "
            "result is {result}.",
            result=result,
        )
    else:
        headline = tr(
            "The batch comes with mean {mean} and std {std}, and reaches the ReLU with mean {beta} "
            "and std {scaled}.",
            mean=number(mean),
            std=number(z.std()),
            beta=number(beta),
            scaled=number(abs(gamma) * score.std()),
        )
        if np.allclose(out, z, atol=1e-3):
            headline = joined(
                headline, tr("Only these γ and β undo BatchNorm, and only for this batch.")
            )
        elif (gamma, beta) == (1, 0):
            headline = joined(headline, tr("So its start at γ = 1 and β = 0 is not the identity."))
    yield Finding(
        headline,
        [
            Panel(
                tr("One batch"),
                categories(STEPS),
                spanning([table, [-3, 3]]),
                marks,
                name="one-batch",
            )
        ],
        tr(
            "Each line is a digit. σ is √(variance + ε). What a digit gets depends on any others "
            "in its batch, which adds noise to training."
        ),
        [
            Panel(
                tr("The first digit in {others} batches", others=OTHERS),
                spanning([edges]),
                spanning([counts], zero=True),
                spread,
                tr("its (z − μ)/σ"),
                name="the-first-digit-in-batches",
            )
        ],
        [
            Fact("μ", number(mean)),
            Fact("σ", number(sigma)),
            Fact(tr("batch noise"), number(scores[0].std(), 2)),
        ],
        values={"steps": table, "in other batches": scores[0]},
    )


def _reach(z: Array, chosen: Array, fixed: Array | None, norm: str) -> Array:
    """Marks the inputs on which the chosen output depends: those where its gradient is not zero."""
    mode = Mode(fixed=fixed)
    return jax.grad(lambda z: jnp.sum(chosen * normalized(norm, z, mode, "lecture")[0]))(z) != 0


@experiment(
    tr("Four norms, four sets of axes"),
    tr("Which values share a mean and a std? Found by differentiating each layer's output."),
    {tr("Control: at test time"): {"mode": "test"}},
    mode=OptionsKnob(tr("mode"), "training", {"training": tr("training"), "test": tr("test")}),
    image=count(tr("image"), 2, 1, SHAPE[0]),
    channel=count(tr("channel"), 3, 1, SHAPE[3]),
)
def axes(common: CommonSettings, mode: str, image: int, channel: int) -> Findings:
    z, chosen = seeded(common.seeds[0]).standard_normal(SHAPE), np.zeros(SHAPE)
    chosen[image - 1, 1, 1, channel - 1] = 1
    running = np.repeat([[0.0], [1.0]], SHAPE[3], axis=1) if mode == "test" else None
    values = {
        norm: np.asarray(
            compiled.run(_reach, z, chosen, running if norm == "batch" else None, norm=norm), float
        )
        for norm in NORMS
    }
    seen = {norm: int(reach.any(axis=(1, 2, 3)).sum()) for norm, reach in values.items()}
    yield Finding(
        tr(
            "In training, BatchNorm's output depends on {count} images: the whole batch. The other "
            "three look only within the image itself.",
            count=seen["batch"],
        )
        if seen["batch"] > 1
        else tr(
            "At test time BatchNorm uses its running averages, so its output depends on one value "
            "alone. The other three do just what they did in training."
        ),
        [
            _reach_panel(NORMS[norm], reach, chosen, name=f"{norm}norm")
            for norm, reach in values.items()
        ],
        tr(
            "Each tile is one channel of one 3×3 image. The output at the orange value depends on "
            "the blue ones."
        ),
        values=values,
    )


def _reach_panel(title: str, reach: Floats, chosen: Floats, *, name: str) -> Panel:
    hue = tiled(np.moveaxis(reach + chosen, 3, 1))
    levels = np.where(np.isnan(hue), 0, np.where(hue > 0, 100, 22))
    picture = cells("shades", np.nan_to_num(hue), levels, [MUTED, BLUE, ORANGE], 100)
    across, up = (categories([str(i) for i in order]) for order in (range(1, 9), range(4, 0, -1)))
    aside = plural("{count} value", "{count} values", int(reach.sum()))
    return Panel(
        title,
        across,
        up,
        foot=tr("channel across, image down"),
        aside=aside,
        cells=picture,
        name=name,
    )
