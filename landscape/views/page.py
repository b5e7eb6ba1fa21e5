"""What a page is. The app, lessons, exports, the warm-up and tests all use it through this."""

from collections import deque
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from landscape.figures.grid import blank_relief
from landscape.figures.panels import SPARE_COLORS
from landscape.optim.base import CONVENTIONS, RULES, Optimizer
from landscape.optim.schedules import SCHEDULES
from landscape.runtime import disk
from landscape.runtime.device import describe_device
from landscape.scenes.base import BaseScene
from landscape.scenes.experiment import ExperimentScene
from landscape.scenes.network import TABLE, NetworkScene, Upload
from landscape.scenes.parts import MOST_RUNS, RATE, RATE_SCALE, RaceScene
from landscape.scenes.presets import Presets
from landscape.scenes.scene import Scene
from landscape.text.errors import InputError
from landscape.text.messages import joined, sentence, tr
from landscape.views import costs, sidebars
from landscape.views.controls import Menu, PageControls, SideControls, menu
from landscape.views.networks import sidebar as network_sidebar
from landscape.views.payload import Payload
from landscape.views.state import (
    OwnRule,
    PageLayout,
    PageState,
    RuleData,
    RunChart,
    RunControls,
    SideName,
)
from landscape.views.surfaces import sidebar as surface_sidebar
from landscape.views.surfaces.tapes import common_tapes, live_surface, rule_tapes

COMMON_RULES = "gd", "momentum", "adagrad", "rmsprop", "adam"
NETWORK_RATES = {"gd": 0.1, "momentum": 0.05, "nesterov": 0.05, "sam": 0.1, "perturbed": 0.1}
"""What a rule is added with, where its own default is too timid for a network."""

_SIDEBARS: dict[type[BaseScene], Callable[[str, Any, Upload], PageControls]] = {
    Scene: surface_sidebar.controls,
    NetworkScene: network_sidebar.controls,
    ExperimentScene: sidebars.experiment_controls,
}


@dataclass(frozen=True, eq=False)
class Page:
    name: str
    """Its address, and its name in files."""
    title: str
    group: str
    presets: Presets[Any]
    """These decide its kind of scene, and so its heading and its sidebar."""
    render: Callable[[Any, Upload], Iterator[Payload]]
    """Yields ever fuller payloads of a scene, in a worker process. InputError is a refusal."""
    side_controls: Callable[[Any, Upload], SideControls] = lambda scene, upload: SideControls()
    """Runs in the server, so it must compute nothing."""
    seconds: Callable[[Any], float] = lambda scene: costs.EXPERIMENT
    """A guess at what `render` takes. It runs in the server too."""
    preview: Callable[[Any, Upload], Iterator[Payload]] | None = None
    """Like `render`, but quick. It is shown while that has nothing yet."""
    side: SideName = "board"
    """Which of player/sides/ shows it. All but the board race in the browser."""
    runs: RunControls = ""
    """How a board offers the scene's runs: a row for each, or a menu that chooses one."""
    doing: str = ""
    """What the visitor is told while they wait."""
    tabs: Menu | None = None
    charts: Sequence[RunChart] = ()
    rare_panels: tuple[str, ...] = ()
    """They are shown only where the scene's `panels` name them."""

    @property
    def needs_no_server(self) -> bool:
        """Whether the browser can compute all of it, so that a static site has it."""
        return self.side not in ("board", "maps")

    @cached_property
    def layout(self) -> PageLayout:
        on_surface = self.presets.kind is Scene
        rules = {
            name: rule_data(rule, None if on_surface else NETWORK_RATES.get(name))
            for name, rule in RULES.items()
            if on_surface or not rule.planar
        }
        own = self.name, self.doing, self.side, self.runs, self.tabs, self.charts, self.rare_panels
        schedules = {name: shape.settings for name, shape in SCHEDULES.items()}
        return PageLayout(
            *own,
            rules,
            SPARE_COLORS,
            RATE_SCALE,
            MOST_RUNS,
            schedules,
            blank_relief(),
            menu("convention", tr("equations as in"), CONVENTIONS),
            self.presets.kind.STAYS,
            _schema(self.presets.kind),
        )

    def controls(self, scene: BaseScene, upload: Upload = None) -> PageControls:
        own = _SIDEBARS[type(scene)](self.name, scene, upload)
        try:
            return replace(own, side=self.side_controls(scene, upload))
        except InputError:
            # No net can be made. That is undone in the sidebar or the list of runs, which stay.
            return own

    def state(self, scene: BaseScene) -> PageState:
        live = self.side != "board" and isinstance(scene, Scene)
        typed = scene.typed_rules if isinstance(scene, RaceScene) else {}
        own = {k: OwnRule(rule_data(v), rule_tapes(v) if live else None) for k, v in typed.items()}
        state = PageState(
            self.layout, scene, self.controls(scene), scene.TITLES[scene.subject], own_rules=own
        )
        if not (live and isinstance(scene, Scene)):
            return state
        surface = live_surface(scene.surface_in(scene.home_window))
        return replace(state, live=surface, common=common_tapes(scene.seed))

    def payloads(
        self, scene: BaseScene, upload: Upload = None, preview: bool = False
    ) -> Iterator[Payload]:
        """What `render` yields. A refusal is a payload too."""
        own: dict[str, Any] = {"page": self.name, "device": describe_device()}
        render = self.preview if preview and self.preview else self.render
        if upload and scene.subject == TABLE:
            # It ends the refusal that asked for the file.
            yield Payload(scene, **own)
            own["controls"] = self.controls(scene, upload)
            yield Payload(scene, **own)
        try:
            # Overflow is how a run diverges, and that is a result.
            with np.errstate(all="ignore"):
                yield from (replace(payload, **own) for payload in render(scene, upload))
        except InputError as error:
            yield Payload(scene, refusal=sentence(error.message), **own)

    def final_payload(self, scene: BaseScene, upload: Upload = None) -> Payload:
        """The last payload, for those who can wait for it. It may come from the disk."""

        def compute() -> Payload:
            computed.append(deque(self.payloads(scene, upload), maxlen=1).pop())
            return computed[-1]

        computed: list[Payload] = []
        payload = disk.kept(self.key_on_disk(scene), compute)
        # A table's rows are made on demand by compiled functions, which no file holds.
        return payload if computed else replace(payload, scene=scene, rows=lambda: compute().rows())

    def key_on_disk(self, scene: BaseScene) -> str | None:
        """Returns None for what must never be stored: a visitor's table, and timings."""
        if scene.subject == TABLE or scene.is_timed:
            return None
        return f"{self.name} {scene.without_display().model_dump_json()}"


def _schema(kind: type[BaseScene]) -> dict[str, Any]:
    used = {"type", "enum", "items", "minimum", "maximum", "exclusiveMaximum", "default"}
    fields = kind.model_json_schema()["properties"].items()
    return {name: {k: v for k, v in field.items() if k in used} for name, field in fields}


def rule_data(rule: type[Optimizer], rate: float | None = None) -> RuleData:
    settings = dict(rule.settings)
    if own := settings.get("lr"):
        settings["lr"] = replace(own, limits=RATE.limits, default=rate or own.default)
    shows = {field: rule.symbols[field] for field in rule.state if field in rule.symbols}
    rare = getattr(rule, "name", "") not in COMMON_RULES
    taken_as = getattr(rule, "taken_as", {}).items()
    reading = joined(*(tr("{name} is taken as {meant}.", name=k, meant=v) for k, v in taken_as))
    return RuleData(
        rule.label, rule.colors, rule.equations, shows, settings, rare, bool(rule.as_text), reading
    )
