"""The examples of docs/extending.md, added to a copy of the project as the manual says."""

import re
import shutil
import subprocess
import sys
import textwrap

import pytest
from playwright.sync_api import expect

from tests.support.harness import ROOT, STREAMLIT, serve
from tests.support.visitor import title

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    copy = tmp_path_factory.mktemp("project")
    for folder in "landscape", "pages", "tests", ".streamlit":
        shutil.copytree(ROOT / folder, copy / folder)
    for file in "app.py", "pyproject.toml":
        shutil.copy(ROOT / file, copy)
    manual = (ROOT / "docs" / "extending.md").read_text("utf-8")
    surface, preset, rule, script, view, page, its_script, lesson = re.findall(
        r"```\w+\n(.*?)```", manual, re.DOTALL
    )

    def insert(file, before, text):
        old = (copy / "landscape" / file).read_text("utf-8")
        assert before in old
        (copy / "landscape" / file).write_text(old.replace(before, text + before, 1), "utf-8")

    insert("surfaces/catalogue.py", '    "sharp-and-flat":', textwrap.indent(surface, "    "))
    insert("scenes/presets.toml", "[never-leaves]", f"{preset}\n")
    insert("optim/adaptive.py", "class Adam(", f"{rule}\n\n")
    insert("views/registry.py", "LEARN,", "from landscape.views import distances\n\n")
    insert("views/registry.py", '        _experiments("batches"', f"{page.strip()},\n")
    for file, text in {
        "pages/fast_rates.py": script,
        "landscape/views/distances.py": view,
        "pages/distances.py": its_script,
        "landscape/lessons/course/99-rates.toml": lesson,
    }.items():
        (copy / file).write_text(text, "utf-8")
    return copy


def test_the_surface_the_optimizer_both_pages_and_the_lesson_are_in_the_app(visit, project):
    with serve([*STREAMLIT, str(project / "app.py")], env={"PYTHONPATH": str(project)}) as address:
        link = "surface=double-well&start=0.3,0.5&steps=3&runs.0.rule=sign&runs.0.lr=0.1"
        visitor = visit(link, at=address)
        expect(visitor.row("Sign descent")).to_be_visible()
        assert visitor.ends.tolist() == [pytest.approx([0.6, 0.2])]
        visitor.go("distances")
        expect(visitor.panel("Distance from the start")).to_be_visible()
        visitor.go("fast_rates")
        expect(visitor.page.get_by_text("Drag the rate until GD stops settling.")).to_be_visible()
        expect(visitor.page.locator('input[name="runs.0.lr"]:visible')).to_have_count(1)
        expect(title(visitor.open("lessons?lesson=rates"))).to_have_text("Too fast")
        visitor.page.close()


def test_the_new_page_passes_the_tests_of_every_pages_exports(project):
    test = "tests/export/test_exports_of_pages.py::test_each_format_holds_what_the_page_shows"
    command = [sys.executable, "-m", "pytest", "-m", "", f"{test}[distances]"]
    done = subprocess.run(command, cwd=project, capture_output=True, text=True, check=False)
    assert "1 passed" in done.stdout, done.stdout + done.stderr
