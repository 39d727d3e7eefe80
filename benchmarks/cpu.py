"""Where the CPU time of a submission goes, when one follows another"""

import gc
import os
import time
from pathlib import Path

from benchmarks.calls import ASSIGNMENT, SOURCE
from benchmarks.timing import header, median_ms, row
from grader.course.catalog import find_assignment
from grader.judge.judge import Judge
from grader.judge.suite import load_suite
from tests.server.installation import children

RUNS = 1000


def main():
    suite = load_suite(find_assignment(ASSIGNMENT))
    earlier = set(children(os.getpid()))
    with Judge() as judge:
        judge.prepare(suite, 0)
        [parent] = set(children(os.getpid())) - earlier
        gc.freeze()
        before = _spent(parent)
        for _ in range(RUNS):
            assert judge.grade(suite, suite.read_sources({"calls.py": SOURCE})).passed
        each = {part: (total - before[part]) / RUNS for part, total in _spent(parent).items()}
    faults = each.pop("faults")
    header("Part", "CPU for each submission")
    for part, seconds in (each | {"In all": sum(each.values())}).items():
        row(part, f"{1000 * seconds:.1f} ms")
    print(f"\nA child takes {faults:.0f} page faults. Warm, the calls alone take {_calls_ms(suite):.1f} ms.")


def _spent(parent):
    """Children count once their parent has reaped them."""
    stat = Path(f"/proc/{parent}/stat").read_text().rpartition(") ")[2].split()
    user, kernel, child_user, child_kernel = (int(ticks) / os.sysconf("SC_CLK_TCK") for ticks in stat[11:15])
    return {
        "The judge": time.process_time(),
        "The warm parent": user + kernel,
        "The child": child_user,
        "The kernel, for the child": child_kernel,
        "faults": int(stat[8]),
    }


def _calls_ms(suite):
    exec(SOURCE, names := {})
    calls = [
        (names[check.function], case.args)
        for check in suite.checks
        for case in suite.public_cases(check) + suite.hidden_cases(check, 0)
    ]
    return median_ms(lambda: [function(*args) for function, args in calls], 100, pause=0)
