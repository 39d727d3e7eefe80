"""Each bundled assignment: the reference, and each of its mistakes with full feedback"""

import re
import statistics
from pathlib import Path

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
        sandbox = judge.sandbox(suite.assignment)
        with sandbox.child({}, memory_mb=64) as child:
            parent = Path(f"/proc/{child.pid}/stat").read_text().rpartition(") ")[2].split()[1]
            print(
                f"\nMemory after all that: the judge {_megabytes('self', 'Rss')} MB, its warm parent "
                f"{_megabytes(parent, 'Rss')} MB, a child {_megabytes(child.pid, 'Private_Dirty')} MB more."
            )


def _megabytes(pid, kind):
    return round(int(re.search(rf"{kind}: +(\d+)", Path(f"/proc/{pid}/smaps_rollup").read_text())[1]) / 1024)
