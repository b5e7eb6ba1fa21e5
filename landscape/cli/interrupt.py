"""Makes Ctrl+C end a command with status 130 and no traceback, wherever it lands."""

import signal
import sys
from _thread import interrupt_main
from collections.abc import Iterator
from contextlib import contextmanager
from threading import Timer

REPEAT_SECONDS = 0.2


@contextmanager
def quiet_ctrl_c() -> Iterator[None]:
    """Raises KeyboardInterrupt again and again, until one leaves the block.

    Python prints and drops one that lands in a finalizer or in JAX's garbage collection callback,
    and a library that is being imported may catch it or turn it into another error.
    """
    pressed = False

    def interrupt(*_: object) -> None:
        nonlocal pressed
        pressed = True
        sys.unraisablehook = lambda _: None
        repeat = Timer(REPEAT_SECONDS, interrupt_main)
        repeat.daemon = True
        repeat.start()
        # The removal of unfinished files must not be interrupted in turn.
        if not isinstance(sys.exception(), KeyboardInterrupt):
            raise KeyboardInterrupt

    # A shell starts its background jobs with Ctrl+C ignored.
    if (before := signal.getsignal(signal.SIGINT)) != signal.SIG_IGN:
        signal.signal(signal.SIGINT, interrupt)
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, signal.SIG_IGN if pressed else before)
        if pressed:
            sys.exit(130)
