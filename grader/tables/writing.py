"""Writes tables that a spreadsheet opens without running or reinterpreting anybody's text."""

import csv
import io
import re
from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal

lazy from xlsxwriter import Workbook

from grader.text import printable

Value = str | Decimal | None

# Where the list separator is a semicolon, Excel starts a new cell after one, whatever the quotes say.
_FORMULA_START = re.compile(r"(^|;)(?=[\s\"]*[=+\-@])")


@dataclass(frozen=True)
class Table:
    header: Sequence[str]
    rows: Sequence[Sequence[Value]]  # a number is written with the digits that it has


def as_csv(table: Table) -> bytes:
    """UTF-8 with a BOM, which Excel needs. An apostrophe goes before what could start a formula."""
    text = io.StringIO()
    csv.writer(text).writerows(
        [_FORMULA_START.sub(r"\1'", printable(value)) if isinstance(value, str) else value for value in row]
        for row in (table.header, *table.rows)
    )
    return text.getvalue().encode("utf-8-sig")


def as_xlsx(table: Table) -> bytes:
    """Text goes in text cells, so `=1+1` and `007` stay as they are."""
    file = io.BytesIO()
    with Workbook(file, {"constant_memory": True}) as book:
        sheet = book.add_worksheet()
        sheet.set_row(0, None, book.add_format({"bold": True}))
        sheet.freeze_panes(1, 1)
        sheet.autofilter(0, 0, len(table.rows), len(table.header) - 1)
        for column, values in enumerate(zip(table.header, *table.rows[:100], strict=True)):
            sheet.set_column(column, column, min(40, 3 + max(len(str(value)) for value in values)))
        for line, row in enumerate((table.header, *table.rows)):
            for column, value in enumerate(row):
                if isinstance(value, Decimal):
                    sheet.write_number(line, column, value)
                elif value and value.startswith("<r>"):  # in one piece, XlsxWriter would take it for markup
                    sheet.write_rich_string(line, column, "<", "r", printable(value[2:]))
                elif value:
                    sheet.write_string(line, column, printable(value))
    return file.getvalue()


WRITERS = {".csv": as_csv, ".xlsx": as_xlsx}
