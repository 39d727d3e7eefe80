"""The Python in an upload, whatever the assignment."""

import ast
import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from grader.intake import formats, limits, names
from grader.intake.archive import unpack
from grader.intake.cells import as_python, code_cells, written_by
from grader.intake.disk import files_at
from grader.intake.upload import File, Source
from grader.refusal import Refusal
from grader.syntax import parse

_MOST_BROKEN_BLOCKS = 20
_BLOCK_START = re.compile(r"(?!(?:else|elif|except|finally)\b)[\w@]")


@dataclass(frozen=True, eq=False)
class Version:
    """One attempt by one person. A repeater must have the same `person` in every term."""

    person: str
    sources: Sequence[Source]
    current: bool = True  # False for earlier terms and archives, which are not compared with each other
    problems: Sequence[str] = ()  # why a file is not among the sources


def read_version(person: str, files: Sequence[File], *, current: bool = True) -> Version:
    """Never refuses: what cannot be read becomes one of the version's problems."""
    sources: list[Source] = []
    problems: list[str] = []
    try:
        contents, problems = unpack(files)
        code, values, cells = limits.searched_bytes(), limits.notebook_values(), limits.notebook_cells()
        for file in contents:
            try:
                if formats.is_notebook(file):
                    source = _notebook(file, values, cells)
                elif formats.is_module(file) and names.base(file.name) != "__init__.py":
                    formats.reject_unless_python(file)
                    source = Source(file.name, formats.module_text(file.data))
                else:
                    continue
            except formats.Unreadable as problem:
                problems.append(str(problem))
            else:
                code.spend(len(source.text))
                sources.append(source)
    except Refusal as refusal:
        problems.append(str(refusal))
    if not sources and not problems:
        problems.append("There is no Python file or notebook.")
    return Version(person, sources, current, problems)


def version_at(person: str, path: Path, *, current: bool = True) -> Version:
    """Never refuses either."""
    try:
        return read_version(person, files_at(path), current=current)
    except Refusal as refusal:
        return Version(person, [], current, [str(refusal)])


def parse_what_parses(source: Source) -> tuple[ast.Module, str | None]:
    """Blanks each top-level block with a syntax error, so that a typo hides nothing else. Names the first."""
    lines, problem = source.text.split("\n"), None
    for _ in range(_MOST_BROKEN_BLOCKS):
        try:
            return parse("\n".join(lines)), problem
        except SyntaxError as error:
            line = min(error.lineno or 1, len(lines))
            problem = problem or f"{source.label(line)} does not parse: {error.msg}."
            starts = [n for n, text in enumerate(lines) if _BLOCK_START.match(text)]
            # A header with no body is reported at the line that follows it.
            line -= error.msg.startswith("expected an indented block") and line - 1 in starts
            first = max((n for n in starts if n < line), default=0)
            end = min((n for n in starts if n >= line), default=len(lines))
            lines[first:end] = [""] * (end - first)
        except ValueError as error:
            problem = f"{source.name} does not parse: {error}."
            break
    return ast.Module([], []), problem


def _notebook(file: File, values: limits.Allowance, cells: limits.Allowance) -> Source:
    lines: list[str] = []
    places: list[tuple[int, int]] = []
    for cell in code_cells(file, values, cells):
        written = written_by(cell)
        if written and written.name.endswith(".py"):
            text, first = written.text, written.first_line
        else:
            text, first = as_python(cell)[0], 1
        own = text.split("\n")
        lines += own
        places += [(cell.number, first + n) for n in range(len(own))]
    return Source(file.name, "\n".join(lines), places)
