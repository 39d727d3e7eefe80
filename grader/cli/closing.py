"""grader freeze, thaw, next-term and erase: the commands for after a term."""

from datetime import datetime
from pathlib import Path
from typing import Annotated

import typer

from grader.cli.arguments import OpenCourse, Reason, Yes
from grader.cli.asking import confirm
from grader.cli.running import running_term

commands = typer.Typer()


@commands.command()
def freeze(course: OpenCourse) -> None:
    """Make a term read-only. No upload, mark, regrade or edited file changes it any more."""
    from grader.closing import freezing

    _, database, term = running_term(course)
    files = freezing.read_files(term)
    with database.writing() as db:
        freezing.freeze(db, term, files)
    print(
        f"{term.slug} is frozen, and stays readable. For a correction: grader thaw {term.slug} --reason WHY"
    )


@commands.command()
def thaw(course: OpenCourse, reason: Reason) -> None:
    """Let a frozen term change again, for a correction."""
    from grader.closing import freezing

    _, database, term = running_term(course)
    with database.writing() as db:
        freezing.thaw(db, term, reason)
    print(f"{term.slug} can change again. Afterwards: grader freeze {term.slug}")


@commands.command()
def next_term(
    course: Annotated[str, typer.Argument(help="An open course.")],
    name: Annotated[str, typer.Argument(help="The new term's name, such as 2031-fall.")],
    start: Annotated[
        datetime | None,
        typer.Option(formats=["%Y-%m-%d"], help="About when it begins.", show_default="52 weeks later"),
    ] = None,
    into: Annotated[
        Path | None,
        typer.Option(help="A new folder for a copy of the course, instead of editing it in place."),
    ] = None,
    yes: Yes = False,
) -> None:
    """Freeze the present term and open the next. It has later dates, a new secret seed and the same staff."""
    from grader.closing.next_term import first_day, plan_next_term, start_next_term
    from grader.terms import course_folder

    settings, database, old = running_term(course)
    plan = plan_next_term(old, name, start.date() if start else None)
    if not (into or old.root):  # an upgrade would overwrite a bundled course's files
        into = settings.data_dir / "courses" / f"{old.course}-{plan.rules.term}"
    first = first_day(plan.rules)
    print(
        f"Every date moves by {plan.weeks} weeks"
        + (f"; the first is {first:%A, %d %b %Y}." if first else ".")
    )
    confirm(yes, f"Freeze {old.slug} and start {plan.rules.term}?", "Nothing was changed.")
    term = start_next_term(database, plan, into)
    print(f"{old.slug} is frozen. {term.slug} is open, with the same staff and no students.")
    print(
        f"Check {course_folder(term) / 'course.toml'} for holidays; after an edit: grader apply {term.course}"
    )


@commands.command()
def erase(course: OpenCourse, username: str, reason: Reason, yes: Yes = False) -> None:
    """Erase a former student's work, marks and history from a term, for good."""
    from grader.closing.erasure import erase_student

    _, database, term = running_term(course)
    confirm(yes, f"Erase {username} from {term.slug}? This cannot be undone.", "Nothing was erased.")
    with database.writing() as db:
        whole = erase_student(db, term, username, reason)
    print(
        "Erased, with the account." if whole else f"Erased from {term.slug}. Another term needs the account."
    )
