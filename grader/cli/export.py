"""grader export: the gradebook, an assignment's uploads, and its LLM logs."""

import os
from collections.abc import Iterable
from pathlib import Path
from typing import Annotated

import typer

from grader.cli.arguments import OpenCourse
from grader.cli.output import private_file
from grader.cli.running import running_term
from grader.refusal import Refusal

commands = typer.Typer(
    name="export", help="Write the gradebook, uploads or LLM logs to a file.", no_args_is_help=True
)

Assignment = Annotated[str, typer.Argument(help="COURSE/ASSIGNMENT, such as rpz/bayes.")]
Zip = Annotated[Path, typer.Argument(help="The zip to write.")]
Force = Annotated[bool, typer.Option("--force", help="Replace the file if it exists.")]


@commands.command()
def gradebook(
    course: OpenCourse,
    file: Annotated[Path, typer.Argument(help="Ends in .csv or .xlsx.")],
    force: Force = False,
) -> None:
    """Every student's points, total, credit and grade, with university ids."""
    from grader.gradebook.export import gradebook_table
    from grader.gradebook.records import class_rows
    from grader.gradebook.sheet import View, viewed
    from grader.tables.writing import WRITERS

    if (write := WRITERS.get(file.suffix.lower())) is None:
        raise Refusal(f"The format of {file} is unclear; end its name in .csv or .xlsx.")
    _, database, term = running_term(course)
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
    _, database, term = running_term(course)
    _save(file, submissions_zip(database, term, slug, latest=latest), force)


@commands.command()
def llm_logs(assignment: Assignment, file: Zip, force: Force = False) -> None:
    """The LLM logs of all uploads, as a zip of text files."""
    from grader.gradebook.archives import llm_logs_zip

    course, slug = _split(assignment)
    _, database, term = running_term(course)
    _save(file, llm_logs_zip(database, term, slug), force)


def _split(assignment: str) -> tuple[str, str]:
    course, _, slug = assignment.partition("/")
    if not slug:
        raise Refusal(f"{assignment!r} names no assignment; write it as COURSE/ASSIGNMENT.")
    return course, slug


def _save(file: Path, pieces: Iterable[bytes], force: bool) -> None:
    if os.path.lexists(file) and not (force and file.is_file()):
        raise Refusal(f"{file} exists; choose another name, or replace a file with --force.")
    with private_file(file) as stream:
        stream.writelines(pieces)
    print(f"Wrote {file}.")
