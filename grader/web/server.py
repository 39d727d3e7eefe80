"""Serves the site over HTTP."""

import gc
import signal
import socket
import sys

import uvicorn
from fastapi import FastAPI

from grader.refusal import Refusal


def listen(host: str, port: int) -> socket.socket:
    try:
        return socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except OSError as error:
        raise Refusal(f"Cannot listen on {host}:{port}: {error.strerror}. Try another --port.") from None


def address(listener: socket.socket) -> str:
    host, port = listener.getsockname()[:2]
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"


def settle() -> None:
    """Hides loaded libraries from the garbage collector: walking them would double a large page's time."""
    gc.collect()
    gc.freeze()


def run(app: FastAPI, listener: socket.socket) -> None:
    """Until Ctrl-C or SIGTERM, after either of which the caller's clean-up runs."""
    signal.signal(signal.SIGTERM, lambda *_: sys.exit())
    config = uvicorn.Config(
        app, log_config=None, access_log=False, server_header=False, timeout_graceful_shutdown=5, ws="none"
    )
    settle()
    sys.setswitchinterval(0.001)  # a light request waits this long for a heavy one, after each of its queries
    uvicorn.Server(config).run([listener])
