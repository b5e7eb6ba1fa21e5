"""What the maps page is told. A map takes too long for a preview, so it follows on release."""

from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from landscape.maps.ends import ELSEWHERE, OUTSIDE, Ends, Place, momentum_map, start_map
from landscape.maps.sweeps import escape_times, rate_sweep
from landscape.optim.rules import GD
from landscape.scenes.scene import Scene
from landscape.surfaces.surface import Surface
from landscape.surfaces.survey import survey
from landscape.text.errors import InputError
from landscape.text.numbers import number, plural
from landscape.views.surfaces.grid import Data, name_place

_SURFACE = {"surface", "formula", "home", "window", "settings"}
_COMMON = {*_SURFACE, "steps", "convention", "schedule", "noise"}


def unused_fields(scene: Scene) -> str:
    """A pattern for the fields of a link that can change and leave `map_key` as it is."""
    own = {
        "momentum": r"runs\..*|rate_scale|focus",
        "sweep": r"runs\.\d\.lr|rate_scale|focus",
        "escape": "focus",
    }.get(scene.map, rf"start|runs\.(?!{scene.focused}\.|\d\.on).*")
    return f"{own}|layers|particles|spread|equal_axes|height|view"


def map_key(scene: Scene) -> str:
    """The scene as JSON, less all that its map does not depend on."""
    runs = scene.model_dump()["runs"]
    kept = scene.model_dump(include={*_COMMON, "seed", "start", "map", "rate_scale"})
    if scene.map in ("ends", "time"):
        corner = scene.shown_surface().corner.tolist()
        kept |= {"map": "ends", "start": corner}
        runs = [runs[scene.focused or 0]]
    elif scene.map != "escape":
        kept["rate_scale"] = 1
        runs = [run | {"lr": 1} for run in runs] if scene.map == "sweep" else [{"rule": "momentum"}]
    return Scene.read(kept | {"runs": runs}).model_dump_json()


@lru_cache(maxsize=16)
def atlas(key: str) -> Data:
    scene = Scene.model_validate_json(key)
    try:
        if not scene.optimizers:
            raise InputError("no optimizer is switched on")
        surface = scene.shown_surface() if scene.map == "ends" else scene.whole_surface()
        return {"key": key, "kind": scene.map, **_MAPS[scene.map](scene, surface)}
    except InputError as error:
        return {"key": key, "kind": "none", "caption": f"No map: {error}."}


def tally(surface: Surface, places: tuple[Place, ...], place: NDArray[np.int64]) -> list[Data]:
    """Where runs end, the commonest first."""
    names = {
        ELSEWHERE: "near no critical point",
        OUTSIDE: "outside the window" + survey(surface).masked * ", or undefined",
    }
    found, counts = np.unique(place, return_counts=True)
    return [
        {
            "place": i,
            "name": name_place(surface, places[i]) if i >= 0 else names[i],
            "share": f"{count / place.size:.0%}" if count > place.size / 200 else "<1%",
        }
        for count, i in sorted(zip(counts.tolist(), found.tolist(), strict=True), reverse=True)
    ]


def _cells(surface: Surface, ends: Ends) -> Data:
    return {
        "x": ends.x,
        "y": ends.y,
        "place": ends.place.astype(np.int16),
        "steps": np.nan_to_num(ends.steps, nan=-1).astype(np.int16),
        "tally": tally(surface, ends.places, ends.place),
    }


def _starts(scene: Scene, surface: Surface) -> Data:
    [optimizer] = scene.optimizers.values()
    # A long race takes a coarser grid, which bounds the work of one map.
    side = 256 if scene.steps <= 1000 else 128
    ends = start_map(surface, optimizer, scene.steps, side, **scene.options)
    settled = np.isfinite(ends.steps)
    typical = (
        f", half of those by step {np.median(ends.steps[settled]):.0f}" if settled.any() else ""
    )
    caption = (
        f"{side}×{side} starts, {scene.steps} steps each. {settled.sum():,} of {settled.size:,} "
        f"settle at a critical point in the window{typical}."
    )
    return {**_cells(surface, ends), "caption": caption}


def _momentum(scene: Scene, surface: Surface) -> Data:
    found = momentum_map(surface, scene.start, scene.steps, **scene.options)
    caption = "Steps for momentum to settle at a critical point, from this start."
    if found.sharpness > 0:
        caption += (
            f" The line is the stability limit 2(1+β)/λ at a constant rate, for "
            f"λ = {number(found.sharpness)} at {surface.describe(found.measured_at)}."
        )
    return {**_cells(surface, found), "boundary": found.boundary, "caption": caption}


def _sweep(scene: Scene, surface: Surface) -> Data:
    rules = scene.optimizers
    sweep = rate_sweep(surface, scene.start, scene.steps, rules.values(), **scene.options)
    # A run has one count on the page, so the loss is timed only where no verdict gives a step.
    if np.isfinite(sweep.arrivals).any():
        counts, title = sweep.arrivals, "Steps to the minimum"
        caption = "Steps to reach the window's lowest minimum, as the verdict counts them."
    else:
        counts, title = sweep.steps, f"Steps to a loss of {number(sweep.goal, 4)}"
        caption = (
            "No run settles at the window's lowest place. Shown are the steps until the loss "
            "stays 99.9% of the way down to it, for runs that end in the window."
        )
    series = []
    for row, (index, best) in enumerate(zip(rules, sweep.best, strict=True)):
        at = row, sweep.rates.tolist().index(best.lr)
        rate = None if sweep.lost[at] else best.lr
        if rate is None:
            score = "no rate keeps it in the window"
        elif np.isfinite(counts[at]):
            score = plural(int(counts[at]), "step")
        else:
            score = f"final loss {number(sweep.final_loss[at])}"
        series.append({"index": index, "steps": counts[row], "best": rate, "score": score})
    caption += " Tuning takes the fewest, or else a rate that ends low and in the window."
    return {"x": sweep.rates, "series": series, "title": title, "caption": caption}


def _escape(scene: Scene, surface: Surface) -> Data:
    rules = scene.optimizers
    times = escape_times(surface, scene.start, scene.steps, rules.values(), **scene.options)
    series = [{"index": i, "steps": steps} for i, steps in zip(rules, times.steps, strict=True)]
    caption = (
        f"Steps to get {number(times.radius)} away from the {name_place(surface, times.saddle)}, "
        "starting at rest beside it, at a distance δ from its stable curve."
    )
    gd = next((rule for rule in rules.values() if isinstance(rule, GD)), None)
    theory = None
    if gd and not scene.noise and (scene.schedule.kind, scene.schedule.warmup) == ("constant", 0):
        growth = np.log1p(gd.lr * -times.saddle.eigenvalues[0])
        theory = np.log(times.radius / times.distances) / growth
        caption += f" Dotted: theory for GD, ln({number(times.radius)}/δ) / ln(1 − ηλ)."
    data = {"x": times.distances, "starts": times.starts, "series": series, "theory": theory}
    return {**data, "caption": caption}


_MAPS = {"ends": _starts, "momentum": _momentum, "sweep": _sweep, "escape": _escape}
