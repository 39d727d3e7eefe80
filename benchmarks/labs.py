"""Each bundled assignment: the reference, and each of its mistakes with full feedback"""

import statistics

from benchmarks.timing import bundled_suites, header, median_ms, row
from grader.judge.judge import Judge


def main():
    header("Assignment", "Checks", "Passing", "Failing, median", "Failing, slowest", "Slowest / passing")
    with Judge() as judge:
        for suite in bundled_suites():

            def cost(sources, repeats, suite=suite):
                return median_ms(lambda: judge.grade(suite, suite.read_sources(sources)), repeats)

            passing = cost(suite.solution, 9)
            failing = [cost(suite.spoiled(mistake), 3) for mistake in suite.mistakes]
            times = (f"{ms:.0f} ms" for ms in (passing, statistics.median(failing), max(failing)))
            row(suite.assignment.name, len(suite.checks), *times, f"{max(failing) / passing:.1f}")
