"""Results on disk: when one is used again, and when it must not be."""

import json
import shutil
import zlib
from dataclasses import replace

import jax
import pytest

import landscape as ls
from landscape.export.formats import export
from landscape.runtime import device, disk, plain_data
from landscape.scenes.network import TableFile
from landscape.views.registry import PAGES
from landscape.views.surfaces import tapes
from landscape.views.wire import pack

SMALL = ls.scene("moons").edited({"epochs": 3})


@pytest.fixture
def computed(tmp_path, monkeypatch):
    """Turns the store on, in an empty folder, and lists the scenes that Train computes."""
    monkeypatch.delenv(disk.SWITCH)
    monkeypatch.setattr(device, "cache_folder", lambda: str(tmp_path / "cache"))
    monkeypatch.setattr(device, "is_prepared", lambda: True)
    scenes, page = [], PAGES["train"]

    def render(scene, upload):
        scenes.append(scene)
        return page.render(scene, upload)

    monkeypatch.setitem(PAGES, "train", replace(page, render=render))
    return scenes


def entries(tmp_path):
    return [*tmp_path.glob("cache/*-result")]


def test_a_result_is_computed_once_and_again_if_its_file_is_damaged(computed, tmp_path):
    first = SMALL.final_payload()
    assert pack(SMALL.final_payload()) == pack(first)
    assert SMALL.edited({"playhead": 1}).final_payload().scene.playhead == 1
    assert len(computed) == 1
    assert len(export(SMALL, "csv").splitlines()) == len([*first.rows()]) + 1
    [file], computed[:] = entries(tmp_path), []
    for damage in lambda data: data[:-9], lambda data: data[:999] + bytes(9) + data[1008:]:
        file.write_bytes(damage(file.read_bytes()))
        assert pack(SMALL.final_payload()) == pack(SMALL.final_payload()) == pack(first)
    assert len(computed) == 2


def test_no_old_entry_answers_for_other_mathematics_or_another_device(
    computed, tmp_path, monkeypatch
):
    SMALL.final_payload()
    copy = shutil.copytree(disk.PACKAGE, tmp_path / "landscape")
    monkeypatch.setattr(disk, "PACKAGE", copy)
    SMALL.final_payload()
    assert len(computed) == 1

    def changed_rule():
        rules = copy / "optim" / "rules.py"
        rules.write_bytes(rules.read_bytes().replace(b"-context.rate * g", b"-context.rate / g"))

    for count, change in enumerate(
        (
            changed_rule,
            lambda: monkeypatch.setattr(disk, "version", lambda _: jax.__version__ + "1"),
            lambda: monkeypatch.setattr(device, "describe_device", lambda: "GPU"),
        )
    ):
        change()
        disk.code_version.cache_clear()
        SMALL.final_payload()
        assert len(computed) == count + 2
    disk.code_version.cache_clear()


def test_tables_and_timings_are_never_stored_and_the_store_is_bounded(
    computed, tmp_path, monkeypatch
):
    rows = "x,y\n" + "".join(f"{i},{i % 2}\n" for i in range(20))
    table = ls.scene("your-table").edited({"epochs": 2})
    assert table.final_payload(TableFile("a.csv", rows.encode())).board
    assert entries(tmp_path) == []
    for shown in map(ls.scene, ("price-of-a-hessian", "batches/cost")):
        assert PAGES[shown.page].key_on_disk(shown.scene) is None
    for seed in range(3):
        SMALL.edited({"seed": seed}).final_payload()
    monkeypatch.setattr(device, "CACHE_BYTES", 1.5 * entries(tmp_path)[0].stat().st_size)
    device.trim_cache()
    assert len(entries(tmp_path)) == 1


@pytest.mark.parametrize("name", ["subprocess:Popen", "landscape.runtime.disk:Path"])
def test_an_entry_can_build_only_our_own_records(name):
    with pytest.raises(ValueError, match=name):
        plain_data.loads(zlib.compress(json.dumps([name, "x"]).encode() + b"\n"))


def test_the_players_tapes_come_back_from_disk_unchanged():
    traced = tapes._trace_all()
    assert pack(plain_data.loads(plain_data.dumps(traced))) == pack(traced)
