import math
import os
import signal
import threading

import pytest

from sandbox import requests
from sandbox.codec import Handle
from sandbox.facts import Budget, Cause, Limits, Returned

BRIEF = Limits(cpu_seconds=0.2, wall_seconds=60)
ROOMY = Limits(cpu_seconds=30, wall_seconds=60, memory_mb=128, output_mb=1)
CHANNEL = "next(fd for fd in range(3, 64) if os.path.exists(fd))"


@pytest.mark.parametrize(
    ("code", "limits", "cause"),
    [
        ("while True: pass", BRIEF, Cause.CPU),
        ("10**10**8", BRIEF, Cause.CPU),
        (
            "signal.signal(signal.SIGTERM, signal.SIG_IGN)\nos.closerange(0, 64)\nwhile True: pass",
            BRIEF,
            Cause.CPU,
        ),
        ("time.sleep(600)", Limits(wall_seconds=0.2), Cause.WALL),
        ("np.ones(2**25)", ROOMY, Cause.MEMORY),
        ("kept = []\nwhile True: kept.append(bytes(10_000))", ROOMY, Cause.MEMORY),
        ("while True: print('x' * 100)", ROOMY, Cause.PRINTED),
        ("while True: os.write(2, bytes(1000))", ROOMY, Cause.PRINTED),
        ("return np.zeros(2**18)", ROOMY, Cause.RESULT),
        ("return [0] * 200_000", ROOMY, Cause.RESULT),
        ("loop = []\nloop.append(loop)\nreturn loop", ROOMY, Cause.RESULT),
        ("for i in range(10**5): open(str(i), 'wb').write(bytes(2**20))", ROOMY, Cause.DISK),
        ("for i in range(10**7): open(str(i), 'wb')", ROOMY, Cause.DISK),
        (
            "kept = []\nfor i in range(50):\n"
            "    kept.append(open('x', 'wb')); os.unlink('x'); kept[-1].write(bytes(2**24))",
            ROOMY,
            Cause.DISK,
        ),
        ("for depth in range(1, 1500): os.mkdir('d/' * depth)\ntime.sleep(600)", ROOMY, Cause.DISK),
        ("ctypes.string_at(0)", ROOMY, Cause.CRASH),
        ("os.abort()", ROOMY, Cause.CRASH),
        ("os._exit(0)", ROOMY, Cause.CRASH),
        (f"os.write({CHANNEL}, bytes([3, 0, 0, 0, 0, 0, 0, 0]) + b'bad')", ROOMY, Cause.CRASH),
        (f"os.write({CHANNEL}, bytes([255]) * 8)", ROOMY, Cause.RESULT),
    ],
)
def test_a_program_is_stopped_and_the_next_one_runs(run, code, limits, cause):
    assert run(code, limits).cause is cause
    assert run("return 1") == Returned(1)


def test_a_crash_names_its_signal(run):
    assert run("ctypes.string_at(0)").detail == "Segmentation fault"


def test_endless_recursion_is_an_ordinary_error(run):
    outcome = run("main()")
    assert outcome.kind == "RecursionError"
    assert len(outcome.frames) == 20


def test_memory_is_counted_on_top_of_the_warm_interpreter(run):
    assert run("return np.ones(2**23).sum()", ROOMY) == Returned(2**23)


def test_linear_algebra_works_in_little_memory(run):
    code = "import scipy.linalg\nx = np.eye(300)\nreturn scipy.linalg.det(np.linalg.inv(x @ x))"
    assert run(code, Limits(memory_mb=16)) == Returned(1)


def test_only_the_start_of_the_output_is_kept(run):
    assert run("print('x' * 500_000)") == Returned(None)
    assert run.output == "x" * 8192 + "\n… and more"


def ask(sandbox, source, questions, limits, budget=None):
    with sandbox.child({"a.py": source.encode()}, memory_mb=256) as child:
        child.ask([requests.load("a.py", {"f": ["f"]})], Limits())
        return child.ask([requests.call(Handle("f"), args) for args in questions], limits, budget)


def test_each_call_has_its_own_cpu_time(sandbox):
    source = (
        "import time\ndef f(s):\n    end = time.process_time() + s\n    while time.process_time() < end: pass"
    )
    *in_time, stopped = ask(sandbox, source, [(0.1,)] * 4 + [(math.inf,), (0,)], Limits(0.3, 60))
    assert in_time == [Returned(None)] * 4
    assert stopped.cause is Cause.CPU


def test_time_that_a_child_is_kept_from_running_is_not_held_against_it(sandbox):
    with sandbox.child({"a.py": b""}, memory_mb=64) as child:
        os.kill(child.pid, signal.SIGSTOP)
        threading.Timer(0.6, os.kill, (child.pid, signal.SIGCONT)).start()
        assert child.ask([requests.load("a.py", {})], Limits(wall_seconds=0.2)) == [Returned([])]


def test_large_requests_and_replies_in_flight_together_do_not_deadlock(sandbox):
    outcomes = ask(sandbox, "def f(x): return x", [(bytes(2**20),)] * 5, Limits(20, 60))
    assert outcomes == [Returned(bytes(2**20))] * 5


def test_results_cannot_pile_up_in_the_host(sandbox):
    source = "import numpy\ndef f(n): return numpy.zeros(n, 'u1')"
    sizes = [(3 * 2**20,), (3 * 2**20,), (10,), (3 * 2**20,)]
    outcomes = ask(sandbox, source, sizes, Limits(), Budget(memory=7 * 2**20))
    assert [type(outcome) for outcome in outcomes[:3]] == [Returned] * 3
    assert outcomes[3].cause is Cause.RESULT
