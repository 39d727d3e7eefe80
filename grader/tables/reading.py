"""Reads named columns from a CSV or XLSX file as people save it. A table gives all of its rows, or none."""

import unicodedata
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import NamedTuple

from grader.refusal import Refusal
from grader.tables.sheets import Line, Sheet, sheets
from grader.text import folded, printable

MAX_ROWS = 20_000
MAX_ROWS_ABOVE_HEADER = 50


_INVISIBLE = dict.fromkeys(map(ord, "\u00ad\u200b\u200e\u200f\u2060\ufeff"))


@dataclass(frozen=True)
class Column:
    key: str
    names: Sequence[str]  # the first that the header has is read; case, accents and punctuation do not matter
    required: bool = True


class Row(NamedTuple):
    line: int
    cells: Mapping[str, str]  # trimmed, by the key of each column that the table has
    flaw: str | None = None


class BadRows(Refusal):
    def __init__(self, problems: Sequence[str]) -> None:
        more = f" There are {len(problems)} bad rows in all." if len(problems) > 1 else ""
        super().__init__(f"{problems[0]}{more} Nothing was imported.")
        self.problems = problems


@dataclass(frozen=True)
class Table:
    names: Mapping[str, str]  # by key: which of a column's names was found
    rows: Sequence[Row]

    def parsed[T](self, parse: Callable[[Row], T]) -> list[T]:
        """Raises BadRows, with the line and cause of every row that is flawed or that `parse` refuses."""
        results, problems = [], []
        for row in self.rows:
            try:
                if row.flaw:
                    raise Refusal(row.flaw)
                results.append(parse(row))
            except Refusal as refusal:
                problems.append(f"Line {row.line}: {str(refusal).removesuffix('.')}.")
        if problems:
            raise BadRows(problems)
        return results


class _Header(NamedTuple):
    sheet: Sheet
    line: Line
    names: dict[str, str]


def read_columns(data: bytes, columns: Sequence[Column], timezone: str) -> Table:
    """The header is the first row that has every required column; that also settles sheet and delimiter."""
    sheet, header, names = _find_header(sheets(data, timezone), columns)
    headings = [_plain(cell) for cell in header.cells]
    for name in names.values():
        if headings.count(_plain(name)) > 1:
            raise Refusal(f"Line {header.number}: two columns are named {name!r}. Rename or remove one.")
    places = {key: headings.index(_plain(name)) for key, name in names.items()}

    lines = list(islice(sheet.lines, MAX_ROWS + 1))
    if len(lines) > MAX_ROWS:
        raise Refusal(f"The table has more than {MAX_ROWS:,} rows. Split it into several files.")
    # Some programs end every row but the header with a delimiter.
    width = max(len(header.cells), min((len(line.cells) for line in lines), default=0))
    rows = []
    for line in lines:
        cells = {key: _tidy(line.cells[at]) if at < len(line.cells) else "" for key, at in places.items()}
        flaw = _flaw(line, headings, width, sheet.delimiter)
        if flaw or (any(cells.values()) and line.cells != header.cells):
            rows.append(Row(line.number, cells, flaw))
    if not rows:
        raise Refusal(f"The table has no rows below its header on line {header.number}.")
    return Table(names, rows)


def _find_header(candidates: Sequence[Sheet], columns: Sequence[Column]) -> _Header:
    required = [column for column in columns if column.required]
    found, near = [], []
    for sheet in candidates:
        for line in islice(sheet.lines, MAX_ROWS_ABOVE_HEADER + 1):
            header = _Header(sheet, line, _names_in(line, columns))
            if all(column.key in header.names for column in required):
                found.append(header)
                break
            near.append(header)
    if len(found) > 1 and found[0].sheet.title:
        titles = " and ".join(repr(printable(one.sheet.title)) for one in found[:2])
        raise Refusal(f"The sheets {titles} both have these columns. Hide or remove all but one.")
    if not (found or near):
        raise Refusal("The file is empty.")
    best = max(found or near, key=lambda one: (len(one.names), len(one.line.cells)))
    for column in required:
        if column.key not in best.names:
            has = printable(", ".join(filter(None, map(_tidy, best.line.cells))), 120)
            raise Refusal(
                f"No column is named {' or '.join(map(repr, column.names))}. Line {best.line.number} has "
                f"{has!r}. Give the table a header with that name."
            )
    return best


def _names_in(line: Line, columns: Sequence[Column]) -> dict[str, str]:
    headings = set(map(_plain, line.cells)) - {""}
    return {one.key: name for one in columns for name in reversed(one.names) if _plain(name) in headings}


def _flaw(line: Line, headings: Sequence[str], width: int, delimiter: str) -> str | None:
    """Between commas, an unquoted 9,5 would otherwise be read as 9."""
    if line.broken:
        return "A quotation mark is left open, or stands inside a quoted cell without being doubled"
    named = (
        max(at for at, heading in enumerate(headings, 1) if heading) if delimiter == "," else len(headings)
    )
    if delimiter and (
        any(map(str.strip, line.cells[named:])) or (delimiter == "," and len(line.cells) > width)
    ):
        return f"It has more cells than the header; put quotes around a value that contains {delimiter!r}"
    return None


def _tidy(cell: str) -> str:
    return " ".join(unicodedata.normalize("NFC", cell).translate(_INVISIBLE).split())


def _plain(heading: str) -> str:
    return "".join(filter(str.isalnum, folded(heading[:200])))
