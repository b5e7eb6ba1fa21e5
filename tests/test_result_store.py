"""The tests' own store of results never answers with anything but what would be computed."""

from dataclasses import replace

import jax.numpy as jnp
import numpy as np
import pytest

import landscape as ls
from landscape.experiments import arms
from landscape.networks.recipe import Recipe
from landscape.views.page import Page
from landscape.views.page_scene import preset
from landscape.views.wire import pack
from tests.support.results import ResultStore, hash_of


def never(*_):
    raise AssertionError("it was computed again")


def test_a_result_is_shared_until_the_source_changes(tmp_path):
    (package := tmp_path / "package").mkdir()
    (package / "rules.py").write_text("rate = 1")
    assert ResultStore(tmp_path, package).get("rate", lambda: 1) == 1
    assert ResultStore(tmp_path, package).get("rate", never) == 1
    (package / "rules.py").write_text("rate = 2")
    assert ResultStore(tmp_path, package).get("rate", lambda: 2) == 2


def test_a_key_tells_apart_recipes_that_differ_in_one_number():
    data = ls.dataset("moons")
    features = data.features.copy()
    features[len(features) // 2, 0] += 1e-12
    base = Recipe(ls.MLP((2,)), data, ls.Adam(0.1), 0, 5)
    others = [
        replace(base, data=replace(data, features=features)),
        replace(base, optimizer=ls.RAdam(0.1)),
        replace(base, optimizer=ls.Adam(np.nextafter(0.1, 1))),
        replace(base, schedule=ls.Schedule(warmup=2)),
        replace(base, net=ls.MLP((2,), "relu")),
        replace(base, seed=1),
    ]
    assert len({hash_of(recipe) for recipe in (base, *others)}) == 1 + len(others)
    assert hash_of(replace(base, data=replace(data))) == hash_of(base)


def test_what_cannot_be_kept_exactly_is_not_stored(result_store):
    with pytest.raises(TypeError, match="key"):
        result_store.get(never, lambda: 1)
    for result in [jnp.ones(2)], [lambda: 1]:
        assert result_store.get("not plain data", result.copy) == result
    assert result_store.get("not plain data", lambda: 2) == 2


def test_a_stored_payload_is_the_computed_one(result_store):
    shown = preset("origin")
    shown.final_payload()
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(Page, "payloads", never)
        stored = shown.final_payload()
    with result_store.bypassed():
        computed = shown.final_payload()
    assert pack(stored) == pack(computed)
    assert list(stored.rows()) == list(computed.rows()) != []


def test_an_experiments_measurement_is_stored():
    def recipe():
        # A copy of the data, since the product remembers results by the data's identity.
        return Recipe(ls.MLP((2,)), replace(ls.dataset("moons")), ls.GD(), 0, 2)

    computed = arms.scores(recipe())
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(Recipe, "run", never)
        np.testing.assert_equal(arms.scores(recipe()), computed)


def test_a_test_that_patches_anything_computes_afresh(result_store, monkeypatch):
    monkeypatch.setattr(Page, "payloads", never)
    assert not result_store.in_use
    with pytest.raises(AssertionError, match="computed again"):
        preset("origin").final_payload()


@pytest.mark.afresh
def test_a_marked_test_computes_afresh(result_store):
    assert not result_store.in_use
