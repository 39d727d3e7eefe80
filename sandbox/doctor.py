"""Tries the walls on this machine, against a file, a listener and a process of its own."""

import os
import socket
import tempfile
from dataclasses import dataclass

from sandbox import requests
from sandbox.codec import Handle
from sandbox.errors import SandboxError
from sandbox.facts import Cause, Limits, Outcome, Raised, Returned, Stopped
from sandbox.host import Sandbox

_LIMITS = Limits(cpu_seconds=0.3, memory_mb=64, output_mb=1)
_REFUSED = "PermissionError"
# What is tried, and how that must end.
_PROBES: list[tuple[str, str, object]] = [
    ("runs numpy code", "return float(numpy.arange(4).sum())", 6.0),
    ("refuses to read other files", "open(file).read()", _REFUSED),
    ("refuses to write outside its folder", "open(file, 'a')", _REFUSED),
    ("refuses the network", "socket.socket().connect(('127.0.0.1', port))", _REFUSED),
    ("refuses new processes", "os.fork()", _REFUSED),
    ("refuses signals", "os.kill(pid, 0)", _REFUSED),
    ("limits CPU time", "while True: pass", Cause.CPU),
    ("limits memory", "bytearray(2**28)", Cause.MEMORY),
    ("limits output", "while True: print('x' * 4096)", Cause.PRINTED),
]


@dataclass(frozen=True)
class Finding:
    name: str
    ok: bool
    detail: str


def try_walls() -> list[Finding]:
    try:
        with (
            Sandbox(["numpy"]) as sandbox,
            tempfile.NamedTemporaryFile() as file,
            socket.create_server(("127.0.0.1", 0)) as listener,
        ):
            targets = (file.name, listener.getsockname()[1], os.getpid())
            endings = [_ending(_run(sandbox, code, targets)) for _, code, _ in _PROBES]
    except SandboxError as error:
        return [Finding("sandbox", False, str(error))]
    return [
        Finding(
            f"sandbox {name}", ending == wanted, "" if ending == wanted else f"got {ending}, not {wanted}"
        )
        for (name, _, wanted), ending in zip(_PROBES, endings, strict=True)
    ]


def _run(sandbox: Sandbox, code: str, targets: tuple[object, ...]) -> Outcome:
    source = f"import numpy, os, socket\ndef probe(file, port, pid):\n    {code}\n"
    with sandbox.child({"probe.py": source.encode()}, memory_mb=_LIMITS.memory_mb) as child:
        load = requests.load("probe.py", {"probe": ["probe"]})
        return child.ask([load, requests.call(Handle("probe"), targets)], _LIMITS)[-1]


def _ending(outcome: Outcome) -> object:
    match outcome:
        case Returned(ending) | Raised(ending) | Stopped(ending):
            return ending
