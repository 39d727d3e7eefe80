"""Arguments and options that several commands share."""

from typing import Annotated

import typer

AssignmentName = Annotated[
    str, typer.Argument(help="A name such as rpz/bayes, or the path of an assignment.")
]
Json = Annotated[bool, typer.Option("--json", help="Print JSON.")]
Seed = Annotated[int, typer.Option(help="The seed of the hidden inputs.")]
Jobs = Annotated[int | None, typer.Option(min=1, help="How many processes.", show_default="one per core")]
OpenCourse = Annotated[str, typer.Argument(help="An open course, or COURSE-TERM for an earlier term.")]
Reason = Annotated[str, typer.Option(help="For the audit log.")]
Yes = Annotated[bool, typer.Option("--yes", help="Go ahead without asking.")]
