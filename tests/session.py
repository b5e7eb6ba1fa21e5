"""A visitor without a browser: a real Streamlit session, and the stage's socket beside it."""

import asyncio
import json
from base64 import b64decode

import numpy as np
from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg
from websockets.asyncio.client import connect


def unpack(reply):
    end = 4 + int.from_bytes(reply[:4], "little")

    def arrays(part):
        if "array" not in part:
            return part
        kind, offset, count = part["array"]
        return np.frombuffer(reply, f"<{kind}", count, end + offset)

    return json.loads(reply[4:end], object_hook=arrays)


def stored(file):
    """The message in a static site's data file."""
    return unpack(b64decode(file.read_text().split('"')[-2]))


class Session:
    def __init__(self, address, link="", page=""):
        self.address, self.link, self.page = address.replace("http", "ws", 1), link, page
        self.edits, self.errors, self.progress = 0, [], []
        self.payload, self.received = None, 0
        self._news, self._script = asyncio.Event(), ""

    async def open(self):
        options = {"proxy": None, "max_size": None, "open_timeout": 60, "compression": None}
        self.stream = await connect(f"{self.address}/_stcore/stream", **options)
        self.socket = await connect(f"{self.address}/stage/socket", **options)
        self._reader = asyncio.create_task(self._read())
        await self.rerun()
        return self

    async def close(self):
        await asyncio.gather(self.stream.close(), self.socket.close(), self._reader)

    async def until(self, condition):
        async with asyncio.timeout(180):
            while not condition():
                await self._news.wait()
                self._news.clear()

    async def shown(self):
        """The page's payload, once it is whole and has every edit."""
        await self.until(
            lambda: (
                self.payload
                and not self.payload.get("pending")
                and ("point" in self.payload or "live" not in self.payload)
                and self.payload["page"]["acknowledged"][1] == self.edits
            )
        )
        return self.payload

    async def commit(self, path, value):
        """Through Streamlit."""
        await self.rerun([{"event": "patches", "value": self._patches(path, value)}])

    async def post(self, scene, path, **rest):
        """As the stage lets go: with a last preview, and through Streamlit if that is declined."""
        sent, desk = self._patches(path, scene[path]), self.payload["page"]["desk"]
        reply = await self.ask(scene, desk=desk, edits=sent, **rest)
        if not (posted := b'"posted":true' in reply[:40]):
            await self.rerun([{"event": "patches", "value": sent}])
        return posted

    def _patches(self, path, value):
        self.edits += 1
        patch = {"number": self.edits, "path": path, "value": value}
        return {"stage": "session", "patches": [patch], "edition": self.payload.get("edition", "")}

    async def ask(self, scene, **rest):
        """One preview, as its bytes."""
        await self.socket.send(json.dumps({"scene": scene, "page": self.page or "race", **rest}))
        return await self.socket.recv()

    async def rerun(self, events=None):
        message = BackMsg()
        state = message.rerun_script
        state.query_string, state.page_name = self.link, self.page
        state.page_script_hash = self._script
        if events:
            trigger = state.widget_states.widgets.add()
            trigger.id = f"$$STREAMLIT_INTERNAL_KEY_{self._stage}__events"
            trigger.json_trigger_value = json.dumps(events)
        await self.stream.send(message.SerializeToString())

    async def _read(self):
        async for raw in self.stream:
            self.received += len(raw)
            message = ForwardMsg.FromString(raw)
            self._script = message.navigation.page_script_hash or self._script
            element = message.delta.new_element
            match element.WhichOneof("type"):
                case "exception":
                    self.errors.append(element.exception.message)
                case "progress":
                    self.progress.append(element.progress.text)
                case "bidi_component" if element.bidi_component.bytes:
                    self._stage, held = element.bidi_component.id, self.payload or {}
                    self.payload = unpack(element.bidi_component.bytes)
                    self.payload["grid"] = self.payload.get("grid") or held.get("grid")
            self._news.set()
