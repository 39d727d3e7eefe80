"""Runs docker-compose.yml with no engine: the real client reads it, and each service becomes a process.

Commands, environments, health checks, start order and stop signals are the file's own. Only host names, ports
and the paths of volumes are mapped. Users, capabilities, images and read-only mounts are not reproduced.
"""

import json
import os
import pwd
import re
import shutil
import signal
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest

from tests.server.services import eventually, free_port, postgresql_programs, program

CHECKOUT = Path(__file__).parents[2]


def client():
    for command in (["docker-compose"], ["docker", "compose"]):
        if (
            shutil.which(command[0])
            and not subprocess.run([*command, "version"], capture_output=True).returncode
        ):
            return command
    pytest.skip("no compose client is installed; conda-forge has one, named docker-compose")


def read_compose(folder, *files, dotenv=""):
    """The model that an engine would get, from copies in `folder`, where no .env of yours can change it."""
    (folder / ".env").write_text(dotenv)
    names = [f"--file={shutil.copy(CHECKOUT / name, folder)}" for name in ("docker-compose.yml", *files)]
    environment = {name: value for name, value in os.environ.items() if name in ("PATH", "HOME")}
    command = [*client(), *names, "config", "--format=json"]
    read = subprocess.run(command, env=environment, capture_output=True, text=True)
    if read.returncode or read.stderr:
        raise ValueError(read.stderr)
    return json.loads(read.stdout.replace("$$", "$"))["services"]


class Project:
    def __init__(self, services):
        self.services, self.processes = services, {}
        self.root = Path(tempfile.mkdtemp(prefix="grader-compose-"))  # short, as sockets need
        self.root.chmod(0o755)
        self.ports = {port: str(free_port()) for port in ("8000", "5432", "6379")}
        self.url = f"http://127.0.0.1:{self.ports['8000']}"
        folders = [Path(sys.executable).parent, postgresql_programs(), Path(program("redis-server")).parent]
        self._path = os.pathsep.join([*map(str, folders), os.defpath])

    def up(self, *names):
        for name in names:
            if name in self.processes:
                continue
            service = self.services[name]
            self.up(*service.get("depends_on", {}))
            for other, wanted in service.get("depends_on", {}).items():
                if wanted["condition"] == "service_healthy":
                    self.await_health(other)
                else:
                    assert self.processes[other].wait() == 0, self.log(other)
            with (self.root / f"{name}.log").open("a") as log:
                command = (service.get("entrypoint") or []) + (service.get("command") or [])
                self.processes[name] = subprocess.Popen(**self._inside(name, command), stdout=log, stderr=log)

    def down(self, *names):
        """Returns their exit statuses."""
        statuses = {}
        for name in names or list(reversed(self.processes)):
            service, process = self.services[name], self.processes.pop(name)
            process.send_signal(getattr(signal, service.get("stop_signal", "SIGTERM")))
            try:
                process.wait(60)
            finally:
                process.kill()
            statuses[name] = process.wait()
        return statuses

    def close(self):
        self.down()
        shutil.rmtree(self.root)

    def run(self, name, *command, **options):
        return subprocess.run(**self._inside(name, command), capture_output=True, **options)

    def is_healthy(self, name):
        kind, *test = self.services[name]["healthcheck"]["test"]
        return self.run(name, *(["sh", "-c"] if kind == "CMD-SHELL" else []), *test).returncode == 0

    def await_health(self, name):
        eventually(lambda: self.processes[name].poll() is not None or self.is_healthy(name), pause=1)
        assert self.processes[name].poll() is None, self.log(name)

    def log(self, name):
        return (self.root / f"{name}.log").read_text()

    def _inside(self, name, command):
        service = self.services[name]
        mounts = {one["target"]: self.root / one["source"] for one in service["volumes"]}
        mounts |= {
            (path := one.partition(":")[0]): self.root / f"{name}-{path[1:]}" for one in service["tmpfs"]
        }
        owner = {}
        if os.geteuid() == 0 and "image" in service:  # PostgreSQL refuses to run as root
            # Root's group stands for that of the service that made the secrets.
            nobody = pwd.getpwnam("nobody")
            owner = {"user": nobody.pw_uid, "group": nobody.pw_gid, "extra_groups": [os.getegid()]}
        for folder in mounts.values():
            if not folder.exists():
                folder.mkdir()
                os.chown(folder, owner.get("user", -1), -1)
        words = {"0.0.0.0": "127.0.0.1", "@postgres:": "@127.0.0.1:", "//redis:": "//127.0.0.1:"}
        words |= self.ports | {target: str(folder) for target, folder in mounts.items()}
        pattern = re.compile("|".join(map(re.escape, words)))

        def mapped(text):
            return pattern.sub(lambda match: words[match[0]], text)

        environment = {key: mapped(value) for key, value in service.get("environment", {}).items()}
        return {
            "args": list(map(mapped, command)),
            "env": {"PATH": self._path, "TMPDIR": mapped("/tmp")} | environment,
            "cwd": mounts.get("/courses", self.root),
            **owner,
        }
