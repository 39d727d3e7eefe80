import gzip
import io
import stat
from contextlib import closing
from decimal import Decimal

import pytest
from sqlalchemy import Boolean, Enum, Integer, delete, event, func, select, update

from grader.demo.term import populate
from grader.gradebook.marks import Value
from grader.judge.judge import Judge
from grader.operation.backup import back_up, restore
from grader.refusal import Refusal
from grader.settings import Settings
from grader.store.columns import ExactDecimal, Instant, StorableText, now
from grader.store.database import open_database
from grader.store.models import Base, MarkKind, Role, Run, Submission, SubmittedFile
from tests.server.classroom import Classroom, contents, mark, on_sqlite
from tests.server.stack import grader


def backup_of(database):
    back_up(database, file := io.BytesIO())
    return io.BytesIO(file.getvalue())


def some_value(db, column):
    """For the tables that the demo leaves empty, so that a new one is covered by itself."""
    for key in column.foreign_keys:
        return db.scalar(select(func.min(key.column)))
    if isinstance(column.type, Enum):
        return column.type.enums[0]
    samples = {
        Instant: now(),
        ExactDecimal: Decimal("0.70"),
        StorableText: "Žofie",
        Integer: 1,
        Boolean: True,
    }
    return samples[type(column.type)]


@pytest.fixture
def empty(tmp_path):
    with closing(open_database(Settings(data_dir=tmp_path / "empty", database_url=None))) as database:
        yield database


@on_sqlite
def test_a_course_goes_from_sqlite_to_postgresql_and_back_unchanged(
    room, worker, postgresql, empty, tmp_path
):
    student, teacher = room.person(name="Žofie Nová"), room.person(Role.TEACHER)
    room.upload(student, room.sample("wrong")), room.upload(student)
    worker.work()
    waiting = room.upload(student)
    mark(room, teacher, student, "bayes", MarkKind.OVERRIDE, Value(Decimal("0.70"), passed=True))
    with room.database.writing() as db:
        db.execute(update(Run).where(Run.id == 1).values(replaces_id=2))  # a row that comes later
    before, file = contents(room.database), tmp_path / "grader.backup"

    assert grader(room.settings, "backup", file).returncode == 0
    assert stat.S_IMODE(file.stat().st_mode) == 0o600
    assert "never overwrites" in grader(room.settings, "backup", file).stderr
    elsewhere = Settings(database_url=postgresql.new_database())
    assert grader(elsewhere, "restore", file).returncode == 0
    with closing(open_database(elsewhere)) as moved:
        assert contents(moved) == before
        restore(empty, backup_of(moved))
        assert contents(empty) == before
        with pytest.raises(Refusal, match="never overwrites"):
            restore(moved, backup_of(empty))
        assert contents(moved) == before
        assert Classroom(moved, elsewhere, room.folder).upload(student) == waiting + 1


@on_sqlite
def test_every_table_survives_the_round_trip(database, postgresql, empty):
    with Judge() as judge, database.writing() as db:
        populate(db, judge)
        db.flush()
        for table in Base.metadata.sorted_tables:
            if not db.execute(select(table)).first():
                db.execute(table.insert().values({one.name: some_value(db, one) for one in table.columns}))
    before = contents(database)
    assert all(before.values())
    with closing(open_database(Settings(database_url=postgresql.new_database()))) as moved:
        restore(moved, backup_of(database))
        restore(empty, backup_of(moved))
    assert contents(empty) == before


def test_uploads_go_on_during_a_backup_which_holds_none_of_them_in_part(room, empty):
    student = room.person()
    room.upload(student)
    before, during = contents(room.database), []

    def upload_once():
        if not during:
            during.append(None)
            room.upload(student)

    @event.listens_for(room.database.engine, "before_cursor_execute")
    def upload_midway(connection, cursor, statement, *_):
        if statement.startswith("VACUUM"):
            cursor.connection.set_progress_handler(upload_once, 20)
        elif "FROM submitted_files" in statement:
            upload_once()

    restore(empty, backup_of(room.database))
    assert contents(empty) == before
    with room.database.reading() as db:
        assert db.scalar(select(func.count()).select_from(Submission).join(SubmittedFile)) == 2


@on_sqlite
def test_anything_but_a_whole_backup_is_refused_and_restores_nothing(room, empty):
    whole = backup_of(room.database).getvalue()
    flipped = whole[:500] + bytes([whole[500] ^ 1]) + whole[501:]
    for data in (b"", b"notes", whole[:-9], flipped, gzip.compress(b""), gzip.compress(b"notes" * 100)):
        with pytest.raises(Refusal, match="not a whole backup"):
            restore(empty, io.BytesIO(data))
    assert not any(contents(empty).values())


def test_a_backup_holds_nothing_that_was_deleted(room):
    room.upload(room.person(), room.solution_with("# Erased on request\n" * 1000))
    assert b"Erased on request" in gzip.decompress(backup_of(room.database).getvalue())
    with room.database.writing() as db:
        db.execute(delete(SubmittedFile))
    assert b"Erased on request" not in gzip.decompress(backup_of(room.database).getvalue())


def test_a_backup_of_the_wrong_and_so_empty_database_leaves_no_file(tmp_path):
    result = grader(Settings(data_dir=tmp_path / "typo", database_url=None), "backup", tmp_path / "backup")
    assert (result.returncode, "is empty" in result.stderr) == (2, True)
    assert [path.name for path in tmp_path.iterdir()] == ["typo"]
