"""A backup is a gzipped SQLite database, whichever kind it was taken from.

So the migrations bring an old backup up to date like any database. SQLite copies its own kind by itself;
to and from PostgreSQL, one routine carries the rows.
"""

import shutil
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import IO

import sqlalchemy as sql
from isal import igzip, isal_zlib
from sqlalchemy import Connection, Table
from sqlalchemy.exc import DBAPIError

from grader.refusal import Refusal
from grader.settings import Settings
from grader.store.database import Database
from grader.store.models import Base

ROWS_AT_ONCE, FILES_AT_ONCE, BYTES_AT_ONCE = 500, 8, 2**20
NOT_A_BACKUP = "This is not a whole backup made by `grader backup`, so nothing was restored."


def back_up(database: Database, target: IO[bytes]) -> int:
    """Writes the database as it is at one instant, and holds up nobody. Returns the number of rows."""
    with _working_copy() as (copy, file):
        (_take_sqlite if database.is_sqlite else _take_postgresql)(database, copy)
        if not (rows := _count(copy)):
            raise Refusal(f"{database.url} is empty. Check GRADER_DATA_DIR or GRADER_DATABASE_URL.")
        copy.close()  # which moves the write-ahead log into the file
        with file.open("rb") as plain, igzip.IGzipFile("", "wb", 2, target) as packed:  # type: ignore[no-untyped-call]
            shutil.copyfileobj(plain, packed, BYTES_AT_ONCE)
    return rows


def restore(database: Database, source: IO[bytes]) -> int:
    """Into an empty database, all or nothing. Returns the number of rows."""
    with _working_copy() as (copy, file):
        try:
            with igzip.open(source) as packed, file.open("wb") as plain:  # type: ignore[no-untyped-call]
                shutil.copyfileobj(packed, plain, BYTES_AT_ONCE)
            if copy.revision() is None:
                raise Refusal(NOT_A_BACKUP)
        except igzip.BadGzipFile, EOFError, isal_zlib.error, DBAPIError:  # type: ignore[misc]
            raise Refusal(NOT_A_BACKUP) from None
        copy.migrate()
        with database.writing() as db:
            target = db.connection()
            _require_empty(database, target)
            if database.is_sqlite:
                _fill_sqlite(file, target)
            else:
                _fill_postgresql(copy, target)
        database.close()  # or a pooled connection would keep the working copy attached
        return _count(copy)


def _take_sqlite(database: Database, copy: Database) -> None:
    """Unlike a copy of the pages, a vacuum leaves out what was erased."""
    with database.engine.connect() as source:
        source.exec_driver_sql("COMMIT")  # it is a transaction of its own
        source.exec_driver_sql("VACUUM INTO ?", (copy.url.database,))
    with copy.writing() as db:
        for table in set(Base.metadata.sorted_tables).difference(_tables()):
            db.execute(table.delete())


def _take_postgresql(database: Database, copy: Database) -> None:
    copy.migrate()
    with database.engine.connect() as source, copy.writing() as db:
        _copy(source.execution_options(isolation_level="REPEATABLE READ"), db.connection())


def _fill_sqlite(file: Path, target: Connection) -> None:
    target.exec_driver_sql("ATTACH ? AS backup", (str(file),))
    target.exec_driver_sql("PRAGMA defer_foreign_keys=ON")
    for table in _tables():
        names = table.columns.keys()
        saved = sql.table(table.name, *map(sql.column, names), schema="backup")
        target.execute(table.insert().from_select(names, saved.select()))


def _fill_postgresql(copy: Database, target: Connection) -> None:
    with copy.engine.connect() as backup:
        _copy(backup, target)
    for table in _tables():
        if (column := table.autoincrement_column) is not None:
            sequence = sql.func.pg_get_serial_sequence(table.name, column.name)
            target.execute(sql.select(sql.func.setval(sequence, sql.func.max(column))))


def _count(database: Database) -> int:
    with database.reading() as db:
        return sum(
            db.execute(sql.select(sql.func.count()).select_from(one)).scalar_one() for one in _tables()
        )


@contextmanager
def _working_copy() -> Iterator[tuple[Database, Path]]:
    with (
        TemporaryDirectory(prefix="grader-backup-") as folder,
        closing(Database(Settings.model_construct(data_dir=Path(folder)))) as copy,
    ):
        yield copy, Path(str(copy.url.database))


def _tables() -> list[Table]:
    """Each after those that it refers to."""
    return [table for table in Base.metadata.sorted_tables if not table.info.get("transient")]


def _require_empty(database: Database, target: Connection) -> None:
    for table in _tables():
        if not database.is_sqlite:
            name = target.dialect.identifier_preparer.format_table(table)
            target.exec_driver_sql(f"LOCK TABLE {name} IN EXCLUSIVE MODE")
        if target.scalar(sql.select(sql.exists().select_from(table))):
            raise Refusal(
                f"{database.url} already holds {table.name}, and a restore never overwrites. "
                "Point GRADER_DATA_DIR or GRADER_DATABASE_URL at an empty one."
            )


def _copy(source: Connection, target: Connection) -> None:
    """A reference to a row that may come later, as within one table, is filled in at the end."""
    tables = _tables()
    forward = [
        key.parent
        for position, table in enumerate(tables)
        for key in table.foreign_keys
        if key.column.table in tables[position:]
    ]
    for table in tables:
        blank = {column.name: None for column in forward if column.table is table}
        has_files = any(isinstance(column.type, sql.LargeBinary) for column in table.columns)
        streaming = {"yield_per": FILES_AT_ONCE if has_files else ROWS_AT_ONCE}
        for rows in source.execute(table.select(), execution_options=streaming).mappings().partitions():
            target.execute(_verbatim(table).insert(), [{**row, **blank} for row in rows])
    for column in forward:
        keys, copied = list(column.table.primary_key), _verbatim(column.table)
        for value, *identity in source.execute(sql.select(column, *keys).where(column.is_not(None))):
            same_row = [copied.c[key.name] == part for key, part in zip(keys, identity, strict=True)]
            target.execute(copied.update().where(*same_row).values({column.name: value}))


def _verbatim(table: Table) -> sql.TableClause:
    """Without defaults, and with a NULL that stays one instead of becoming JSON's null."""
    columns = [
        sql.column(one.name, sql.JSON(none_as_null=True) if isinstance(one.type, sql.JSON) else one.type)
        for one in table.columns
    ]
    return sql.table(table.name, *columns)
