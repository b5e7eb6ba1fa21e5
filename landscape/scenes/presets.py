"""Ready-made scenes. Tests check each note against its result."""

import tomllib
from importlib.resources import files
from typing import Any, Generic, NamedTuple, TypeVar

from landscape.experiments.catalogue import PAGES
from landscape.scenes.base import BaseScene
from landscape.scenes.experiment import ExperimentScene
from landscape.scenes.network import NetworkScene
from landscape.scenes.scene import Scene
from landscape.text.messages import tr

OPENING = "saddle-escape"

Kind = TypeVar("Kind", bound=BaseScene)


class Preset(NamedTuple, Generic[Kind]):
    title: str
    note: str
    page: str
    scene: Kind


class Presets(dict[str, Preset[Kind]]):
    """The presets of one kind of scene, by name. The first is the one that its pages open with."""

    def __init__(self, kind: type[Kind], tables: dict[str, Any], home: str) -> None:
        self.kind, self.home = kind, home
        for name, fields in tables.items():
            title, note, page = fields.pop("title"), fields.pop("note"), fields.pop("page", home)
            self[name] = Preset(title, note, page, kind.read(fields))

    @property
    def opening(self) -> str:
        return next(iter(self))

    def on(self, subject: str) -> list[str]:
        """Returns the names of a surface's or data set's presets. It opens with the first."""
        return [name for name, preset in self.items() if preset.scene.subject == subject]

    def first_for(self, page: str) -> str:
        return next((name for name, preset in self.items() if preset.page == page), self.opening)

    def offered(self, page: str, subject: str) -> list[str]:
        """Returns the names of the presets that a page offers.

        The home page offers those of its subject. Each other page has few, and offers all.
        """
        names = self.on(subject) if page == self.home else self
        return [name for name in names if self[name].page == page]


def _tables(file: str) -> dict[str, Any]:
    tables = tomllib.loads(files("landscape.scenes").joinpath(file).read_text(encoding="utf-8"))
    return {
        name: table | {key: tr(table[key]) for key in ("title", "note")}
        for name, table in tables.items()
    }


SURFACE_PRESETS = Presets(Scene, _tables("presets.toml"), home="race")
NETWORK_PRESETS = Presets(NetworkScene, _tables("networks.toml"), home="train")
EXPERIMENT_PRESETS = Presets(
    ExperimentScene,
    {
        one.name: {"title": one.title, "note": one.about, "page": page, "experiment": one.name}
        for page, experiments in PAGES.items()
        for one in experiments
    },
    home="batches",
)
