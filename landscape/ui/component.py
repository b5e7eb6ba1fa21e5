"""Puts an element on a Streamlit page, and hands it to a function of the player's."""

import json
import os
import tempfile
from functools import cache
from importlib.resources import files
from pathlib import Path
from shutil import copytree
from typing import Any

import streamlit as st
from streamlit.components.v1 import declare_component

from landscape.player import assets
from landscape.text.catalogues import LANGUAGES, translate
from landscape.text.messages import tr

APP_PAGE = "landscape.page"
"""Inside our own app, the session holds the name of the running page under this key."""
_FAILED = tr("The player could not be loaded. Check the connection, and reload the page.")


def mount(module: str, function: str, key: str, data: Any = None, **callbacks: Any) -> None:
    script = _script(_folder_address(), module, function)
    component = st.components.v2.component(f"landscape_{function}", js=script, isolate_styles=False)
    component(key=key, data=data, **callbacks)


@cache
def _script(folder: str, module: str, function: str) -> str:
    failed = " ".join(translate(_FAILED, language) for language in LANGUAGES)
    given = json.dumps({"folder": folder, "module": module, "name": function, "failed": failed})
    source = files("landscape.ui").joinpath("mount.js").read_text("utf-8")
    return source.replace('"GIVEN"', json.dumps(given))


def _folder_address() -> str:
    """Returns where the player's files are served, from the app's root."""
    if APP_PAGE in st.session_state:
        return f"{assets.ROOT}/{assets.version()}"
    # Someone else's app has no routes of ours, but Streamlit serves any component's folder.
    folder = declare_component(assets.version(), path=os.fspath(_written_folder().name))
    return f"component/{folder.name}"


@cache
def _written_folder() -> tempfile.TemporaryDirectory[str]:
    folder = tempfile.TemporaryDirectory(prefix="landscape-")
    copytree(assets.FOLDER, folder.name, dirs_exist_ok=True)
    for name, source in assets.GENERATED.items():
        Path(folder.name, name).write_bytes(source())
    return folder
