"""The system calls that Python has no wrapper for, or none in builds for old kernels, such as conda's."""

import ctypes
import os
import signal
import struct
from collections.abc import Callable
from pathlib import Path

_libc = ctypes.CDLL(None, use_errno=True)
_syscall, _prctl, _capset = _libc.syscall, _libc.prctl, _libc.capset
_fork = ctypes.PyDLL(None, use_errno=True).fork  # holds on to the interpreter's lock

_PR_SET_PDEATHSIG, _PR_SET_SECCOMP, _PR_SET_NO_NEW_PRIVS = 1, 22, 38
_SECCOMP_MODE_FILTER = 2
_MADV_COLLAPSE, _HUGE_PAGE = 25, 2**21
_CAPABILITY_VERSION_3 = 0x20080522
_PIDFD_SEND_SIGNAL, _PIDFD_OPEN, _CLOSE_RANGE = 424, 434, 436  # the same on x86-64 and arm64


class _Program(ctypes.Structure):
    _fields_ = (("length", ctypes.c_ushort), ("instructions", ctypes.c_char_p))


def _checked(result: int) -> int:
    if result < 0:
        raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()))
    return result


def _words(args: tuple[object, ...]) -> list[object]:
    # The functions are variadic: a plain int would leave the upper half of its register undefined.
    return [ctypes.c_long(arg) if isinstance(arg, int) else arg for arg in args]


def syscall(*args: object) -> int:
    return _checked(_syscall(*_words(args)))


def _control(option: int, first: int, second: object = 0) -> None:
    _checked(_prctl(*_words((option, first, second, 0, 0))))


def cheapest_fork() -> Callable[[], int]:
    """Python's own cleans up after other threads, at a hundred page faults even where there are none."""
    alone = len(list(Path("/proc/self/task").iterdir())) == 1
    return (lambda: _checked(_fork())) if alone else os.fork


def drop_privileges() -> None:
    """Give up every capability, for good. Root is then a user like any other."""
    _control(_PR_SET_NO_NEW_PRIVS, 1)
    _checked(_capset(ctypes.create_string_buffer(struct.pack("Ii", _CAPABILITY_VERSION_3, 0)), bytes(24)))


def die_with(parent: int) -> None:
    _control(_PR_SET_PDEATHSIG, signal.SIGKILL)
    if os.getppid() != parent:  # it died before the line above
        os._exit(1)


def open_pidfd(pid: int) -> int:
    return syscall(_PIDFD_OPEN, pid, 0)


def kill_pidfd(pidfd: int) -> None:
    syscall(_PIDFD_SEND_SIGNAL, pidfd, signal.SIGKILL, 0, 0)


def close_descriptors(but: int) -> None:
    """All above the standard three. In some builds, `os.closerange` makes a call for each number."""
    if but > 3:
        syscall(_CLOSE_RANGE, 3, but - 1, 0)
    syscall(_CLOSE_RANGE, but + 1, 2**31 - 1, 0)


def load_filter(program: bytes) -> None:
    _control(_PR_SET_SECCOMP, _SECCOMP_MODE_FILTER, ctypes.byref(_Program(len(program) // 8, program)))


def collapse_into_huge_pages() -> None:
    """Makes forks of this process cheaper to make and to end. A kernel before 6.1 just says no."""
    for line in Path("/proc/self/maps").read_text().splitlines():
        span, access, _, _, _, *name = line.split()
        if access == "rw-p" and name in ([], ["[heap]"]):
            start, end = (int(address, 16) for address in span.split("-"))
            for page in range(start + -start % _HUGE_PAGE, end - _HUGE_PAGE + 1, _HUGE_PAGE):
                _libc.madvise(*_words((page, _HUGE_PAGE, _MADV_COLLAPSE)))


def cpu_clock(pid: int) -> int:
    """The id of another process's CPU clock, as `clock_getcpuclockid` makes it."""
    return (~pid << 3) | 2
