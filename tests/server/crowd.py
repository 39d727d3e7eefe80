"""Many students at once, each with a client that is light enough to share the cores with the site."""

import secrets
from contextlib import closing
from http.client import HTTPConnection
from typing import NamedTuple

from grader.accounts.logins import find_login, start_login
from grader.accounts.people import enrol
from grader.web.access import COOKIE


class Answer(NamedTuple):
    status: int
    location: str | None
    text: str


class Student:
    def __init__(self, port, assignment, cookie, csrf):
        self._port, self._assignment, self._cookie, self._csrf = port, assignment, cookie, csrf

    def form(self, files):
        """Filled in once: sending it again is the same upload."""
        fields = {"csrf": self._csrf, "form_id": secrets.token_hex()}
        parts = [(f'name="{name}"', value.encode()) for name, value in fields.items()]
        parts += [(f'name="files"; filename="{file.name}"', file.data) for file in files]
        head = f"--{self._csrf}x\r\nContent-Disposition: form-data; "
        body = b"".join(f"{head}{names}\r\n\r\n".encode() + data + b"\r\n" for names, data in parts)
        return body + f"--{self._csrf}x--\r\n".encode()

    def send(self, form):
        with self._connect() as connection:
            return self._ask(connection, self._assignment, form)

    def see_result(self, form):
        """As a browser does: the upload, its page and, if that still waits, the events and the page again."""
        with self._connect() as connection:
            address = (sent := self._ask(connection, self._assignment, form)).location
            assert sent.status == 303, f"the upload got status {sent.status}"
            while "data-events" in (page := self._ask(connection, address)).text:
                self._ask(connection, f"{address}/events")
            assert page.status == 200, f"the result got status {page.status}"
            return page

    def _connect(self):
        return closing(HTTPConnection("127.0.0.1", self._port, timeout=90))

    def _ask(self, connection, path, form=None):
        headers = {"cookie": f"{COOKIE}={self._cookie}"}
        if form:
            headers["content-type"] = f'multipart/form-data; boundary="{self._csrf}x"'
        connection.request("POST" if form else "GET", path, form, headers)
        response = connection.getresponse()
        return Answer(response.status, response.getheader("location"), response.read().decode())


def crowd(stack, size, term=None, slug="bayes"):
    """New students who are signed in, and have the assignment's form open."""
    term = term or stack.term
    with stack.database.writing() as db:
        cookies = [start_login(db, enrol(db, term, secrets.token_hex(6)).user) for _ in range(size)]
        assignment = f"/courses/{term.slug}/assignments/{slug}"
        return [Student(stack.port, assignment, one, find_login(db, one).csrf_token) for one in cookies]
