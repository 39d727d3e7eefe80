"""grader export: the gradebook, an assignment's uploads, and its LLM logs."""

from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from grader.refusal import Refusal

if TYPE_CHECKING:
    from grader.store.database import Database
    from grader.store.models import Term

commands = typer.Typer(
    name="export", help="Write the gradebook, uploads or LLM logs to a file.", no_args_is_help=True
)

Course = Annotated[str, typer.Argument(help="An open course, or COURSE-TERM for an earlier term.")]
Assignment = Annotated[str, typer.Argument(help="COURSE/ASSIGNMENT, such as rpz/bayes.")]
Zip = Annotated[Path, typer.Argument(help="The zip to write.")]
Force = Annotated[bool, typer.Option("--force", help="Replace the file if it exists.")]


@commands.command()
def gradebook(
    course: Course, file: Annotated[Path, typer.Argument(help="Ends in .csv or .xlsx.")], force: Force = False
) -> None:
    """Every student's points, total, credit and grade, with university ids."""
    from grader.gradebook.export import gradebook_table
    from grader.gradebook.records import class_rows
    from grader.gradebook.sheet import View, viewed
    from grader.tables.writing import WRITERS

    if (write := WRITERS.get(file.suffix.lower())) is None:
        raise Refusal(f"The format of {file} is unclear; end its name in .csv or .xlsx.")
    database, term = _open(course)
    with database.reading() as db:
        rows = viewed(term.rules, class_rows(db, term), View())
    _save(file, [write(gradebook_table(term.rules, rows))], force)


@commands.command()
def submissions(
    assignment: Assignment,
    file: Zip,
    latest: Annotated[
        bool, typer.Option("--latest", help="The latest upload, not the one that counts.")
    ] = False,
    force: Force = False,
) -> None:
    """Each student's upload with its attachments, as a zip that `grader batch` reads."""
    from grader.gradebook.archives import submissions_zip

    course, slug = _split(assignment)
    _save(file, submissions_zip(*_open(course), slug, latest=latest), force)


@commands.command()
def llm_logs(assignment: Assignment, file: Zip, force: Force = False) -> None:
    """The LLM logs of all uploads, as a zip of text files."""
    from grader.gradebook.archives import llm_logs_zip

    course, slug = _split(assignment)
    _save(file, llm_logs_zip(*_open(course), slug), force)


def _split(assignment: str) -> tuple[str, str]:
    course, _, slug = assignment.partition("/")
    if not slug:
        raise Refusal(f"{assignment!r} names no assignment; write it as COURSE/ASSIGNMENT.")
    return course, slug


def _open(course: str) -> tuple["Database", "Term"]:
    from grader.settings import read_settings
    from grader.store.database import open_database
    from grader.terms import find_term

    database = open_database(read_settings())
    with database.reading() as db:
        return database, find_term(db, course)


def _save(file: Path, pieces: Iterable[bytes], force: bool) -> None:
    """The file appears whole or not at all, and only its owner can read it."""
    from tempfile import TemporaryDirectory

    try:
        if file.exists() and not (force and file.is_file()):
            raise Refusal(f"{file} exists; choose another name, or replace a file with --force.")
        with TemporaryDirectory(dir=file.parent, prefix=".grader-") as folder:
            draft = Path(folder) / "draft"
            draft.touch(mode=0o600)
            with draft.open("wb") as stream:
                stream.writelines(pieces)
            draft.replace(file)
    except OSError as error:
        raise Refusal(f"{file} cannot be written: {error.strerror}.") from None
    print(f"Wrote {file}.")
