"""Colours for a map with one run to a cell, and their legends."""

import numpy as np

from landscape.figures.board import Fact
from landscape.figures.panels import CELL_RANGE, Cells, RunStyle, cells
from landscape.maps.ends import OUTSIDE, Ends
from landscape.surfaces.surface import Surface
from landscape.text.messages import joined, plural, sentence, tr
from landscape.views.surfaces.race import name_outside, tally

HUES = "77aadd", "ee8866", "44bb99", "eedd88", "ffaabb", "99ddff", "bbcc33", "aaaa00"
"""For minima, from Paul Tol's "light" scheme, which colour-blind eyes tell apart."""
STALLED = "7a3fa0"
"""For every other critical point."""
PACE = "fdf0c8", "f8b96e", "dc695a", "823773", "3c2864"
"""From quick to slow."""
SHADES, MOST_LISTED, FULL = 25, 9, CELL_RANGE - 1
UNSETTLED, BEYOND = RunStyle(("#c8ccd2", "#464e5a")), RunStyle(("#ffffff", "#10151d"))


def _look(color: str) -> RunStyle:
    return RunStyle((f"#{color}", f"#{color}"))


def by_place(surface: Surface, ends: Ends) -> tuple[Cells, list[Fact]]:
    """Colours a map by where each run ends, paler where it is near there but has not settled."""
    looks = [*map(_look, (*HUES, STALLED)), BEYOND, UNSETTLED]
    # Minima take the hues in a fixed order, so each keeps its colour as the settings change.
    minima = np.array([place.kind == "minimum" for place in ends.places], bool)
    order = minima.cumsum() - 1
    # The places −2 and −1 read the last two entries.
    hues = np.append(np.where(minima, order % len(HUES), len(HUES)), np.arange(2) + len(HUES) + 1)
    level = np.where(np.isnan(ends.steps) & (ends.place >= 0), 0.45 * FULL, FULL)
    found = tally(surface, ends.places, ends.place)
    legend = [fact._replace(look=looks[hues[i]]) for i, fact in found.items()]
    notes = [
        sentence(plural("{count} more place", "{count} more places", len(found) - MOST_LISTED))
    ] * (len(found) > MOST_LISTED)
    if any(i >= 0 and minima[i] and order[i] >= len(HUES) for i in found):
        notes.append(tr("Colours repeat."))
    note = Fact("", joined(*notes, tr("Faded: near there, but not settled.")))
    return cells("shades", hues[ends.place], level, looks, FULL), [*legend[:MOST_LISTED], note]


def by_pace(surface: Surface, ends: Ends) -> tuple[Cells, list[Fact]]:
    """Colours a map by the number of steps that each run takes to settle, on a log scale."""
    stops = np.array([list(bytes.fromhex(color)) for color in PACE])
    shares, at_stops = np.linspace(0, 1, SHADES), np.linspace(0, 1, len(PACE))
    ramp = np.transpose([np.interp(shares, at_stops, part) for part in stops.T]).round()
    looks = [*(_look(color.astype(np.uint8).tobytes().hex()) for color in ramp), BEYOND, UNSETTLED]
    settled, legend = np.isfinite(ends.steps), []
    hue = np.where(ends.place == OUTSIDE, SHADES, SHADES + 1)
    if settled.any():
        times = np.log1p(ends.steps[settled])
        low, high = np.quantile(times, [0.01, 1], method="lower")
        hue[settled] = np.round((SHADES - 1) * ((times - low) / (high - low or 1)).clip(0, 1))
        counts = np.expm1(low + (high - low) * at_stops).round().astype(int).tolist()
        colors = dict(zip(counts[::-1], PACE[::-1], strict=True))
        legend = [Fact(f"{n}", "", _look(colors[n])) for n in sorted(colors)]
        legend[0] = legend[0]._replace(label=f"≤{counts[0]}")
        legend[-1] = legend[-1]._replace(
            value=plural("step to settle", "steps to settle", max(counts))
        )
    outside = name_outside(surface)
    legend += [Fact("", tr("not settled"), UNSETTLED), Fact("", outside, BEYOND)]
    return cells("shades", hue, FULL, looks, FULL), legend
