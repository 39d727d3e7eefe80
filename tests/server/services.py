"""Servers on loopback: real PostgreSQL and Redis from the system's packages, and a stand-in for any site."""

import os
import pwd
import shutil
import signal
import socket
import subprocess
import tempfile
import threading
import time
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, HTTPServer
from itertools import count
from pathlib import Path

import psycopg
import pytest


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def eventually(attempt, seconds=90, pause=0.05):
    """The first true result of `attempt`."""
    end = time.monotonic() + seconds
    while not (result := attempt()):
        assert time.monotonic() < end, "it never happened"
        time.sleep(pause)
    return result


def program(*names, folders=()):
    path = os.pathsep.join([os.environ["PATH"], *map(str, folders)])
    found = next(filter(None, (shutil.which(name, path=path) for name in names)), None)
    return found or pytest.skip(f"{names[0]} is not installed")


def postgresql_programs():
    initdb = program("initdb", folders=sorted(Path("/usr/lib/postgresql").glob("*/bin"), reverse=True))
    return Path(initdb).resolve().parent


def is_listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


class Redis:
    def __init__(self):
        self.port = free_port()
        self.url = f"redis://127.0.0.1:{self.port}/0"
        self.start()

    def start(self):
        command = [program("redis-server"), "--port", str(self.port), "--bind", "127.0.0.1", "--save", ""]
        self.process = subprocess.Popen(command, stdout=subprocess.DEVNULL, cwd=tempfile.gettempdir())
        eventually(lambda: is_listening(self.port))

    def stop(self):
        self.process.kill()
        self.process.wait()


class PostgreSQL:
    def __init__(self, disk=None, *, fsync=True):
        self._fsync = fsync
        self._binaries = postgresql_programs()
        self._folder = Path(tempfile.mkdtemp(prefix="grader-postgresql-", dir=disk))
        self._as_owner = {"cwd": self._folder, "stdout": subprocess.DEVNULL}
        if os.geteuid() == 0:  # PostgreSQL refuses to run as root
            nobody = pwd.getpwnam("nobody")
            os.chown(self._folder, nobody.pw_uid, nobody.pw_gid)
            self._as_owner |= {"user": nobody.pw_uid, "group": nobody.pw_gid, "extra_groups": []}
        options = ["-U", "grader", "--auth=trust", "--no-sync", "--no-locale", "-E", "UTF8"]
        subprocess.run([self._binaries / "initdb", "-D", "data", *options], check=True, **self._as_owner)
        self.port = free_port()
        self._names = (f"test_{number}" for number in count())
        self.start()

    def launch(self):
        options = ["-p", str(self.port), "-h", "127.0.0.1", "-k", "", "-c", f"fsync={self._fsync}"]
        command = [self._binaries / "postgres", "-D", "data", *options]
        self.process = subprocess.Popen(command, stderr=subprocess.DEVNULL, **self._as_owner)

    def start(self):
        self.launch()
        ready = [self._binaries / "pg_isready", "-q", "-h", "127.0.0.1", "-p", str(self.port)]
        eventually(lambda: subprocess.run(ready).returncode == 0)

    def stop(self):
        self.process.send_signal(signal.SIGINT)
        self.process.wait()

    def remove(self):
        self.stop()
        shutil.rmtree(self._folder)

    def new_database(self):
        """The URL of an empty one."""
        server, name = f"postgresql://grader@127.0.0.1:{self.port}", next(self._names)
        with psycopg.connect(f"{server}/postgres", autocommit=True) as connection:
            connection.execute(f"CREATE DATABASE {name}")
        return f"{server}/{name}"


@contextmanager
def site_that(answer):
    """`answer` takes a request and its body, and gives a status, headers and a body, or None to hang up."""

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            if reply := answer(self, self.rfile.read(int(self.headers.get("content-length", 0)))):
                self.send_response(reply[0])
                for header in reply[1].items():
                    self.send_header(*header)
                self.end_headers()
                self.wfile.write(reply[2])

        do_POST = do_GET

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()
