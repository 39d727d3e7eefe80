"""grader backup and restore."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path
from typing import Annotated

import typer

from grader.cli.output import private_file
from grader.refusal import Refusal

commands = typer.Typer()

STREAM = Path("-")


@commands.command()
def backup(file: Annotated[Path, typer.Argument(help="A new file, or - for standard output.")]) -> None:
    """Copy the whole database, uploads included, while the site keeps running."""
    from grader.operation.backup import back_up
    from grader.settings import read_settings
    from grader.store.database import open_database

    if file == STREAM and sys.stdout.isatty():
        raise Refusal("A backup is not for a terminal. Name a file, or redirect the output.")
    if file != STREAM and os.path.lexists(file):
        raise Refusal(f"{file} exists, and a backup never overwrites. Give another name.")
    database = open_database(read_settings())
    with (
        _or_refusing("backed up"),
        nullcontext(sys.stdout.buffer) if file == STREAM else private_file(file) as target,
    ):
        rows = back_up(database, target)
        target.flush()
    print(f"Backed up {rows} rows of {database.url}. Keep your course folder too.", file=sys.stderr)


@commands.command()
def restore(file: Annotated[Path, typer.Argument(help="A backup, or - for standard input.")]) -> None:
    """Fill an empty database, of either kind, from a backup."""
    from grader.operation import backup
    from grader.settings import read_settings
    from grader.store.database import open_database
    from grader.terms import all_terms, course_folder

    with (
        _or_refusing("restored"),
        nullcontext(sys.stdin.buffer) if file == STREAM else file.open("rb") as source,
    ):
        database = open_database(read_settings())
        rows = backup.restore(database, source)
    print(f"Restored {rows} rows to {database.url}.")
    with database.reading() as db:
        for term in all_terms(db):
            if not os.path.isdir(folder := course_folder(term)):  # noqa: PTH112
                print(f"{term.slug} cannot be graded until its files are at {folder}.")


@contextmanager
def _or_refusing(done: str) -> Iterator[None]:
    from sqlalchemy.exc import OperationalError

    try:
        yield
    except (OSError, OperationalError) as error:
        cause = str(getattr(error, "orig", error)).partition("\n")[0]
        raise Refusal(f"Nothing was {done}: {cause}") from None
