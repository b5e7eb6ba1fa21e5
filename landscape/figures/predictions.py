"""What a network predicts at each checkpoint, in the picture that suits its data."""

from dataclasses import replace

import numpy as np

from landscape.figures.panels import (
    BLUE,
    CELL_RANGE,
    HUES,
    INK,
    MUTED,
    ORANGE,
    RUNS,
    Panel,
    RunStyle,
    categories,
    cells,
    line,
    series,
    spanning,
)
from landscape.figures.scales import Axis
from landscape.networks import studies
from landscape.networks.data import Dataset
from landscape.networks.losses import predicted
from landscape.networks.recipe import Recipe
from landscape.networks.training import Training
from landscape.runtime.memory import remembered
from landscape.text.messages import joined, tr
from landscape.text.numbers import number, percent

SIDE = 45
MOST_DOTS = 600
"""Of a larger table, an even sample is drawn."""


@remembered
def prediction_panel(recipe: Recipe, look: RunStyle) -> Panel:
    run = studies.trained(recipe)
    panel = _PICTURES[_picture(run.data)](run, look.named(""))
    scores, sound = run.history, run.diverged_at is None
    texts = [tr("loss {loss}", loss=number(loss)) for loss in scores.loss]
    if run.data.classes and sound and len(run.data.test.x):
        texts = [
            tr("{loss} · test {accuracy}", loss=t, accuracy=percent(a))
            for t, a in zip(texts, scores.test_accuracy, strict=True)
        ]
    ending = (
        None
        if sound
        else (len(run.updates), tr("Diverged at update {update:,}", update=run.diverged_at))
    )
    return replace(panel, title=look.label, aside=texts, look=look, ending=ending)


def describe_picture(data: Dataset) -> str:
    rows = tr("test rows") if len(data.test.x) else tr("rows")
    about = {
        "regions": tr("Dots are training rows and rings are test rows. Fainter is less sure."),
        "confusion": tr(
            "Counts of {rows}: the true class by row, the predicted one by column.", rows=rows
        ),
        "fit": tr("Dots are training rows and rings are test rows."),
        "modes": tr(
            "The singular values of the matrix that takes the inputs to the net's outputs."
        ),
        "scatter": tr(
            "Predicted against true values of the {rows}. The diagonal is a perfect fit.", rows=rows
        ),
    }[_picture(data)]
    return joined(
        about, tr("At most {count} rows are drawn.", count=MOST_DOTS) if _is_sampled(data) else ""
    )


def _is_sampled(data: Dataset) -> bool:
    return len(data.targets) > MOST_DOTS and _picture(data) != "confusion"


def _picture(data: Dataset) -> str:
    if data.classes:
        return "regions" if data.features.shape[1] == 2 else "confusion"
    if data.outputs > 1:
        return "modes"
    return "fit" if data.features.shape[1] == 1 else "scatter"


def _sample(chosen: np.ndarray) -> np.ndarray:
    return np.flatnonzero(chosen)[:: -(-len(chosen) // MOST_DOTS)]


def _regions(run: Training, look: RunStyle) -> Panel:
    data = run.data
    x, y = (spanning([column]) for column in data.features.T)
    if equal := data.scaling == "none":
        half = max(x.high - x.low, y.high - y.low) / 2
        x, y = (
            Axis(mid - half, mid + half, False) for mid in ((a.low + a.high) / 2 for a in (x, y))
        )
    grid = np.stack(np.meshgrid(*(np.linspace(a.low, a.high, SIDE) for a in (x, y))), axis=-1)
    z = np.nan_to_num(run.outputs(data.scaled(grid.reshape(-1, 2))), posinf=1e300, neginf=-1e300)
    z = z.reshape(len(z), SIDE, SIDE, -1)
    margin = np.abs(z[..., 0]) if data.outputs == 1 else np.ptp(np.sort(z)[..., -2:], axis=-1)
    tops = margin.max(axis=(1, 2), keepdims=True).clip(1e-300)
    hues = HUES[: len(data.classes)]
    dots = [
        series(kind, data.features[chosen, 0], data.features[chosen, 1], hue.named(label))
        for i, (hue, name) in enumerate(zip(hues, data.classes, strict=True))
        for kind, rows, label in (("rings", data.is_test, ""), ("dots", ~data.is_test, name))
        for chosen in [_sample(rows & (data.targets == i))]
    ]
    regions = cells("regions", predicted(z), (CELL_RANGE - 1) * margin / tops, hues, tops.ravel())
    across, up = data.feature_names
    foot = "" if equal else tr("{across} across, {up} up", across=across, up=up)
    return Panel("", x, y, dots, foot, equal=equal, cells=regions, name=RUNS)


def _confusion(run: Training, look: RunStyle) -> Panel:
    rows, n = run.data.test if len(run.data.test.x) else run.data.train, len(run.data.classes)
    chosen = predicted(run.outputs(rows.x))
    counts = np.array([np.bincount(n * rows.y + one, minlength=n * n) for one in chosen])
    # A count too large for a cell is shown as a percentage of its row.
    totals = np.bincount(rows.y, minlength=n)
    counts, large = counts.reshape(-1, n, n), totals.max() >= CELL_RANGE
    counts = 100 * counts / totals.clip(1)[:, None] if large else counts
    wrong, full = 1 - np.eye(n, dtype=int), 100 if large else totals.max()
    table = cells("counts", wrong[::-1], counts[:, ::-1], (BLUE, ORANGE), full)
    names = list(run.data.classes)
    x = categories(names)
    if max(map(len, names)) * len(names) > 30:
        # Columns have room for a number alone, which each row's name then carries.
        x = categories([str(i + 1) for i in range(len(names))])
        names = [f"{i + 1} {name[:9]}{'…' * (len(name) > 9)}" for i, name in enumerate(names)]
    y = categories(names[::-1])
    foot = tr("predicted, in % of each row") if large else tr("predicted")
    return Panel("", x, y, foot=foot, equal=True, cells=table, name=RUNS)


def _fit(run: Training, look: RunStyle) -> Panel:
    data, inputs = run.data, run.data.features[:, 0]
    x, y = spanning([inputs]), spanning([data.targets])
    places = np.linspace(x.low, x.high, 160)
    values = data.unscaled(run.outputs(data.scaled(places[:, None]))[..., 0])
    dots = [
        series(kind, inputs[_sample(rows)], data.targets[_sample(rows)], ink)
        for kind, rows, ink in (("rings", data.is_test, MUTED), ("dots", ~data.is_test, INK))
    ]
    fit = line(places, values, replace(look, width=3))
    return Panel(
        "",
        x,
        y,
        [*dots, fit],
        tr("{target} against {feature}", target=data.target_name, feature=data.feature_names[0]),
        name=RUNS,
    )


def _scatter(run: Training, look: RunStyle) -> Panel:
    data = run.data
    rows = _sample(data.is_test if data.is_test.any() else ~data.is_test)
    values = data.unscaled(run.outputs(data.scaled(data.features[rows])))
    axis, true = spanning([data.targets]), data.targets[rows].ravel()
    ideal = line([axis.low, axis.high], [axis.low, axis.high], MUTED.dashed)
    dots = series("dots", true, values.reshape(len(values), -1), look)
    return Panel(
        "",
        axis,
        axis,
        [ideal, dots],
        tr("true {target}", target=data.target_name),
        equal=True,
        name=RUNS,
    )


def _modes(run: Training, look: RunStyle) -> Panel:
    (x, y), places = run.data.train, np.arange(run.data.outputs + 1)
    outputs = np.nan_to_num(np.concatenate([y[None], run.outputs(x)]))
    wanted, *learnt = np.linalg.svd(np.linalg.pinv(x) @ outputs, compute_uv=False)
    ends = np.stack([places[:-1], places[1:], np.nan * wanted], axis=1).ravel()
    goal = line(ends, np.repeat(wanted, 3), INK.dashed.named(tr("target")))
    bars = series("bars", places, learnt, look, 0 * wanted)
    names = categories([tr("singular value {number}", number=i) for i in places[1:]])
    return Panel("", names, spanning([wanted], zero=True), [bars, goal], name=RUNS)


_PICTURES = {
    "modes": _modes,
    "regions": _regions,
    "confusion": _confusion,
    "fit": _fit,
    "scatter": _scatter,
}
