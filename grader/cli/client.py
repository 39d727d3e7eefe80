"""grader login, submit, status and logout: a student's commands, which work on any system."""

import contextlib
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from grader.cli.arguments import Json
from grader.cli.output import aligned
from grader.refusal import Refusal

if TYPE_CHECKING:
    from grader.client.answers import Assignment, Course, Standing

commands = typer.Typer()


@commands.command()
def login(url: Annotated[str, typer.Argument(help="The address of your course's site.")]) -> None:
    """Connect to a site, with a token that you paste or pipe in."""
    from grader.client import saved
    from grader.client.answers import Person
    from grader.client.connection import Connection, origin_of

    origin = origin_of(url)
    if sys.stdin.isatty():
        typer.echo(f"Make a token at {origin}/account/tokens", err=True)
        token = typer.prompt("Paste it here (it stays unseen)", hide_input=True, err=True)
    else:
        token = sys.stdin.readline()
    connection = Connection(origin, token.strip())
    me = connection.get("/me", Person)
    saved.save(connection)
    typer.echo(f"Logged in to {origin} as {me.name} ({me.username}). The token is in {saved.login_file()}")


@commands.command()
def submit(
    files: Annotated[list[Path], typer.Argument(help="Modules, notebooks, archives or a folder.")],
    assignment: Annotated[
        str | None,
        typer.Option("--assignment", "-a", help="ASSIGNMENT or COURSE/ASSIGNMENT, if no file's name tells."),
    ] = None,
    hours: Annotated[str, typer.Option(help="Hours spent, if the assignment asks.")] = "",
    llm_log: Annotated[
        typer.FileText | None,
        typer.Option(encoding="utf-8-sig", errors="replace", help="Your LLM conversation, if it asks."),
    ] = None,
    as_json: Json = False,
) -> None:
    """Hand in files and show the result. The exit status is 0 if they pass."""
    import msgspec

    from grader.cli.terminal import print_report
    from grader.client import saved, upload
    from grader.client.connection import Unreachable
    from grader.client.target import all_targets, choose_target

    connection, request_id = saved.load()
    contents = upload.read_files(files)
    target = choose_target(all_targets(connection), files, assignment)
    fields = {"request_id": request_id, "hours": hours, "llm_log": llm_log.read() if llm_log else ""}
    try:
        result = upload.hand_in(connection, target, contents, fields)
    except Unreachable as error:
        raise Refusal(f"{error} The upload is not confirmed: send it again, and it counts once.") from None
    address = connection.url + upload.result_path(target, result)
    typer.echo(f"Handed in as upload {result.number} of {target}: {address}", err=True)
    try:
        for news in upload.news_of(connection, target, result):
            if news.place:
                typer.echo(f"{news.place} You need not wait: Ctrl-C keeps the upload.", err=True)
            result = news
    except Unreachable as error:
        raise Refusal(f"{error} Your upload is stored, and its result will be at {address}") from None
    saved.save(connection)
    if result.report is None:
        raise Refusal("Not graded, by a fault of the grader. The upload keeps its time; staff can retry it.")
    if as_json:
        typer.echo(msgspec.json.encode(result.report))
    else:
        print_report(result.report)
    if result.score:
        typer.echo(f"Your score is {result.score.total} of {target.assignment.maximum}.", err=True)
    raise typer.Exit(0 if result.report.passed else 1)


@commands.command()
def status() -> None:
    """Show your scores and deadlines."""
    from grader.client import saved
    from grader.client.answers import Course, Standing
    from grader.client.target import assignments_in, course_path

    connection, _ = saved.load()
    blocks = []
    for course in connection.all_of("/courses", Course):
        lines = [typer.style(f"{course.title} ({course.slug})", bold=True)]
        lines += aligned([_cells(course, one) for one in assignments_in(connection, course)])
        blocks.append("\n".join(lines + _totals(connection.get(f"{course_path(course)}/standing", Standing))))
    typer.echo("\n\n".join(blocks) or f"You are in no course at {connection.url}.")


@commands.command()
def logout() -> None:
    """Revoke this computer's token, and forget it."""
    from grader.client import saved
    from grader.client.connection import TokenRefused

    connection, _ = saved.load()
    saved.login_file().unlink()
    try:
        with contextlib.suppress(TokenRefused):
            connection.send("DELETE", "/token", object)
    except Refusal as error:
        raise Refusal(
            f"{error} The token is forgotten; revoke it at {connection.url}/account/tokens"
        ) from None
    typer.echo(f"Logged out of {connection.url}")


def _cells(course: Course, one: Assignment) -> tuple[str, ...]:
    from zoneinfo import ZoneInfo

    state = one.score.status.replace("_", " ") if one.score else "nothing yet"
    due = f"due {one.due.astimezone(ZoneInfo(course.timezone)):%a %Y-%m-%d %H:%M %Z}" if one.due else ""
    return (
        one.slug,
        f"{one.score.total if one.score else 0} of {one.maximum}",
        state + (", grading" if one.grading else ""),
        due,
        one.offer.reason,
    )


def _totals(standing: Standing) -> list[str]:
    lines = [f"Total: {standing.total} of {standing.maximum}"]
    if credit := standing.credit:
        met = "all conditions are met" if credit.eligible else "conditions are still open"
        lines.append(f"Credit: {'granted' if credit.granted else met}")
    return lines + ([f"Grade: {standing.letter}"] if standing.letter else [])
