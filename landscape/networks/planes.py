"""The planes on which the slices page draws a race of networks."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from landscape.curvature import directions as aim
from landscape.curvature.objective import Objective
from landscape.curvature.slices import Slice, cut, described, framing, losses, project
from landscape.networks import studies
from landscape.networks.model import name_parameter
from landscape.networks.recipe import MOST_UPDATES, Recipe, recipe_of
from landscape.networks.training import Training
from landscape.runtime.arrays import Floats
from landscape.runtime.checks import checked_choice, checked_integer
from landscape.runtime.memory import remembered
from landscape.runtime.settings import Setting
from landscape.text.errors import InputError
from landscape.text.messages import joined, tr
from landscape.text.numbers import number, signed

SPAN = Setting(tr("window ×"), 1, (0.01, 100), slider=(0.1, 10), step=None)
WORTH_FLOAT32 = 1e9
"""Multiplications for a slice, from which it repays compiling in a second precision."""
LINE = np.linspace(-0.25, 1.25, 61)
"""Places on the line between two solutions: 0 is the model, and 1 the other."""


class SliceRequest(NamedTuple):
    plane: str
    model: Recipe
    checkpoint: int
    runs: tuple[Recipe, ...]
    """Those whose paths are drawn. For the line, the last is the other solution."""
    span: float
    resolution: int
    draw: int
    weights: tuple[int, int]

    @property
    def centre(self) -> Floats:
        return studies.trained(self.model).checkpoints[self.checkpoint]

    @property
    def sound_paths(self) -> Floats:
        """Returns the centre and the checkpoints of the runs that did not diverge.

        A run that diverged is drawn, but decides neither the plane nor the window.
        """
        runs = map(studies.trained, self.runs)
        return np.vstack([self.centre, *(r.checkpoints for r in runs if r.diverged_at is None)])


class PlaneChoice(NamedTuple):
    directions: Floats
    axes: tuple[str, str]
    caption: str
    half_width: float = 0
    """Of a window around the centre. With 0, the window frames the paths instead."""


def _random(ask: SliceRequest) -> PlaneChoice:
    objective = studies.trained(ask.model).objective(ask.checkpoint)
    directions = aim.filter_normalized(objective, ask.draw)
    how = tr("each filter as long as the model's own")
    if aim.by_filters(objective, ask.draw) is None:
        how = tr("at right angles, since the model's filters give no two that span a plane")
    caption = tr("Random directions from seed {seed}, {how}.", seed=ask.draw, how=how)
    return PlaneChoice(directions, (tr("random direction 1"), tr("random direction 2")), caption, 1)


def _principal(ask: SliceRequest) -> PlaneChoice:
    offsets = ask.sound_paths - ask.centre
    directions, shares = aim.principal(offsets.__getitem__, len(offsets))
    caption, axes = described(shares)
    still = tr("No path moves, so the directions are random.")
    return PlaneChoice(directions, axes, caption if shares.any() else still)


def _eigenvectors(ask: SliceRequest) -> PlaneChoice:
    ends = studies.extremes(ask.model, ask.checkpoint)
    axes = (
        tr("along λ max = {highest}", highest=signed(ends.highest)),
        tr("along λ min = {lowest}", lowest=signed(ends.lowest)),
    )
    caption = tr("Along the Hessian's two extreme eigenvectors at the centre.")
    if not ends.converged:
        caption = tr(
            "Along the Hessian's two extreme eigenvectors at the centre, with a residual of "
            "{residual}.",
            residual=number(max(ends.residuals)),
        )
    # A repeated eigenvalue leaves a choice, and the eigenvector that the run follows shows most.
    run, (low, high) = studies.trained(ask.model), ends.vectors.T
    offsets = run.checkpoints - ask.centre
    errors = run.objective(ask.checkpoint).hessian_times(offsets) - ends.lowest * offsets
    lengths = np.linalg.norm(offsets, axis=1)
    if (fits := np.linalg.norm(errors, axis=1) < 1e-3 * abs(ends.lowest) * lengths).any():
        low = offsets[(lengths * fits).argmax()]
    return PlaneChoice(aim.orthonormal(np.array([high, low])), axes, caption, 1)


def _weights(ask: SliceRequest) -> PlaneChoice:
    directions = np.zeros((2, len(ask.centre)))
    directions[[0, 1], ask.weights] = 1
    blocks = studies.trained(ask.model).objective().loss.layout.blocks
    first, second = (
        tr("change in {parameter}", parameter=name_parameter(blocks, i)) for i in ask.weights
    )
    return PlaneChoice(
        directions, (first, second), tr("Two parameters vary; all others keep the centre's values.")
    )


def _line(ask: SliceRequest) -> PlaneChoice:
    run, other = studies.trained(ask.model), studies.trained(ask.runs[-1])
    offsets = np.array([other.checkpoints[-1], run.checkpoints[0]]) - ask.centre
    ends = tr("both solutions")
    if ask.checkpoint < len(run.checkpoints) - 1:
        ends = tr("this checkpoint, the other solution")
    if aim.alignment(offsets) < 1 - 1e-12:
        caption, second = (
            tr("The plane through {ends} and the model's start.", ends=ends),
            tr("towards the start"),
        )
    else:
        # The start is at the centre or on the line, so it cannot give the second direction.
        caption, second = (
            tr("The plane through {ends} and a random point.", ends=ends),
            tr("a random direction"),
        )
        offsets = offsets[:1]
    first = tr("towards the other solution")
    if not offsets[0].any():
        first = tr("a random direction")
        caption = tr("The other solution is this very point, so the directions are random.")
    return PlaneChoice(aim.orthonormal(offsets), (first, second), caption)


class Plane(NamedTuple):
    label: str
    aim: Callable[[SliceRequest], PlaneChoice]


PLANES = {
    "pca": Plane("PCA", _principal),
    "random": Plane(tr("Random"), _random),
    "hessian": Plane(tr("Hessian"), _eigenvectors),
    "weights": Plane(tr("Weights"), _weights),
    "line": Plane(tr("Line"), _line),
}


def refuse_diverged(ends: Mapping[str, Training]) -> None:
    """Raises InputError, with the run's name, if the run at either end of a line diverged."""
    for name, run in ends.items():
        if run.diverged_at is not None:
            raise InputError(
                tr("{lost} diverged, so it gives no solution to draw a line to", lost=name)
            )


def slice_runs(
    runs: Sequence[Training],
    plane: str = "pca",
    *,
    centre: int = 0,
    update: int | None = None,
    span: float = 1,
    resolution: int = 41,
    seed: int = 0,
    weights: tuple[int, int] = (0, 1),
) -> Slice:
    """Returns the Slices page's plane through `runs[centre]` after `update`, with every run's path.

    "line" goes towards the last run. `seed` is for "random", and `weights` for "weights".
    """
    recipes = tuple(map(recipe_of, [runs] if isinstance(runs, Training) else runs))
    if len({(recipe.net, recipe.data) for recipe in recipes}) != 1:
        raise InputError("runs must be one or more runs of the same net on the same data")
    model = recipes[checked_integer("centre", centre, 0, len(recipes) - 1)]
    chosen = [checked_integer("weights", index, 0, model.size - 1) for index in weights]
    if len(set(chosen)) != 2 or len(chosen) != 2:
        raise InputError("weights must be the places of two different parameters")
    update = None if update is None else checked_integer("update", update, 0, MOST_UPDATES)
    if plane == "line":
        ends = {f"runs[{centre}]": model, "the last run": recipes[-1]}
        refuse_diverged({name: studies.trained(recipe) for name, recipe in ends.items()})
    ask = SliceRequest(
        checked_choice("plane", plane, PLANES),
        model,
        studies.trained(model).nearest_checkpoint(update),
        recipes,
        SPAN.check("span", span),
        checked_integer("resolution", resolution, 3, 1001),
        seed,
        (chosen[0], chosen[1]),
    )
    return sliced(ask)[1]


@remembered
def sliced(ask: SliceRequest) -> tuple[PlaneChoice, Slice]:
    aimed = PLANES[ask.plane].aim(ask)
    shadows = project(ask.centre, aimed.directions, ask.sound_paths)
    x, y = framing(shadows, ask.resolution, ask.span, aimed.half_width)
    objective = studies.trained(ask.model).objective(ask.checkpoint)
    paths = [studies.trained(run).checkpoints for run in ask.runs]
    if ask.model.work * ask.resolution**2 > WORTH_FLOAT32:
        rough = cut(replace(objective, precision="float32"), aimed.directions, x, y)
        if _looks_the_same(objective, rough):
            exact = cut(objective, aimed.directions, x[:1], y[:1], paths)
            note = joined(exact.note, tr("The surface is in float32, which looks the same here."))
            return aimed, replace(exact, x=x, y=y, loss=rough.loss, precision="float32", note=note)
    return aimed, cut(objective, aimed.directions, x, y, paths)


def _looks_the_same(objective: Objective, rough: Slice) -> bool:
    """Tells whether float64 would give the same picture as this rougher slice.

    It tries the lowest points, which a log scale magnifies, and some others.
    """
    if rough.masked:
        return False
    order = np.argsort(rough.loss, axis=None)
    rows, columns = np.divmod([*order[:16], *order[:: len(order) // 16]], len(rough.x))
    exact = losses(objective, rough.directions, np.column_stack([rough.x[columns], rough.y[rows]]))
    above = exact - exact.min()
    return bool((np.abs(rough.loss[rows, columns] - exact) < 1e-3 * (above + above[15])).all())


@remembered
def along_line(ask: SliceRequest) -> tuple[Floats, Floats]:
    """Returns the plane's coordinates at each place of `LINE`, and the loss there."""
    directions, other = sliced(ask)[0].directions, studies.trained(ask.runs[-1]).checkpoints[-1:]
    places = LINE[:, None] * project(ask.centre, directions, other)
    return places, losses(studies.trained(ask.model).objective(ask.checkpoint), directions, places)
