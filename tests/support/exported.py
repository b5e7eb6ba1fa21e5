"""Reads an exported table, and runs an exported program."""

import csv
import io

from landscape.export.formats import export


def run_snippet(page_scene):
    names = {}
    exec(export(page_scene, "py"), names)
    return names


def rows_of(page_scene):
    return list(csv.DictReader(io.StringIO(export(page_scene, "csv").decode("utf-8-sig"))))
