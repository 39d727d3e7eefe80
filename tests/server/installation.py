"""A whole installation of its own, to do harm to: its servers, its small disks and a supervisor."""

import os
import shutil
import subprocess
import tempfile
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from threading import Event, Lock, Thread

from grader.settings import Settings
from tests.server.services import PostgreSQL, Redis
from tests.server.stack import Stack

STACKS = {"sqlite": "SQLite, pool", "postgresql": "PostgreSQL, Celery"}
DISK_MB = 300


def children(pid):
    found = []
    for file in Path(f"/proc/{pid}/task").glob("*/children"):
        with suppress(OSError):  # the thread has ended
            found += map(int, file.read_text().split())
    return found


def descendants(pid):
    return [one for child in children(pid) for one in (child, *descendants(child))]


class Installation(Stack):
    def __init__(self, kind, root, cleanup, small_disks, workers):
        self.root, self.data, self.scratch = root, root / "data", root / "scratch"
        self.has_small_disks = small_disks
        for folder in (self.data, self.scratch):
            folder.mkdir()
            self.has_small_disks = self.has_small_disks and _mount(folder, cleanup)
        self.postgresql = redis = None
        if kind == "postgresql":
            self.postgresql, redis = PostgreSQL(self.data), Redis()
            cleanup.callback(self.postgresql.remove)
            cleanup.callback(redis.stop)
        settings = Settings(
            data_dir=self.data,
            database_url=self.postgresql and self.postgresql.new_database(),
            broker_url=redis and redis.url,
            workers=workers,
        )
        super().__init__(settings, root / "course", redis)
        self.log = root / "log"
        self._output = cleanup.enter_context(self.log.open("ab"))
        self.supervision = Lock()  # while it is held, nothing is restarted
        cleanup.callback(self.stop)

    def spawn(self, command):
        """The working folder marks every process of this installation, even one that has lost its parent."""
        environment = os.environ | self.settings.environment() | {"TMPDIR": str(self.scratch)}
        return subprocess.Popen(
            command, env=environment, cwd=self.scratch, stdout=self._output, stderr=self._output
        )

    def workers(self):
        return children(self.processes["worker" if self.redis else "serve"].pid)

    def warm_parents(self):
        return [parent for worker in self.workers() for parent in children(worker)]

    def orphans(self):
        """Its processes that descend from none that is running."""
        marked = set()
        for link in Path("/proc").glob("[0-9]*/cwd"):
            with suppress(OSError):
                if link.readlink().is_relative_to(self.scratch):
                    marked.add(int(link.parent.name))
        running = [process.pid for process in self.processes.values() if process.poll() is None]
        return marked - {one for pid in running for one in (pid, *descendants(pid))}

    @contextmanager
    def supervised(self):
        """Restarts what has ended, as systemd or Docker would, and does nothing else."""

        def supervise():
            while not done.wait(0.2):
                with self.supervision:
                    if self.postgresql and self.postgresql.process.poll() is not None:
                        self.postgresql.launch()
                    self.launch()

        done = Event()
        (supervisor := Thread(target=supervise)).start()
        try:
            yield
        finally:
            done.set()
            supervisor.join()

    @contextmanager
    def full(self, disk):
        assert disk.is_mount() and shutil.disk_usage(disk).total <= DISK_MB * 2**20, "not a disk of our own"
        try:
            with suppress(OSError), (disk / "filler").open("wb", buffering=0) as filler:
                while filler.write(bytes(2**20)):
                    pass
            yield
        finally:
            (disk / "filler").unlink()


@contextmanager
def installation(kind, *, small_disks=False, workers=2):
    """Started. It has its small disks only where mounting is allowed."""
    with ExitStack() as cleanup:
        root = Path(cleanup.enter_context(tempfile.TemporaryDirectory(prefix="grader-site-"))).resolve()
        root.chmod(0o711)  # PostgreSQL may run as another user
        site = Installation(kind, root, cleanup, small_disks, workers)
        try:
            site.start()
            yield site
        except Exception as error:
            lines = site.log.read_text(errors="replace").splitlines()
            error.add_note("\n".join([line[-1500:] for line in lines if '"info"' not in line.lower()][-15:]))
            raise


def _mount(folder, cleanup):
    command = ["mount", "-t", "tmpfs", "-o", f"size={DISK_MB}m", "grader-test", folder]
    if subprocess.run(command, capture_output=True).returncode:
        return False
    cleanup.callback(subprocess.run, ["umount", "--lazy", folder], check=True)
    return True
