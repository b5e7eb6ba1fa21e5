"""Marks for single cases of a parametrized test."""

import pytest


def slow(*cases):
    """Returns the cases marked as slow. A tuple is one case with several arguments."""
    rows = [case if isinstance(case, tuple) else (case,) for case in cases]
    return [pytest.param(*row, marks=pytest.mark.slow) for row in rows]
