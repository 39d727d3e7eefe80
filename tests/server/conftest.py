"""`room` is a course in a fresh database; `stack` is a running site that tests share. Both run twice."""

from contextlib import ExitStack, closing

import pytest

from grader.course.catalog import find_course
from grader.jobs.worker import Worker
from grader.settings import Settings
from grader.store.database import open_database
from grader.terms import open_term
from tests.server.classroom import Classroom, copy_course
from tests.server.services import PostgreSQL, Redis, program
from tests.server.stack import Stack

KINDS = ["sqlite", "postgresql"]
CHROMIUM_FLAGS = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]


@pytest.fixture(scope="session")
def _cleanup():
    """One for all servers, so that each stops before those that it uses."""
    with ExitStack() as cleanup:
        yield cleanup


@pytest.fixture(scope="session")
def postgresql(_cleanup):
    server = PostgreSQL(fsync=False)
    _cleanup.callback(server.remove)
    return server


def _settings(request, folder, broker_url=None):
    url = request.getfixturevalue("postgresql").new_database() if request.param == "postgresql" else None
    return Settings(data_dir=folder / "data", database_url=url, broker_url=broker_url, workers=1)


@pytest.fixture(params=KINDS)
def settings(request, tmp_path):
    return _settings(request, tmp_path)


@pytest.fixture
def database(settings):
    with closing(open_database(settings)) as database:
        yield database


@pytest.fixture
def room(database, settings, tmp_path):
    folder = copy_course(tmp_path / "course")
    with database.writing() as db:
        open_term(db, find_course(folder))
    return Classroom(database, settings, folder)


@pytest.fixture
def worker(room):
    with closing(Worker(room.settings, lambda _: None)) as worker:
        yield worker


@pytest.fixture(scope="session")
def _stacks():
    """By kind. Pytest would restart a parametrized fixture whenever the parameter changes."""
    return {}


@pytest.fixture(params=KINDS)
def stack(request, _stacks, _cleanup, tmp_path_factory):
    """SQLite with the built-in pool, or PostgreSQL with Redis and Celery."""
    if request.param not in _stacks:
        folder = tmp_path_factory.mktemp("stack")
        redis = Redis() if request.param == "postgresql" else None
        if redis:
            _cleanup.callback(redis.stop)
        _stacks[request.param] = Stack(
            _settings(request, folder, redis and redis.url), folder / "course", redis
        )
        _cleanup.callback(_stacks[request.param].stop)
    _stacks[request.param].start()
    return _stacks[request.param]


@pytest.fixture(scope="module")
def browser():
    from playwright.sync_api import sync_playwright

    chromium = program("chromium", "chromium-browser", "google-chrome")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=CHROMIUM_FLAGS)


@pytest.fixture
def new_page(browser):
    """Makes pages that share no cookies. A script error or a breach of the content policy fails the test."""
    from playwright.sync_api import expect

    expect.set_options(timeout=30_000)
    problems = []

    def make(url, **options):
        page = contexts.enter_context(browser.new_context(base_url=url, **options)).new_page()
        page.on("pageerror", problems.append)
        page.on("console", lambda said: "Content Security Policy" in said.text and problems.append(said.text))
        return page

    with ExitStack() as contexts:
        yield make
    assert not problems
