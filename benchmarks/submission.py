"""One submission of 30 calls, against pytest in a fresh bubblewrap sandbox"""

import os
import pickle
import subprocess
import sys
import tempfile
from pathlib import Path

from benchmarks.timing import header, median_ms, row
from grader.course.catalog import find_assignment
from grader.intake.upload import File
from grader.judge.judge import Judge
from grader.judge.suite import load_suite

WORKLOAD = Path(__file__).parent / "workload"
IMPORTS = {
    "numpy only": "",
    "with scipy and matplotlib": "import matplotlib.pyplot, scipy.stats, scipy.optimize\n",
}
PEER_TEST = """
import pickle
import numpy as np
import pytest
import calls

with open("cases.pickle", "rb") as file:
    CASES = pickle.load(file)

@pytest.mark.parametrize("index", range(len(CASES)))
def test_call(index):
    function, args, expected = CASES[index]
    actual = getattr(calls, function)(*args)
    assert actual.shape == expected.shape and np.allclose(actual, expected, rtol=1e-7, atol=1e-9)
"""


def main():
    suite = load_suite(find_assignment(WORKLOAD / "assignments/bench/calls"))
    cases = [
        (check.function, case.args, case.expected)
        for check in suite.checks
        for case in suite.public_cases(check) + suite.hidden_cases(check, 0)
    ]
    assert len(cases) == 30
    header("Imports", "pytest in bubblewrap", "Grader", "Ratio", "Grader, back to back", "Ratio")
    with Judge() as judge:
        for name, imports in IMPORTS.items():
            source = imports.encode() + (WORKLOAD / "submission.py").read_bytes()

            def grade(source=source):
                assert judge.grade(suite, suite.read([File("calls.py", source)])).passed

            peer, ours, busy = (
                _pytest_ms(source, cases),
                median_ms(grade, 100),
                median_ms(grade, 300, pause=0),
            )
            row(
                name,
                f"{peer:.0f} ms",
                f"{ours:.1f} ms",
                f"{peer / ours:.0f}x",
                f"{busy:.1f} ms",
                f"{peer / busy:.0f}x",
            )


def _pytest_ms(source, cases):
    """The peer gets every help: results worked out beforehand, no plugins, warm bytecode and font caches."""
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "cases.pickle").write_bytes(pickle.dumps(cases))
        (folder / "test_calls.py").write_text(PEER_TEST)
        readable = ["/usr", "/lib", "/lib64", "/bin", "/etc/ld.so.cache", sys.base_prefix, sys.prefix]
        command = ["bwrap", "--unshare-all", "--die-with-parent", "--dev", "/dev", "--proc", "/proc"]
        command += [word for path in readable for word in ("--ro-bind-try", path, path)]
        command += [
            "--bind",
            name,
            name,
            "--chdir",
            name,
            sys.executable,
            "-m",
            "pytest",
            "-q",
            "-p",
            "no:cacheprovider",
        ]
        environment = {
            key: value for key, value in os.environ.items() if key.startswith(("OPENBLAS", "PATH"))
        }
        environment |= {"HOME": name, "MPLBACKEND": "agg", "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}

        def run():
            (folder / "calls.py").write_bytes(source)
            assert (
                b"30 passed"
                in subprocess.run(command, env=environment, capture_output=True, check=True).stdout
            )

        return median_ms(run, 9)
