from contextlib import closing
from datetime import UTC, datetime, timedelta, timezone
from decimal import Decimal

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from sqlalchemy import select, text

from grader.course.catalog import find_course
from grader.refusal import Refusal
from grader.settings import Settings
from grader.store.database import REVISION, Database, open_database
from grader.store.models import Base, Submission
from grader.submissions.accept import HandIn, store
from grader.terms import open_term
from tests.server.classroom import Classroom, contents, copy_course, on_sqlite
from tests.server.services import free_port


def test_migrations_make_exactly_the_tables_of_the_models(database):
    database.migrate("head")
    assert database.revision() == REVISION
    with database.reading() as db:
        assert compare_metadata(MigrationContext.configure(db.connection()), Base.metadata) == []


def test_a_database_of_the_first_revision_opens_with_all_that_it_held(settings, postgresql, tmp_path):
    url = settings.database_url and postgresql.new_database()
    settings = Settings(data_dir=tmp_path / "old", database_url=url)
    with closing(Database(settings)) as old:
        old.migrate("0001")
        folder = copy_course(tmp_path / "course")
        with old.writing() as db:
            open_term(db, find_course(folder))
        room = Classroom(old, settings, folder)
        room.upload(room.person())
        before = contents(old)
    with closing(open_database(settings)) as new:
        assert (new.revision(), contents(new)) == (REVISION, before)
        assert before["runs"]


def test_times_numbers_and_awkward_text_come_back_as_stored(room):
    at = datetime(2030, 3, 31, 1, 59, 59, 999_999, timezone(timedelta(hours=1)))
    student = room.person()
    with room.database.writing() as db:
        store(db, student, "bayes", HandIn([], at, "form", Decimal("0.10"), "a\0b\ud800ž"), None)
    with room.database.reading() as db:
        row = db.execute(select(Submission.uploaded_at, Submission.hours, Submission.llm_log)).one()
    assert row == (at, Decimal("0.1"), "a\\x00b\\ud800ž")
    assert row.uploaded_at.tzinfo is UTC


@on_sqlite
def test_sqlite_commits_reach_the_disk_and_only_its_owner_reads_it(database, settings):
    with database.reading() as db:
        pragmas = [
            db.scalar(text(f"PRAGMA {name}")) for name in ("journal_mode", "synchronous", "foreign_keys")
        ]
    assert pragmas == ["wal", 2, 1]
    assert all(file.stat().st_mode & 0o077 == 0 for file in settings.data_dir.iterdir())


def test_an_unreachable_database_is_refused_without_its_password():
    with pytest.raises(Refusal, match="cannot be used") as refusal:
        open_database(Settings(database_url=f"postgresql://grader:hunter2@127.0.0.1:{free_port()}/grader"))
    assert "hunter2" not in str(refusal.value)


@pytest.mark.parametrize("url", ["grades.db", "mysql://localhost/grader", "sqlite://"])
def test_another_kind_of_database_is_refused(url):
    with pytest.raises(Refusal, match="GRADER_DATABASE_URL must be"):
        open_database(Settings(database_url=url))
