"""Pages and exports, for a large class and for one five times as large

Each request goes through the whole application, sign-in included, but through no socket. Memory is the
peak of what Python allocates during one request, in a run that is not timed.
"""

import asyncio
import tracemalloc
from itertools import chain

from sqlalchemy import event

from benchmarks.big_class import CLASSES, TEACHER, TITLES, WITH_FILES, big_class
from benchmarks.timing import header, median_ms, row
from grader.accounts.logins import start_login
from grader.accounts.people import find_user
from grader.accounts.personal_tokens import issue_token
from grader.web.access import COOKIE
from grader.web.app import create_app
from grader.web.server import settle
from grader.web.site import Services

STUDENT, API = "student1", "the teacher's token"
PAGES = {
    "Student: course": (STUDENT, ""),
    "Student: assignment": (STUDENT, f"/assignments/{WITH_FILES}"),
    "Student: standing": (STUDENT, "/standing"),
    "Staff: course": (TEACHER, ""),
    "Gradebook": (TEACHER, "/gradebook"),
    "Gradebook: search and sort": (TEACHER, "/gradebook?q=riha&sort=-total"),
    "API: gradebook, first page": (API, "/gradebook"),
    "API: a student's uploads": (API, f"/students/1/assignments/{WITH_FILES}/submissions"),
    "People": (TEACHER, "/people"),
    "Extensions": (TEACHER, "/extensions"),
    "Regrades": (TEACHER, "/regrades"),
    "Audit log": (TEACHER, "/audit"),
    "Marks of a test": (TEACHER, "/tests/test-1"),
    "Credit": (TEACHER, "/credit"),
    "Insight": (TEACHER, f"/insight/{WITH_FILES}"),
    "Export: CSV": (TEACHER, "/exports/gradebook.csv"),
    "Export: XLSX": (TEACHER, "/exports/gradebook.xlsx"),
    "Export: uploads": (TEACHER, f"/exports/{WITH_FILES}/submissions.zip"),
}


def visitor(course, runner):
    """A function that gets a page of the course as somebody, and drops the body as it comes."""
    app = create_app(course.database, course.settings)
    app.state.services = Services(course.database, None, None)
    with course.database.writing() as db:
        tokens = {name: start_login(db, find_user(db, name)) for name in (STUDENT, TEACHER)}
        bearer = f"Bearer {issue_token(db, find_user(db, TEACHER).id, 'benchmark')}"
    settle()

    async def send(message):
        assert message.get("status", 200) == 200

    def get(username, address):
        path, _, query = f"/courses/{course.term.slug}{address}".partition("?")
        if username == API:
            path, headers = f"/api/v1{path}", [(b"authorization", bearer.encode())]
        else:
            headers = [(b"cookie", f"{COOKIE}={tokens[username]}".encode())]
        scope = {"type": "http", "method": "GET", "path": path, "query_string": query.encode()}
        runner.run(app(scope | {"headers": headers}, asyncio.Event().wait, send))

    return get


def measured(students, kind):
    with big_class(students, kind) as course, asyncio.Runner() as runner:
        get, queries = visitor(course, runner), []
        event.listen(course.database.engine, "before_cursor_execute", lambda *call: queries.append(call[2]))
        for page in PAGES.values():
            milliseconds = median_ms(lambda page=page: get(*page), 9 if students < 1000 else 3, pause=0)
            queries.clear()
            tracemalloc.start()
            get(*page)
            peak = tracemalloc.get_traced_memory()[1]
            tracemalloc.stop()
            yield (
                f"{milliseconds:.0f} ms",
                sum(query != "BEGIN" for query in queries),
                f"{peak / 2**20:.1f} MB",
            )


def main():
    results = [list(measured(*one)) for one in CLASSES]
    header("Page", *(word for title in TITLES for word in (title, "Queries", "Peak memory")))
    for name, *figures in zip(PAGES, *results, strict=True):
        row(name, *chain(*figures))
