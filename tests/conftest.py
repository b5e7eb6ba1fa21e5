import os

import jax
import pytest
from hypothesis import settings
from threadpoolctl import threadpool_limits

from landscape.runtime import device
from tests.harness import LANDSCAPE, QUIET, serve

# As in the app. The workers and their servers also share what any of them has compiled.
os.environ.update(QUIET)
device.prepare()
threadpool_limits(1, "blas")
jax.config.update("jax_numpy_rank_promotion", "raise")

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def address():
    """The `landscape` command, running."""
    with serve(LANDSCAPE) as running:
        yield running
