import csv
import io
import zipfile
from decimal import Decimal

import openpyxl
import pytest

from grader.tables.writing import Table, as_csv, as_xlsx

FORMULAS = ["=1+1", "+1", "-1", "@SUM(A1)", "\t=1", " =1", "a;=1"]
OTHERS = ["007", "{=1}", "https://example.edu", "<r><t>x</t></r>", "<r></row></r>", 'Říha, "Š"\nml.']


@pytest.mark.parametrize("separator", [",", ";"])
def test_no_csv_cell_starts_a_formula_whichever_separator_the_reader_expects(separator):
    text = as_csv(Table(["Id", "=Name"], [["1", one] for one in FORMULAS])).decode("utf-8-sig")
    cells = [cell for row in csv.reader(io.StringIO(text), delimiter=separator) for cell in row]
    assert not [cell for cell in cells if cell.strip().startswith(tuple("=+-@"))]


def test_other_csv_text_is_unchanged():
    text = as_csv(Table(["Name"], [[one] for one in OTHERS])).decode("utf-8-sig")
    assert [row[0] for row in csv.reader(io.StringIO(text))][1:] == OTHERS


def test_a_workbook_keeps_text_as_text_and_numbers_to_the_digit():
    data = as_xlsx(Table(["Name", "Points"], [[one, Decimal("9.3")] for one in FORMULAS + OTHERS]))
    cells = openpyxl.load_workbook(io.BytesIO(data)).active["A"][1:]
    assert [(cell.value, cell.data_type) for cell in cells] == [(one, "s") for one in FORMULAS + OTHERS]
    assert b"<v>9.3</v>" in zipfile.ZipFile(io.BytesIO(data)).read("xl/worksheets/sheet1.xml")
