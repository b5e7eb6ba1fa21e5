import asyncio
import gzip
import json
import re
import signal
from socket import AF_INET
from types import SimpleNamespace
from urllib.request import Request, urlopen

import psutil
import pytest
from websockets.exceptions import InvalidStatus
from websockets.sync.client import connect

import landscape as ls
from landscape.player import assets
from landscape.scenes.presets import OPENING, SURFACE_PRESETS
from landscape.server import downloads
from landscape.server.network_address import network_host
from tests.support import server_types
from tests.support.harness import LANDSCAPE, ROOT, STREAMLIT, is_listening, launch, serve
from tests.support.session import Session
from tests.support.visits import as_request, file, request

SCENE = SURFACE_PRESETS[OPENING].scene.model_dump(mode="json")


def socket(address, path="/stage/socket", **options):
    return connect(address.replace("http", "ws") + path, proxy=None, max_size=None, **options)


def opening_runs(address):
    async def visit():
        async with Session(address) as visitor:
            return len((await visitor.open())["runs"])

    return asyncio.run(visit())


@pytest.fixture
def anyio_backend():
    return "asyncio"


@pytest.fixture
async def visitor(address):
    async with Session(address, origin=address) as session:
        await session.open()
        yield session


def test_the_players_types_are_those_of_the_classes():
    written = server_types.FILE.read_text("utf-8")
    assert written == server_types.declarations(), "run `python -m tests.support.server_types`"


@pytest.mark.anyio
async def test_a_pushed_race_is_that_of_the_python_interface(visitor):
    await visitor.send("rate_scale", 2)
    payload = await visitor.edit("runs", [{"rule": "adam", "lr": 0.05, "beta1": 0.5}])
    [run] = ls.race(ls.surface("two-weights"), SCENE["start"], SCENE["steps"], [ls.Adam(0.1, 0.5)])
    assert payload["runs"][0]["path"].tolist() == run.path.ravel().tolist()
    assert payload["runs"][0]["verdict"] == run.outcome.text
    assert visitor.grid["points"][0]["spectrum"] == "−2, +2"
    assert visitor.messages.count("grid") == 1


@pytest.mark.anyio
@pytest.mark.parametrize(
    ("message", "error"),
    [
        ("{", "message: Invalid JSON"),
        (b"\xff\x00", "message: Invalid JSON"),
        ("[" * 5000, "message: Invalid JSON"),
        ("{}", "message: should be a list"),
        (json.dumps([{"kind": "retry"}] * 6000), "should have at most 5000"),
        (("steps", 10**9), "steps: should be less than or equal to 5000"),
        (("runs", SCENE["runs"] * 2), "runs: should have at most 8"),
        (("start", [float("nan"), 0]), "start: should be a finite number"),
        (("particles", 10**6), "particles: should be less than or equal to"),
        (("formula", "x"), "formula: it belongs to the surface 'formula'"),
        (request("open", page="admin"), "there is no page 'admin'"),
        (request("open", page="race", link="surface=../etc"), "there is no surface"),
        (("export", "png"), "export: there is no such field"),
        (("runs.0.lr", 1e99), "lr must be between"),
        (request("export", format="exe"), "there is no format 'exe'"),
        (request("read", file=file(b"{}")), "names no surface"),
    ],
    ids=lambda value: str(value)[:20],
)
async def test_bad_input_gets_a_reason_and_the_socket_goes_on(visitor, message, error):
    raw = isinstance(message, str | bytes)
    await (visitor.socket.send(message) if raw else visitor.ask(**as_request(message)))
    await visitor.until(lambda: visitor.state["notice"])
    assert error in visitor.state["notice"]
    assert len((await visitor.open("steps=9"))["runs"]) == 5


@pytest.mark.anyio
async def test_a_race_with_every_run_off_or_diverging_is_still_a_result(visitor):
    idle = await visitor.edit("runs", [{"rule": "gd", "on": False}])
    wild = await visitor.edit("runs", [{"rule": "gd", "lr": 1e4}])
    assert (idle["runs"], wild["runs"][0]["kind"]) == ([], "diverged")
    assert visitor.messages.count("grid") == 1, "no run may move an axis"


@pytest.mark.anyio
async def test_a_network_is_pushed_unasked(visitor):
    payload = await visitor.open("data=circles&epochs=20&width=5", "train")
    run = ls.train(ls.MLP((4,)), ls.dataset("circles"), ls.Adam(0.03), epochs=20)
    assert payload["runs"][1]["verdict"] == run.verdict
    assert "width: there is no width" in visitor.state["notice"]


@pytest.mark.anyio
async def test_partial_results_come_before_the_whole_one(visitor):
    await visitor.ask("open", page="maps", link="surface=bowl&steps=2999")
    await visitor.until(lambda: visitor.payload["page"] == "maps")
    assert (visitor.payload["map"], len(visitor.payload["runs"]) > 0) == (None, True)
    assert (await visitor.final_payload())["map"]["kind"] == "starts"


@pytest.mark.anyio
async def test_an_export_holds_every_earlier_edit_or_says_why_there_is_none(visitor):
    await visitor.send("steps", 77)
    await visitor.ask("export", format="json")
    await visitor.until(lambda: visitor.download)
    assert json.loads(visitor.download["data"].tobytes())["steps"] == 77
    await visitor.open("data=table", "train")
    await visitor.ask("export", format="png")
    await visitor.until(lambda: "needs a file" in visitor.state["notice"])


@pytest.mark.anyio
async def test_a_long_export_tells_its_progress_and_can_be_cancelled(visitor):
    await visitor.open("surface=bowl")
    await visitor.ask("export", format="mp4")
    await visitor.until(lambda: visitor.exporting and 0 < visitor.exporting["share"] < 1)
    await visitor.ask("cancel")
    await visitor.until(lambda: not visitor.exporting)
    await visitor.ask("export", format="json")
    await visitor.until(lambda: visitor.download)
    assert visitor.download["name"] == "bowl-race.json"


@pytest.mark.parametrize("how", [signal.SIGKILL, signal.SIGINT, signal.SIGTERM])
def test_no_worker_outlives_the_server(how):
    with launch(LANDSCAPE) as server:
        assert opening_runs(server.address) == 5
        children = psutil.Process(server.process.pid).children(recursive=True)
        assert children
        server.process.send_signal(how)
        _, alive = psutil.wait_procs(children, 20)
        assert [one for one in alive if one.status() != psutil.STATUS_ZOMBIE] == []
        assert how == signal.SIGKILL or "semaphore" not in server.log.read_text()


def test_an_example_is_read_from_disk_after_a_restart(tmp_path):
    async def board(address):
        async with Session(address) as visitor:
            return (await visitor.open("data=moons&epochs=3", "train"))["board"]

    def answer():
        env = {"LANDSCAPE_KEEP_RESULTS": "1", "JAX_COMPILATION_CACHE_DIR": str(tmp_path)}
        with launch(LANDSCAPE, env=env) as server:
            return repr(asyncio.run(board(server.address)))

    first, written = answer(), {file: file.stat().st_ino for file in tmp_path.glob("*/*-result")}
    assert answer() == first
    # A result that is computed again is written to a new file.
    assert written == {file: file.stat().st_ino for file in tmp_path.glob("*/*-result")} != {}


def test_scripts_are_compressed_and_the_player_is_asked_for_with_the_page(address):
    def fetched(path):
        with urlopen(Request(f"{address}/{path}", headers={"Accept": "text/html"})) as answer:
            assert answer.headers["Content-Encoding"] == "gzip"
            return gzip.decompress(answer.read()).decode()

    scripts = re.findall(r'"\./([^"]+\.js)"', fetched("saddles"))
    [player] = [path for path in scripts if path.endswith("hosts/app.js")]
    assert fetched(player) == (assets.FOLDER / "hosts/app.js").read_text("utf-8")
    theirs = next(path for path in scripts if path.startswith("static/"))
    assert fetched(theirs) == (downloads.STREAMLIT / theirs).read_text("utf-8")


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
    with serve([*STREAMLIT, str(ROOT / "app.py")]) as address:
        assert opening_runs(address) == 5
        assert_loopback_only(address)


def test_a_base_path_moves_the_socket_and_the_modules():
    with serve([*LANDSCAPE, "--base-path", "/course/opt/"]) as address:
        assert opening_runs(f"{address}/course/opt") == 5
        with urlopen(f"{address}/course/opt/stage/{assets.version()}/stage.js") as response:
            assert "javascript" in response.headers["content-type"]


def test_the_network_address_is_a_real_interfaces_and_only_when_the_app_listens_there(monkeypatch):
    hosts = {
        "lo": "127.0.0.1",
        "docker0": "172.17.0.1",
        "down": "10.0.0.2",
        "wlan0": "192.168.1.20",
    }
    entries = {name: [SimpleNamespace(family=AF_INET, address=a)] for name, a in hosts.items()}
    states = {name: SimpleNamespace(isup=name != "down") for name in hosts}
    monkeypatch.setattr(psutil, "net_if_addrs", lambda: entries)
    monkeypatch.setattr(psutil, "net_if_stats", lambda: states)
    assert [network_host("0.0.0.0"), network_host("127.0.0.1")] == ["192.168.1.20", ""]
