"""An installed copy holds the whole app, and runs from any folder."""

import subprocess
import sys

import pytest
from playwright.sync_api import expect

from tests.support.harness import ROOT, is_listening, serve


def pip(*arguments):
    flags = ["--quiet", "--no-deps", "--no-build-isolation", "--no-index"]
    subprocess.run([sys.executable, "-m", "pip", *map(str, arguments), *flags], check=True)


@pytest.mark.parametrize("source", ["wheel", pytest.param("git", marks=pytest.mark.slow)])
def test_an_installed_copy_shows_the_race(source, tmp_path, visit):
    if source == "wheel":
        pip("wheel", ROOT, "--wheel-dir", tmp_path)
        [package] = tmp_path.glob("*.whl")
    else:
        package = f"git+{ROOT.as_uri()}"
    site = tmp_path / "site"
    pip("install", package, "--target", site)
    # Only this copy has the altered title, so the page shows which copy is running.
    catalogue = site / "landscape" / "surfaces" / "catalogue.py"
    catalogue.write_bytes(catalogue.read_bytes().replace(b"Two weights", b"Installed weights"))

    command = [str(site / "bin" / "landscape"), "--no-browser"]
    with serve(command, env={"PYTHONPATH": str(site)}) as address:
        page = visit(at=address).page
        expect(page.locator(".heading")).to_contain_text("Installed weights")
        expect(page.locator(".marks")).to_contain_text("λ = −2, +2")
        assert not is_listening("127.0.0.2", int(address.rpartition(":")[2]))
