"""A page of experiments: the list of them, and the chosen one on the stage."""

from dataclasses import dataclass, field
from html import escape
from typing import ClassVar

import streamlit as st

from landscape.experiments.base import SEEDS
from landscape.experiments.catalogue import EXPERIMENTS, PAGES
from landscape.scenes.experiment import ExperimentScene
from landscape.scenes.presets import TRIALS
from landscape.ui import controls, stage
from landscape.ui.desk import Desk
from landscape.ui.widgets import choice, key


@dataclass
class ExperimentDesk(Desk[ExperimentScene]):
    shelf: ClassVar = TRIALS

    left: dict[str, ExperimentScene] = field(default_factory=dict)
    """How each page was when the visitor left it."""

    def enter(self, page: str) -> None:
        home = self.shelf[self.scene.experiment].page
        if home == page:
            return
        if not self.left and not self.take and not self.unchosen and not self.widgets:
            self.notice = f"That link's experiment waits on the {home.title()} page."
        self.left[home] = self.scene
        self.load(PAGES[page][0].name)
        self.scene = self.left.get(page, self.scene)


def show(page: str) -> None:
    desk = controls.sit_at(ExperimentDesk, page)
    desk.enter(page)
    scene, chosen = desk.scene, EXPERIMENTS[desk.scene.experiment]
    with st.sidebar:
        titles = {one.name: one.title for one in PAGES[page]}
        choice(st.radio, desk, "experiment", "Experiment", titles, scene.experiment)
        with st.expander("Seeds and convention"):
            controls.seed(desk)
            low, high = map(int, SEEDS.limits)
            st.number_input(
                "Seeds in a band", low, high, scene.seeds, key=key(desk, "seeds", scene.seeds)
            )
            controls.convention(desk)
        controls.device()
    with st.container(key="heading", gap=None):
        title, about = escape(chosen.title), escape(chosen.about)
        st.html(f'<p><strong>{title}</strong></p><p class="about">{about}</p>')
    stage.draw_board(desk, page)
