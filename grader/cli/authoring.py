"""Commands for those who write assignments."""

from pathlib import Path
from typing import Annotated

import typer

from grader.cli.arguments import AssignmentName, Jobs
from grader.refusal import Refusal
from grader.text import printable

commands = typer.Typer()


@commands.command()
def template(assignment: AssignmentName, folder: Path) -> None:
    """Write the students' template, with the public examples as a test."""
    from grader.course.catalog import find_assignment
    from grader.judge.suite import load_suite
    from grader.judge.template import template_files

    files = {
        folder / name: text for name, text in template_files(load_suite(find_assignment(assignment))).items()
    }
    try:
        for path, text in files.items():
            if path.exists() and path.read_bytes() != text.encode():
                raise Refusal(f"{path} exists and may hold someone's work; move it or choose another folder.")
        folder.mkdir(parents=True, exist_ok=True)
        for path, text in files.items():
            path.write_bytes(text.encode())
            typer.echo(path)
    except OSError as error:
        raise Refusal(f"Cannot write {error.filename}: {error.strerror}.") from None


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
    raise typer.Exit(1 if not sound else 0)
