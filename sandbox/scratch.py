"""Scratch folders: one root for each sandbox, with a folder in it for each child."""

import contextlib
import fcntl
import os
import shutil
import subprocess
import tempfile
from pathlib import Path

from sandbox.errors import NoRoom

MAX_BYTES = 64 * 2**20
MAX_ENTRIES = 1000
_PER_ENTRY = MAX_BYTES // MAX_ENTRIES
_PREFIX = "grader-sandbox-"


def make_root() -> tuple[Path, int]:
    """A new root, and the descriptor whose lock tells other processes that it is in use."""
    _sweep()
    unlocked = Path(tempfile.mkdtemp(prefix="grader-starting-")).resolve()
    lock = os.open(unlocked, os.O_RDONLY)
    fcntl.flock(lock, fcntl.LOCK_EX)
    return unlocked.rename(unlocked.with_name(_PREFIX + os.urandom(8).hex())), lock


def _sweep() -> None:
    """Remove the roots that killed processes left behind."""
    for root in Path(tempfile.gettempdir()).glob(_PREFIX + "*"):
        with contextlib.suppress(OSError), contextlib.ExitStack() as cleanup:
            lock = os.open(root, os.O_RDONLY | os.O_DIRECTORY | os.O_NOFOLLOW)
            cleanup.callback(os.close, lock)
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
            if os.fstat(lock).st_uid == os.getuid():
                remove(root)


def require_room(at_least: int = 2 * MAX_BYTES) -> None:
    """The default is for starting a child, and so large that no child can fill the disk by itself."""
    disk = os.statvfs(folder := tempfile.gettempdir())
    if disk.f_bavail * disk.f_frsize < at_least or (disk.f_files and disk.f_favail < at_least // _PER_ENTRY):
        raise NoRoom(f"The disk of {folder} is too full to grade on. Clear it, or set TMPDIR to another.")


def remove(folder: Path) -> None:
    try:
        shutil.rmtree(folder)
    except RecursionError, OSError:  # nested deeper than rmtree can go
        if folder.exists():
            subprocess.run(["/bin/rm", "-rf", "--", folder], check=False)


def is_overfull(folder: Path, allowance: int) -> bool:
    """Whether it holds too many entries, or more than the limit on top of `allowance` bytes."""
    entries, size, pending = 0, 0, [str(folder)]
    while pending:
        try:
            with os.scandir(pending.pop()) as listing:
                for entry in listing:
                    entries += 1
                    size += entry.stat(follow_symlinks=False).st_blocks * 512
                    if entries > MAX_ENTRIES or size > MAX_BYTES + allowance:
                        return True
                    if entry.is_dir(follow_symlinks=False):
                        pending.append(entry.path)
        except FileNotFoundError, NotADirectoryError:  # removed under our eyes
            continue
        except OSError:  # nested too deep to name
            return True
    return False
