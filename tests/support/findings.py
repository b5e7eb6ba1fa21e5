"""Runs an experiment as a page does, on seeds that no preset was tuned on."""

import numpy as np

import landscape as ls
from landscape.experiments.catalogue import EXPERIMENTS
from landscape.scenes.presets import EXPERIMENT_PRESETS
from landscape.views.registry import PAGES
from landscape.views.wire import pack
from tests.support import claims
from tests.support.english import english_in

SEED = 7000


def tried(name, control=False, **settings):
    """The finding, once its caption is checked and a notebook and the stage can be given it."""
    found = ls.experiment(name, control=control, seed=SEED, **settings)
    one = EXPERIMENTS[name]
    case = next(iter(one.cases.values())) if control else {}
    claims.check(name, found, one.fill(case | settings))
    assert english_in([found.headline, found.caption, found.facts, found.main, found.side]) == []
    assert "undefined" not in found.headline + "".join(fact.value for fact in found.facts)
    if not control and not settings:
        assert ls.figure(found).data
        _, _, page, scene = EXPERIMENT_PRESETS[name]
        payload = PAGES[page].final_payload(scene.edited("seed", SEED))
        assert payload.board.headline == found.headline
        assert pack(payload)
    return found


def accuracies(found):
    """A diverged run counts as getting nothing right."""
    return [np.nan_to_num(values) for values in found.values.values()]
