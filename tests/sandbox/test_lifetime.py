"""Nothing outlives its job, and a failure of the sandbox is never put down to the code inside."""

import os
import select
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

from sandbox import kernel, requests
from sandbox.errors import SandboxError
from sandbox.facts import Limits
from sandbox.host import Sandbox

SLEEPER = {"a.py": b"import time\ntime.sleep(600)"}
HOST = f"""
from sandbox import requests
from sandbox.facts import Limits
from sandbox.host import Sandbox
with Sandbox(["numpy"]) as sandbox, sandbox.child({SLEEPER}, memory_mb=64) as child:
    print(child.pid, child.folder.parent, flush=True)
    child.ask([requests.load("a.py", {{}})], Limits(600, 600))
"""


def parent_of(pid):
    return int(Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[1])


def ends(pidfd):
    return bool(select.select([pidfd], [], [], 30)[0])


def disappears(path):
    for _ in range(3000):
        if not path.exists():
            return True
        time.sleep(0.01)
    return False


def test_a_finished_job_leaves_no_process_and_no_folder(sandbox):
    source = b"import os\nfor depth in range(1, 2000): os.mkdir('d/' * depth)"
    with sandbox.child({"a.py": source}, memory_mb=64) as child:
        child.ask([requests.load("a.py", {})], Limits(20, 60))
    assert disappears(child.folder)
    assert disappears(Path(f"/proc/{child.pid}"))


def test_closing_leaves_nothing_open():
    script = """if True:
        import os
        from sandbox.host import Sandbox
        before = os.listdir("/proc/self/fd")
        with Sandbox(["numpy"]) as sandbox, sandbox.child({}, memory_mb=64) as child:
            pass
        print(child.folder.parent.exists(), os.listdir("/proc/self/fd") == before)
        os.wait()
    """
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert done.stdout == "False True\n"
    assert "No child processes" in done.stderr


@pytest.mark.parametrize("victim", [parent_of, int], ids=["warm parent", "child"])
def test_a_kill_from_outside_is_our_failure(victim):
    with Sandbox(["numpy"]) as sandbox, sandbox.child(SLEEPER, memory_mb=64) as child:
        os.kill(victim(child.pid), signal.SIGKILL)
        with pytest.raises(SandboxError):
            child.ask([requests.load("a.py", {})], Limits(60, 60))
    assert not child.folder.parent.exists()


@pytest.mark.parametrize("parent_too", [False, True])
def test_a_killed_host_leaves_nothing_for_long(parent_too):
    with subprocess.Popen([sys.executable, "-c", HOST], stdout=subprocess.PIPE, text=True) as host:
        pid, root = host.stdout.readline().split()
        child, parent = kernel.open_pidfd(int(pid)), parent_of(pid)
        if parent_too:
            host.send_signal(signal.SIGSTOP)
            os.kill(parent, signal.SIGKILL)
        host.kill()
    assert ends(child)
    os.close(child)
    if parent_too:
        Sandbox(["numpy"]).close()  # the next start sweeps up
    assert disappears(Path(root))
