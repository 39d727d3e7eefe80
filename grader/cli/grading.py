"""Grading with no server."""

import contextlib
import sys
from pathlib import Path
from typing import Annotated

import typer

from grader.cli.arguments import AssignmentName, Jobs, Json, Seed
from grader.text import printable

commands = typer.Typer()


@commands.command()
def check(
    assignment: AssignmentName,
    files: Annotated[list[Path], typer.Argument(help="Modules, notebooks, archives or a folder.")],
    as_json: Json = False,
    seed: Seed = 0,
) -> None:
    """Grade one upload, and show what its student would see."""
    from grader.course.catalog import find_assignment
    from grader.intake.disk import files_at
    from grader.judge.judge import Judge
    from grader.judge.suite import load_suite

    found = find_assignment(assignment)
    with Judge() as judge, contextlib.redirect_stdout(sys.stderr):  # a teacher's prints would spoil the JSON
        judge.start(found)
        suite = load_suite(found)
        upload = suite.read([file for path in files for file in files_at(path)])
        judge.prepare(suite, seed)
        report = judge.grade(suite, upload, seed).for_student()

    import msgspec

    from grader.cli.terminal import print_report

    if as_json:
        typer.echo(msgspec.json.encode(report))
    else:
        print_report(report)
    raise typer.Exit(0 if report.passed else 1)


@commands.command()
def batch(
    assignment: AssignmentName,
    folder: Annotated[Path, typer.Argument(help="A folder or a zip, with an entry for each student.")],
    jobs: Jobs = None,
    as_json: Json = False,
    seed: Seed = 0,
) -> None:
    """Grade a folder of uploads. The exit status is 0 if all of them pass."""
    import msgspec

    from grader.batch import grade_folder
    from grader.cli.terminal import summary
    from grader.course.catalog import find_assignment

    all_passed = True
    for student, report, refusal in grade_folder(find_assignment(assignment), folder, seed=seed, jobs=jobs):
        all_passed &= report.passed
        name = printable(student).replace("\n", " ")
        if as_json:
            line = {"student": name, **msgspec.structs.asdict(report)} | (
                {"refused": refusal} if refusal else {}
            )
            typer.echo(msgspec.json.encode(line))
        else:
            typer.echo(f"{name:<24} {f'refused: {refusal}' if refusal else summary(report)}")
    raise typer.Exit(0 if all_passed else 1)
