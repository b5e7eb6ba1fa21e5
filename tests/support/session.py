"""A visitor without a browser, on the player's socket."""

import asyncio
import json
import zlib
from base64 import b64decode

import numpy as np
from websockets.asyncio.client import connect


def unpack(message):
    end = 4 + int.from_bytes(message[:4], "little")

    def arrays(part):
        if "english" in part:
            return part["english"]
        if "array" not in part:
            return part
        kind, offset, count = part["array"]
        return np.frombuffer(message, f"<{kind}", count, end + offset)

    return json.loads(message[4:end], object_hook=arrays)


def stored(file):
    """The message in a static site's data file."""
    return unpack(zlib.decompress(b64decode(file.read_text().split('"')[-2])))


class Session:
    def __init__(self, address, **options):
        self.address, self.options = address.replace("http", "ws", 1), options
        self.state, self.edits, self.messages = {"acknowledged": 0}, 0, []
        self.grid = self.payload = self.progress = self.download = self.exporting = None

    async def __aenter__(self):
        options = {"proxy": None, "max_size": None, "open_timeout": 60, **self.options}
        self.socket = await connect(f"{self.address}/stage/socket", max_queue=None, **options)
        return self

    async def __aexit__(self, *_):
        await self.socket.close()

    async def send(self, path, value, dragged=False):
        await self.ask("edit", path=path, value=value, dragged=dragged)

    async def ask(self, kind, **fields):
        self.edits += 1
        await self.socket.send(json.dumps([{"number": self.edits, "kind": kind, **fields}]))

    async def receive(self):
        message = unpack(await self.socket.recv())
        self.messages.append(next(iter(message)))
        if "state" in message:
            self.state, self.progress = self.state | message.pop("state"), None
        vars(self).update(message)

    async def until(self, condition):
        async with asyncio.timeout(180):
            while not condition():
                await self.receive()

    async def final_payload(self):
        """The payload, once it is whole and has every edit."""
        await self.until(lambda: self.state["acknowledged"] == self.edits and self.progress)
        await self.until(lambda: self.progress and self.progress["done"])
        return self.payload

    async def edit(self, path, value, dragged=False):
        await self.send(path, value, dragged)
        return await self.final_payload()

    async def open(self, query="", page="race"):
        await self.ask("open", page=page, link=query)
        return await self.final_payload()
