"""Finds the messages in the source, and brings the catalogues up to date.

Run it with `python -m tests.support.catalogues`. With a language's code as its argument, it
starts a catalogue for that language.
"""

import sys
import tomllib
from pathlib import Path

from babel.messages import Catalog
from babel.messages.extract import extract_from_file
from babel.messages.pofile import read_po, write_po

from landscape.text.catalogues import FOLDER

PACKAGE = Path(__file__).parents[2] / "landscape"
KEYWORDS = {"tr": None, "tr_as": ((1, "c"), 2), "plural": (1, 2)}


def in_the_source():
    found = Catalog()
    for method, pattern in ("python", "*.py"), ("javascript", "*.js"):
        for file in sorted(PACKAGE.rglob(pattern)):
            options = {"encoding": "utf-8", "parse_template_string": True, "jsx": False}
            for _, text, _, context in extract_from_file(method, file, KEYWORDS, options=options):
                found.add(text, locations=[_place(file)], context=context)
    for file in sorted((PACKAGE / "scenes").glob("*.toml")):
        for preset in tomllib.loads(file.read_text("utf-8")).values():
            for key in ("title", "note"):
                found.add(preset[key], locations=[_place(file)])
    return found


def _place(file):
    return file.relative_to(PACKAGE).as_posix(), None


def read(language):
    with (FOLDER / f"{language}.po").open("rb") as file:
        return read_po(file, abort_invalid=True)


def write(language, catalog):
    with (FOLDER / f"{language}.po").open("wb") as file:
        write_po(file, catalog, width=None, ignore_obsolete=True)


if __name__ == "__main__":
    catalogs = {code: Catalog(code, project="Landscape", fuzzy=False) for code in sys.argv[1:]}
    for code, catalog in (catalogs | {f.stem: read(f.stem) for f in FOLDER.glob("*.po")}).items():
        catalog.update(in_the_source(), no_fuzzy_matching=True, update_creation_date=False)
        write(code, catalog)
