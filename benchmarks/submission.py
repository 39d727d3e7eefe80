"""One submission of 30 calls, from its files to the finished report"""

import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path

from benchmarks.calls import ASSIGNMENT, COMPARISON, HEAVY_IMPORTS, SOURCE, pytest_ms, write_cases
from benchmarks.timing import header, in_turns, median_ms, row
from grader.course.catalog import find_assignment
from grader.judge.judge import Judge
from grader.judge.suite import load_suite

_BARE_FORK = f"""
import gc, os, pathlib, pickle, sys, time, numpy as np
source, cases = sys.argv[1], pickle.loads(pathlib.Path(sys.argv[2]).read_bytes())
exec(source, {{}})  # the imports are warm
gc.freeze()
times = []
for _ in range(11):
    time.sleep(0.03)
    start = time.perf_counter()
    if os.fork() == 0:
        exec(source, names := {{}})
        for case in cases:
            {COMPARISON}
        os._exit(0)
    assert os.wait()[1] == 0
    times.append(time.perf_counter() - start)
print(1000 * sorted(times)[5])
"""


def main():
    light = find_assignment(ASSIGNMENT)
    heavy = light.model_copy(update={"packages": ("numpy", "scipy", "matplotlib")})
    courses = {"numpy only": (light, SOURCE), "scipy and matplotlib too": (heavy, HEAVY_IMPORTS + SOURCE)}
    header("Imports", "Grader", "pytest in bubblewrap", "Bare fork, no walls", "Grader with no pause between")
    with Judge() as judge:
        for name, (assignment, source) in courses.items():
            suite = load_suite(assignment)

            def grade(suite=suite, source=source):
                assert judge.grade(suite, suite.read_sources({"calls.py": source})).passed

            ours, *others = in_turns(
                15,
                partial(median_ms, grade, 11),
                partial(pytest_ms, source, 1),
                partial(_bare_fork_ms, source),
                partial(median_ms, grade, 31, pause=0),
            )
            row(name, f"{ours:.1f} ms", *(f"{ms:,.1f} ms ({ms / ours:.1f}x)" for ms in others))


def _bare_fork_ms(source):
    with tempfile.TemporaryDirectory() as folder:
        return float(
            subprocess.check_output([sys.executable, "-c", _BARE_FORK, source, write_cases(Path(folder))])
        )
