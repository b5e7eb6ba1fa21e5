"""The heading and the sidebar of a page about a network, with what was read from a table."""

import contextlib
from dataclasses import replace

from landscape.networks.data import Dataset
from landscape.networks.datasets import DATASETS, NOISE
from landscape.networks.losses import WEIGHT_DECAY
from landscape.networks.model import DEVIATION
from landscape.runtime.settings import Setting
from landscape.scenes.network import (
    CHOICES,
    FIXED,
    MOST_UPDATES,
    TABLE,
    NetworkScene,
    TableFile,
    Upload,
)
from landscape.scenes.presets import NETWORK_PRESETS
from landscape.tables.options import DECIMALS, MOST_BYTES, MOST_COLUMNS, MOST_ROWS, TASKS
from landscape.text.errors import InputError
from landscape.text.messages import plural, tr, with_commas
from landscape.views import sidebars
from landscape.views.controls import (
    Button,
    Control,
    FileButton,
    Group,
    Menu,
    Note,
    NumberBox,
    PageControls,
    PageHeading,
    Switch,
    TextTable,
    command,
    menu,
)

PAIRS = (
    {"depth": tr("Hidden layers"), "width": tr("Width")},
    {"activation": tr("Activation"), "batch": tr("Batch")},
    {"model": tr("Model"), "norm": tr("Norm")},
)
SHOWN = 6
UPLOAD = (
    FileButton(command("table"), tr("Upload a CSV, TSV or Excel (.xlsx) file"), MOST_BYTES),
    Note(
        tr(
            "Up to {megabytes} MB, {rows:,} rows and {columns} columns. No other visitor can see "
            "it.",
            megabytes=MOST_BYTES // 10**6,
            rows=MOST_ROWS,
            columns=MOST_COLUMNS,
        )
    ),
)


def controls(page: str, scene: NetworkScene, upload: Upload) -> PageControls:
    heading, data = PageHeading(CHOICES["data"][scene.data]), None
    # The stage says why there is no data, or no such net.
    with contextlib.suppress(InputError):
        data = scene.dataset(upload)
        heading = replace(heading, detail=scene.net.describe(data.features.shape[1], data.outputs))
    help = tr("Each data set opens with its own net and optimizers.")
    sidebar: list[Control] = [
        menu(command("subject"), tr("Data"), CHOICES["data"], value=scene.data, help=help)
    ]
    if scene.data == TABLE:
        about = _summary(data) if data else _what_is_missing(upload)
        sidebar += _table_controls(scene, upload, data)
    else:
        about = DATASETS[scene.data].shows
    if scene.data != TABLE or page != NETWORK_PRESETS.home:
        sidebar.append(sidebars.examples(NETWORK_PRESETS, page, scene.data))
    sidebar += [Group([menu(k, label, CHOICES[k]) for k, label in row.items()]) for row in PAIRS]
    per_epoch = scene.updates(data) / scene.epochs if data else 1
    rest = [
        menu("init", tr("Initial weights"), CHOICES["init"]),
        *([_number("std", DEVIATION)] if scene.init == FIXED else []),
        Switch("bias", tr("Biases")),
        *(sidebars.SEED, sidebars.SCHEDULE, sidebars.warm_up(per_epoch / 10, per="epochs")),
        sidebars.CONVENTION,
        _number("weight_decay", WEIGHT_DECAY),
        *([_number("noise", NOISE)] if scene.generated else []),
        *(sidebars.SCALES if page == "slices" else []),
    ]
    sidebar += [NumberBox("epochs", tr("Epochs"), (1, MOST_UPDATES), 5), Group(rest, sidebars.MORE)]
    return PageControls(replace(heading, about=about), sidebar)


def _number(path: str, spec: Setting) -> NumberBox:
    return NumberBox(
        path, tr("{label:upper}", label=spec.label), spec.limits, spec.step or 0, whole=False
    )


def _table_controls(scene: NetworkScene, upload: Upload, data: Dataset | None) -> list[Control]:
    if not upload:
        return [*UPLOAD]
    shown: list[Control] = [
        Group([Note(upload.name[:80]), Button(tr("Remove"), {command("table"): None})])
    ]
    try:
        targets = _target_menu(upload, scene.target)
    except InputError:
        return [*shown, *UPLOAD]
    shown += [
        targets,
        Group(
            [menu("task", tr("Predict as"), TASKS), menu("decimal", tr("Decimal mark"), DECIMALS)]
        ),
    ]
    if not data:
        return shown
    notes = list(data.notes[:SHOWN])
    if hidden := len(data.notes[SHOWN:]):
        notes.append(
            tr(
                "The preview has {notes}.",
                notes=plural("{count} more note", "{count} more notes", hidden),
            )
        )
    return [*shown, *map(Note, notes or [tr("No row or column was dropped.")]), _preview(data)]


def _target_menu(upload: TableFile, target: str | None) -> Menu:
    """Lists the columns. A link may name one in another case, or one that the file lacks."""
    options = [(str(name), name) for name in upload.header()]
    try:
        index = upload.target_index(target)
    except InputError:
        options.append((str(target), tr("{name:.40} (not in the file)", name=target)))
        index = -1
    chosen, title = options[index]
    if target is not None:
        options[index] = target, title
    return menu("target", tr("Column to predict"), dict(options), value=chosen)


def _what_is_missing(upload: Upload) -> str:
    if upload:
        return tr("“{name:.80}” cannot be used yet, for the reason below.", name=upload.name)
    return tr("Upload a table in the sidebar to train on it.")


def _summary(data: Dataset) -> str:
    rows, features = data.features.shape
    goal = (
        tr("one of {classes} classes", classes=len(data.classes))
        if data.classes
        else tr("a number")
    )
    return tr(
        "{rows} of {features}, {tested:,} kept for testing. Predicts “{target_name:.40}”, {goal}.",
        rows=plural("{count} row", "{count} rows", rows),
        features=plural("{count} feature", "{count} features", features),
        tested=len(data.test.x),
        target_name=data.target_name,
        goal=goal,
    )


def _preview(data: Dataset) -> TextTable:
    targets = [data.classes[y] if data.classes else f"{y:.10g}" for y in data.targets[:SHOWN]]
    rows = [[y, *(f"{v:.10g}" for v in x)] for y, x in zip(targets, data.features, strict=False)]
    classes = [tr("Classes: {names}.", names=with_commas(data.classes))] if data.classes else []
    head, notes = (data.target_name, *data.feature_names), [_summary(data), *classes, *data.notes]
    return TextTable(tr("Preview what was understood"), head, rows, notes, wide=True)
