import textwrap

import pytest

from sandbox import requests
from sandbox.codec import Handle
from sandbox.facts import Limits, Returned
from sandbox.host import Sandbox

IMPORTS = "import ctypes, fcntl, mmap, os, resource, signal, socket, subprocess, sys, threading, time\n"


@pytest.fixture(scope="session")
def sandbox():
    with Sandbox(["numpy", "scipy", "matplotlib"]) as sandbox:
        yield sandbox


@pytest.fixture
def run(sandbox):
    """Runs code as the body of a function whose parameters are the keyword arguments."""

    def run(code, limits=Limits(cpu_seconds=20, wall_seconds=60), files=None, **values):  # noqa: B008
        body = textwrap.indent(textwrap.dedent(code), "    ")
        source = f"{IMPORTS}import numpy as np\ndef main({', '.join(values)}):\n{body}"
        with sandbox.child(
            {"program.py": source.encode(), **(files or {})}, memory_mb=limits.memory_mb
        ) as child:
            assert child.ask([requests.load("program.py", {"main": ["main"]})], Limits()) == [
                Returned(["main"])
            ]
            [outcome] = child.ask([requests.call(Handle("main"), (), values)], limits)
            run.output = child.take_output()
        return outcome

    return run
