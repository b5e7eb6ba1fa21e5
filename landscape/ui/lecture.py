"""The page on which a visitor's own lecture is put in order, saved, opened and presented."""

import time
from functools import partial
from typing import Any

import streamlit as st

from landscape.export.formats import as_lecture
from landscape.scenes import files
from landscape.scenes.network import TABLE, Upload
from landscape.text.errors import InputError
from landscape.ui import controls, share, stage
from landscape.ui.author import Author
from landscape.ui.networks.desk import NetworkDesk
from landscape.ui.widgets import choice, key

ICONS = {"up": "arrow_upward", "down": "arrow_downward", "keep": "save_as", "remove": "delete"}
HELP = {
    "up": "Move up",
    "down": "Move down",
    "keep": "Keep the scene as it is now",
    "remove": "Remove",
}


def show() -> None:
    desk = controls.sit_at(Author, "lecture")
    for action in (name for name in (*ICONS, "undo") if st.session_state.get(f"slide-{name}")):
        desk.act(action)
    _open_file(desk)
    with st.sidebar:
        if desk.lecture.slides:
            _editor(desk)
        if desk.removed:
            st.button("Put the removed slide back", key="slide-undo", icon=":material/undo:")
        label, limit = "Add the slides of a lecture or scene file", files.MOST_BYTES // 10**6
        st.file_uploader(label, key=f"file-{desk.opened}", max_upload_size=limit)
        if desk.notice and not desk.lecture.slides:
            with st.container(key="mistake"):
                st.text(desk.notice)
    if desk.lecture.slides:
        stage.draw(desk, desk.page_scene.page, _upload(desk.scene), desk.slide)
    else:
        st.container(key="heading").subheader("Your own lecture", anchor=False)
        st.markdown(
            "1. On any page, set up a scene, open **Share**, and add it with a title and "
            "notes. A whole lesson can be copied too.\n"
            "2. Come back here to put the slides in order, and press **Present**.\n"
            "3. **Save** it as one file. It lasts only until this tab is reloaded or closed."
        )


def _open_file(desk: Author) -> None:
    if file := st.session_state.get(f"file-{desk.opened}"):
        try:
            desk.add(as_lecture(files.read(file.getvalue())))
        except InputError as error:
            desk.notice = f"Nothing was added: {error}."
        desk.opened += 1


def _upload(scene: Any) -> Upload:
    networks = st.session_state.desks.get(NetworkDesk.__name__)
    return networks.understood(scene) if networks and scene.subject == TABLE else None


def _latest(desk: Author) -> files.Lecture:
    """The click on a button also ends any typing, and that edit must have time to land."""
    time.sleep(0.5)
    return desk.lecture


def _editor(desk: Author) -> None:
    lecture, slide = desk.lecture, desk.lecture.slides[desk.index]
    longest = files.LONGEST_TITLE
    st.text_input(
        "Lecture",
        lecture.title,
        longest,
        key(desk, "course", lecture.title),
        placeholder="Its title",
    )
    # A menu shows its options as plain text, which a radio button's label would not.
    titles = {i: f"{i + 1}. {one.title}" for i, one in enumerate(lecture.slides)}
    choice(st.selectbox, desk, "slide", "Slide", titles, desk.index)
    idle = {
        "up": desk.index == 0,
        "down": desk.index == len(titles) - 1,
        "keep": desk.scene == slide.scene,
    }
    with st.container(horizontal=True, wrap=False):
        for name, icon in ICONS.items():
            st.button(
                "",
                f"slide-{name}",
                HELP[name],
                icon=f":material/{icon}:",
                disabled=idle.get(name, False),
                width="stretch",
            )
    st.text_input("Title", slide.title, longest, key(desk, f"title.{desk.take}", slide.title))
    st.text_area(
        "Notes", slide.notes, 110, files.LONGEST_NOTES, key(desk, f"notes.{desk.take}", slide.notes)
    )
    with st.container(horizontal=True, wrap=False):
        share.offer("Save", partial(_latest, desk), "json", "lecture")
        table = next(
            (one.scene for one in lecture.slides if one.scene.subject == TABLE), desk.scene
        )
        share.offer("HTML", partial(_latest, desk), "html", "lecture", _upload(table))
    st.caption("Save before you reload or close this tab.")
