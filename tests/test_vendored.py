"""The libraries that the player carries are the releases that package.json names, unchanged."""

import pytest

from tests.support.harness import ROOT
from tests.support.vendor import COPIES, VENDOR


@pytest.mark.slow
def test_each_copy_is_its_packages_file():
    for name, source in COPIES.items():
        assert (VENDOR / name).read_bytes() == (ROOT / "node_modules" / source).read_bytes(), name
