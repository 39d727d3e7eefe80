"""Parses users' Python, whose warnings are not the server's news."""

import ast
import warnings

warnings.filterwarnings("ignore", module="<parsed>")


def parse(text: str) -> ast.Module:
    return ast.parse(text, "<parsed>")  # noqa: TID251
