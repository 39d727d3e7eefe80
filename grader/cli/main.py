"""Gathers the commands. Exit status: 0 fine, 1 a negative result, 2 a refusal."""

import atexit
import gc
import io
import os
import sys
from typing import Any

import typer
from typer.core import TyperGroup

from grader.cli import (
    authoring,
    backup,
    client,
    closing,
    doctor,
    export,
    grading,
    people,
    points,
    regrade,
    service,
    sign_on,
    similarity,
)
from grader.refusal import Refusal
from grader.text import printable
from sandbox.errors import SandboxError

_CLIENT = ("login", "submit", "status", "logout")
_ANY_SYSTEM = (*_CLIENT, "new", "template", "points")
_SECTIONS = {
    "Try it": ("demo", "check"),
    "Hand in work": _CLIENT,
    "Write assignments, with no server": ("new", "verify", "template", "points", "batch"),
    "Start a term": ("open", "enrol", "roster", "invite", "password"),
    "During a term": ("apply", "regrade", "similarity", "export"),
    "After a term": ("freeze", "thaw", "next-term", "erase"),
    "Run the server": ("doctor", "serve", "worker", "health", "backup", "restore", "migrate", "unbind"),
}


class _InSections(TyperGroup):
    def format_commands(self, ctx: Any, formatter: Any) -> None:  # Typer keeps both types private
        for heading, names in _SECTIONS.items():
            with formatter.section(heading):
                formatter.write_dl([(f"{n:10}", self.commands[n].get_short_help_str(120)) for n in names])


app = typer.Typer(
    cls=_InSections,
    help="Grade numerical Python assignments. `grader COMMAND --help` says more of each command.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,  # importing Rich would take longer than all the rest of --help
)
app.add_typer(client.commands)
app.add_typer(grading.commands)
app.add_typer(authoring.commands)
app.add_typer(points.commands)
app.add_typer(closing.commands)
app.add_typer(doctor.commands)
app.add_typer(regrade.commands)
app.add_typer(export.commands)
app.add_typer(people.commands)
app.add_typer(service.commands)
app.add_typer(backup.commands)
app.add_typer(sign_on.commands)
app.add_typer(similarity.commands)


@app.callback()
def _before_any_command(context: typer.Context) -> None:
    command = context.invoked_subcommand
    if not (sys.platform.startswith("linux") or command in _ANY_SYSTEM or "--help" in sys.argv):
        raise Refusal(
            f"`grader {command}` needs Linux, as the sandbox and the server do. "
            f"These work here: {', '.join(_ANY_SYSTEM)}."
        )
    if command in (*_CLIENT, "similarity"):  # imports and syntax trees leave little garbage to look for
        gc.set_threshold(100_000)
    atexit.register(gc.freeze)  # the last collection would add up to a sixth to a short command


def main() -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):  # a pipe on Windows has no tick or cross
        sys.stdout.reconfigure(errors="backslashreplace")
    # Work is spread over processes; a pool of BLAS threads in each would only fight for the cores.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    try:
        app(prog_name="grader")
    except (Refusal, SandboxError) as refusal:
        print(printable(str(refusal)).replace("\n", " "), file=sys.stderr)
        sys.exit(2)
