"""Runs `grader` as if on the system that the first argument names: what only Linux has is hidden."""

import os
import select
import signal
import socket
import sys

# These pick their own native parts by the platform's name, and here they have only those for Linux.
import asyncio  # isort: skip  # noqa: F401
import shutil  # isort: skip  # noqa: F401
import sysconfig  # isort: skip
import urllib.request  # isort: skip  # noqa: F401

import typer  # isort: skip  # noqa: F401

ELSEWHERE = [sys.executable, __file__]
MODULES = "fcntl grp pwd pyseccomp resource termios uvloop sandbox.kernel"
FUNCTIONS = {
    os: "fork getuid geteuid fchmod killpg pidfd_open sched_getaffinity memfd_create register_at_fork O_PATH",
    select: "epoll poll",
    signal: "SIGKILL SIGALRM setitimer pidfd_send_signal",
    socket: "AF_UNIX send_fds recv_fds",
}

if __name__ == "__main__":
    sysconfig.get_config_vars()
    sys.platform = sys.argv.pop(1)
    sys.modules.update(dict.fromkeys(MODULES.split()))
    for module, names in FUNCTIONS.items():
        for name in names.split():
            vars(module).pop(name, None)

    from grader.cli.main import main

    main()
