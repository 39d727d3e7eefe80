"""Connections and transactions. Use cases take a Session and never commit; their caller does."""

import atexit
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from sqlalchemy import URL, Connection, Engine, create_engine, event, inspect, make_url, text
from sqlalchemy.exc import ArgumentError, DBAPIError
from sqlalchemy.orm import Session

from grader.refusal import Refusal
from grader.settings import Settings

REVISION = "0002"  # the newest migration
_MIGRATION_LOCK = 0x677261646572


class Database:
    def __init__(self, settings: Settings) -> None:
        self.url = _url(settings)
        self.is_sqlite = self.url.get_backend_name() == "sqlite"
        self.engine = _sqlite(self.url) if self.is_sqlite else _postgresql(self.url)
        # A transaction would give PostgreSQL's readers no snapshot, and its end drops prepared statements.
        self._reader = (
            self.engine if self.is_sqlite else self.engine.execution_options(isolation_level="AUTOCOMMIT")
        )
        self._writer = self.engine.execution_options(writes=True)

    @contextmanager
    def reading(self) -> Iterator[Session]:
        """Never waits for a writer. What it loaded stays usable afterwards."""
        with Session(self._reader) as db:
            yield db

    @contextmanager
    def writing(self) -> Iterator[Session]:
        """One transaction, on disk when the block ends. Keep it short: SQLite has one writer at a time."""
        with Session(self._writer, expire_on_commit=False) as db, db.begin():
            yield db

    def revision(self) -> str | None:
        with self.reading() as db:
            if not inspect(db.connection()).has_table("alembic_version"):
                return None
            found: str | None = db.scalar(text("SELECT version_num FROM alembic_version"))
            return found

    def migrate(self, revision: str = REVISION) -> None:
        """Brings the tables up to date. Safe when several processes start at once."""
        if self.revision() == revision:  # which spares every command Alembic's import, and the write lock
            return
        from alembic import command
        from alembic.config import Config
        from alembic.util import CommandError

        config = Config()
        config.set_main_option("script_location", "grader.store:migrations")
        with self.writing() as db:
            if not self.is_sqlite:
                db.execute(text("SELECT pg_advisory_xact_lock(:key)"), {"key": _MIGRATION_LOCK})
            config.attributes["connection"] = db.connection()
            try:
                command.upgrade(config, revision)
            except CommandError as error:
                raise Refusal(f"The database belongs to a newer Grader: upgrade this one. {error}") from None

    def close(self) -> None:
        self.engine.dispose()


def open_database(settings: Settings) -> Database:
    """The database, reachable and migrated."""
    database = Database(settings)
    atexit.register(database.close)  # on which SQLite folds its log into the one file
    try:
        database.migrate()
    except DBAPIError as error:
        cause = str(error.orig).strip().partition("\n")[0]
        raise Refusal(f"The database at {database.url} cannot be used: {cause}") from None
    return database


def _url(settings: Settings) -> URL:
    if settings.database_url is None:
        return URL.create("sqlite", database=str(settings.data_dir / "grader.sqlite3"))
    try:
        url = make_url(settings.database_url)
    except ArgumentError, ValueError:
        pass
    else:
        if url.get_backend_name() in ("postgres", "postgresql"):
            return url.set(drivername="postgresql+psycopg")
        if url.get_backend_name() == "sqlite" and url.database not in (None, "", ":memory:"):
            return url
    raise Refusal("GRADER_DATABASE_URL must be postgresql://USER:PASSWORD@HOST/NAME or sqlite:///FILE.")


def _postgresql(url: URL) -> Engine:
    return create_engine(
        url,
        pool_pre_ping=True,
        pool_size=10,
        max_overflow=10,
        hide_parameters=True,
        connect_args={"connect_timeout": 5, "client_encoding": "utf8"},
    )


def _sqlite(url: URL) -> Engine:
    path = Path(str(url.database))
    try:
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        if not path.exists():  # opening and closing a live file would drop this process's locks on it
            path.touch(mode=0o600)
    except OSError as error:
        raise Refusal(f"{path} cannot be written: {error.strerror}. Set GRADER_DATA_DIR.") from None
    engine = create_engine(
        url,
        pool_size=10,
        max_overflow=-1,
        hide_parameters=True,
        connect_args={"timeout": 60, "isolation_level": None},
    )

    @event.listens_for(engine, "connect")
    def configure(connection: Any, _: object) -> None:
        for pragma in ("journal_mode=WAL", "synchronous=FULL", "foreign_keys=ON"):
            connection.execute(f"PRAGMA {pragma}")

    @event.listens_for(engine, "begin")
    def begin(connection: Connection) -> None:
        # A reader that turns writer fails at once if another wrote meanwhile, so writers queue up front.
        writes = connection.get_execution_options().get("writes")
        connection.exec_driver_sql("BEGIN IMMEDIATE" if writes else "BEGIN")

    return engine
