"""A scene together with the page that shows it."""

import json
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple
from urllib.parse import parse_qsl

import numpy as np

from landscape.runtime.checks import checked_choice
from landscape.scenes.base import VERSION
from landscape.scenes.experiment import ExperimentScene
from landscape.scenes.links import brief_link, read_link, with_fields
from landscape.scenes.migration import migrated
from landscape.scenes.network import Upload
from landscape.text.errors import InputError
from landscape.views.payload import Payload
from landscape.views.registry import PAGES, address_of_page

_SHOWING = "mode", "controls", "language", "slide"
"""The fields of an address that say how it is shown, and are no part of its scene."""


class PageScene(NamedTuple):
    """A scene on one of its pages. `ls.scene` and `ls.stage` return one."""

    page: str
    scene: Any

    @classmethod
    def read(cls, page: object, scene: Any) -> "PageScene":
        """Checks a scene as a file holds it, and brings it up to the present format."""
        page = checked_choice("page", page, PAGES)
        return cls(page, PAGES[page].presets.kind.read(migrated(scene)))

    @classmethod
    def linked(cls, page: str, query: str) -> tuple["PageScene", list[str]]:
        """Returns a link's scene, or the page's first example, with what was wrong in the link."""
        presets, problems = PAGES[checked_choice("page", page, PAGES)].presets, list[str]()
        fields = _fields_of(query)
        scene = presets[presets.first_for(page)].scene
        is_experiment = isinstance(scene, ExperimentScene)
        if fields.get("example", "") in presets and scene.SUBJECT not in fields:
            scene, problems = with_fields(presets[fields.pop("example")].scene, fields)
        elif fields:
            own = {scene.SUBJECT: scene.subject} if is_experiment else {}
            read, problems = read_link(own | fields, presets)
            scene = scene if is_experiment and read is presets[presets.opening].scene else read
        # Each experiment belongs to one page.
        return cls(presets[scene.subject].page if is_experiment else page, scene), problems

    def changed(self, query: str) -> tuple["PageScene", list[str]]:
        """Lays a link's fields over the scene, and returns it with what was wrong in them."""
        scene, problems = with_fields(self.scene, _fields_of(query))
        return PageScene(self.page, scene), problems

    @property
    def link(self) -> str:
        return f"/{address_of_page(self.page)}?{brief_link(self.scene)}"

    def edited(self, changes: Mapping[str, Any]) -> "PageScene":
        """Returns a copy with new values at the paths that links use, such as "runs.0.lr"."""
        if not isinstance(changes, Mapping):
            raise InputError(f'edited takes a dict such as {{"steps": 50}}, not {changes!r:.40}')
        scene = self.scene
        for path, value in changes.items():
            scene = scene.edited(
                str(path), np.asarray(value).tolist() if _is_numpy(value) else value
            )
        return PageScene(self.page, scene)

    def runs(self) -> Any:
        """Returns what `ls.race`, `ls.train` for each optimizer, or `ls.experiment` gives."""
        return self.scene.results()

    @property
    def controls(self) -> list[str]:
        """The paths that can have a control on this page."""
        return PAGES[self.page].controls(self.scene).side.paths_for(self.scene)

    def checked_controls(self, controls: Sequence[str]) -> list[str]:
        paths = [controls] if isinstance(controls, str) else controls
        return [checked_choice("control", path, self.controls) for path in paths]

    @property
    def title(self) -> str:
        return self.scene.TITLES[self.scene.subject]

    def final_payload(self, upload: Upload = None) -> Payload:
        return PAGES[self.page].final_payload(self.scene, upload)

    def saved(self) -> str:
        return as_json({"version": VERSION, "page": self.page} | self.scene.model_dump(mode="json"))


def _fields_of(query: str) -> dict[str, str]:
    return {k: v for k, v in parse_qsl(query, keep_blank_values=True) if k not in _SHOWING}


def _is_numpy(value: object) -> bool:
    return isinstance(value, np.ndarray | np.generic)


def as_json(data: dict[str, Any]) -> str:
    return json.dumps(data, ensure_ascii=False, indent=2) + "\n"


def preset(name: str) -> PageScene:
    """Returns an example by its name; or by PAGE/NAME, which also tells apart two of one name."""
    page, _, name = name.rpartition("/")
    pages = [PAGES[checked_choice("page", page, PAGES)]] if page else [*PAGES.values()][::-1]
    known = {key: one for other in pages for key, one in other.presets.items()}
    found = known[checked_choice("preset", name, sorted(known))]
    return PageScene(page or found.page, found.scene)
