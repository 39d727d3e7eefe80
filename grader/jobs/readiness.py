"""Whether this machine can grade."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from grader.judge.judge import Judge
from grader.refusal import Refusal
from grader.settings import Settings
from grader.store.database import Database
from sandbox.errors import SandboxError


@contextmanager
def judging(database: Database, settings: Settings) -> Iterator[Judge]:
    """A judge whose sandbox cannot read the database, or a Refusal that says why there is none."""
    protected = [settings.data_dir, *([Path(str(database.url.database))] if database.is_sqlite else [])]
    try:
        with Judge(protected=protected) as judge:
            yield judge
    except SandboxError as error:
        raise Refusal(str(error)) from None


def require_sandbox(database: Database, settings: Settings) -> None:
    with judging(database, settings):
        pass
