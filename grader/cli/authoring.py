"""Commands for those who write assignments."""

import contextlib
from collections.abc import Iterator
from datetime import datetime
from pathlib import Path
from typing import Annotated

import typer

from grader.cli.arguments import AssignmentName, Jobs
from grader.refusal import Refusal
from grader.text import printable

commands = typer.Typer()


@commands.command()
def new(
    name: Annotated[str, typer.Argument(help="COURSE, or COURSE/ASSIGNMENT.")],
    original: Annotated[
        str | None, typer.Option("--from", help="A course to copy, bundled or by path.")
    ] = None,
) -> None:
    """Start a course or an assignment in the current folder."""
    from grader.course.catalog import find_course
    from grader.course.starter import start_assignment, start_course

    course, _, slug = name.rstrip("/").partition("/")
    if slug and original:
        raise Refusal("--from copies a whole course; name just the new course.")
    today = datetime.now().astimezone().date()
    with _writing():
        if slug:
            written = start_assignment(Path(), course, slug, today)
        else:
            written = start_course(Path(), course, today, copy_of=find_course(original) if original else None)
    for path in written:
        typer.echo(path)


@commands.command()
def template(assignment: AssignmentName, folder: Path) -> None:
    """Write the students' template. It has the public examples as a test."""
    from grader.course.catalog import find_assignment
    from grader.judge.suite import load_suite
    from grader.judge.template import template_files

    files = {
        folder / name: text for name, text in template_files(load_suite(find_assignment(assignment))).items()
    }
    with _writing():
        for path, text in files.items():
            if path.exists() and path.read_bytes() != text.encode():
                raise Refusal(f"{path} exists and may hold someone's work; move it or choose another folder.")
        folder.mkdir(parents=True, exist_ok=True)
        for path, text in files.items():
            path.write_bytes(text.encode())
            typer.echo(path)


@commands.command()
def verify(
    target: Annotated[str, typer.Argument(help="A course or an assignment, by name or path.")],
    seeds: Annotated[int, typer.Option(min=1, help="How many seeds of hidden inputs to try.")] = 3,
    jobs: Jobs = None,
) -> None:
    """Prove that the checks accept the reference and catch the mistakes."""
    from grader.batch import verify_all
    from grader.course.catalog import find_assignments

    sound = True
    for assignment, summary, problems in verify_all(find_assignments(target), seeds=seeds, jobs=jobs):
        sound &= not problems
        mark = typer.style("✗", fg="red") if problems else typer.style("✓", fg="green")
        typer.echo(f"{mark} {assignment.name}: {summary}")
        for problem in problems:
            typer.echo(f"    {printable(problem)}")
    raise typer.Exit(0 if sound else 1)


@contextlib.contextmanager
def _writing() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise Refusal(f"Cannot write {error.filename}: {error.strerror}.") from None
