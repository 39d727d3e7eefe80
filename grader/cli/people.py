"""grader open, enrol and password: from an empty database to a running course."""

from enum import StrEnum
from typing import Annotated

import typer

from grader.refusal import Refusal

commands = typer.Typer()


class RoleName(StrEnum):
    """The roles again, so that --help need not import the database."""

    STUDENT = "student"
    TA = "ta"
    TEACHER = "teacher"


@commands.command("open")
def open_course(course: Annotated[str, typer.Argument(help="A bundled course's name, or a path.")]) -> None:
    """Open the term that a course's course.toml names."""
    from grader.course.catalog import find_course
    from grader.settings import read_settings
    from grader.store.database import open_database
    from grader.terms import open_term

    found = find_course(course)
    with open_database(read_settings()).writing() as db:
        term = open_term(db, found)
    print(f"Opened {term.slug}. Add its teacher with: grader enrol {term.course} USERNAME --role teacher")


@commands.command()
def enrol(
    course: Annotated[str, typer.Argument(help="An open course, or COURSE-TERM for an earlier term.")],
    usernames: Annotated[list[str], typer.Argument(metavar="USERNAME...")],
    role: Annotated[RoleName | None, typer.Option(show_default="student, or unchanged")] = None,
    name: Annotated[str | None, typer.Option(help="The full name of one person.")] = None,
    group: Annotated[str | None, typer.Option(help="The lab group.")] = None,
) -> None:
    """Add people to a course, or change their role or group. New accounts get random passwords."""
    from grader.accounts import people
    from grader.accounts.passwords import hash_password, random_password, set_password
    from grader.scores import rescore
    from grader.settings import read_settings
    from grader.store.database import open_database
    from grader.store.models import Role
    from grader.terms import find_term

    if name and len(usernames) > 1:
        raise Refusal("--name is for one person; give one username, or leave the name out.")
    database = open_database(read_settings())
    with database.writing() as db:
        term = find_term(db, course)
        people.lock_enrolments(db, term.id)
        enrolled = [
            people.enrol(db, term, username, role=Role(role) if role else None, name=name, lab_group=group)
            for username in dict.fromkeys(map(people.plain_username, usernames))
        ]
        rescore(db, term.id, [one.id for one in enrolled])
    for one in enrolled:
        password = "(unchanged)"
        if one.user.password_hash is None:
            password_hash = hash_password(password := random_password())
            with database.writing() as db:
                set_password(db, one.user_id, password_hash)
        print(f"{one.user.username}\t{one.role}\tpassword: {password}")


@commands.command()
def password(username: str) -> None:
    """Give somebody a new random password, and sign them out everywhere."""
    from grader.accounts.passwords import hash_password, random_password, set_password
    from grader.accounts.people import find_user
    from grader.settings import read_settings
    from grader.store.database import open_database

    password_hash = hash_password(new := random_password())
    with open_database(read_settings()).writing() as db:
        if (user := find_user(db, username)) is None:
            raise Refusal(f"Nobody has the username {username!r}; add them with `grader enrol`.")
        set_password(db, user.id, password_hash)
    print(f"{user.username}\tpassword: {new}")
