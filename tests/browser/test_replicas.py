"""Two replicas behind nginx, with the configuration that we ship."""

import contextlib
import json
import os
import shutil
import subprocess
import time

import psutil
import pytest
from playwright.sync_api import expect

from tests.harness import LANDSCAPE, ROOT, free_port, is_listening, launch

NGINX = shutil.which("nginx", path=f"{os.environ['PATH']}{os.pathsep}/usr/sbin")
TEMPORARY = "client_body", "proxy", "fastcgi", "uwsgi", "scgi"


@contextlib.contextmanager
def proxy(folder, replicas):
    port, site = free_port(), (ROOT / "deploy" / "nginx.conf").read_text()
    site = site.replace("listen 80;", f"listen 127.0.0.1:{port};")
    for usual, replica in zip((8501, 8502), replicas, strict=True):
        site = site.replace(f"127.0.0.1:{usual}", replica.address.removeprefix("http://"))
    paths = "".join(f"{kind}_temp_path {kind};" for kind in TEMPORARY)
    main = "daemon off; master_process off; pid pid; events {}"
    (folder / "conf").write_text(f"{main} http {{ access_log off; {paths}\n{site} }}")
    with subprocess.Popen([NGINX, "-p", folder, "-c", "conf", "-e", "errors"]) as nginx:
        try:
            while not is_listening("127.0.0.1", port):
                assert nginx.poll() is None, (folder / "errors").read_text()
                time.sleep(0.05)
            yield f"http://127.0.0.1:{port}/landscape"
        finally:
            nginx.kill()


def sockets(replica):
    held = psutil.Process(replica.process.pid).net_connections()
    return sum(one.status == psutil.CONN_ESTABLISHED for one in held)


@pytest.mark.skipif(not (NGINX or os.environ.get("CI")), reason="needs nginx")
def test_a_drag_goes_on_when_its_replica_stops(visit, tmp_path):
    command = [*LANDSCAPE, "--base-path", "landscape"]
    with launch(command) as one, launch(command) as two, proxy(tmp_path, (one, two)) as address:
        visitor = visit("surface=himmelblau&steps=321", at=address)
        page = visitor.page
        spare, serving = sorted((one, two), key=sockets)
        assert (sockets(spare), sockets(serving) >= 2) == (0, True)

        old_menu = visitor.surface_menu()
        first, last = visitor.pixel((1, 1)), visitor.pixel((-3, -3))
        visitor.hold(visitor.centre(".handle"), first)
        expect(visitor.row("Adam")).to_contain_text("(3, 2)")
        serving.process.kill()
        page.mouse.move(*last, steps=5)
        expect(visitor.row("Adam")).to_contain_text("(−3.78, −3.28)")
        visitor.let_go()

        # The file is made from the new replica's own scene, and fetched from it.
        expect(old_menu).to_have_count(0)
        page.get_by_role("button", name="Share").click()
        page.get_by_role("combobox", name="Export as").click()
        page.get_by_role("option", name="Scene file").click()
        expect(page.get_by_role("combobox", name="Export as")).to_have_value("Scene file")
        page.wait_for_timeout(1000)
        with page.expect_download() as download:
            page.get_by_role("button", name="Download").click()
        saved = json.loads(download.value.path().read_text())
        assert (saved["surface"], saved["steps"]) == ("himmelblau", 321)
        assert saved["start"] == pytest.approx([-3, -3], abs=0.1)

        page.keyboard.press("Escape")
        page.get_by_role("link", name="My lecture").click()
        file = {"name": "a.json", "mimeType": "text/plain", "buffer": json.dumps(saved).encode()}
        page.locator("input[type=file]").set_input_files(file)
        expect(page.locator(".slide")).to_contain_text("Himmelblau")
