import gc
import time
from concurrent.futures import ThreadPoolExecutor

from grader.course.catalog import find_assignment
from grader.judge.suite import Suite
from grader.judge.template import template_modules


def test_threads_can_load_an_assignment_at_the_same_time():
    """A collection in the middle of parsing is where another thread gets in."""
    assignment = find_assignment("foundations/vectorize")

    def load(depth):
        return load(depth - 1) if depth else template_modules(Suite(assignment))

    gc.callbacks.append(lambda *_: time.sleep(0.001))
    try:
        with ThreadPoolExecutor(4) as threads:
            templates = list(threads.map(load, range(8)))
    finally:
        gc.callbacks.pop()
    assert templates == [load(0)] * 8
