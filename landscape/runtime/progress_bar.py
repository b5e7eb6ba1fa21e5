"""Shows a long call's progress to whoever waits for it in a terminal or a notebook."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager

from landscape.runtime import progress

DELAY_SECONDS = 2.0
"""A shorter call shows nothing."""


@contextmanager
def progress_bar(always: bool = False) -> Iterator[None]:
    """Draws what is reported inside on stderr, unless the app or another bar already listens.

    With `always`, the bar shows at once, stays, and is written to a log too.
    """
    if progress.has_listener() or not (always or _is_watched()):
        yield
        return
    # The app never draws a bar, and should not wait for this import.
    from tqdm import tqdm

    form = "{percentage:5.1f}% |{bar:30}| {elapsed}, {remaining} left {desc}"
    delay = 0 if always else DELAY_SECONDS
    with tqdm(total=1, bar_format=form, delay=delay, leave=always, miniters=0, smoothing=0) as bar:

        def show(doing: str, share: float) -> None:
            if doing:
                bar.set_description_str(doing, refresh=False)
                bar.n = share
            bar.update(0)

        with progress.listening(show):
            yield
        bar.n = 1


def _is_watched() -> bool:
    if "QUARTO_DOCUMENT_PATH" in os.environ:  # It would print the bar in the finished page.
        return False
    in_notebook = type(sys.stderr).__module__.startswith("ipykernel")
    return in_notebook or (sys.stderr is not None and sys.stderr.isatty())
