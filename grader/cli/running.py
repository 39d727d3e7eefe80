"""Finds the term that a command names."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from grader.settings import Settings
    from grader.store.database import Database
    from grader.store.models import Term


def running_term(course: str) -> tuple[Settings, Database, Term]:
    from grader.settings import read_settings
    from grader.store.database import open_database
    from grader.terms import find_term

    settings = read_settings()
    database = open_database(settings)
    with database.reading() as db:
        return settings, database, find_term(db, course)
