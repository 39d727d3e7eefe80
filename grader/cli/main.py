"""Gathers the commands. Exit status: 0 fine, 1 a negative result, 2 a refusal."""

import os
import sys

import typer

from grader.cli import (
    authoring,
    backup,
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

app = typer.Typer(
    help="Grade numerical Python assignments.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)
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


def main() -> None:
    # Work is spread over processes; a pool of BLAS threads in each would only fight for the cores.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    try:
        app(prog_name="grader")
    except (Refusal, SandboxError) as refusal:
        print(printable(str(refusal)).replace("\n", " "), file=sys.stderr)
        sys.exit(2)
