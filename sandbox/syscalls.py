"""The wall around everything but files: the system calls that a child may make."""

import errno
import fcntl
import mmap
import os
import stat
import tempfile

from sandbox.errors import SandboxError

_ALLOWED = """
    read write writev pread64 close lseek getdents64 getcwd
    fstat newfstatat stat lstat statx unlink unlinkat rmdir
    munmap mremap mprotect brk futex sched_yield
    exit exit_group rt_sigaction rt_sigprocmask rt_sigreturn restart_syscall
    getrandom clock_gettime clock_getres gettimeofday time clock_nanosleep nanosleep
    getpid gettid getuid geteuid getgid getegid uname
"""
_AT_FDCWD = -100 & 0xFFFFFFFF
_MAP_TYPE = 0xF
_MAP_HUGETLB = 0x40000
_O_UNNAMED = os.O_TMPFILE & ~os.O_DIRECTORY


def build_filter() -> bytes:
    """The filter as a BPF program. A refused call fails with EPERM, which Python raises as an error."""
    try:
        import pyseccomp as seccomp
    except RuntimeError as error:
        raise SandboxError(f"The sandbox needs libseccomp (in Debian, libseccomp2): {error}.") from None

    rules = seccomp.SyscallFilter(seccomp.ERRNO(errno.EPERM))
    rules.set_attr(seccomp.Attr.ACT_BADARCH, seccomp.KILL_PROCESS)

    def allow(name: str, *conditions: object) -> None:
        rules.add_rule(seccomp.ALLOW, name, *conditions)

    def bits(argument: int, mask: int, value: int) -> object:
        return seccomp.Arg(argument, seccomp.MASKED_EQ, mask, value)

    for name in _ALLOWED.split():
        allow(name)

    # The address space limit misses shared memory that is partly unmapped.
    allow("mmap", bits(3, _MAP_TYPE | _MAP_HUGETLB, mmap.MAP_PRIVATE))

    # An unnamed file would hide from the disk watch, and O_TRUNC without write access empties files
    # that Landlock's first ABI does not let the child open for writing.
    for name, flags in (("open", 1), ("openat", 2)):
        allow(name, bits(flags, _O_UNNAMED | os.O_TRUNC, 0))
        for mode in (os.O_WRONLY, os.O_RDWR):
            allow(name, bits(flags, _O_UNNAMED | os.O_ACCMODE, mode))

    # A folder must stay open to the disk watch, and be named by a path, whose length bounds the nesting.
    allow("mkdir", bits(1, stat.S_IRWXU, stat.S_IRWXU))
    allow("mkdirat", bits(0, 0xFFFFFFFF, _AT_FDCWD), bits(2, stat.S_IRWXU, stat.S_IRWXU))

    # F_SETOWN would send signals to other processes.
    for command in (fcntl.F_GETFD, fcntl.F_SETFD, fcntl.F_GETFL, fcntl.F_DUPFD_CLOEXEC):
        allow("fcntl", seccomp.Arg(1, seccomp.EQ, command))

    # Libraries expect these answers, and go on without the call.
    rules.add_rule(seccomp.ERRNO(errno.ENOTTY), "ioctl")
    rules.add_rule(seccomp.ERRNO(errno.ENOSYS), "fallocate")

    with tempfile.TemporaryFile() as file:
        rules.export_bpf(file)
        file.seek(0)
        return file.read()
