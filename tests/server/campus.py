"""The site, the commands and a worker in this process, so that all follow a clock that a test moves."""

import asyncio
import csv
import io
import re
from html import unescape

from fastapi.testclient import TestClient
from typer.testing import CliRunner

from grader.accounts.logins import start_login
from grader.cli.main import app as commands
from grader.web.access import COOKIE
from grader.web.app import create_app
from grader.web.site import Results, Services
from tests.server.stack import PASSWORD


class _NoDispatch:
    """The test says when the worker grades."""

    def announce(self):
        pass

    def can_grade(self):
        return True


class Campus:
    def __init__(self, database, settings, slug):
        async def results():
            return Results()

        self.settings, self.slug, self.app = settings, slug, create_app(database, settings)
        self.app.state.services = Services(database, _NoDispatch(), asyncio.run(results()))

    def run(self, *arguments):
        """What the command prints. A refusal is raised."""
        words = [str(one) for one in arguments]
        result = CliRunner().invoke(commands, words, env=self.settings.environment(), catch_exceptions=False)
        assert result.exit_code == 0, result.output
        return result.output

    def member(self, username):
        """Somebody who has set their password through a link."""
        member, link = Member(self, username), re.search(r"/password/\S+", self.run("password", username))[0]
        assert member.client.post(link, data={"new": PASSWORD}).status_code == 303
        return member


class Member:
    """Paths are within the campus's term, unless they start with /courses."""

    def __init__(self, campus, username):
        self.campus, self.username = campus, username
        self.client = TestClient(campus.app, follow_redirects=False)

    def get(self, path):
        response = self.client.get(self._address(path))
        if response.headers.get("location", "").startswith("/sign-in"):  # weeks have passed
            self.client.post("/sign-in", data={"username": self.username, "password": PASSWORD})
            response = self.client.get(self._address(path))
        assert response.status_code == 200, words(response.text)
        return response

    def reads(self, path):
        return words(self.get(path).text)

    def table(self, path):
        """A CSV file's rows, by username."""
        rows = csv.DictReader(io.StringIO(self.get(path).content.decode("utf-8-sig")))
        return {row["Username"]: row for row in rows}

    def form(self, path):
        """The page's text and hidden fields, as a browser would send them."""
        fields = {}
        for tag in re.findall(r"<input [^>]*>", self.get(path).text):
            found = dict(re.findall(r'(\w+)="([^"]*)"', tag))
            if "name" in found and found.get("type") not in ("checkbox", "radio", "file"):
                fields.setdefault(found["name"], []).append(unescape(found.get("value", "")))
        return fields

    def post(self, path, data=(), *, files=None, refused=None):
        """Returns where it leads, or with `refused`, checks that the page gives these words as the cause."""
        token = re.search(r'name="csrf" value="([^"]+)"', self.get("/notices").text)[1]
        response = self.client.post(self._address(path), data=dict(data) | {"csrf": token}, files=files)
        if refused:
            assert response.status_code in (400, 403, 409)
            assert refused in words(response.text)
            return None
        assert response.status_code == 303, words(response.text)
        return response.headers["location"]

    def _address(self, path):
        return path if path.startswith("/courses") else f"/courses/{self.campus.slug}{path}"


def words(html):
    return " ".join(unescape(re.sub(r"<[^>]+>", "", html)).split())


def app_of(room):
    """It shows pages, and cannot take an upload."""
    app = create_app(room.database, room.settings)
    app.state.services = Services(room.database, None, None)
    return app


def cookies_of(room, person):
    with room.database.writing() as db:
        return {COOKIE: start_login(db, person.user)}


def get(room, person, path):
    """The path is within the person's term."""
    client = TestClient(app_of(room), cookies=cookies_of(room, person))
    return client.get(f"/courses/{person.term.slug}{path}")
