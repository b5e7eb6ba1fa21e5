"""The script that Streamlit runs for every address: the sidebar, and then that page's script."""

import os
from pathlib import Path

import streamlit as st
from streamlit.runtime.scriptrunner import get_script_run_ctx

from landscape.export.formats import FORMATS
from landscape.lessons.library import served_lectures
from landscape.player import assets
from landscape.server.network_address import network_host
from landscape.text.messages import tr
from landscape.ui.component import APP_PAGE, mount
from landscape.views.registry import NAVIGATION, OPENING_PAGE
from landscape.views.state import AppSetup, PageLink
from landscape.views.wire import pack

MORE_PAGES = "LANDSCAPE_PAGES"
"""The variable that holds the folder of a teacher's own pages."""
_OWN = {link.name: link for link in NAVIGATION}
_edited: dict[Path, int] = {}


def run(folder: Path) -> None:
    """`folder` holds our own scripts."""
    st.set_page_config("Landscape", "🏔️", layout="wide", initial_sidebar_state=256)
    st.html(Path(__file__).with_name("shell.css"))
    pages, clashes = _pages([folder, *map(Path, filter(None, [os.environ.get(MORE_PAGES)]))])
    current = st.navigation(list(pages.values()), position="hidden")
    name = st.session_state[APP_PAGE] = current.url_path or OPENING_PAGE
    added = [
        PageLink(key, page.title, tr("More pages"))
        for key, page in pages.items()
        if key not in _OWN
    ]
    setup = AppSetup(
        page=name,
        pages=[*(link for link in NAVIGATION if link.name in pages), *added],
        formats=[(ending, kind.label) for ending, kind in FORMATS.items()],
        site=os.environ.get(assets.SITE_ADDRESS, ""),
        network=network_host(st.get_option("server.address")),
    )
    with st.sidebar:
        mount("hosts/app.js", "mountSidebar", "landscape-sidebar", pack(setup))
        for script in clashes:
            st.error(f"Another page has the address of `{script.name}`. Rename that file.")
    mount("hosts/app.js", "mountHolder", "landscape-holder")
    try:
        current.run()
    except Exception as error:
        # Streamlit hides the details of other errors, but whoever writes a page needs these.
        st.exception(error)


def _pages(folders: list[Path]) -> tuple[dict[str, st.Page], list[Path]]:
    """Returns a page for each script, by its address; and the scripts whose address is taken."""
    pages, clashes = {}, []
    for script in (one for folder in folders for one in sorted(folder.glob("[!_.]*.py"))):
        _forget_if_edited(script)
        name = st.Page(script).url_path
        if script.parent == folders[0] and name == "lectures" and not served_lectures():
            continue
        if name in pages:
            clashes.append(script)
        else:
            pages[name] = st.Page(script, default=name == OPENING_PAGE)
    return pages, clashes


def _forget_if_edited(script: Path) -> None:
    """Streamlit keeps a script's code until its file watcher objects, and ours is off."""
    changed, context = script.stat().st_mtime_ns, get_script_run_ctx()
    if _edited.setdefault(script, changed) != changed and context:
        _edited[script] = changed
        if cache := context.pages_manager._script_cache:
            cache.clear()
