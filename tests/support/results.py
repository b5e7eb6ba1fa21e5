"""Keeps each page's payload and each experiment's measurements on disk for one run of the tests.

Whichever process needs a result first computes it with the product's own code, and the others
read it. `conftest.py` says which tests take part.
"""

import contextlib
import dataclasses
import hashlib
import io
import pickle
import sys
import uuid
from functools import partial, wraps
from pathlib import Path

import jax
import numpy as np
from pydantic import BaseModel

import landscape
from landscape.experiments import batch_order
from landscape.runtime import memory
from landscape.views.page import Page
from landscape.views.registry import PAGES

PACKAGE = Path(landscape.__file__).parent


def source_hash(folder):
    """Returns a hash that changes with any file in the folder, apart from Python's bytecode."""
    files = sorted(f for f in folder.rglob("*") if f.is_file() and "__pycache__" not in f.parts)
    return hash_of([(file.relative_to(folder).as_posix(), file.read_bytes()) for file in files])


def hash_of(value):
    return hashlib.sha256(repr(_as_plain_data(value)).encode()).hexdigest()


def _as_plain_data(value):
    """Spells out all that a value holds. Its repr would not do, since NumPy shortens arrays."""
    if value is None or isinstance(value, str | int | float | np.generic):
        return value
    if isinstance(value, bytes):
        return "bytes", hashlib.sha256(value).hexdigest()
    if isinstance(value, np.ndarray):
        return value.dtype.str, value.shape, _as_plain_data(value.tobytes())
    if isinstance(value, tuple | list):
        parts = value
    elif isinstance(value, dict):
        parts = value.items()
    elif isinstance(value, BaseModel):
        parts = dict(value).items()
    elif dataclasses.is_dataclass(value):
        parts = [getattr(value, field.name) for field in dataclasses.fields(value)]
    else:
        raise TypeError(f"a {type(value).__name__} cannot be part of a stored result's key")
    return type(value).__qualname__, [_as_plain_data(part) for part in parts]


class _Pickler(pickle.Pickler):
    def reducer_override(self, value):
        if isinstance(value, jax.Array):
            raise TypeError("a JAX array cannot be stored, since it may be read back in float32")
        return NotImplemented


class ResultStore:
    """A folder of results that any number of processes may read and write at once."""

    def __init__(self, folder, package=PACKAGE):
        versions = sys.version, jax.__version__, np.__version__, jax.default_backend()
        self.folder = Path(folder, hash_of([source_hash(package), versions]))
        self.folder.mkdir(parents=True, exist_ok=True)
        self.in_use = True

    def get(self, key, compute):
        """Returns the stored result, after computing and storing it if there is none."""
        file = self.folder / hash_of(key)
        if not file.exists():
            result, written = compute(), io.BytesIO()
            try:
                _Pickler(written).dump(result)
            except (pickle.PicklingError, AttributeError, TypeError):
                # It holds a compiled function, as an experiment with its own surface does.
                return result
            # Renaming is atomic, so another process never reads half a file.
            draft = self.folder / uuid.uuid4().hex
            draft.write_bytes(written.getvalue())
            draft.replace(file)
        return pickle.loads(file.read_bytes())

    @contextlib.contextmanager
    def bypassed(self):
        """Inside this, everything is computed and nothing is stored."""
        before, self.in_use = self.in_use, False
        try:
            yield
        finally:
            self.in_use = before


def share_results(store, patch):
    """Sends `Page.final_payload` and the experiments' measurements through the store."""
    patch.setattr(Page, "final_payload", _stored_payloads(store, Page.final_payload))
    for name, module in list(sys.modules.items()):
        if name.startswith("landscape.experiments."):
            for attribute, value in list(vars(module).items()):
                if _is_measurement(value):
                    patch.setattr(module, attribute, _stored_measurements(store, value))


def _is_measurement(value):
    """An experiment marks its costly functions as `remembered`. One of them reads the clock."""
    return (
        getattr(value, "cache", None) is memory._store
        and value.__module__.startswith("landscape.experiments.")
        and value is not batch_order.seconds_per_update
    )


def _stored_measurements(store, measure):
    @wraps(measure)
    def stored(*arguments, **named):
        compute = partial(measure, *arguments, **named)
        key = measure.__module__, measure.__name__, arguments, named
        return store.get(key, compute) if store.in_use else compute()

    return stored


def _stored_payloads(store, compute):
    @wraps(compute)
    def stored(page, scene, upload=None):
        if upload or PAGES.get(page.name) is not page or not store.in_use:
            return compute(page, scene, upload)
        payload = store.get((page.name, scene), lambda: _with_rows(compute(page, scene), list))
        # The rows are made on demand from compiled functions, which no file can hold.
        return _with_rows(payload, lambda: compute(page, scene).rows())

    return stored


def _with_rows(payload, rows):
    own_map = payload.map and dataclasses.replace(payload.map, rows=rows)
    return dataclasses.replace(payload, rows=rows, map=own_map)
