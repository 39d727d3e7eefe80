"""Whether this machine can grade."""

from pathlib import Path

from grader.refusal import Refusal
from grader.settings import Settings
from grader.store.database import Database
from sandbox.errors import SandboxError
from sandbox.host import Sandbox


def secret_paths(database: Database, settings: Settings) -> list[Path]:
    sqlite_file = [Path(str(database.url.database))] if database.is_sqlite else []
    return [settings.data_dir, *sqlite_file, *settings.secret_files()]


def require_sandbox(database: Database, settings: Settings) -> None:
    """Refuses, saying why, unless a child can be walled in here and kept from the data."""
    try:
        with Sandbox([]) as sandbox:
            sandbox.protect(secret_paths(database, settings))
            with sandbox.child({}, memory_mb=64):
                pass
    except SandboxError as error:
        raise Refusal(str(error)) from None
