"""grader open, enrol, roster, invite and password: from an empty database to a class that can sign in."""

import os
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from grader.cli.arguments import OpenCourse, Yes
from grader.cli.asking import confirm
from grader.cli.output import private_file
from grader.cli.running import running_term
from grader.refusal import Refusal
from grader.text import printable

commands = typer.Typer()


class RoleName(StrEnum):
    """The roles again, so that --help need not import the database."""

    STUDENT = "student"
    TA = "ta"
    TEACHER = "teacher"
    DROPPED = "dropped"


@commands.command("open")
def open_course(
    course: Annotated[str, typer.Argument(help="A bundled course's name, or a path.")],
    teacher: Annotated[str | None, typer.Option(metavar="USERNAME", help="Its first teacher.")] = None,
) -> None:
    """Open the term that a course's course.toml names."""
    from grader.accounts.changes import change_people
    from grader.accounts.details import Details
    from grader.course.catalog import find_course
    from grader.settings import read_settings
    from grader.store.database import open_database
    from grader.store.models import Role
    from grader.terms import open_term

    found = find_course(course)
    with open_database(read_settings()).writing() as db:
        term = open_term(db, found)
        steps = change_people(db, term, [Details(teacher, role=Role.TEACHER)], by=None) if teacher else []
    if steps:
        print(f"Opened {term.slug}.")
        _print_people(term.slug, [step.username for step in steps])
    else:
        print(f"Opened {term.slug}. Add its teacher with: grader enrol {term.course} USERNAME --role teacher")


@commands.command()
def enrol(
    course: OpenCourse,
    usernames: Annotated[list[str], typer.Argument(metavar="USERNAME...")],
    role: Annotated[RoleName | None, typer.Option(show_default="student, or unchanged")] = None,
    name: Annotated[str | None, typer.Option(help="The full name of one person.")] = None,
    email: Annotated[str | None, typer.Option(help="The address of one person.")] = None,
    group: Annotated[str | None, typer.Option(help="The lab group.")] = None,
) -> None:
    """Add, change, drop or re-admit people. Prints a one-time link for each who has no password."""
    from grader.accounts.changes import change_people
    from grader.accounts.details import Details
    from grader.settings import read_settings
    from grader.store.database import open_database
    from grader.store.models import Role
    from grader.terms import find_term

    if (name or email) and len(usernames) > 1:
        raise Refusal("--name and --email are for one person; give one username, or leave them out.")
    people = [Details(one, name, email, None, group, Role(role) if role else None) for one in usernames]
    with open_database(read_settings()).writing() as db:
        term = find_term(db, course)
        steps = change_people(db, term, people, by=None)
    _print_people(term.slug, [step.username for step in steps])


@commands.command()
def roster(
    course: OpenCourse,
    file: Annotated[Path, typer.Argument(help="CSV or XLSX, with a column `username`.")],
    drop_missing: Annotated[bool, typer.Option("--drop-missing", help="Drop students not in it.")] = False,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Only show the preview.")] = False,
    yes: Yes = False,
) -> None:
    """Import a roster, after a preview. Importing again updates."""
    from grader.accounts.roster import import_roster, plan_roster, read_roster
    from grader.scoring.wording import counted
    from grader.tables.reading import BadRows
    from grader.tables.sheets import MAX_BYTES

    settings, database, term = running_term(course)
    try:
        with file.open("rb") as opened:
            found = read_roster(opened.read(MAX_BYTES + 1), term.rules.timezone)
    except OSError as error:
        raise Refusal(f"{file} cannot be read: {error.strerror}.") from None
    except BadRows as bad:
        if len(bad.problems) > 1:
            print(printable("\n".join(bad.problems)))
        raise
    with database.reading() as db:
        plan = plan_roster(db, term, found.people, by=None)
    fate = "will be dropped" if drop_missing else "kept; --drop-missing drops them"
    lines = [f"{step.kind}\t{step.username}\t{step.summary}" for step in reversed(plan.changes)]
    lines += [f"missing\t{one.user.username}\t{one.user.name}" for one in plan.missing]
    lines += [f"Warning: {warning}" for warning in plan.warnings]
    lines += [f"Columns read: {', '.join(found.headings)}.", f"{term.slug}: {plan.summary}."]
    lines += [f"{counted(len(plan.missing), 'student')} not in the file: {fate}."] if plan.missing else []
    print(printable("\n".join(lines)))
    drop = {one.id for one in plan.missing if drop_missing}
    if not dry_run and (plan.changes or drop):
        confirm(yes, "Import this?", "Nothing was imported.")
        with database.writing() as db:
            import_roster(db, term, found.people, drop=drop, seen=plan.digest, by=None, source=file.name)
        hint = f" Newcomers get their password links with: grader invite {term.slug}"
        print("Imported." + (hint if settings.passwords else ""))


@commands.command()
def invite(
    course: OpenCourse,
    file: Annotated[Path | None, typer.Option(help="Write the links to this new .csv or .xlsx.")] = None,
) -> None:
    """Send password links to all who have no password. They go by mail, or into a file."""
    from grader.accounts.invitations import links_table, mail_invitations, without_password
    from grader.scoring.wording import counted
    from grader.settings import read_settings
    from grader.store.database import open_database
    from grader.tables.writing import WRITERS
    from grader.terms import find_term

    settings = read_settings()
    settings.require_passwords()
    if not (file or settings.smtp_url):
        raise Refusal("GRADER_SMTP_URL is not set, so no mail can be sent. Use --file links.csv.")
    if file and file.suffix.lower() not in WRITERS:
        raise Refusal(f"Name the file with {' or '.join(WRITERS)}.")
    if file and os.path.lexists(file):
        raise Refusal(f"{file} exists; choose another name.")
    with open_database(settings).writing() as db:
        term = find_term(db, course)
        people = without_password(db, term.id)
        if file:
            with private_file(file) as stream:
                stream.write(WRITERS[file.suffix.lower()](links_table(db, settings, people, by=None)))
            done = f"Wrote {counted(len(people), 'link')} to {settings.address}; each is for one person."
        else:
            sent = mail_invitations(db, term, [one.user for one in people])
            done = (
                f"`grader serve` will send {counted(sent, 'letter')}; {len(people) - sent} have no address."
            )
    print(done)


@commands.command()
def password(username: str) -> None:
    """Print a one-time link with which somebody sets a new password."""
    from grader.accounts.invitations import replace_link
    from grader.accounts.people import find_user
    from grader.settings import read_settings
    from grader.store.database import open_database

    settings = read_settings()
    settings.require_passwords()
    with open_database(settings).writing() as db:
        if (user := find_user(db, username)) is None:
            raise Refusal(f"Nobody has the username {username!r}; add them with `grader enrol`.")
        link = replace_link(db, settings, user.id, by=None)
    print(f"{user.username}\t{link}")


def _print_people(term_slug: str, usernames: list[str]) -> None:
    from grader.accounts.invitations import links_table
    from grader.accounts.people import enrolment_of
    from grader.settings import read_settings
    from grader.store.database import open_database
    from grader.store.models import Role

    settings = read_settings()
    with open_database(settings).writing() as db:
        people = [one for name in usernames if (one := enrolment_of(db, term_slug, name))]
        newcomers = [one for one in people if not one.user.password_hash and one.role is not Role.DROPPED]
        rows = links_table(db, settings, newcomers, by=None).rows if settings.passwords else []
        links = {row[0]: row[-1] for row in rows}
    for one in people:
        link = links.get(one.user.username)
        print(f"{one.user.username}\t{one.role}" + (f"\tsets a password at {link}" if link else ""))
