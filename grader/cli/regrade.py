"""grader regrade: grade stored submissions again with the current checks."""

import sys
import time
from typing import TYPE_CHECKING, Annotated

import typer

from grader.refusal import Refusal
from grader.text import printable

if TYPE_CHECKING:
    from grader.regrade.outcome import Difference
    from grader.regrade.runs import Progress
    from grader.scoring.score import Score
    from grader.settings import Settings
    from grader.store.database import Database

commands = typer.Typer()


@commands.command()
def regrade(
    what: Annotated[
        str, typer.Argument(metavar="COURSE[/ASSIGNMENT]", help="An open course, or part of one.")
    ],
    student: Annotated[list[str] | None, typer.Option(metavar="USERNAME", help="May be repeated.")] = None,
    yes: Annotated[bool, typer.Option("--yes", help="Apply it without asking.")] = False,
) -> None:
    """Grade stored uploads again. Scores only rise; whoever would now fail is listed."""
    from grader.jobs.readiness import require_sandbox
    from grader.regrade.outcome import apply_regrade, preview
    from grader.regrade.runs import Selection, discard_regrade, start_regrade
    from grader.scoring.wording import counted
    from grader.settings import read_settings
    from grader.store.database import open_database
    from grader.terms import find_term

    settings = read_settings()
    database = open_database(settings)
    course, _, slug = what.partition("/")
    with database.reading() as db:
        term = find_term(db, course)
    require_sandbox(database, settings)
    started = start_regrade(database, term, Selection((slug,) if slug else (), tuple(student or ())))
    try:
        progress = _grade(database, settings, started.id)
        with database.reading() as db:
            result = preview(db, term, started.id)
        print(f"Regraded {counted(progress.done, 'upload')} in {term.slug}.")
        _list("Scores that rise", result.raised)
        _list("Would now fail or lose points, but keep their scores", result.would_fall)
        if result.raised and not yes:
            if not sys.stdin.isatty():
                raise Refusal("Nothing was changed. Add --yes to apply a regrade from a script.")
            typer.confirm("Apply this?", abort=True)
    except BaseException:
        with database.writing() as db:
            discard_regrade(db, started.id)
        raise
    with database.writing() as db:
        applied = apply_regrade(db, term, started.id)
    print(f"{counted(len(applied.raised), 'score')} raised, none lowered. Old runs and marks are kept.")
    if progress.failed:
        print(f"{counted(progress.failed, 'upload')} could not be graded, for the reasons logged above.")
        raise typer.Exit(1)


def _grade(database: "Database", settings: "Settings", regrade_id: int) -> "Progress":
    """Brings its own workers, so it needs no server. Any others find the same queue, and join in."""
    from rich import progress as bars
    from rich.console import Console

    from grader.jobs.dispatch import dispatching
    from grader.regrade.runs import progress

    columns = "Regrading", bars.BarColumn(), bars.MofNCompleteColumn(), bars.TimeRemainingColumn()
    with (
        dispatching(database, settings.model_copy(update={"broker_url": None})),
        bars.Progress(*columns, console=Console(stderr=True)) as bar,
    ):
        task = bar.add_task("", total=None)
        while True:
            with database.reading() as db:
                so_far = progress(db, regrade_id)
            bar.update(task, total=so_far.total, completed=so_far.done + so_far.failed)
            if so_far.finished:
                return so_far
            time.sleep(0.2)


def _list(heading: str, differences: "list[Difference]") -> None:
    if differences:
        print(f"\n{heading} ({len(differences)}):")
        for one in differences:
            who = printable(f"{one.student.username} ({one.student.name})")
            print(f"  {who:<40} {one.cell[1]:<16} {_worth(one.before)} -> {_worth(one.after)}")
        print()


def _worth(score: "Score") -> str:
    from grader.scoring.points import format_points

    return f"{format_points(score.total)} ({score.status.label.lower()})"
