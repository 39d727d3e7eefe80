"""The work that every speed comparison shares: a submission of 30 calls on arrays of about 200 x 10."""

import os
import pickle
import subprocess
import sys
import tempfile
from pathlib import Path

from benchmarks.timing import median_ms
from grader.course.catalog import find_assignment
from grader.judge.suite import load_suite

WORKLOAD = Path(__file__).parent / "workload"
ASSIGNMENT = WORKLOAD / "assignments/bench/calls"
SOURCE = (WORKLOAD / "submission.py").read_text()
HEAVY_IMPORTS = "import matplotlib.pyplot, scipy.optimize, scipy.stats\n"
# What the peers run, with the submission's functions in `names`.
COMPARISON = """
function, args, expected = case
actual = names[function](*args)
assert actual.shape == expected.shape and np.allclose(actual, expected, rtol=1e-7, atol=1e-9)
""".strip().replace("\n", "; ")
_PYTEST = f"""
import pathlib, pickle, calls, numpy as np, pytest
names = vars(calls)

@pytest.mark.parametrize("case", pickle.loads(pathlib.Path("cases.pickle").read_bytes()))
def test_call(case):
    {COMPARISON}
"""


def write_cases(folder):
    """The peers too get the reference's results worked out beforehand."""
    suite = load_suite(find_assignment(ASSIGNMENT))
    cases = [
        (check.function, case.args, case.expected)
        for check in suite.checks
        for case in suite.public_cases(check) + suite.hidden_cases(check, 0)
    ]
    assert len(cases) == 30
    (folder / "cases.pickle").write_bytes(pickle.dumps(cases))
    return folder / "cases.pickle"


def pytest_ms(source=SOURCE, repeats=9):
    """In a fresh bubblewrap sandbox, with no plugins, and warm bytecode and font caches."""
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        write_cases(folder)
        (folder / "test_calls.py").write_text(_PYTEST)
        readable = ["/usr", "/lib", "/lib64", "/bin", "/etc/ld.so.cache", sys.base_prefix, sys.prefix]
        command = ["bwrap", "--unshare-all", "--die-with-parent", "--dev", "/dev", "--proc", "/proc"]
        command += [word for path in readable for word in ("--ro-bind-try", path, path)]
        command += ["--bind", name, name, "--chdir", name]
        command += [sys.executable, "-m", "pytest", "-qp", "no:cacheprovider"]
        environment = {
            key: value for key, value in os.environ.items() if key.startswith(("OPENBLAS", "PATH"))
        }
        environment |= {"HOME": name, "MPLBACKEND": "agg", "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}

        def run():
            (folder / "calls.py").write_text(source)
            assert b"30 passed" in subprocess.run(command, env=environment, capture_output=True).stdout

        return median_ms(run, repeats, pause=0)
