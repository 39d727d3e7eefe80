"""grader doctor: try everything that grading depends on."""

from collections.abc import Callable

import typer

from grader.refusal import Refusal
from grader.text import printable

commands = typer.Typer()


@commands.command()
def doctor() -> None:
    """Try the sandbox's walls, the database and the broker."""
    from sandbox.doctor import try_walls

    findings = [(wall.name, wall.ok, wall.detail) for wall in try_walls()]
    findings += [_tried("database", _database), _tried("broker", _broker)]
    width = max(len(name) for name, _, _ in findings)
    for name, ok, detail in findings:
        print(f"{'ok' if ok else 'FAILED':<7}{name:<{width}}  {printable(detail)}".rstrip())
    raise typer.Exit(0 if all(ok for _, ok, _ in findings) else 1)


def _tried(name: str, attempt: Callable[[], str]) -> tuple[str, bool, str]:
    try:
        return name, True, attempt()
    except Refusal as refusal:
        return name, False, str(refusal)


def _database() -> str:
    from grader.settings import read_settings
    from grader.store.database import open_database
    from grader.terms import all_terms

    database = open_database(read_settings())
    with database.reading() as db:
        terms = ", ".join(term.slug for term in all_terms(db))
    return f"{database.url}, with {terms or 'no course yet'}"


def _broker() -> str:
    from redis import RedisError

    from grader.jobs.broker import WORKER_ALIVE, connect
    from grader.settings import read_settings

    if not (url := read_settings().broker_url):
        return "none is set, so the built-in pool grades"
    try:
        alive = connect(url).exists(WORKER_ALIVE)
    except (RedisError, ValueError) as error:
        raise Refusal(f"Redis cannot be reached: {error}") from None
    return "Redis answers, and " + ("a worker is running" if alive else "no worker is running yet")
