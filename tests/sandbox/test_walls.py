"""Each wall, tried on files, listeners and processes that the test itself sets up."""

import errno
import os
import socket
import subprocess
import sys
import sysconfig
from pathlib import Path

import pytest

import grader
from grader.course.catalog import bundled_root
from sandbox import doctor, requests
from sandbox.errors import SandboxError
from sandbox.facts import Limits, Raised, Returned
from sandbox.host import Sandbox

ROOT = bundled_root()


def refused(outcome):
    return isinstance(outcome, Raised) and outcome.kind == "PermissionError"


@pytest.mark.parametrize(
    "code",
    [
        "open(path).read()",
        "os.listdir(os.path.dirname(path))",
        "open(path, 'a').write('x')",
        "os.open(path, 3 | os.O_TRUNC)",
        "os.open(path, os.O_RDONLY | os.O_TRUNC)",
        "os.truncate(path, 0)",
        "os.unlink(path)",
        "os.rename(path, 'mine')",
        "os.link(path, 'mine')",
        "os.symlink(path, 'mine')",
        "os.chmod(path, 0)",
        "os.chown(path, os.getuid(), os.getgid())",
        "os.utime(path, (0, 0))",
        "os.setxattr(path, 'user.x', b'1')",
        "open(path + '.new', 'w')",
        "os.mkdir(path + '.new')",
        "os.chdir(os.path.dirname(path))",
    ],
)
def test_a_file_outside_cannot_be_read_or_changed(run, tmp_path, code):
    secret = tmp_path / "secret"
    secret.write_text("hidden")
    before = secret.stat()
    assert refused(run(code, path=str(secret)))
    assert secret.stat() == before
    assert list(tmp_path.iterdir()) == [secret]


@pytest.mark.parametrize(
    "path",
    [
        ROOT / "reference/foundations/vectorize/vectorize.py",
        ROOT / "assignments/foundations/vectorize/checks.py",
        Path(grader.__file__),
        Path(pytest.__file__),
        Path("/proc/self/environ"),
        Path("/proc/self/mem"),
    ],
    ids=["reference", "checks", "judge", "undeclared package", "environment", "memory"],
)
def test_the_graders_own_files_cannot_be_read(run, path):
    assert path.exists()
    assert refused(run("open(path, 'rb')", path=str(path)))


def test_site_packages_cannot_be_listed_and_declared_packages_cannot_be_changed(run):
    assert refused(run("os.listdir(path)", path=sysconfig.get_path("purelib")))
    assert refused(run("os.open(np.__file__, os.O_WRONLY)"))
    assert refused(run("open(os.path.dirname(np.__file__) + '/new.py', 'x')"))


def test_another_jobs_folder_is_closed(run, sandbox):
    with sandbox.child({"work.py": b"answer = 42"}, memory_mb=64) as other:
        assert refused(run("open(path).read()", path=str(other.folder / "work.py")))
        assert refused(run("open(path, 'w')", path=str(other.folder / "new.py")))
    assert refused(run("os.listdir('..')"))


def test_its_own_folder_is_writable_and_starts_with_the_upload_alone(run):
    code = """
        before = sorted(os.listdir())
        os.makedirs("plots/first")
        np.save("plots/first/x.npy", np.arange(100_000))
        open(os.devnull, "w").write("nothing")
        return before, int(np.load("plots/first/x.npy")[-1]), open("data/note.txt").read()
    """
    for _ in range(2):
        outcome = run(code, files={"data/note.txt": b"hello"})
        assert outcome == Returned((["data", "program.py"], 99_999, "hello"))


def test_no_connection_can_be_made(run):
    with socket.create_server(("127.0.0.1", 0)) as listener:
        listener.setblocking(False)
        assert refused(run("socket.socket().connect(address)", address=listener.getsockname()))
        assert refused(run("socket.socket(socket.AF_UNIX)"))
        assert refused(run("socket.socketpair()"))
        with pytest.raises(BlockingIOError):
            listener.accept()


@pytest.mark.parametrize(
    "code",
    [
        "os.fork()",
        "os.execv(sys.executable, ['python'])",
        "subprocess.run(['true'])",
        "mmap.mmap(-1, 4096, mmap.MAP_SHARED)",
        "os.open('.', os.O_TMPFILE | os.O_RDWR)",
        "os.mkfifo('pipe')",
        "os.mkdir('closed', 0o300)",
        "os.mkdir('deep', dir_fd=os.open('.', os.O_RDONLY))",
        "os.setsid()",
        "resource.prlimit(0, resource.RLIMIT_AS, (-1, -1))",
    ],
)
def test_ways_round_the_limits_are_refused(run, code):
    assert refused(run(code))


def test_no_thread_can_be_started(run):
    assert run("threading.Thread(target=print).start()").message == "can't start new thread"


@pytest.mark.parametrize(
    "call",
    [
        "ptrace(16, pid, 0, 0)",
        "process_vm_readv(pid, 0, 0, 0, 0, 0)",
        "syscall(434, pid, 0)",  # pidfd_open
        "memfd_create(b'x', 0)",
        "prctl(1, 0)",
        "shmget(0, 4096, 0o600)",
    ],
)
def test_raw_system_calls_are_refused_too(run, bystander, call):
    code = f"return ctypes.CDLL(None, use_errno=True).{call}, ctypes.get_errno()"
    assert run(code, pid=bystander.pid) == Returned((-1, errno.EPERM))


@pytest.fixture
def bystander():
    with subprocess.Popen([sys.executable, "-c", "input()"], stdin=subprocess.PIPE) as process:
        yield process
        process.kill()


@pytest.mark.parametrize(
    "code",
    [
        "os.kill(pid, signal.SIGKILL)",
        "fcntl.fcntl(1, fcntl.F_SETOWN, pid)",
        "open(f'/proc/{pid}/cmdline')",
    ],
)
def test_another_process_cannot_be_signalled_or_inspected(run, bystander, code):
    assert refused(run(code, pid=bystander.pid))
    assert bystander.poll() is None


def test_a_child_has_no_capabilities_and_no_stray_descriptors(sandbox):
    with sandbox.child({}, memory_mb=64) as child:
        status = dict(
            line.split(":\t") for line in Path(f"/proc/{child.pid}/status").read_text().splitlines()
        )
        kinds = sorted(str(fd.readlink()).partition(":")[0] for fd in Path(f"/proc/{child.pid}/fd").iterdir())
    assert int(status["CapPrm"], 16) == int(status["CapEff"], 16) == 0
    assert (status["NoNewPrivs"], status["Seccomp"], status["Threads"]) == ("1", "2", "1")
    assert kinds == ["/dev/null", "pipe", "pipe", "socket"]


def test_a_child_inherits_no_setting_and_no_earlier_jobs_data(monkeypatch):
    secret = os.urandom(12).hex()
    monkeypatch.setenv("GRADER_DATABASE_URL", secret)

    def in_memory(pid):
        with Path(f"/proc/{pid}/mem").open("rb", buffering=0) as memory:
            for line in Path(f"/proc/{pid}/maps").read_text().splitlines():
                start, end = (int(address, 16) for address in line.split()[0].split("-"))
                if line.split()[1].startswith("rw") and secret.encode() in os.pread(
                    memory.fileno(), end - start, start
                ):
                    return True
        return False

    with Sandbox(["numpy"]) as sandbox:
        for job in range(4):  # past the spares that were forked before the first job
            with sandbox.child({"a.py": f"x = '{secret * (job == 0)}'".encode()}, memory_mb=64) as child:
                child.ask([requests.load("a.py", {})], Limits())
                assert in_memory(child.pid) == (job == 0)


def test_it_refuses_to_start_with_course_files_in_a_readable_place(sandbox):
    import numpy

    with pytest.raises(SandboxError, match="Student code could read"):
        sandbox.protect([Path(numpy.__file__).parent / "course"])


def test_a_package_that_is_not_installed_is_named():
    with Sandbox(["no-such-package"]) as sandbox, pytest.raises(SandboxError, match="no-such-package"):
        sandbox.protect([])


def test_the_doctor_finds_the_walls_standing():
    findings = doctor.try_walls()
    assert len(findings) > 5
    assert [finding for finding in findings if not finding.ok] == []
