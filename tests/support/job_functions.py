"""Work for the tests of jobs. Files stand in for events, since it runs in other processes."""

import os
import time

import jax

from landscape.runtime import progress
from landscape.text.errors import InputError


def quick(value):
    yield value, os.getpid()


def on_the_device():
    yield jax.numpy.ones(1).device.platform


def gated(gate, share=0.5):
    """Yields its process, and ends once the file exists. With no share, it reports nothing."""
    yield "part", os.getpid()
    while not gate.exists():
        time.sleep(0.01)
        if share:
            progress.report("Working", share)
    yield "whole", os.getpid()


def touching(file):
    file.touch()
    yield "touched"


def dying(file, times):
    """Its process dies the first few times."""
    with file.open("a") as tries:
        tries.write(".")
    if len(file.read_text()) <= times:
        os._exit(1)
    yield "survived"


def hungry(file, size):
    with file.open("a") as tries:
        tries.write(".")
    held = b"x" * size
    yield len(held)
    time.sleep(120)


def failing(file):
    if not file.exists():
        file.touch()
        raise KeyError("secret")
    yield "mended"


def refusing():
    raise InputError("that is too much")
