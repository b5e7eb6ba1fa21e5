"""The Maps page: the race, and then a map of every start, every rate or every distance."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from functools import partial

import numpy as np

from landscape.figures.board import Fact
from landscape.figures.panels import INK, Panel, RunStyle, Series, line, series
from landscape.figures.rows import Rows, rows_of
from landscape.figures.scales import Axis
from landscape.maps.ends import Ends, MomentumMap, momentum_map, start_map
from landscape.maps.sweeps import EscapeTimes, RateSweep, escape_times, rate_sweep
from landscape.optim.rules import GD
from landscape.runtime.arrays import Floats
from landscape.runtime.memory import remembered
from landscape.scenes.base import DISPLAY
from landscape.scenes.scene import Scene
from landscape.surfaces.surface import Surface
from landscape.text.errors import InputError
from landscape.text.messages import joined, plural, tr
from landscape.text.numbers import number
from landscape.views.controls import menu
from landscape.views.payload import MapData, Payload
from landscape.views.surfaces import race
from landscape.views.surfaces.grid import name_place
from landscape.views.surfaces.map_colors import BEYOND, by_pace, by_place

Looks = Mapping[int, RunStyle]
"""Of the runs on a map, by their places in the scene."""
TABS = menu(
    "map",
    tr("Map"),
    {
        "ends": tr("Ends"),
        "time": tr("Time"),
        "momentum": tr("Rate × β"),
        "sweep": tr("Sweep"),
        "escape": tr("Escape"),
    },
)
_COMMON = {"surface", "formula", "home", "window", "settings", "steps", "convention", "schedule"}
_COMMON |= {"noise", "seed", "start", "map", "rate_scale", "points"}

side_controls = race.side_controls


def render(scene: Scene, _: object) -> Iterator[Payload]:
    [shown] = race.render(scene, None)
    yield shown
    found = map_of(scene)
    yield replace(shown, map=found, rows=found.rows)


def map_of(scene: Scene) -> MapData:
    """Returns the scene's map, which is cached by the scene without the fields that it ignores."""
    kept, runs = scene.model_dump(include=_COMMON), scene.model_dump()["runs"]
    if scene.map in ("ends", "time"):
        ignores, runs = rf"start|runs\.(?!{scene.focused}\.|\d\.on).*", [runs[scene.focused or 0]]
        kept["start"] = scene.shown_surface().corner.tolist()
    elif scene.map == "momentum":
        ignores, runs = r"runs\..*|rate_scale|focus", [{"rule": "momentum"}]
    elif scene.map == "sweep":
        # It tries the runs' own rates too, but the last map can stay up while one is dragged.
        ignores = r"runs\.\d\.lr|rate_scale|focus"
    else:
        ignores = "focus"
    kept |= {"runs": runs} | ({"rate_scale": 1} if scene.map == "momentum" else {})
    ignores = "|".join([ignores, "layers|particles|spread|equal_axes|height", *DISPLAY])
    return replace(_map(Scene.read(kept).model_dump_json()), ignores=ignores)


@remembered
def _map(key: str) -> MapData:
    scene = Scene.model_validate_json(key)
    try:
        if not scene.optimizers:
            raise InputError(tr("no optimizer is switched on"))
        makers = {"momentum": _momentum, "sweep": _sweep, "escape": _escape}
        return makers.get(scene.map, _starts)(scene)
    except InputError as error:
        return MapData("none", tr("No map: {reason}.", reason=error.message))


@remembered
def _ends(key: str) -> Ends:
    scene = Scene.model_validate_json(key)
    [optimizer] = scene.optimizers.values()
    # A long race takes a coarser grid, which bounds the work of one map.
    side = 256 if scene.steps <= 1000 else 128
    return start_map(scene.shown_surface(), optimizer, scene.steps, side, **scene.options)


def _starts(scene: Scene) -> MapData:
    ends = _ends(scene.edited("map", "ends").model_dump_json())
    return of_starts(ends, timed=scene.map == "time")


def of_starts(ends: Ends, timed: bool = False) -> MapData:
    (surface, _, conditions), settled, side = ends.inputs, np.isfinite(ends.steps), len(ends.x)
    typical = (
        tr(", half of those by step {step:.0f}", step=np.median(ends.steps[settled]))
        if settled.any()
        else ""
    )
    caption = tr(
        "{side}×{side} starts, {steps} each. {count:,} of {total:,} settle at a critical "
        "point in the window{typical}.",
        side=side,
        steps=plural("{count} step", "{count} steps", conditions.steps),
        count=settled.sum(),
        total=settled.size,
        typical=typical,
    )
    picture, legend = (by_pace if timed else by_place)(surface, ends)
    rows = partial(_cells, surface, ends, "start_x", "start_y")
    return MapData("starts", caption, cells=picture, legend=legend, x=ends.x, y=ends.y, rows=rows)


def _cells(surface: Surface, ends: Ends, across: str, up: str) -> Rows:
    # The places −2 and −1 read the last two entries.
    names = [*(name_place(surface, one) for one in ends.places), race.name_outside(surface), ""]
    return rows_of(
        **{across: ends.x, up: ends.y[:, None]},
        end_x=ends.end[..., 0],
        end_y=ends.end[..., 1],
        ends_near=np.array(names, object)[ends.place],
        steps_to_settle=ends.steps,
    )


def _labels(looks: Looks) -> list[list[str]]:
    """Returns the runs' labels, as a column."""
    return [[look.label] for look in looks.values()]


def _looks(scene: Scene) -> Looks:
    return {index: scene.looks[index] for index in scene.optimizers}


def _momentum(scene: Scene) -> MapData:
    return of_momentum(
        momentum_map(scene.whole_surface(), scene.start, scene.steps, **scene.options)
    )


def of_momentum(found: MomentumMap) -> MapData:
    surface = found.inputs.surface
    caption = tr("Steps for momentum to settle at a critical point, from this start.")
    if found.sharpness > 0:
        caption = joined(
            caption,
            tr(
                "The line is the stability limit 2(1+β)/λ at a constant rate, for λ = {sharpness} "
                "at {place}.",
                sharpness=number(found.sharpness),
                place=surface.describe(found.measured_at),
            ),
        )
    picture, legend = by_pace(surface, found)
    up = Axis(-found.y[1] / 2, 1 - found.y[1] / 2, log=False)
    limit = [line(found.boundary, found.y, look) for look in (replace(BEYOND, width=4), INK)]
    panel = Panel(
        tr("Momentum β"),
        _around(found.x),
        up,
        limit,
        tr("learning rate η"),
        cells=picture,
        name="momentum-β",
    )
    rows = partial(_cells, surface, found, "eta", "beta")
    return MapData("momentum", caption, panel=panel, legend=legend, x=found.x, y=found.y, rows=rows)


def _sweep(scene: Scene) -> MapData:
    unrated = [index for index, rule in scene.optimizers.items() if not rule.lr]
    for index in unrated:
        scene = scene.edited(f"runs.{index}.on", False)
    if unrated and not scene.optimizers:
        raise InputError(tr("no rule that is switched on has a learning rate"))
    rules, surface = scene.optimizers, scene.whole_surface()
    sweep = rate_sweep(surface, scene.start, scene.steps, rules.values(), **scene.options)
    drawn = of_sweep(sweep, _looks(scene))
    others = [scene.looks[index] for index in unrated]
    legend = [*drawn.legend, *(Fact(one.label, tr("has no learning rate"), one) for one in others)]
    return replace(drawn, legend=legend)


def of_sweep(sweep: RateSweep, looks: Looks) -> MapData:
    # A run has one count on the page, so the loss is timed only where no verdict gives a step.
    if np.isfinite(sweep.arrivals).any():
        counts, title = sweep.arrivals, tr("Steps to the minimum")
        name = "steps-to-the-minimum"
        caption = tr("Steps to reach the window's lowest minimum, as the verdict counts them.")
    else:
        counts, title = sweep.steps, tr("Steps to a loss of {goal}", goal=number(sweep.goal, 4))
        name = "steps-to-a-loss-of"
        caption = tr(
            "No run settles at the window's lowest place. Shown are the steps until the loss stays "
            "99.9% of the way down to it, for runs that end in the window."
        )
    legend, tuned, rings = [], [], []
    for row, (index, best) in enumerate(zip(looks, sweep.best, strict=True)):
        at, look = (row, sweep.rates.tolist().index(best.lr)), looks[index]
        score = tr("no rate keeps it in the window")
        if not sweep.lost[at]:
            score = tr("final loss {final_loss}", final_loss=number(sweep.final_loss[at]))
            score = (
                plural("{count} step", "{count} steps", int(counts[at]))
                if np.isfinite(counts[at])
                else score
            )
            score = tr("best η {lr}: {score}", lr=number(best.lr), score=score)
            tuned.append((index, best.lr))
            rings.append(series("halo", [best.lr], [counts[at]], look.named("")))
        legend.append(Fact(look.label, score, look))
    caption = joined(
        caption, tr("Tuning takes the fewest, or else a rate that ends low and in the window.")
    )
    up = Axis(1 if (counts < 10).any() else 10, max(sweep.inputs.conditions.steps, 20), log=True)
    panel = Panel(
        title, _around(sweep.rates), up, rings, tr("learning rate η"), floor=True, name=name
    )
    columns = {"eta": sweep.rates, "steps": counts, "final_loss": sweep.final_loss}
    rows = partial(rows_of, run=_labels(looks), **columns)
    drawn = MapData("sweep", caption, legend=legend, x=sweep.rates, best=tuned, rows=rows)
    return _with_curves(drawn, panel, looks, counts)


def _escape(scene: Scene) -> MapData:
    rules, surface = scene.optimizers, scene.whole_surface()
    times = escape_times(surface, scene.start, scene.steps, rules.values(), **scene.options)
    return of_escape(times, _looks(scene))


def of_escape(times: EscapeTimes, looks: Looks) -> MapData:
    surface, rules, conditions = times.inputs
    caption = tr(
        "Steps to get {radius} away from the {saddle}, starting at rest beside it, at a distance δ "
        "from its stable curve.",
        radius=number(times.radius),
        saddle=name_place(surface, times.saddle),
    )
    up = Axis(0, 1.05 * np.nanmax(times.steps, initial=10), log=False)
    gd = next((rule for rule in rules if isinstance(rule, GD)), None)
    theory: list[Series] = []
    if gd and not conditions.noise and (conditions.factors[: conditions.steps] == 1).all():
        growth = np.log1p(gd.lr * -times.saddle.eigenvalues[0])
        steps = np.log(times.radius / times.distances) / growth
        theory.append(line(times.distances, np.where(steps > up.high, np.nan, steps), INK.dotted))
        caption = joined(
            caption,
            tr("Dotted: theory for GD, ln({radius}/δ) / ln(1 − ηλ).", radius=number(times.radius)),
        )
    foot = tr("distance δ from the stable curve")
    panel = Panel(
        tr("Steps to escape"), _around(times.distances), up, theory, foot, name="steps-to-escape"
    )
    legend = [Fact(look.label, "", look) for look in looks.values()]
    rows = partial(rows_of, run=_labels(looks), distance=times.distances, steps=times.steps)
    drawn = MapData(
        "escape", caption, legend=legend, x=times.distances, starts=times.starts, rows=rows
    )
    return _with_curves(drawn, panel, looks, times.steps)


def _around(values: Floats) -> Axis:
    """Returns a logarithmic axis around the values, with half a cell to spare at each end."""
    half = (values[-1] / values[0]) ** (0.5 / (len(values) - 1))
    return Axis(values[0] / half, values[-1] * half, log=True)


def _with_curves(drawn: MapData, panel: Panel, looks: Looks, counts: Floats) -> MapData:
    """Adds a curve for each run, and a strip above them for the cases that never finish."""
    low, high, log = panel.y.low, panel.y.high, panel.y.log

    def above(share: float) -> float:
        return high * (high / low) ** share if log else high * (1 + share)

    marks, rows = [], []
    for row, own in enumerate(looks.values()):
        look, strip = own.named(""), above(0.06 + 0.07 * (row + 0.5) / len(counts))
        rows.append(np.nan_to_num(counts[row], nan=strip))
        marks += [line(drawn.x, counts[row], look), series("dots", drawn.x, rows[-1], look)]
    round_steps = [unit * 10**power for power in range(5) for unit in (1, 2, 5)]
    stride = next(step for step in round_steps if 5 * step >= high)
    places = [1, 10, 100, 1000, 3, 30, 300, 3000] if log else list(range(0, int(high), stride))
    ticks = (
        (above(0.095), tr("not in time")),
        *((at, f"{at}") for at in places if low <= at <= high),
    )
    panel = replace(
        panel, y=Axis(low, above(0.14), log, ticks=ticks), series=[*marks, *panel.series]
    )
    return replace(drawn, panel=panel, y=np.transpose(rows), runs=list(looks))
