"""Runs a network example as its page does."""

from landscape.runtime.jobs import Watcher, finished
from landscape.scenes.presets import NETWORK_PRESETS
from landscape.views import pages
from landscape.views.networks.race import NetworkRace
from landscape.views.wire import pack


def scene_of(name, **edits):
    scene = NETWORK_PRESETS[name].scene
    for path, value in edits.items():
        scene = scene.edited(path, value)
    return scene


def runs_of(name, **edits):
    scene = scene_of(name, **edits)
    return list(NetworkRace(scene, scene.dataset(None)).train_all().values())


def shown(name, page=None, upload=None, **edits):
    scene, visitor, page = scene_of(name, **edits), Watcher(), page or NETWORK_PRESETS[name].page
    while not finished(job := pages.watch(visitor, page, scene, upload), 0.5):
        pass
    assert pack(pages.result(page, scene, job.latest, False, False) | pages.fixtures(page))
    return job.latest


def board(name, **edits):
    return shown(name, **edits)["board"]


def facts(name, **edits):
    return {fact.label: fact.value for fact in board(name, **edits).facts}
