"""Reads a notebook's code cells, and turns IPython's dialect into Python line for line."""

import json
import re
from dataclasses import dataclass

from grader.intake.formats import Unreadable, reject_impostor
from grader.intake.limits import Allowance
from grader.intake.upload import File

_ALL_BUT_JSON_MARKS = bytes(set(range(256)) - set(b",[{"))
_CELL_MAGIC = re.compile(r"(?:[ \t]*+(?:#.*+)?\n)*+[ \t]*+%%(\w++)(.*)")
_RUNS_PYTHON = frozenset({"time", "timeit", "capture", "prun"})
_MAGIC = re.compile(
    r"(?P<indent>[ \t]*+)(?P<target>[\w.,() \t]++=[ \t]*+)?"
    r"(?P<magic>%%?[a-zA-Z]\w*+|!(?!=)|\?|(?:pip3?|conda) (?=install )|[\w.]++\?\??[ \t]*+$)"
    r"(?P<rest>(?:\\\n|.)*+)",
    re.MULTILINE,
)
_TOKEN = re.compile(
    r'''"""(?:[^"\\]|\\.|"(?!""))*+(?:""")?|"(?:[^"\\\n]|\\.)*+"?|'''
    r"""'''(?:[^'\\]|\\.|'(?!''))*+(?:''')?|'(?:[^'\\\n]|\\.)*+'?|"""
    r"#[^\n]*+|\\\n|[()\[\]{}\n]",
    re.DOTALL,
)


@dataclass(frozen=True)
class Cell:
    number: int  # from the top, counting every kind of cell
    text: str


@dataclass(frozen=True)
class Written:
    """The body of a `%%writefile` cell."""

    name: str
    appends: bool
    first_line: int
    text: str


def code_cells(file: File, values: Allowance, cells: Allowance) -> list[Cell]:
    reject_impostor(file)
    values.spend(len(file.data.translate(None, _ALL_BUT_JSON_MARKS)))
    try:
        notebook = json.loads(file.data, strict=False, parse_int=str)  # no number is needed, and int is slow
    except json.JSONDecodeError as error:
        fault = f"is damaged, cut off or not a notebook (bad JSON at line {error.lineno})"
    except UnicodeDecodeError:
        fault = "is damaged or not saved as UTF-8"
    except RecursionError:
        fault = "is nested too deeply to be a notebook"
    else:
        match notebook:
            case {"cells": list(found)}:
                cells.spend(len(found))
                return [Cell(n, text) for n, cell in enumerate(found, 1) if (text := _code(cell)).strip()]
        fault = "is not a notebook of format 4"
    raise Unreadable(f"{file.name} {fault}. Save it again from Jupyter.")


def written_by(cell: Cell) -> Written | None:
    match = _CELL_MAGIC.match(cell.text)
    if not match or match[1] not in ("writefile", "file") or not (words := match[2].split()):
        return None
    appends = not {"-a", "--append"}.isdisjoint(words)
    name = next((word for word in words if not word.startswith("-")), "").strip("'\"")
    return Written(name, appends, match[0].count("\n") + 2, cell.text[match.end() + 1 :])


def as_python(cell: Cell) -> tuple[str, list[str]]:
    """Python with the same line numbers, and the magics that were left out."""
    text = cell.text
    skipped: list[str] = []
    while match := _CELL_MAGIC.match(text):
        if match[1] not in _RUNS_PYTHON or len(skipped) > len(_RUNS_PYTHON):
            return "", [] if written_by(cell) else [f"%%{match[1]}"]
        skipped.append(f"%%{match[1]}")
        text = "\n" * match[0].count("\n") + text[match.end() :]
    first = next((line for line in text.split("\n") if line.lstrip()[:1] not in ("", "#")), "")
    text = dedent(text, first[: len(first) - len(first.lstrip(" \t"))])

    parts, position = [], 0
    while position < len(text):
        if match := _MAGIC.match(text, position):
            end = match.end()
            parts.append(_replacement(match) + "\n" * match[0].count("\n"))
            skipped.append(
                match["magic"] if match["magic"][0] == "%" else match[0].strip().split("\n")[0][:20]
            )
        else:
            end = _end_of_statement(text, position)
            parts.append(text[position:end])
        position = end
    return "".join(parts), skipped


def dedent(text: str, indent: str) -> str:
    return "\n".join(line.removeprefix(indent) for line in text.split("\n")) if indent else text


def _code(cell: object) -> str:
    match cell:
        case {"cell_type": "code", "source": str(source) | list(source)}:
            text = source if isinstance(source, str) else "".join(s for s in source if isinstance(s, str))
            return text.replace("\r\n", "\n").replace("\r", "\n")
    return ""


def _replacement(match: re.Match[str]) -> str:
    indent, target, rest = match["indent"], match["target"] or "", match["rest"].replace("\\\n", " ").strip()
    if match["magic"] == "%time" and rest:
        return indent + target + rest
    if (
        match["magic"] == "%run"
        and not indent
        and (script := re.fullmatch(r"(?:-i )?(?:\./)?(\w+)\.py", rest))
    ):
        return f"from {script[1]} import *"
    return indent + (f"{target}None" if target else "pass")


def _end_of_statement(text: str, start: int) -> int:
    """Past the first line end that is outside strings and brackets."""
    depth = 0
    for token in _TOKEN.finditer(text, start):
        if token[0] in ("(", "[", "{"):
            depth += 1
        elif token[0] in (")", "]", "}"):
            depth -= 1
        elif token[0] == "\n" and depth <= 0:
            return token.end()
    return len(text)
