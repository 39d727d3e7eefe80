"""grader points: what a passing upload earns at a given time."""

import json
from datetime import UTC, datetime
from typing import Annotated

import typer

from grader.cli.arguments import AssignmentName, Json
from grader.refusal import Refusal
from grader.text import printable

commands = typer.Typer()


@commands.command()
def points(
    assignment: AssignmentName,
    at: Annotated[
        str | None,
        typer.Option(
            metavar="ISO_TIME",
            help="The upload's time; without an offset, in the course's zone.",
            show_default="now",
        ),
    ] = None,
    group: Annotated[str | None, typer.Option(help="A lab group that has dates of its own.")] = None,
    as_json: Json = False,
) -> None:
    """Say what a passing upload earns at a given time, and why."""
    from grader.course.catalog import find_assignment
    from grader.course.course import COURSE_FILE, load_course
    from grader.course.moments import first_instant, parse_moment
    from grader.course.tables import suggestion
    from grader.scoring.offer import offer
    from grader.scoring.points import format_points

    found = find_assignment(assignment)
    course = load_course(found.folder.parent)
    rules = course.rules
    if found.slug not in rules.assignments:
        raise Refusal(
            f"{course.folder / COURSE_FILE} does not list {found.slug}; add [assignments.{found.slug}]"
        )
    groups = sorted({name for policy in rules.assignments.values() for name in policy.groups})
    if group is not None and group not in groups:
        raise Refusal(f"--group: no lab group {group!r} has dates of its own; {suggestion(group, groups)}")
    try:
        instant = datetime.now(UTC) if at is None else first_instant(parse_moment(at.strip()), rules.zone)
    except ValueError as error:
        raise Refusal(f"--at {error}") from None

    result = offer(rules, found.slug, instant, group=group)
    if as_json:
        until = result.until.astimezone(rules.zone).isoformat(timespec="seconds") if result.until else None
        points = format_points(result.points)
        print(
            json.dumps(
                {"accepted": result.accepted, "points": points, "reason": result.reason, "until": until}
            )
        )
    else:
        print(printable(result.reason))
    raise typer.Exit(0 if result.accepted else 1)
