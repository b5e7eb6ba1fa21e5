"""The command line's options, and what each command does."""

import argparse
import json
import os
import sys
from importlib.metadata import version
from pathlib import Path
from typing import Any
from urllib.parse import parse_qsl, urlsplit

from landscape.cli import doctor
from landscape.export.formats import FORMATS, export
from landscape.export.saving import save
from landscape.lessons import files
from landscape.lessons.library import EXERCISES, LESSONS, SERVED, lesson, served_lectures
from landscape.lessons.opening import opened
from landscape.player.assets import SITE_ADDRESS
from landscape.runtime import device
from landscape.runtime.checks import checked_choice
from landscape.runtime.progress_bar import progress_bar
from landscape.tables.options import MOST_BYTES
from landscape.text.catalogues import ENGLISH, LANGUAGES
from landscape.text.errors import InputError
from landscape.views.page_scene import preset


def main() -> None:
    parser = _parser()
    options = parser.parse_args()
    try:
        device.prepare()
        device.select(options.device)
        options.run(options)
    except InputError as error:
        parser.exit(2, f"landscape: {error}\n")
    except OSError as error:
        parser.exit(2, f"landscape: {error.filename}: {error.strerror}\n")


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser("landscape", description="See how optimization works.")
    parser.add_argument(
        "--host", default="127.0.0.1", help="address to listen on; 0.0.0.0 opens it to a class"
    )
    parser.add_argument("--port", type=_port, help="default: 8501, or the next free one")
    parser.add_argument("--base-path", default="", help="serve under this path, behind a proxy")
    parser.add_argument(
        "--site", type=_address, help="a static site's address, for QR codes to point to"
    )
    parser.add_argument(
        "--pages", type=_folder, metavar="DIR", help="a folder of more Streamlit pages"
    )
    parser.add_argument(
        "--lecture",
        type=Path,
        action="append",
        default=[],
        metavar="FILE",
        help="a lecture that the class can open; give it once for each",
    )
    parser.add_argument("--no-browser", action="store_true", help="do not open a browser")
    parser.add_argument(
        "--device", choices=device.DEVICES, default="auto", help="auto takes a GPU if there is one"
    )
    parser.add_argument("--version", action="version", version=version("loss-landscape-lab"))
    parser.set_defaults(run=_serve)
    commands = parser.add_subparsers(title="without a command it serves the app; commands")

    scene = commands.add_parser("scene", help="print a preset's scene file, or a lesson's file")
    scene.add_argument("preset", help="such as saddle-escape, rates/warm-up or lessons/momentum")
    scene.add_argument("--language", choices=LANGUAGES, default=ENGLISH, help="of a lesson")
    scene.add_argument("-o", "--out", type=Path, metavar="FILE", help="write it to this file")
    scene.set_defaults(run=_write_scene)

    out = commands.add_parser("export", help="turn a link, a scene or a lecture into a file")
    out.add_argument("source", help="a scene or lecture file, a link in quotes, or an example")
    out.add_argument("out", type=Path, help=f"ending in .{', .'.join(FORMATS)}")
    out.add_argument(
        "--language", choices=LANGUAGES, help="default: English, or in HTML the reader's"
    )
    out.add_argument("--title", help="a scene's title; default: its subject")
    out.add_argument("--panel", help="the one panel that a picture shows, such as surface or loss")
    out.add_argument("--answered", action="store_true", help="a picture shows its slide's answer")
    out.add_argument("--app", type=_address, help="the app's address, for a deck's links")
    out.add_argument(
        "--site", type=_address, default=argparse.SUPPRESS, help="a static site's, for the same"
    )
    out.set_defaults(run=_export)

    site = commands.add_parser("site", help="write a static site that needs no Python to use")
    site.add_argument("folder", type=Path)
    site.add_argument("lectures", type=Path, nargs="*", help="lecture or scene files to include")
    site.add_argument(
        "--language", choices=LANGUAGES, help="default: that of each reader's browser"
    )
    site.set_defaults(run=_write_site)

    mark = commands.add_parser("mark", help="mark a table of the codes that students handed in")
    mark.add_argument("homework", type=Path, metavar="LECTURE.json")
    mark.add_argument("answers", type=Path, metavar="ANSWERS.csv", help="CSV or .xlsx")
    mark.add_argument("-o", "--out", type=Path, metavar="MARKS.csv", required=True)
    mark.set_defaults(run=_mark)

    check = commands.add_parser("doctor", help="print versions and the device, and check the sums")
    check.set_defaults(run=lambda _: sys.exit(0 if doctor.examine() else 1))
    return parser


def _serve(options: argparse.Namespace) -> None:
    # Only serving needs Streamlit, which is slow to import.
    from streamlit.web import cli as streamlit_cli

    from landscape.server.start import BROWSER
    from landscape.ui.shell import MORE_PAGES

    os.environ[BROWSER] = "none" if options.no_browser else "open"
    if options.pages:
        os.environ[MORE_PAGES] = str(options.pages)
    if options.lecture:
        os.environ[SERVED] = os.pathsep.join(str(path.resolve()) for path in options.lecture)
        # A damaged file is refused now, and not when the class opens it.
        served_lectures()
    if options.site:
        os.environ[SITE_ADDRESS] = options.site
    flags = [f"--server.address={options.host}", f"--server.baseUrlPath={options.base_path}"]
    if options.port is not None:
        flags.append(f"--server.port={options.port}")
    streamlit_cli.main(["run", str(_app_script()), *flags], prog_name="streamlit")


def _write_scene(options: argparse.Namespace) -> None:
    page, _, name = options.preset.rpartition("/")
    if page == "lessons":
        text = lesson(
            checked_choice("lesson", name, [*LESSONS, EXERCISES]), options.language
        ).saved()
    else:
        text = preset(options.preset).saved()
    if options.out:
        save(options.out, text.encode())
    else:
        # In ASCII, since PowerShell 5 garbles anything else that passes through it.
        print(json.dumps(json.loads(text), indent=2))


def _export(options: argparse.Namespace) -> None:
    linked = dict(parse_qsl(urlsplit(options.source).query)).get("language")
    options.language = options.language or (linked if linked in LANGUAGES else None)
    source = opened(options.source, options.language or ENGLISH)
    ending = options.out.suffix[1:].lower()
    more: Any = {name: getattr(options, name) or "" for name in ("title", "panel", "app", "site")}
    with progress_bar():
        data = export(source, ending, language=options.language, answered=options.answered, **more)
    save(options.out, data)


def _write_site(options: argparse.Namespace) -> None:
    # Serving should not wait for this import.
    from landscape.export.web.site import write_site

    lectures = [files.read_lecture(path, options.language) for path in options.lectures]
    with progress_bar(always=True):
        write_site(options.folder, lectures, options.language)
    print(f"Open {options.folder / 'index.html'}")


def _mark(options: argparse.Namespace) -> None:
    from landscape.lessons.marking import mark_table

    if options.out.resolve() in (options.answers.resolve(), options.homework.resolve()):
        raise InputError(f"{options.out}: the marks need a file of their own")
    if options.out.suffix.lower() != ".csv":
        raise InputError(f"{options.out}: the marks are written as CSV, so end the name in .csv")
    lecture = files.read_lecture(options.homework)
    with options.answers.open("rb") as file, progress_bar(always=True):
        marked = mark_table(lecture, file.read(MOST_BYTES + 1))
    save(options.out, marked.csv)
    rows = len(marked.marks)
    # An old console cannot show every title.
    sys.stdout.reconfigure(errors="replace")  # type: ignore[union-attr]
    for i, title in enumerate(marked.exercises):
        solved = sum(scores[i] for scores, _ in marked.marks)
        print(f"{solved:>{len(str(rows))}} of {rows} solved  {title}")
    if troubled := sum(bool(problem) for _, problem in marked.marks):
        print(f"{troubled} of {rows} rows have a note in the column 'problem'.")
    print(f"Wrote {options.out}")


def _app_script() -> Path:
    """A wheel holds app.py, its pages and its config in site/; a checkout has them at the top."""
    package = Path(__file__).parents[1]
    installed = package / "site" / "app.py"
    return installed if installed.exists() else package.parent / "app.py"


def _folder(text: str) -> Path:
    if not Path(text).is_dir():
        raise argparse.ArgumentTypeError(f"{text!r} is not a folder")
    return Path(text).resolve()


def _port(text: str) -> int:
    if not text.isdecimal() or int(text) > 65535:
        raise argparse.ArgumentTypeError(f"{text!r} is not a port number from 0 to 65535")
    return int(text)


def _address(text: str) -> str:
    parts = urlsplit(text)
    if parts.scheme not in ("http", "https") or not parts.netloc:
        raise argparse.ArgumentTypeError(f"{text!r} is not an address that begins with https://")
    folder = parts.path.removesuffix("index.html").rstrip("/")
    return f"{parts.scheme}://{parts.netloc}{folder}/"
