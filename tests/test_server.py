import json
from urllib.request import urlopen

import pytest
from websockets.exceptions import InvalidStatus
from websockets.sync.client import connect

import landscape as ls
from landscape.player import assets
from landscape.scenes.presets import NETWORK_PRESETS, OPENING, SURFACE_PRESETS
from tests.harness import LANDSCAPE, ROOT, STREAMLIT, is_listening, serve
from tests.session import unpack

SCENE = SURFACE_PRESETS[OPENING].scene.model_dump(mode="json")


def socket(address, path="/stage/socket", **options):
    return connect(address.replace("http", "ws") + path, proxy=None, max_size=None, **options)


def ask(connection, message):
    while True:
        connection.send(message if isinstance(message, str | bytes) else json.dumps(message))
        if "waiting" not in (reply := unpack(connection.recv(timeout=60))):
            return reply


def test_a_preview_is_the_race_of_the_python_interface(address):
    scene = SCENE | {"rate_scale": 2, "runs": [{"rule": "adam", "lr": 0.05, "beta1": 0.5}]}
    with socket(address, origin=address) as connection:
        reply = ask(connection, {"scene": scene})
        again = ask(connection, {"scene": scene, "grid": reply["grid"]["key"]})
    [run] = ls.race(ls.surface("two-weights"), SCENE["start"], SCENE["steps"], [ls.Adam(0.1, 0.5)])
    assert reply["runs"][0]["path"].tolist() == run.path.ravel().tolist()
    assert reply["runs"][0]["verdict"] == run.outcome.text
    assert reply["grid"]["points"][0]["spectrum"] == "−2, +2"
    assert again["grid"] is None


@pytest.mark.parametrize(
    ("message", "error"),
    [
        ("{", "message: Invalid JSON"),
        (b"\xff\x00", "message: Invalid JSON"),
        ("[" * 5000, "message: Invalid JSON"),
        ("[]", "message: should be an object"),
        (" " * 100_000, "longer than the limit of 16,384"),
        ({"scene": SCENE | {"steps": 10**9}}, "steps: should be less than or equal to 5000"),
        ({"scene": SCENE | {"runs": SCENE["runs"] * 2}}, "runs: Tuple should have at most 8"),
        ({"scene": SCENE | {"start": [float("nan"), 0]}}, "start.0: should be a finite number"),
        ({"scene": SCENE | {"particles": 10**6}}, "particles: should be less than or equal to"),
        ({"scene": SCENE | {"formula": "x"}}, "formula: it belongs to the surface 'formula'"),
        ({"scene": SCENE, "page": "admin"}, "there is no page 'admin'"),
        ({"scene": SCENE | {"surface": "../etc"}}, "surface: there is no surface"),
        ({"scene": SCENE | {"runs": [{"rule": "gd", "lr": 1e99}]}}, "runs.0: lr must be between"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_bad_input_gets_an_error_and_the_socket_goes_on(address, message, error):
    with socket(address) as connection:
        assert error in ask(connection, message)["error"]
        assert len(ask(connection, {"scene": SCENE})["runs"]) == 5


def test_a_race_with_every_run_off_or_diverging_is_still_a_result(address):
    with socket(address) as connection:
        idle = ask(connection, {"scene": SCENE | {"runs": [{"rule": "gd", "on": False}]}})
        wild = ask(connection, {"scene": SCENE | {"runs": [{"rule": "gd", "lr": 1e4}]}})
    assert (idle["runs"], wild["runs"][0]["kind"]) == ([], "diverged")
    for fixed in ("x", "y", "lossAxis", "slopeAxis", "height"):
        assert idle["grid"][fixed] == wild["grid"][fixed]


def test_a_networks_preview_is_asked_for_until_it_is_whole(address):
    scene = NETWORK_PRESETS["circles"].scene.model_dump(mode="json") | {"epochs": 20}
    with socket(address) as connection:
        bad = ask(connection, {"scene": scene | {"width": 5}, "page": "train"})
        while (reply := ask(connection, {"scene": scene, "page": "train"}))["pending"]:
            pass
    run = ls.train(ls.MLP((4,)), ls.dataset("circles"), ls.Adam(0.03), epochs=20)
    assert reply["runs"][1]["verdict"] == run.verdict
    assert bad["error"].startswith("width: there is no width")


@pytest.mark.parametrize("origin", ["http://localhost:1", "null"])
def test_another_sites_page_may_not_open_the_socket(address, origin):
    with pytest.raises(InvalidStatus, match="403"), socket(address, origin=origin):
        pass


def test_streamlits_own_socket_is_guarded_too(address):
    # Streamlit alone would let any page on localhost in.
    path = "/_stcore/stream"
    with (
        pytest.raises(InvalidStatus, match="403"),
        socket(address, path, origin="http://localhost:1"),
    ):
        pass


def assert_loopback_only(address):
    # A server on every interface would answer at this second loopback address as well.
    assert not is_listening("127.0.0.2", int(address.rpartition(":")[2]))


def test_the_command_listens_on_loopback_only(address):
    assert_loopback_only(address)


def test_streamlit_run_serves_the_same_app_on_loopback_only():
    with serve([*STREAMLIT, str(ROOT / "app.py")]) as address, socket(address) as connection:
        assert len(ask(connection, {"scene": SCENE})["runs"]) == 5
        assert_loopback_only(address)


def test_a_base_path_moves_the_socket_and_the_modules():
    with serve([*LANDSCAPE, "--base-path", "/course/opt/"]) as address:
        with socket(address, "/course/opt/stage/socket") as connection:
            assert len(ask(connection, {"scene": SCENE})["runs"]) == 5
        with urlopen(f"{address}{assets.prefix('course/opt')}/stage.js") as response:
            assert "javascript" in response.headers["content-type"]
