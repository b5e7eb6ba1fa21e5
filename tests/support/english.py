"""Finds the English that a visitor who reads Chinese would meet."""

import dataclasses
import re

from landscape.text.catalogues import translate
from landscape.views.controls import Menu
from landscape.views.wire import sent_names

NAMES = """
    Landscape English Adam AdamW AdaGrad RMSProp RAdam LARS LAMB Nesterov Xavier Glorot He Lanczos
    BatchNorm LayerNorm InstanceNorm GroupNorm ReLU GELU tanh sigmoid logit softmax PyTorch Python
    Lion PowerPoint
    Excel Rosenbrock Himmelblau Beale Rastrigin max min det diag cos sin exp ln float xlsx xy wx
"""
"""What Chinese textbooks too write in Latin letters. So are abbreviations in capitals."""
NOT_READ = """
    scene kind style path edits playhead per icon mathml shape ignores layers page side runs relief
    live common saved address language name quantity unless when template colors on off value mime
    rare_panels spare_colors symbol picture words stays fields key
"""
"""Fields that hold names for the code, unless they hold a message or something with fields."""


def english_words(text):
    words = re.findall(r"[A-Za-z]{2,}", text)
    return [word for word in words if not word.isupper() and word not in NAMES.split()]


def english_in(data):
    """The texts of something sent to the player that would have English words in Chinese."""
    texts = dict.fromkeys(translate(text, "zh") for text in _texts(data))
    return [text for text in texts if english_words(text)]


def _texts(data, read=True):
    if isinstance(data, str):
        yield from [data] * (read or type(data) is not str)
    elif isinstance(data, Menu):
        yield from _texts([data.label, data.help, data.notes, [text for _, text in data.options]])
    elif dataclasses.is_dataclass(data) or hasattr(data, "_fields"):
        for name in getattr(data, "_fields", None) or sent_names(type(data)):
            is_fact = type(data).__name__ == "Fact"
            if name not in ("live", "common", "tapes"):
                yield from _texts(getattr(data, name), is_fact or name not in NOT_READ.split())
    elif isinstance(data, list | tuple | dict):
        for part in data.values() if isinstance(data, dict) else data:
            yield from _texts(part, read)
