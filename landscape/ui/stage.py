"""`ls.stage`: the stage in any Streamlit script."""

import hashlib
import os
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

import streamlit as st

from landscape.lessons.opening import scene as opened
from landscape.text.errors import InputError
from landscape.ui.component import APP_PAGE, mount
from landscape.ui.reruns import Mailbox
from landscape.views.page_scene import PageScene
from landscape.views.registry import address_of_page
from landscape.views.state import ResultSetup, StageSetup
from landscape.views.wire import pack


@dataclass
class _Slot:
    """What the session keeps for one stage."""

    given: PageScene
    """The last new scene from the script. One that it only hands back is not new."""
    passed: PageScene
    returned: PageScene
    mailbox: Mailbox = field(default_factory=Mailbox)

    @property
    def origin(self) -> str:
        return _digest(self.given.link)

    def as_left(self, state: Any) -> PageScene:
        """Returns the scene that the browser last reported, if that began as the given one."""
        match state.get("left"):
            case {"origin": origin, "page": str(page), "scene": scene} if origin == self.origin:
                with suppress(InputError):
                    return PageScene.read(page, scene)
        # Streamlit forgets the report while the visitor is on another page.
        return self.returned


def stage(
    scene: object, controls: Sequence[str] | None = None, key: str | None = None
) -> PageScene | None:
    """Shows a scene, and returns it as the visitor has left it.

    `scene` is whatever `ls.scene` takes. `controls` names the only paths that get a control. Inside
    Landscape's own app, the running page's bare address gives the stage that follows the address
    bar, and that one returns None. So does a result of the Python interface, as `ls.show` takes.
    """
    inside = APP_PAGE in st.session_state and isinstance(scene, str)
    if inside and scene == f"/{address_of_page(st.session_state[APP_PAGE])}":
        mount("hosts/app.js", "mountStage", f"landscape-{st.session_state[APP_PAGE]}")
        return None
    if not isinstance(scene, str | os.PathLike | PageScene):
        _result(scene, controls, key)
        return None
    given = opened(scene)
    paths = None if controls is None else given.checked_controls(controls)
    key = key or f"landscape-{_digest(f'{given.link} {paths}')}"
    slot: _Slot = st.session_state.setdefault(f"{key} slot", _Slot(given, given, given))
    if given not in (slot.passed, slot.returned):
        slot.given = slot.returned = given
    slot.passed, slot.returned = given, slot.as_left(st.session_state.get(key, {}))
    _component(slot, paths, key)
    return slot.returned


def _result(result: object, controls: Sequence[str] | None, key: str | None) -> None:
    # It imports the exports, which a scene never needs.
    from landscape.export.web.notebook import recording_of

    if controls is not None:
        raise InputError("controls are for scenes; a result has the controls that it can have")
    state, [payload] = recording_of(result)
    origin = hashlib.sha256(pack(payload)).hexdigest()[:16]
    key = key or f"landscape-{origin}"
    mount("hosts/component.js", "mountResult", key, pack(ResultSetup(key, origin, state, payload)))


@st.fragment
def _component(slot: _Slot, controls: Sequence[str] | None, key: str) -> None:
    """The browser fetches results by running this alone, so the rest of the script rests."""
    state = st.session_state.get(key, {})
    if slot.as_left(state) != slot.returned:
        st.rerun()
    page, scene = slot.returned
    delivery = slot.mailbox.exchange(state.get("mail"))
    setup = StageSetup(key, slot.origin, page, scene, controls, delivery)
    ignored = dict.fromkeys(("on_left_change", "on_mail_change"), lambda: None)
    mount("hosts/component.js", "mountScene", key, pack(setup), **ignored)


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:16]
