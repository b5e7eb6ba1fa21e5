"""The libraries that the player carries are the releases that package.json names, unchanged."""

import pytest

from tests.support.harness import ROOT
from tests.support.vendor import COPIES, VENDOR


@pytest.mark.slow
@pytest.mark.parametrize("name", COPIES)
def test_a_copy_is_its_packages_file(name):
    assert (VENDOR / name).read_bytes() == (ROOT / "node_modules" / COPIES[name]).read_bytes()
