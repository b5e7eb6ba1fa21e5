"""A race of networks and how to look at it, with every limit on what a visitor may ask."""

from typing import TYPE_CHECKING, Annotated, Any, ClassVar, NamedTuple

from pydantic import Field, ValidationInfo, field_validator

from landscape.curvature.dense import TOLERANCE
from landscape.networks.convolution import CNN
from landscape.networks.data import Dataset
from landscape.networks.datasets import DATASETS, NOISE, dataset
from landscape.networks.losses import WEIGHT_DECAY
from landscape.networks.model import ACTIVATIONS, DEVIATION, INITS, MLP, Network
from landscape.networks.norms import NORMS
from landscape.networks.planes import PLANES, SPAN
from landscape.networks.recipe import Recipe
from landscape.networks.studies import KICK
from landscape.networks.training import Training
from landscape.runtime import progress
from landscape.runtime.checks import checked_choice
from landscape.runtime.memory import remembered
from landscape.runtime.settings import Setting
from landscape.scenes.base import Panels, Seed, View, bounded
from landscape.scenes.parts import MOST_RUNS, RaceScene, RunSettings
from landscape.tables.options import Decimal, Task
from landscape.text.errors import InputError
from landscape.text.messages import tr, tr_as

if TYPE_CHECKING:
    from landscape.tables.files import Table

TABLE = "table"
FIXED = "fixed"
DEPTHS = tuple(range(9))
WIDTHS = (1, 2, 3, 4, 8, 16, 32, 48, 64, 128)
BATCHES = (0, 1, 2, 4, 8, 16, 32, 64, 128, 256)
MOST_UPDATES = 20_000
MOST_PARAMETERS = 50_000
MOST_DENSE = 3_600
MOST_WORK = 3e10
"""Multiplications, counting forward passes only, for all that one picture needs: about a minute."""

SEEDS = Setting(tr("seeds"), 8, (2, 30), step=1)
TABS = {
    "spectrum": tr("Spectrum"),
    "matrix": tr("Matrix"),
    "track": tr("Over time"),
    "seeds": tr("Many seeds"),
    "cost": tr("Cost"),
}
CHOICES: dict[str, dict[Any, str]] = {
    "data": {name: source.title for name, source in DATASETS.items()}
    | {TABLE: tr("Your own table")},
    "model": {"mlp": "MLP", "cnn": "CNN", "cnn-flat": tr("Flat CNN")},
    "norm": {"none": tr("None")}
    | {
        "batch": tr_as("norm", "Batch"),
        "layer": tr_as("norm", "Layer"),
        "instance": tr_as("norm", "Instance"),
        "group": tr_as("norm", "Group"),
    },
    "depth": {depth: str(depth) for depth in DEPTHS},
    "width": {width: str(width) for width in WIDTHS},
    "activation": {name: entry.label for name, entry in ACTIVATIONS.items()},
    "init": {name: entry.label for name, entry in INITS.items()} | {FIXED: tr("A fixed std")},
    "batch": {size: str(size) if size else tr("All") for size in BATCHES},
    "tab": TABS,
    "plane": {name: plane.label for name, plane in PLANES.items()},
}


class TableFile(NamedTuple):
    """A visitor's table, as it was uploaded."""

    name: str
    raw: bytes

    def header(self) -> tuple[str, ...]:
        return _parsed(self.raw).header

    def target_index(self, target: str | None) -> int:
        from landscape.tables.reading import find_target

        return find_target(_parsed(self.raw), target)


@remembered
def _parsed(raw: bytes) -> "Table":
    # The reader imports Arrow, which is slow enough to be felt at every start.
    from landscape.tables.layout import parse_table

    progress.report(tr("Reading the table"), 0)
    return parse_table(raw)


@remembered
def _table_dataset(raw: bytes, target: str | None, task: Task, decimal: Decimal) -> Dataset:
    """Returns a table's data set.

    It is the same object each time, since results are cached by it.
    """
    from landscape.tables.reading import dataset_from_table

    table = _parsed(raw)
    progress.report(tr("Reading the table"), 0.5)
    return dataset_from_table(table, target, task, decimal)


Upload = TableFile | None
Update = Annotated[int, Field(ge=0, le=MOST_UPDATES)]
Weight = Annotated[int, Field(ge=0, lt=MOST_PARAMETERS)]


class NetworkScene(RaceScene):
    SUBJECT: ClassVar = "data"
    TITLES: ClassVar = CHOICES["data"]

    data: str
    noise: float = bounded(NOISE)
    target: Annotated[str, Field(max_length=300)] | None = None
    """With `task` and `decimal`, how to read a visitor's table. The file is never in the scene."""
    task: Task = "auto"
    decimal: Decimal = "auto"
    model: str = "mlp"
    norm: str = "none"
    depth: int = 2
    width: int = 8
    activation: str = "tanh"
    bias: bool = True
    init: str = "xavier"
    std: float = bounded(DEVIATION)
    weight_decay: float = bounded(WEIGHT_DECAY)
    batch: int = 0
    epochs: Annotated[int, Field(ge=1, le=MOST_UPDATES)]
    at: Update | None = None
    """The checkpoint whose curvature is shown, and on which slices centre. None is the last."""
    tab: str = "spectrum"
    tolerance: float = bounded(TOLERANCE)
    seeds: int = bounded(SEEDS)
    kick_at: Update = 0
    kick: float = bounded(KICK)
    plane: str = "pca"
    span: float = bounded(SPAN)
    draw: Seed = 0
    """The seed of the random directions and of the random kick."""
    first: Weight = 0
    second: Weight = 1
    other: Annotated[int, Field(ge=-1, lt=MOST_RUNS)] = -1
    """The run at the far end of the line; or with −1, the run in focus from the next seed."""
    panels: Panels = ()
    view: View = "2d"

    @field_validator(*CHOICES)
    @classmethod
    def _on_offer(cls, value: Any, info: ValidationInfo) -> Any:
        name = info.field_name or ""
        checked_choice(name, str(value), [str(option) for option in CHOICES[name]])
        return value

    @field_validator("runs")
    @classmethod
    def _for_networks(cls, runs: tuple[RunSettings, ...]) -> tuple[RunSettings, ...]:
        for rule in (run.kind for run in runs):
            if rule.planar:
                raise InputError(tr("{label} takes two parameters only", label=rule.label))
        return runs

    @property
    def net(self) -> Network:
        """Builds the network, and refuses choices that do not go together."""
        init = self.std if self.init == FIXED else self.init
        norm = self.norm if self.norm in NORMS else None
        shared = (self.width,) * self.depth, self.activation, init, norm, self.bias
        if self.model == "mlp":
            return MLP(*shared)
        return CNN(*shared, head="max" if self.model == "cnn" else "flat")

    @property
    def is_timed(self) -> bool:
        return self.tab == "cost"

    @property
    def generated(self) -> bool:
        return self.data != TABLE and DATASETS[self.data].generated

    def dataset(self, upload: Upload) -> Dataset:
        if self.data != TABLE:
            return dataset(self.data, noise=self.noise if self.generated else None)
        if upload is None:
            raise InputError(
                tr("this scene needs a file, which links never carry. Upload it in the sidebar")
            )
        return _table_dataset(upload.raw, self.target, self.task, self.decimal)

    def updates(self, data: Dataset) -> int:
        rows = len(data.train.x)
        return self.epochs * -(-rows // (self.batch or rows))

    def results(self) -> list[Training]:
        return [recipe.run() for recipe in self.recipes(self.dataset(None)).values()]

    def recipes(self, data: Dataset) -> dict[int, Recipe]:
        """Returns a recipe for each run that is switched on, by its place in `runs`."""
        if (size := self.net.size(data.features.shape[1], data.outputs)) > MOST_PARAMETERS:
            raise InputError(
                tr(
                    "this net has {size:,} parameters, and the limit is {limit:,}. Make it "
                    "narrower or shallower",
                    size=size,
                    limit=MOST_PARAMETERS,
                )
            )
        if (updates := self.updates(data)) > MOST_UPDATES:
            raise InputError(
                tr(
                    "{epochs:,} epochs in batches of {batch} are {updates:,} updates, and the "
                    "limit is {limit:,}. Take fewer epochs or larger batches",
                    epochs=self.epochs,
                    batch=self.batch,
                    updates=updates,
                    limit=MOST_UPDATES,
                )
            )
        rest = self.batch, updates, self.seed, self.convention, self.weight_decay
        return {
            i: Recipe(self.net, data, rule, *rest, self.schedule.schedule())
            for i, rule in self.optimizers.items()
        }


def afford(recipe: Recipe, runs: float, passes: float = 0) -> None:
    """Raises InputError if that many runs and further passes over the rows would take too long."""
    epochs = recipe.updates / recipe.batches.per_epoch + recipe.intervals
    if (work := (runs * epochs + passes) * recipe.work) > MOST_WORK:
        raise InputError(
            tr(
                "this is {factor:.1f} times the work that one picture may take. Take a smaller "
                "net, or fewer epochs, runs or seeds",
                factor=work / MOST_WORK,
            )
        )
