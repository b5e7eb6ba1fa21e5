"""The parts of a network's page around the stage."""

import contextlib
from html import escape

import streamlit as st

from landscape.networks.datasets import DATASETS, NOISE
from landscape.networks.losses import WEIGHT_DECAY
from landscape.networks.model import DEVIATION
from landscape.runtime.settings import Setting
from landscape.scenes.network import CHOICES, FIXED, MOST_UPDATES, TABLE, NetworkPage
from landscape.text.errors import InputError
from landscape.ui import controls as shared
from landscape.ui.networks import upload
from landscape.ui.networks.desk import NetworkDesk
from landscape.ui.widgets import choice, key, toggle

PAIRS = (
    {"depth": "Hidden layers", "width": "Width"},
    {"activation": "Activation", "batch": "Batch"},
    {"model": "Model", "norm": "Norm"},
)


def controls(page: NetworkPage) -> NetworkDesk:
    desk = shared.sit_at(NetworkDesk, page)
    upload.take_file(desk)
    desk.enter(page)
    scene = desk.scene
    with st.sidebar:
        _select(desk, "data", "Data", help="Each data set opens with its own net and optimizers.")
        if scene.data == TABLE:
            upload.controls(desk)
        if scene.data != TABLE or page != desk.presets.home:
            shared.examples(desk, page)
        for row in PAIRS:
            with st.container(horizontal=True, wrap=False):
                for name, label in row.items():
                    _select(desk, name, label)
        epochs = key(desk, "epochs", scene.epochs)
        st.number_input("Epochs", 1, MOST_UPDATES, scene.epochs, 5, key=epochs)
        with st.expander("Start, schedule, decay"):
            _rest(desk)
        if page == "slices":
            with st.expander("Scales"):
                shared.scales(desk)
        shared.device()
    return desk


def _rest(desk: NetworkDesk) -> None:
    scene = desk.scene
    _select(desk, "init", "Initial weights")
    if scene.init == FIXED:
        _number(desk, "std", DEVIATION)
    toggle(desk, "bias", "Biases", scene.bias)
    shared.seed(desk)
    shared.schedule(desk)
    shared.convention(desk)
    _number(desk, "weight_decay", WEIGHT_DECAY)
    if scene.generated:
        _number(desk, "noise", NOISE)


def _select(desk: NetworkDesk, name: str, label: str, **extra: str) -> None:
    choice(st.selectbox, desk, name, label, CHOICES[name], getattr(desk.scene, name), **extra)


def _number(desk: NetworkDesk, name: str, spec: Setting) -> None:
    value, (low, high) = float(getattr(desk.scene, name)), map(float, spec.limits)
    label, widget = spec.label.capitalize(), key(desk, name, value)
    st.number_input(label, low, high, value, spec.step or value or 0.01, "%g", key=widget)


def heading(desk: NetworkDesk) -> None:
    scene = desk.scene
    about, shape = DATASETS[scene.data].shows if scene.data != TABLE else "", ""
    try:
        data = desk.data()
    except InputError:
        about = "Upload a table in the sidebar to train on it."
    else:
        # The stage says why there is no such net.
        with contextlib.suppress(InputError):
            shape = scene.net.describe(data.features.shape[1], data.outputs)
        about = about or upload.summary(data)
    with st.container(key="heading", gap=None):
        title = CHOICES["data"][scene.data]
        st.html(f'<p><strong>{title}</strong>{shape}</p><p class="about">{escape(about)}</p>')
