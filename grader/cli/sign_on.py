"""grader unbind."""

from typing import Annotated

import typer

from grader.refusal import Refusal

commands = typer.Typer()


@commands.command()
def unbind(
    username: Annotated[str | None, typer.Argument()] = None,
    everybody: Annotated[bool, typer.Option("--all", help="Everybody, for a change of provider.")] = False,
) -> None:
    """Untie an account from its single sign-on identity. It is signed out."""
    from grader.scoring.wording import counted
    from grader.settings import read_settings
    from grader.sign_on import binding
    from grader.store.database import open_database

    if everybody == (username is not None):
        raise Refusal("Give either one username or --all.")
    with open_database(read_settings()).writing() as db:
        count = binding.unbind(db, username)
    if not count:
        print("Nothing was bound, so nothing changed.")
        raise typer.Exit(1)
    print(f"Unbound {counted(count, 'account')}. The next sign-on that matches the roster binds anew.")
