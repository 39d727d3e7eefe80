"""grader regrade and grader apply: the commands that change scores, each after showing whose."""

import signal
import sys
import time
from collections.abc import Sequence
from typing import TYPE_CHECKING, Annotated

import typer

from grader.cli.arguments import Reason, Yes
from grader.cli.asking import confirm
from grader.cli.output import aligned
from grader.cli.running import running_term
from grader.refusal import Refusal
from grader.text import printable

if TYPE_CHECKING:
    from grader.regrade.differences import Difference
    from grader.regrade.runs import Progress
    from grader.settings import Settings
    from grader.store.database import Database
    from grader.store.models import Term, User

commands = typer.Typer()


def _number(words: str) -> typer.models.OptionInfo:
    option: typer.models.OptionInfo = typer.Option(metavar="N", min=1, max=2**31 - 1, help=words)
    return option


@commands.command()
def regrade(
    what: Annotated[
        str, typer.Argument(metavar="COURSE[/ASSIGNMENT]", help="An open course, or part of one.")
    ],
    student: Annotated[
        list[str] | None, typer.Option(metavar="USERNAME", help="Only this student's; may be repeated.")
    ] = None,
    group: Annotated[
        list[str] | None, typer.Option(metavar="NAME", help="Only this lab group's; may be repeated.")
    ] = None,
    verdict: Annotated[
        list[str] | None, typer.Option(help="Only uploads with it, such as passed, not_passed or time_limit.")
    ] = None,
    older: Annotated[bool, typer.Option("--older", help="Only uploads graded by older checks.")] = False,
    lower: Annotated[bool, typer.Option("--lower", help="Also lower scores, with time to fix them.")] = False,
    reason: Reason = "",
    yes: Yes = False,
    resume: Annotated[
        int | None, _number("Go on with a regrade that was interrupted or not applied.")
    ] = None,
    undo: Annotated[int | None, _number("Take back one that was applied.")] = None,
    discard: Annotated[int | None, _number("Drop one that was not applied.")] = None,
    listing: Annotated[bool, typer.Option("--list", help="List the regrades so far.")] = False,
) -> None:
    """Grade stored uploads again. By default scores only rise, and whoever would now fail is listed."""
    from grader.regrade import runs
    from grader.regrade.selection import Selection

    course, _, slug = what.partition("/")
    usernames, groups, verdicts = (tuple(names or ()) for names in (student, group, verdict))
    selection = Selection((slug,) if slug else (), usernames, groups, verdicts, older)
    selects = bool(student or group or verdict or older)
    if sum(map(bool, (selects, resume, undo, discard, listing))) > 1:
        raise Refusal(
            "Give just one of --resume, --undo, --discard and --list, and select no uploads with it."
        )
    settings, database, term = running_term(course)
    if number := resume or undo or discard:
        with database.reading() as db:
            runs.find_regrade(db, term, number)
    if listing:
        _list_regrades(database, term)
    elif discard:
        with database.writing() as db:
            runs.discard_regrade(db, discard)
        print(f"Regrade {discard} is discarded. No score has changed.")
    elif undo:
        _undo(database, term, undo, reason, yes)
    else:
        if resume:
            runs.resume_regrade(database, term, resume)
        number = resume or runs.start_regrade(database, term, selection).id
        so_far = _grade(database, settings, term, number)
        _decide(database, term, number, so_far, lower=lower, reason=reason, yes=yes)


@commands.command()
def apply(course: Annotated[str, typer.Argument(help="An open course.")], yes: Yes = False) -> None:
    """Apply a course's edited files, after a preview. It shows the changed rules and scores."""
    from grader.regrade.edits import apply_edits, preview_edits, read_edits
    from grader.scoring.wording import counted

    _, database, term = running_term(course)
    edits = read_edits(term)
    with database.reading() as db:
        effects = preview_edits(db, edits)
    _table("Rules that change", [(key, f"{old} -> {new}") for key, old, new in edits.rules])
    _differences("Scores that change", effects.scores)
    standings = [(_who(student), f"{old} -> {new}") for student, old, new in effects.standings]
    _table("Totals, credit and letters that change", standings)
    older = [
        (slug, counted(count, "upload"), f"grader regrade {term.slug}/{slug} --older")
        for slug, count in effects.older.items()
    ]
    _table("Assignments with results from older checks, which stand until you regrade", older)
    if edits.rules:
        confirm(yes, "Apply these rules?", "Nothing was changed.")
    with database.writing() as db:
        changed = apply_edits(db, edits, edits.version)
    if edits.rules:
        print(f"{term.slug} has the new rules; {counted(len(changed), 'score')} changed.")
    else:
        print(f"The rules of {term.slug} are those in its files, and every assignment's checks load.")


def _grade(database: Database, settings: Settings, term: Term, number: int) -> Progress:
    """Waits for the runs. Whatever ends the wait early pauses the regrade."""
    from rich import progress as bars
    from rich.console import Console

    from grader.jobs.dispatch import borrowing
    from grader.regrade.runs import pause_regrade, progress

    signal.signal(signal.SIGTERM, signal.default_int_handler)
    columns = f"Regrade {number}", bars.BarColumn(), bars.MofNCompleteColumn(), bars.TimeRemainingColumn()
    troubles: set[str | None] = {None}
    try:
        with borrowing(database, settings), bars.Progress(*columns, console=Console(stderr=True)) as bar:
            task = bar.add_task("", total=None)
            while True:
                with database.reading() as db:
                    so_far = progress(db, number)
                bar.update(task, total=so_far.total, completed=so_far.done + so_far.failed)
                if so_far.trouble not in troubles:
                    troubles.add(so_far.trouble)
                    print(printable(str(so_far.trouble)), file=sys.stderr)
                if so_far.finished:
                    return so_far
                if so_far.paused:
                    raise typer.Exit(1)
                time.sleep(0.1 + so_far.total / 20_000)
    except BaseException:
        with database.writing() as db:
            pause_regrade(db, number)
        print(f"Paused, and no score has changed. {_to_resume(term, number)}", file=sys.stderr)
        raise


def _decide(
    database: Database,
    term: Term,
    number: int,
    so_far: Progress,
    *,
    lower: bool,
    reason: str,
    yes: bool,
) -> None:
    from grader.regrade.outcome import apply_regrade, summary
    from grader.regrade.preview import preview
    from grader.scoring.wording import counted

    with database.reading() as db:
        both = preview(db, term, number)
    plan = both.lowering if lower else both.raising
    print(f"Regrade {number} graded {counted(so_far.done, 'upload')} in {term.slug}.\n")
    _differences("Scores that rise", plan.raised)
    days = counted(term.rules.regrade_grace_days, "day")
    _differences(
        f"Scores that fall; these students are told, and get {days} to fix it at their original points"
        if lower
        else "Would now fail or lose points, but keep their scores unless you add --lower",
        both.lowering.lowered,
    )
    if plan.raised or both.lowering.lowered:
        confirm(yes, "Apply this?", f"Nothing was changed. {_to_resume(term, number)}")
    with database.writing() as db:
        plan = apply_regrade(db, term, number, lower=lower, reason=reason)
    print(f"{summary(plan)}. To take it back: grader regrade {term.slug} --undo {number}")
    if so_far.failed:
        print(f"{counted(so_far.failed, 'upload')} could not be graded; the old results stand there.")
        raise typer.Exit(1)


def _undo(database: Database, term: Term, number: int, reason: str, yes: bool) -> None:
    from grader.regrade.outcome import summary, undo_regrade
    from grader.regrade.preview import preview_undo
    from grader.regrade.runs import find_regrade

    with database.reading() as db:
        plan = preview_undo(db, term, find_regrade(db, term, number))
    _differences("Scores that rise again", plan.raised)
    _differences("Scores that fall again; these students are told", plan.lowered)
    if plan.raised or plan.lowered:
        confirm(yes, f"Undo regrade {number}?", "Nothing was changed.")
    with database.writing() as db:
        plan = undo_regrade(db, term, number, reason=reason)
    print(f"Regrade {number} is undone: {summary(plan)}.")


def _list_regrades(database: Database, term: Term) -> None:
    from grader.regrade.runs import list_regrades
    from grader.scoring.wording import format_time

    with database.reading() as db:
        rows = [
            (str(one.id), one.state.label, format_time(one.started_at, term.rules.zone), one.selection)
            for one, _ in list_regrades(db, term)
        ]
    _table("Regrades", rows)
    if not rows:
        print(f"{term.slug} has had no regrade.")


def _to_resume(term: Term, number: int) -> str:
    return f"To go on: grader regrade {term.slug} --resume {number}"


def _who(student: User) -> str:
    return f"{student.username} ({student.name})"


def _differences(heading: str, differences: list[Difference]) -> None:
    _table(heading, [(_who(one.student), one.cell[1], f"{one.old} -> {one.new}") for one in differences])


def _table(heading: str, rows: Sequence[Sequence[str]]) -> None:
    if rows:
        print(printable("\n".join([f"{heading} ({len(rows)}):", *aligned(rows), ""])))
