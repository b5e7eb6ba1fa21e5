import doctest

import pytest

from docs.tables import DOCS, refreshed


@pytest.mark.parametrize("page", ["experiments.md", "rules.md", "surfaces.md"])
def test_the_tables_match_the_registries(page):
    text = (DOCS / page).read_text(encoding="utf-8")
    assert "<!-- table:" in text
    assert text == refreshed(text), "run `python -m docs.tables`"


@pytest.mark.parametrize("page", ["python.md", "curvature.md"])
def test_the_python_examples_print_what_they_say(page):
    result = doctest.testfile(str(DOCS / page), module_relative=False, encoding="utf-8")
    assert result.attempted > 0
    assert result.failed == 0
