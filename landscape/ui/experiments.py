"""A page of experiments: the list of them, and the chosen one on the stage."""

from dataclasses import dataclass, field
from html import escape
from typing import Any, ClassVar

import streamlit as st

from landscape.experiments.base import SEEDS
from landscape.experiments.catalogue import EXPERIMENTS, PAGES
from landscape.scenes.experiment import ExperimentScene
from landscape.scenes.presets import EXPERIMENT_PRESETS
from landscape.ui import controls, stage
from landscape.ui.desk import Desk
from landscape.ui.widgets import choice, key


@dataclass
class ExperimentDesk(Desk[ExperimentScene]):
    presets: ClassVar = EXPERIMENT_PRESETS

    left: dict[str, dict[str, Any]] = field(default_factory=dict)
    """Each experiment's settings as the visitor left them, the latest last."""

    def load(self, preset: str) -> None:
        """The seeds and the convention belong to the sidebar, and stay."""
        self.left.pop(self.scene.experiment, None)
        self.left[self.scene.experiment] = self.scene.settings
        self.scene = self.scene.edited("experiment", preset).edited(
            "settings", self.left.get(preset, {})
        )
        self.take += 1

    def follow(self, query: dict[str, str], page: str) -> None:
        """Fields that name no experiment are for this page's first."""
        super().follow({"experiment": PAGES[page][0].name} | query, page)
        home = self.presets[self.scene.experiment].page
        if home != page and query.get("experiment") == self.scene.experiment:
            self.notice = f"That link's experiment waits on the {home.title()} page."

    def enter(self, page: str) -> None:
        if self.presets[self.scene.experiment].page == page:
            return
        visited = [name for name in self.left if self.presets[name].page == page]
        self.load(visited[-1] if visited else PAGES[page][0].name)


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
    stage.draw(desk, page)
