"""A network's scene, and the table that its visitor uploaded. The table never leaves this desk."""

import contextlib
from dataclasses import dataclass
from typing import Any, ClassVar

from landscape.networks.columns import understand
from landscape.networks.data import Dataset
from landscape.networks.tables import Table, parse_table
from landscape.scenes.network import TABLE, NetworkScene
from landscape.scenes.presets import NETWORK_PRESETS
from landscape.text.errors import InputError
from landscape.ui.desk import Desk


@dataclass
class NetworkDesk(Desk[NetworkScene]):
    presets: ClassVar = NETWORK_PRESETS

    file_name: str = ""
    table: Table | None = None
    reading: tuple[Any, ...] = ()
    """The target, task and decimal mark that `upload` was made with."""
    upload: Dataset | InputError | None = None

    def apply(self, widget: str, value: Any) -> None:
        if widget != "warmup":
            return super().apply(widget, value)
        updates = self.scene.epochs
        with contextlib.suppress(InputError):
            updates = self.scene.updates(self.data())
        return self.edit("schedule.warmup", value * max(updates // 10, 1))

    def load(self, preset: str) -> None:
        super().load(preset)
        if self.scene.data == TABLE:
            for path, value in zip(("target", "task", "decimal"), self.reading, strict=False):
                self.edit(path, value)

    def take_file(self, name: str, raw: bytes | None) -> None:
        """With no bytes, forgets the file."""
        # Choices made for one file may misread the next. A link's choices wait for its file.
        if self.table:
            self.edit("task", "auto")
            self.edit("decimal", "auto")
        self.file_name, self.table, self.upload, self.reading = name, None, None, ()
        try:
            self.table = None if raw is None else parse_table(raw)
        except InputError as error:
            self.upload = error
        if self.table and self.scene.target not in self.table.header:
            self.edit("target", None)
        self.take += 1

    def understood(self, scene: NetworkScene | None = None) -> Dataset | InputError | None:
        """The same object until something changes, since results are remembered by it."""
        scene = scene or self.scene
        reading = scene.target, scene.task, scene.decimal
        if self.table and reading != self.reading:
            self.reading = reading
            try:
                self.upload = understand(self.table, *reading)
            except InputError as error:
                self.upload = error
        return self.upload

    def data(self) -> Dataset:
        return self.scene.dataset(self.understood())
