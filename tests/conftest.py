import contextlib
import gc
import os
import tempfile

import jax
import pytest
from hypothesis import settings
from threadpoolctl import threadpool_limits

from landscape.runtime import device
from tests.support import tuning
from tests.support.harness import LANDSCAPE, QUIET, serve
from tests.support.results import ResultStore, share_results

RESULTS_FOLDER = "LANDSCAPE_TEST_RESULTS"
"""Several runs of pytest share their results if this variable names the same folder for each."""

tuning.reuse_freed_memory()
tuning.collect_garbage_less_often()
# PyTorch's threads would spin while they wait, on the core that the other worker needs.
os.environ.setdefault("OMP_WAIT_POLICY", "PASSIVE")

# As in the app. The workers and their servers also share what any of them has compiled, which is
# more than the app keeps.
os.environ.update(QUIET)
# A server's shared workers have a niceness of 10, and a test with less would starve them.
if hasattr(os, "nice"):
    os.nice(max(10 - os.nice(0), 0))
device.CACHE_BYTES = 2_000_000_000
device.prepare()
threadpool_limits(1, "blas")
jax.config.update("jax_numpy_rank_promotion", "raise")

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")


def pytest_configure(config):
    # The workers of xdist start later, and inherit the variable.
    if RESULTS_FOLDER not in os.environ:
        folder = tempfile.TemporaryDirectory(prefix="landscape-results-")
        os.environ[RESULTS_FOLDER] = folder.name
        config.add_cleanup(folder.cleanup)


def pytest_collection_finish():
    # What the test files have imported stays to the end, so no collection needs to visit it.
    gc.freeze()


@pytest.fixture(scope="session", autouse=True)
def result_store():
    """Computes each payload and experiment once, for tests and for fixtures of any scope."""
    store = ResultStore(os.environ[RESULTS_FOLDER])
    with pytest.MonkeyPatch.context() as patch:
        share_results(store, patch)
        yield store


@pytest.fixture(autouse=True)
def _compute_afresh_where_needed(request, result_store):
    """A test that uses `monkeypatch` may have changed the mathematics, so it gets no store."""
    marks = {mark.name for mark in request.node.iter_markers()}
    afresh = "monkeypatch" in request.fixturenames or marks & {"afresh", "gpu"}
    with result_store.bypassed() if afresh else contextlib.nullcontext():
        yield


@pytest.fixture(scope="session")
def address():
    """The `landscape` command, running."""
    with serve(LANDSCAPE) as running:
        yield running
