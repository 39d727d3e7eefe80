"""The wall around files."""

import os
import struct
from collections.abc import Iterable
from pathlib import Path

from sandbox.errors import SandboxError
from sandbox.kernel import syscall

_CREATE_RULESET, _ADD_RULE, _RESTRICT_SELF = 444, 445, 446  # the same on x86-64 and arm64
_ASK_VERSION = _PATH_BENEATH = 1

WRITE_FILE, READ_FILE, READ_DIR, REMOVE_DIR, REMOVE_FILE, MAKE_DIR, MAKE_REG = (
    1 << bit for bit in (1, 2, 3, 4, 5, 7, 8)
)
# The rights of the first ABI. What later ones add (truncation, ioctl, sockets, signals) is closed by the
# system call filter, so every kernel gives the same walls.
_ALL = (1 << 13) - 1
_SCRATCH = WRITE_FILE | READ_FILE | READ_DIR | REMOVE_DIR | REMOVE_FILE | MAKE_DIR | MAKE_REG


def version() -> int:
    try:
        return syscall(_CREATE_RULESET, 0, 0, _ASK_VERSION)
    except OSError as error:
        raise SandboxError(
            f"This kernel offers no Landlock ({error.strerror}), so student code cannot be confined. "
            "Grading needs Linux 5.13 or later with Landlock enabled; gVisor and some desktop VMs lack it."
        ) from None


class FileWall:
    """Two layers, of which the kernel grants what both allow.

    The fine one has hundreds of rules and is built once; it opens all scratch folders. The coarse one has
    a handful and is built by each child; it opens that child's folder alone.
    """

    def __init__(self, readable: list[Path], scratch_root: Path) -> None:
        version()
        rights = {path: _rights(path) for path in readable}
        self._fine = _ruleset([*rights.items(), (scratch_root, _SCRATCH)])
        wider = {path if path.parent in scratch_root.parents else path.parent for path in readable}
        outermost = [path for path in wider if wider.isdisjoint(path.parents)]
        self._coarse = [(str(path), _SCRATCH if path.is_dir() else rights[path]) for path in outermost]

    def enter(self, scratch: str) -> None:
        for ruleset in (_ruleset([*self._coarse, (scratch, _SCRATCH)]), self._fine):
            syscall(_RESTRICT_SELF, ruleset, 0)
            os.close(ruleset)


def _rights(path: Path) -> int:
    if path.is_dir():
        return READ_FILE | READ_DIR
    return READ_FILE | WRITE_FILE if str(path) == os.devnull else READ_FILE


def _ruleset(rules: Iterable[tuple[Path | str, int]]) -> int:
    ruleset = syscall(_CREATE_RULESET, struct.pack("Q", _ALL), 8, 0)
    for path, rights in rules:
        beneath = os.open(path, os.O_PATH)
        syscall(_ADD_RULE, ruleset, _PATH_BENEATH, struct.pack("=Qi", rights, beneath), 0)
        os.close(beneath)
    return ruleset
