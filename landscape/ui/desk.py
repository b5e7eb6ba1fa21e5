"""One visitor's scene, and the only place where it changes."""

import contextlib
import re
from collections import deque
from copy import copy
from dataclasses import dataclass, field
from typing import Any, ClassVar, Generic, Self
from uuid import uuid4
from weakref import WeakValueDictionary

from pydantic import BaseModel, Field, ValidationError

from landscape.runtime.jobs import Watcher
from landscape.scenes.links import read_link
from landscape.scenes.presets import Kind, Presets
from landscape.text.errors import InputError

AROUND_THE_STAGE = re.compile(r"window|settings.*")
"""The paths whose edits show on the rest of the page, such as in its table of critical points."""

_desks: WeakValueDictionary[str, "Desk[Any]"] = WeakValueDictionary()


class Patch(BaseModel):
    number: int
    path: str
    value: Any


class Patches(BaseModel):
    """All of one stage's edits that it has not yet seen acknowledged."""

    stage: str = Field(max_length=40)
    patches: list[Patch] = Field(max_length=500)
    edition: str = Field("", max_length=60)


@dataclass
class Desk(Generic[Kind]):
    """A visitor has one for each kind of scene, which all the pages of that kind share."""

    presets: ClassVar[Presets[Any]]

    scene: Kind
    notice: str = ""
    """What went wrong, until the stage has been told."""
    preset: str | None = None
    """The preset last loaded, which the scene may since have left."""
    unchosen: bool = False
    """A page loaded that preset, and not the visitor."""
    take: int = 0
    """Rises when a preset is loaded, which restarts playback."""
    acknowledged: tuple[str, int] = ("", 0)
    widgets: dict[str, tuple[str, Any]] = field(default_factory=dict)
    """Each sidebar widget's current key, and the value it last showed."""
    token: str = field(default_factory=lambda: uuid4().hex)
    sent: int = 0
    """With `token`, numbers the payloads, so that the stage can drop one that comes late."""
    edition: tuple[str, str] = ("", "")
    """The key of the grid last sent, and a name that no earlier sending has had."""
    kept: str = ""
    """The name of the edition that the browser has said it keeps."""
    outlined: object = None
    """The tapes of the surface that the stage was last sent."""
    watcher: Watcher = field(default_factory=Watcher)
    mailbox: deque[Patches] = field(default_factory=lambda: deque(maxlen=1))
    """The socket's thread writes only here, so the scene never changes under a rerun."""

    def __post_init__(self) -> None:
        _desks[self.token] = self

    @classmethod
    def new(cls) -> Self:
        """As a visitor with no link finds it."""
        return cls(
            cls.presets[cls.presets.opening].scene, preset=cls.presets.opening, unchosen=True
        )

    def follow(self, query: dict[str, str], page: str) -> None:
        """Takes the scene that a link gives, and says what was wrong with it."""
        scene, problems = read_link(query, self.presets)
        if problems:
            more = f"; and {len(problems) - 4} more" if len(problems) > 4 else ""
            shown = "; ".join(problems[:4]) + more
            self.notice = f"This link is damaged, so defaults fill in. {shown}."
        self.scene, self.unchosen = scene, False
        self.preset = next(filter(self.shows, self.presets.offered(page, scene.subject)), None)

    def enter(self, page: str) -> None:
        """Until the visitor has chosen something, each page opens with its own first example."""
        if self.unchosen and self.preset and self.shows(self.preset):
            first = next(name for name, preset in self.presets.items() if preset.page == page)
            if first != self.preset:
                self.load(first)
                self.unchosen = True

    def shows(self, preset: str) -> bool:
        """Whether the scene is that preset's, however it is viewed."""
        return bool(self.scene.is_like(self.presets[preset].scene))

    def edit(self, path: str, value: Any) -> None:
        try:
            self.scene = self.scene.edited(path, value)
        except InputError as error:
            self.notice = f"That change was not made. {error}."

    def apply(self, widget: str, value: Any) -> None:
        """Takes a sidebar widget's new value. Most are named for the path that they edit."""
        if widget == "preset":
            self.load(value)
        elif widget == self.scene.SUBJECT:
            self.load(self.presets.on(value)[0])
        elif widget == "height":
            self.edit("height", "log" if value else "linear")
        else:
            self.edit(widget, value)

    def load(self, preset: str) -> None:
        self.scene = self.presets[preset].scene.edited("view", self.scene.model_dump()["view"])
        self.preset, self.take, self.unchosen = preset, self.take + 1, False

    def offer(self, grid: str) -> tuple[str, bool]:
        """The edition to send for a grid's key, and whether the browser already keeps it."""
        if self.edition[0] != grid:
            self.edition = grid, uuid4().hex
        return self.edition[1], self.kept == self.edition[1]

    def receive(self, message: Any) -> None:
        """Applies each patch once, however often it is sent."""
        with contextlib.suppress(ValidationError):
            sent = Patches.model_validate(message)
            self.kept = sent.edition
            stage, number = self.acknowledged
            fresh = [one for one in sent.patches if stage != sent.stage or one.number > number]
            # Only a path's last patch is sent, so the window that a point needs may come after it.
            for patch in sorted(fresh, key=lambda patch: patch.path in ("start", "probe")):
                self.edit(patch.path, patch.value)
            if fresh:
                self.acknowledged = sent.stage, fresh[-1].number

    def open_post(self) -> None:
        with contextlib.suppress(IndexError):
            self.receive(self.mailbox.pop())

    def can_wait(self, sent: Patches) -> bool:
        """Whether these edits are sound, and change nothing that is shown around the stage."""
        if any(AROUND_THE_STAGE.fullmatch(patch.path) for patch in sent.patches):
            return False
        trial = copy(self)
        trial.receive(sent)
        example = self.preset and (self.shows(self.preset) or trial.shows(self.preset))
        return not (trial.notice or example)


def post(token: str, sent: Patches) -> bool:
    """Leaves edits for a desk's next rerun, if they can wait for it. That saves them their own."""
    desk = _desks.get(token)
    if desk is None or not desk.can_wait(sent):
        return False
    desk.mailbox.append(sent)
    return True
