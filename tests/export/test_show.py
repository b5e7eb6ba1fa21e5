"""What `ls.show` hands to a notebook, and what it refuses."""

import pytest

import landscape as ls
from landscape.runtime import progress
from landscape.runtime.progress_bar import progress_bar
from tests.support.samples import FIXTURES


def test_an_output_is_one_line_so_that_quarto_leaves_it_in_its_place():
    assert len(ls.show("zigzag")._repr_html_().splitlines()) == 1


def test_quarto_gets_no_progress_bar(monkeypatch):
    monkeypatch.setattr("sys.stderr.isatty", lambda: True)
    with progress_bar():
        assert progress.has_listener()
    monkeypatch.setenv("QUARTO_DOCUMENT_PATH", ".")
    with progress_bar():
        assert not progress.has_listener()


def test_only_a_figure_that_can_turn_to_3d_holds_plotly():
    flat, either = (ls.show("zigzag", controls=["runs.0.lr", *more]) for more in ([], ["view"]))
    assert len(flat.html) < 1e6 < len(either.html)


@pytest.mark.parametrize(
    ("source", "options", "cause"),
    [
        (3.5, {}, "expected a result"),
        ("zigzag", {"controls": ["lr"]}, "runs.0.lr"),
        ("zigzag", {"panels": ["los"]}, "loss"),
        ("zigzag", {"view": "top"}, "side"),
        ("zigzag", {"height": 20}, "height"),
        ("zigzag", {"language": "fr"}, "zh"),
        ("moons", {"controls": ["runs.0.lr"]}, "needs ls.stage"),
        (FIXTURES / "lecture-1.json", {"view": "3d"}, "their own view"),
    ],
)
def test_what_cannot_be_shown_is_named(source, options, cause):
    with pytest.raises(ls.InputError, match=cause):
        ls.show(source, **options)
