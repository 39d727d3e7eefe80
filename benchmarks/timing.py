"""What the benchmarks share."""

import statistics
import time

from grader.course.catalog import bundled_root, list_courses
from grader.judge.suite import load_suite


def median_ms(work, repeats, pause=0.03):
    """After one run that is not counted. The pause stands for the time between two uploads."""
    times = []
    for _ in range(repeats + 1):
        time.sleep(pause)
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return 1000 * statistics.median(times[1:])


def in_turns(rounds, *measures):
    """The median of each measure. They take turns, since a shared machine's speed drifts."""
    figures = [[measure() for measure in measures] for _ in range(rounds)]
    return [statistics.median(own) for own in zip(*figures, strict=True)]


def row(*cells):
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)


def header(*cells):
    row(*cells)
    print("|---" * len(cells) + "|")


def bundled_suites():
    for course in list_courses(bundled_root()):
        yield from map(load_suite, course.assignments.values())
