"""The `landscape` command."""

import argparse
import os
from importlib.metadata import version
from pathlib import Path

from streamlit.web import cli as streamlit_cli

from landscape.server import OPEN_BROWSER


def main() -> None:
    parser = argparse.ArgumentParser("landscape", description="See how optimization works.")
    parser.add_argument(
        "--host", default="127.0.0.1", help="address to listen on; 0.0.0.0 opens it to a class"
    )
    parser.add_argument("--port", type=_port, help="default: 8501, or the next free one")
    parser.add_argument("--base-path", default="", help="serve under this path, behind a proxy")
    parser.add_argument("--no-browser", action="store_true", help="do not open a browser")
    parser.add_argument("--version", action="version", version=version("loss-landscape-lab"))
    options = parser.parse_args()

    if not options.no_browser:
        os.environ[OPEN_BROWSER] = "1"
    # Left alone, JAX takes three quarters of a GPU's memory at its first use.
    os.environ.setdefault("XLA_PYTHON_CLIENT_PREALLOCATE", "false")
    flags = [f"--server.address={options.host}", f"--server.baseUrlPath={options.base_path}"]
    if options.port is not None:
        flags.append(f"--server.port={options.port}")
    streamlit_cli.main(["run", str(_app_script()), *flags], prog_name="streamlit")


def _app_script() -> Path:
    """A wheel holds app.py, its pages and its config in site/; a checkout has them at the top."""
    package = Path(__file__).parent
    installed = package / "site" / "app.py"
    return installed if installed.exists() else package.parent / "app.py"


def _port(text: str) -> int:
    if not text.isdecimal() or int(text) > 65535:
        raise argparse.ArgumentTypeError(f"{text!r} is not a port number from 0 to 65535")
    return int(text)
