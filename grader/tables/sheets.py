"""A file's bytes as lines of cells, in each way that they might be meant."""

import csv
import io
import zipfile
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime, time
from typing import Any, NamedTuple

import charset_normalizer
lazy import openpyxl

from grader.refusal import Refusal

MAX_BYTES = 5 * 2**20
MAX_UNPACKED_BYTES = 50 * 2**20
MAX_COLUMNS = 200  # those further right are not looked at

# Excel's plain CSV is in the local code page and does not name it: one byte is č in Prague and è in Paris.
_CP1250_ZONES = {
    f"Europe/{city}" for city in ("Prague", "Bratislava", "Warsaw", "Budapest", "Ljubljana", "Zagreb")
}
_SAVE_AS = "Save it as an Excel workbook (.xlsx) or as CSV UTF-8."


class Line(NamedTuple):
    number: int  # from 1, as an editor or a spreadsheet shows it
    cells: list[str]
    broken: bool = False  # by its quotation marks


@dataclass(frozen=True)
class Sheet:
    lines: Iterator[Line]  # read on demand; none is empty
    title: str = ""  # in a workbook
    delimiter: str = ""  # in a text


def sheets(data: bytes, timezone: str) -> list[Sheet]:
    """A workbook's visible sheets, or a text split by each of the usual delimiters."""
    if len(data) > MAX_BYTES:
        raise Refusal(f"The file is larger than {MAX_BYTES >> 20} MB. Keep only the table in it.")
    if data.startswith(b"PK\3\4"):
        return _workbook(data)
    if data.startswith(b"\xd0\xcf\x11\xe0"):
        raise Refusal(f"This workbook has a password, or the old .xls format. {_SAVE_AS}")
    encodings = ["utf_8", "utf_16", *(["cp1250"] if timezone in _CP1250_ZONES else [])]
    text = charset_normalizer.from_bytes(data, cp_isolation=encodings, threshold=100).best()
    if text is None:
        raise Refusal(f"This file is not a table in UTF-8, so its accents could be misread. {_SAVE_AS}")
    if "\0" in str(text):
        raise Refusal(f"This file is not a table: it holds binary data (NUL bytes). {_SAVE_AS}")
    return [Sheet(_split(str(text), delimiter), delimiter=delimiter) for delimiter in ";\t,"]


def _split(text: str, delimiter: str) -> Iterator[Line]:
    reader = csv.reader(
        io.StringIO(text, newline=""), delimiter=delimiter, skipinitialspace=True, strict=True
    )
    while True:
        number = reader.line_num + 1
        try:
            cells = next(reader)[:MAX_COLUMNS]
        except StopIteration:
            return
        except csv.Error:
            yield Line(number, [], broken=True)
        else:
            if any(map(str.strip, cells)):
                yield Line(number, cells)


def _workbook(data: bytes) -> list[Sheet]:
    try:
        if sum(part.file_size for part in zipfile.ZipFile(io.BytesIO(data)).infolist()) > MAX_UNPACKED_BYTES:
            raise Refusal(
                f"The workbook unpacks to over {MAX_UNPACKED_BYTES >> 20} MB. Keep only the table in it."
            )
        book = openpyxl.load_workbook(io.BytesIO(data), read_only=True, data_only=True)
    except Refusal:
        raise
    except Exception:  # openpyxl has no error class of its own for a damaged file
        raise Refusal(f"This file is damaged, or is not an .xlsx workbook. {_SAVE_AS}") from None
    return [Sheet(_rows(one), title=one.title) for one in book.worksheets if one.sheet_state == "visible"]


def _rows(worksheet: Any) -> Iterator[Line]:
    worksheet.reset_dimensions()  # some programs understate them, which would drop rows
    try:
        for number, row in enumerate(worksheet.iter_rows(), 1):
            cells = [_as_typed(cell) for cell in row[:MAX_COLUMNS]]
            if any(map(str.strip, cells)):
                yield Line(number, cells)
    except Exception:
        raise Refusal(f"The sheet {worksheet.title!r} is damaged. {_SAVE_AS}") from None


def _as_typed(cell: Any) -> str:
    """What its author meant: 95 % is not 0.95, an id keeps its leading zeros, and 0.1 + 0.2 is 0.3."""
    match value := cell.value:
        case None:
            return ""
        case bool():
            return str(value)
        case int() | float() if "%" in cell.number_format:
            return f"{value * 100:.15g}%"
        case int():
            return str(value).zfill(len(cell.number_format) if set(cell.number_format) == {"0"} else 0)
        case float():
            return f"{value:.15g}"
        case datetime() if value.time() == time.min:
            return value.date().isoformat()
    return str(value)
