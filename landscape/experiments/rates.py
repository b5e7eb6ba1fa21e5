"""Rates: for each optimizer, for each batch size, and at the start of a run."""

from dataclasses import replace

import numpy as np

from landscape.experiments import arms as lab
from landscape.experiments.arms import Arm, Values, compared, recipe, relu, swept
from landscape.experiments.base import (
    CommonSettings,
    Findings,
    OptionsKnob,
    count,
    experiment,
    factor,
)
from landscape.experiments.captions import (
    FAILS,
    NOISE,
    best_place,
    ends,
    final,
    gets,
    ranked,
    told,
    works,
)
from landscape.figures.bands import band_of, places_axis
from landscape.figures.board import Fact
from landscape.figures.panels import BLUE, INK, Panel, line, looks_of, series, spanning, until
from landscape.networks.model import MLP
from landscape.optim.adaptive import AdaGrad, Adam, RAdam, RMSProp
from landscape.optim.base import Optimizer
from landscape.optim.layerwise import LAMB, LARS
from landscape.optim.rules import GD, Momentum
from landscape.optim.schedules import Schedule, factors_of
from landscape.text.messages import joined, listed, listed_clauses, tr
from landscape.text.numbers import number

RULES = (GD, Momentum, AdaGrad, RMSProp, Adam)
RATES = (0.0003, 0.001, 0.003, 0.01, 0.03, 0.1, 0.3, 1, 3)
SIZES = (20, 80, 320, 1280)


@experiment(
    tr("Each at its own rate"),
    tr(
        "Five optimizers train the same net at nine rates. One shared rate would rank them falsely."
    ),
    {tr("Control: each at its best"): {"rate": "best"}, tr("A high rate"): {"rate": 0.3}},
    rate=OptionsKnob(
        tr("compare at"), 0.001, {r: f"η = {r:g}" for r in RATES} | {"best": tr("each one's best")}
    ),
    epochs=count(tr("epochs"), 5, 1, 15),
)
def rate_sweep(common: CommonSettings, rate: float | str, epochs: int) -> Findings:
    looks, own = looks_of(RULES), recipe(common, relu(32, 1), GD(), 32, 40 * epochs)
    arms = [
        Arm(look, replace(own, optimizer=rule(at)), at)
        for at in RATES
        for rule, look in zip(RULES, looks, strict=True)
    ]
    caption = joined(
        lab.describe(common, own), tr("Rings mark each line's best rate at which no seed diverged.")
    )
    for found in swept(common, arms, tr("learning rate η"), lambda _: ""):
        panel = found.main[0] if isinstance(rate, str) else lab.marked(found.main[0], rate)
        yield replace(found, main=[panel], caption=caption, values={})

    table = found.values
    best = {name: best_place(row) for name, row in table.items()}
    picks = best if isinstance(rate, str) else dict.fromkeys(table, RATES.index(rate))
    chosen = {name: table[name][:, at] for name, at in picks.items()}
    tops = np.array([table[name][:, at] for name, at in best.items()])
    headline = tr("Each at its own best rate, all five get {tops}.", tops=told(tops))
    if isinstance(rate, str):
        low, high = RATES[min(best.values())], RATES[max(best.values())]
        headline = joined(
            headline, tr("Those rates run from {low:g} to {high:g}.", low=low, high=high)
        )
    else:
        first, *_, last = (
            tr("{name} {result}", name=name, result=gets(chosen[name])) for name in ranked(chosen)
        )
        headline = joined(
            tr("At η = {rate:g}, {first} and {last}.", rate=rate, first=first, last=last), headline
        )
    rings = [
        series("halo", [RATES[best[look.label]]], [band_of(top).middle], look.named(""))
        for top, look in zip(tops, looks, strict=True)
    ]
    yield replace(
        found,
        headline=headline,
        main=[replace(panel, series=[*panel.series, *rings])],
        caption=caption,
        facts=[
            Fact(
                tr("{rule} at {rate:g}", rule=look.label, rate=RATES[picks[look.label]]),
                told(chosen[look.label]),
                look,
            )
            for look in looks
        ],
    )


@experiment(
    tr("Scaling the rate with the batch"),
    tr(
        "Every run has 30 epochs, so a larger batch makes fewer updates. Can a larger rate make up?"
    ),
    {tr("Control: a low rate"): {"rate": 0.005}},
    rate=factor(tr("η at B = 20"), 0.05, 0.002, 0.2),
)
def scaling(common: CommonSettings, rate: float) -> Findings:
    plain, lars, lamb = looks_of([GD, LARS, LAMB])
    looks = INK.dashed.named(tr("GD, fixed η")), plain.named("GD, η ∝ B"), lars, lamb

    def rules(times: float) -> list[Optimizer]:
        return [
            GD(rate),
            GD(rate * times),
            LARS(rate * times, trust=0.01),
            LAMB(0.2 * rate * times**0.5),
        ]

    arms = [
        Arm(look, recipe(common, relu(32, 1), rule, size, 30 * 1280 // size), size)
        for size in SIZES
        for look, rule in zip(looks, rules(size / SIZES[0]), strict=True)
    ]

    def conclude(found: Values) -> str:
        fixed, scaled, *layerwise = found.values()
        middle = band_of(scaled).middle
        holds = (np.abs(middle - middle[0]) <= 2 * NOISE) & ~np.isnan(scaled).any(axis=0)
        held = SIZES[: [*holds, False].index(False)]
        first = tr(
            "With η ∝ B, GD {result} at B = {size}", result=gets(scaled[:, 0]), size=SIZES[0]
        )
        if len(held) > 1:
            text = tr(
                "{first}, and its median stays within two points up to B = {size:,}.",
                first=first,
                size=held[-1],
            )
        else:
            text = tr(
                "{first}, and already {result} at B = {size}.",
                first=first,
                result=gets(scaled[:, 1]),
                size=SIZES[1],
            )
        arms = zip(
            (tr("it"), tr("a fixed η"), "LARS", "LAMB"), (scaled, fixed, *layerwise), strict=True
        )
        results = [tr("{name} {result}", name=name, result=gets(v[:, -1])) for name, v in arms]
        return joined(
            text, tr("At {size:,}, {results}.", size=SIZES[-1], results=listed_clauses(results))
        )

    rates = [
        line(SIZES, [arm.recipe.optimizer.lr for arm in arms if arm.look == look], look.named(""))
        for look in looks
        if look != lars
    ]
    axis = spanning((one.y for one in rates), log=True)
    side = [
        Panel(
            tr("Learning rate η"),
            places_axis(SIZES),
            axis,
            rates,
            tr("batch size"),
            name="learning-rate-η",
        )
    ]
    caption = joined(
        tr(
            "{net}, on 1,280 digits. LARS has GD's scaled η and a trust of 0.01. LAMB's η starts "
            "at a fifth of that, and grows as √B.",
            net=relu(32, 1).describe(64, 10),
        ),
        lab.bands_of(common),
    )
    for found in swept(common, arms, tr("batch size"), conclude):
        yield replace(found, caption=caption, side=side)


@experiment(
    tr("Warm-up and RAdam"),
    tr(
        "Adam's first steps are full-sized before it knows the gradients. A deep net may not "
        "recover."
    ),
    {tr("Control: a low rate"): {"rate": 0.003}},
    rate=factor(tr("learning rate η"), 0.03, 0.001, 0.3),
    warmup=count(tr("warm-up"), 100, 0, 200),
)
def warm_up(common: CommonSettings, rate: float, warmup: int) -> Findings:
    plain, rectified = looks_of([Adam, RAdam])
    net = MLP((48,) * 10, "tanh", "he")
    own = recipe(common, net, Adam(rate), 64, 300, schedule=Schedule("linear"), intervals=10)
    arms = [
        Arm(plain, own),
        Arm(rectified, replace(own, optimizer=RAdam(rate))),
        Arm(BLUE.named(tr("warm-up")), replace(own, schedule=Schedule("linear", warmup))),
    ]

    def conclude(found: Values) -> str:
        alone, radam, warmed = found.values()
        trained = [
            name for name, curve in ((tr("warm-up"), warmed), ("RAdam", radam)) if works(curve)
        ]
        if works(alone):
            verdict = tr("At this rate Adam trains without help.")
        elif not trained:
            verdict = tr("At this rate none of them trains on every seed.")
        elif (final(alone) >= FAILS).all():
            verdict = tr(
                "Adam does not fail, but it trains on every seed only with {trained}.",
                trained=listed(trained),
            )
        else:
            verdict = tr(
                "Smaller first steps rescue the run, with {trained}.", trained=listed(trained)
            )
        second = (
            tr("with warm-up it {warmed}", warmed=ends(warmed))
            if warmup
            else tr("a warm-up of 0 changes nothing")
        )
        return joined(
            tr(
                "At η = {rate}, Adam {alone}, {second}, and RAdam {radam}.",
                rate=number(rate),
                alone=ends(alone),
                second=second,
                radam=ends(radam),
            ),
            verdict,
        )

    rates = [
        line(np.arange(301), rate * factors_of(arm.recipe.schedule, 300), arm.look)
        for arm in (arms[0]._replace(look=plain.named("Adam, RAdam")), arms[2])
    ]
    side = [
        Panel(
            tr("Scheduled η"),
            until(300),
            spanning([[rate]], zero=True),
            rates,
            tr("update"),
            name="scheduled-η",
        )
    ]
    for found in compared(common, arms, conclude):
        caption = tr("RAdam also shrinks its own first steps, which the schedule does not show.")
        yield replace(found, side=side, caption=joined(caption, found.caption))
