"""Runs an experiment as a page does, on seeds that no preset was tuned on."""

import numpy as np

import landscape as ls
from landscape.jobs import Watcher, finished
from landscape.scenes.presets import TRIALS
from landscape.stage.boards import pages
from landscape.stage.wire import pack

SEED = 7000


def tried(name, control=False, **settings):
    """The finding, once it is known that a notebook and the stage can both be given it."""
    found = ls.experiment(name, control=control, seed=SEED, **settings)
    assert found.headline
    assert "undefined" not in found.headline + "".join(fact.value for fact in found.facts)
    if not control and not settings:
        assert ls.figure(found).data
        page, scene, visitor = TRIALS[name].page, TRIALS[name].scene.edited("seed", SEED), Watcher()
        while not finished(job := pages.watch(visitor, page, scene), 0.5):
            pass
        assert job.latest["board"].headline == found.headline
        assert pack(pages.result(page, scene, job.latest, False, False))
    return found


def accuracies(found):
    """A diverged run counts as getting nothing right."""
    return [np.nan_to_num(values) for values in found.values.values()]
