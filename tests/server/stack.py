"""A running installation: real `grader` processes, and a visitor who uses it over HTTP."""

import os
import re
import subprocess
import sys
from functools import cache

import httpx2
import pytest

from grader.accounts.passwords import hash_password, set_password
from grader.accounts.personal_tokens import issue_token
from grader.store.database import Database
from grader.store.models import Role
from tests.server.classroom import Classroom, copy_course
from tests.server.services import eventually, free_port

PASSWORD = "correct horse battery"
GRADER = [sys.executable, "-m", "grader"]

on_sqlite_stack = pytest.mark.parametrize("stack", ["sqlite"], indirect=True)
_password_hash = cache(lambda: hash_password(PASSWORD))
_poller = httpx2.Client(trust_env=False, headers={"connection": "close"})  # making one costs 30 ms of CPU


def grader(settings, *arguments):
    """Runs a command to its end, as a script would."""
    environment = os.environ | settings.environment()
    command = [*GRADER, *map(str, arguments)]
    return subprocess.run(command, env=environment, stdin=subprocess.DEVNULL, capture_output=True, text=True)


def is_healthy(url):
    try:
        return _poller.get(f"{url}/healthz").status_code == 200
    except httpx2.TransportError:
        return False


def stop(process):
    process.terminate()
    try:
        process.wait(8)
    except subprocess.TimeoutExpired:
        process.kill()
        process.wait()


class Stack(Classroom):
    def __init__(self, settings, root, redis=None):
        folder = copy_course(root)
        opened = grader(settings, "open", folder)
        assert opened.returncode == 0, opened.stderr
        super().__init__(Database(settings), settings, folder)
        self.redis, self.port = redis, free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        self.course = f"/courses/{self.term.slug}"
        self.processes = {}

    def spawn(self, command):
        return subprocess.Popen(command, env=os.environ | self.settings.environment())

    def launch(self):
        """Whichever of its processes is not running."""
        commands = {"serve": ["serve", "--port", str(self.port)]} | (
            {"worker": ["worker"]} if self.redis else {}
        )
        for name, arguments in commands.items():
            if name not in self.processes or self.processes[name].poll() is not None:
                self.processes[name] = self.spawn([*GRADER, *arguments])

    def start(self):
        self.launch()
        eventually(
            lambda: is_healthy(self.url) or any(one.poll() is not None for one in self.processes.values())
        )
        assert is_healthy(self.url)

    def stop(self):
        for process in self.processes.values():
            stop(process)
        self.database.close()

    def account(self, role=Role.STUDENT, **details):
        """A new person whose password is PASSWORD."""
        person = self.person(role, **details)
        with self.database.writing() as db:
            set_password(db, person.user_id, _password_hash())
        return person

    def token(self, person):
        with self.database.writing() as db:
            return issue_token(db, person.user_id, "test")

    def bearer(self, person):
        return {"authorization": f"Bearer {self.token(person)}"}

    def visitor(self, role=Role.STUDENT, **details):
        visitor = Visitor(self, self.account(role, **details))
        assert visitor.sign_in().status_code == 303
        return visitor


class Visitor(httpx2.Client):
    def __init__(self, stack, person=None):
        super().__init__(base_url=stack.url, trust_env=False, timeout=60)
        self.stack, self.person = stack, person

    def sign_in(self, password=PASSWORD, **fields):
        return self.post(
            "/sign-in", data={"username": self.person.user.username, "password": password} | fields
        )

    def fields(self, path):
        """The hidden fields of the page's forms."""
        return dict(re.findall(r'<input type="hidden" name="(\w+)" value="([^"]*)"', self.get(path).text))

    def upload(self, files, **fields):
        path = f"{self.stack.course}/assignments/bayes"
        parts = [("files", (file.name, file.data)) for file in files]
        return self.post(path, data=self.fields(path) | fields, files=parts)

    def graded(self, files, **fields):
        """Uploads, and returns the address of the result once it is there."""
        response = self.upload(files, **fields)
        assert response.status_code == 303, response.text
        return self.finished(response.headers["location"])

    def finished(self, address):
        eventually(lambda: "data: finished" in self.get(f"{address}/events").text)
        return address
