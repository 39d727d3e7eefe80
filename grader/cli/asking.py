"""Asks before a command changes something."""

import sys

import typer

from grader.refusal import Refusal


def confirm(yes: bool, question: str, otherwise: str) -> None:
    if yes:
        return
    if not sys.stdin.isatty():
        raise Refusal(f"Add --yes to apply this from a script. {otherwise}")
    if not typer.confirm(question):
        print(otherwise)
        raise typer.Exit(1)
