"""Parses Python in any thread."""

import ast
import threading
import warnings

_PARSING = threading.Lock()  # early Python 3.11 shares the parser's depth counter between threads
warnings.filterwarnings("ignore", module="<parsed>")  # an invalid escape is not the server's news


def parse(text: str) -> ast.Module:
    with _PARSING:
        return ast.parse(text, "<parsed>")  # noqa: TID251
