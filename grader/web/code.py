"""Shows a student's code, and how it changed."""

import difflib
from collections.abc import Mapping
from functools import lru_cache
from typing import NamedTuple

from markupsafe import Markup, escape
from pygments import highlight
from pygments.formatters import HtmlFormatter
from pygments.lexers import PythonLexer

from grader.intake.upload import Source
from grader.text import printable

MAX_LINES = 3000  # of one file on a page; the download has the rest
MAX_COLUMNS = 1000
MAX_COLOURED = 60_000  # characters: colouring takes a millisecond for each thousand

_lexer = PythonLexer(stripnl=False)
_formatter: HtmlFormatter[str] = HtmlFormatter(nowrap=True)


class DiffLine(NamedTuple):
    kind: str  # same, removed or added
    old: int | None
    new: int | None
    text: str


def highlighted(code: str) -> list[Markup]:
    """One piece of HTML for each line, numbered as Python numbers them."""
    lines = _lines(code)
    if len(text := "\n".join(lines) + "\n") > MAX_COLOURED:
        return [escape(line) for line in lines]
    return [Markup(line) for line in _coloured(text).split("\n")[: len(lines)]]


def changes(old: Mapping[str, Source], new: Mapping[str, Source]) -> dict[str, list[list[DiffLine]]]:
    """The hunks of each file that differs."""
    hunks = {name: _hunks(old.get(name), new.get(name)) for name in {**new, **old}}
    return {name: found for name, found in hunks.items() if found}


@lru_cache(maxsize=32)
def _coloured(text: str) -> str:
    return highlight(text, _lexer, _formatter)


def _hunks(old: Source | None, new: Source | None) -> list[list[DiffLine]]:
    before, after = (_lines(source.text) if source else [] for source in (old, new))
    hunks = []
    for group in difflib.SequenceMatcher(None, before, after).get_grouped_opcodes():
        lines = []
        for change, start, end, new_start, new_end in group:
            if change == "equal":
                lines += [
                    DiffLine("same", i + 1, i - start + new_start + 1, before[i]) for i in range(start, end)
                ]
            else:
                lines += [DiffLine("removed", i + 1, None, before[i]) for i in range(start, end)]
                lines += [DiffLine("added", None, i + 1, after[i]) for i in range(new_start, new_end)]
        hunks.append(lines)
    return hunks


def _lines(code: str) -> list[str]:
    lines = code.removesuffix("\n").split("\n", MAX_LINES)
    if len(lines) > MAX_LINES:
        lines[-1] = "# The rest is too long to show. Download the file to read it."
    return [printable(line, MAX_COLUMNS) for line in lines]
