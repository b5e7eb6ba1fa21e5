import jax
import pytest
from hypothesis import settings

from tests.harness import LANDSCAPE, serve

jax.config.update("jax_numpy_rank_promotion", "raise")

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def address():
    """The `landscape` command, running."""
    with serve(LANDSCAPE) as running:
        yield running
