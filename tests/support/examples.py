"""Runs an example as its page does."""

from dataclasses import replace

from landscape.figures.board import Board
from landscape.runtime import plain_data
from landscape.scenes.presets import NETWORK_PRESETS
from landscape.views.networks.race import NetworkRace
from landscape.views.page_scene import PageScene, preset
from landscape.views.registry import PAGES
from landscape.views.wire import pack
from tests.support.english import english_in


def scene_of(name, **edits):
    scene = NETWORK_PRESETS[name].scene
    for path, value in edits.items():
        scene = scene.edited(path, value)
    return scene


def runs_of(name, **edits):
    return list(NetworkRace.of(scene_of(name, **edits), None).train_all().values())


def shown(name, page=None, upload=None, **edits):
    scene, page = scene_of(name, **edits), PAGES[page or NETWORK_PRESETS[name].page]
    payload = page.final_payload(scene, upload)
    assert pack([page.state(scene), payload])
    assert english_in([page.state(scene), payload]) == [] or upload
    stored = plain_data.loads(plain_data.dumps(payload))
    # A scene's 1 may come back as 1.0.
    assert stored.scene == payload.scene
    assert pack(replace(stored, scene=payload.scene)) == pack(payload)
    return payload


def board(name, **edits):
    """A refusal stands in the headline's place, as it does on the page."""
    payload = shown(name, **edits)
    return payload.board or Board(payload.refusal)


def facts(name, **edits):
    return {fact.label: fact.value for fact in board(name, **edits).facts}


def probed(scene):
    return PAGES["saddles"].final_payload(scene).anatomy


def cut_of(scene):
    """The true loss along the Saddles page's cut, and the Taylor quadratic's."""
    curves = {one.look.label: one.y for one in probed(scene).cut.series}
    return curves["true"], curves["Taylor"]


def edited(name, **edits):
    page, scene = preset(name)
    for path, value in edits.items():
        scene = scene.edited(path, value)
    return PageScene(page, scene)
