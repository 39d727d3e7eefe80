"""For work that holds a whole class in memory."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def collector_paused() -> Iterator[None]:
    """The garbage collector would walk the growing class again and again, for a third of the time.

    As a decorator, it lets the function's locals go first. Overlapping calls do not prolong the pause.
    """
    if not gc.isenabled():
        yield
        return
    gc.disable()
    try:
        yield
    finally:
        gc.enable()
