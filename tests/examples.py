"""Runs a network example as its page does."""

from landscape.runtime.jobs import Watcher, finished
from landscape.scenes.presets import NETWORKS
from landscape.views import pages
from landscape.views.networks.bench import Bench
from landscape.views.wire import pack


def scene_of(name, **edits):
    scene = NETWORKS[name].scene
    for path, value in edits.items():
        scene = scene.edited(path, value)
    return scene


def runs_of(name, **edits):
    scene = scene_of(name, **edits)
    return list(Bench(scene, scene.dataset(None)).train_all().values())


def shown(name, page=None, upload=None, **edits):
    scene, visitor, page = scene_of(name, **edits), Watcher(), page or NETWORKS[name].page
    while not finished(job := pages.watch(visitor, page, scene, upload), 0.5):
        pass
    assert pack(pages.result(page, scene, job.latest, False, False) | pages.fixtures(page))
    return job.latest


def board(name, **edits):
    return shown(name, **edits)["board"]


def facts(name, **edits):
    return {fact.label: fact.value for fact in board(name, **edits).facts}
