"""Carries a connection's messages through Streamlit's reruns, where the app has its socket.

A rerun may be dropped or repeated, so each side numbers its messages and sends them until the other
says that it has them. player/sources/reruns.js is the other side.
"""

import asyncio
import secrets
import weakref
from threading import Event
from typing import Any

from pydantic import BaseModel

from landscape.server.background import engine
from landscape.server.connection import Connection
from landscape.views.state import Delivery

WAIT_SECONDS = 0.25
"""How long a rerun waits for news, when the browser has asked for some."""


class _Mail(BaseModel):
    player: str
    connection: str
    tick: int
    """It grows each time that the browser asks."""
    received: int
    messages: list[tuple[int, str]]


class _Line:
    """One connection, with the messages that its player may not have yet."""

    def __init__(self, player: str) -> None:
        self.player, self.name = player, secrets.token_hex(8)
        self.outbox: list[bytes] = []
        self.delivered = self.applied = 0
        self.news = Event()
        loop, jobs = engine()
        self.connection = Connection(jobs, self._send)
        self.serving = asyncio.run_coroutine_threadsafe(self.connection.serve(), loop)

    async def _send(self, message: bytes) -> None:
        self.outbox.append(message)
        self.news.set()

    def take(self, mail: _Mail) -> None:
        self.news.clear()
        del self.outbox[: max(mail.received - self.delivered, 0)]
        self.delivered = max(mail.received, self.delivered)
        for number, message in mail.messages:
            if number > self.applied:
                self.applied = number
                asyncio.run_coroutine_threadsafe(self.connection.receive(message), engine().loop)
        if not self.outbox:
            self.news.wait(WAIT_SECONDS)


class Mailbox:
    def __init__(self) -> None:
        self._line: _Line | None = None
        self._tick = 0
        self._close: Any = lambda: None

    def exchange(self, sent: Any) -> Delivery | None:
        """Hands on what the browser has sent, and returns what there is for it."""
        if not sent:
            return None
        mail, line = _Mail.model_validate(sent), self._line
        if line is None or line.player != mail.player:
            self._close()
            line = self._line = _Line(mail.player)
            # Its jobs stop when the session ends.
            self._close = weakref.finalize(self, line.serving.cancel)
        elif mail.connection == line.name and mail.tick != self._tick:
            line.take(mail)
        self._tick = mail.tick
        return Delivery(
            line.player, line.name, mail.tick, line.applied, line.delivered, [*line.outbox]
        )
