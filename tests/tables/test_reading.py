import csv
import io
import zipfile
from datetime import date

import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from grader.refusal import Refusal
from grader.tables.reading import MAX_ROWS, BadRows, Column, read_columns
from grader.tables.sheets import MAX_BYTES, MAX_UNPACKED_BYTES

COLUMNS = [
    Column("who", ["username", "jméno"]),
    Column("mark", ["points"]),
    Column("id", ["id"], required=False),
]
CZECH = "Jméno;Points\r\nŠťastná Žofie;9,5\r\nŘíha Ľuboš;12\r\n"


def read(data, timezone="Europe/Prague"):
    return read_columns(data, COLUMNS, timezone).parsed(lambda row: tuple(row.cells.values()))


def workbook(*sheets, formats=None, hidden=()):
    book = openpyxl.Workbook()
    for number, rows in enumerate(sheets):
        sheet = book.create_sheet(f"List{number}")
        sheet.sheet_state = "hidden" if number in hidden else "visible"
        for row in rows:
            sheet.append(row)
        for address, number_format in (formats or {}).items():
            sheet[address].number_format = number_format
    book.save(file := io.BytesIO())
    return file.getvalue()


def zipped(name, data):
    with zipfile.ZipFile(file := io.BytesIO(), "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        archive.writestr(name, data)
    return file.getvalue()


FORMS = {
    "cp1250": CZECH.encode("cp1250"),
    "bom": CZECH.encode("utf-8-sig"),
    "utf-16 with tabs": CZECH.replace(";", "\t").encode("utf-16"),
    "old mac lines": CZECH.replace("\n", "").encode(),
    "title": f'sep=;\n"Test 1" results, points\n;\n{CZECH};\n\n'.encode(),
    "case and spaces": CZECH.replace("Jméno;Points", " JMENO ; points:").replace(" Ž", "\xa0Ž").encode(),
    "header repeated": CZECH.replace("Říha", "Jméno;Points\nŘíha").encode(),
    "commas": 'username,points\nŠťastná Žofie, "9,5",\nŘíha Ľuboš,12,\n'.encode(),
    "xlsx": workbook(
        [["username", "points"], ["old", 1]],
        [
            ["Test 1"],
            [],
            [None, "Points", "USERNAME"],
            [None, "9,5", "Šťastná Žofie"],
            [],
            [None, 12.0, "Říha Ľuboš"],
        ],
        hidden=[0],
    ),
}


@pytest.mark.parametrize("form", FORMS)
def test_a_table_as_people_save_it_reads_like_a_clean_one(form):
    assert read(FORMS[form]) == [("Šťastná Žofie", "9,5"), ("Říha Ľuboš", "12")]


@pytest.mark.parametrize(
    ("name", "code_page"),
    [("Françoise Hélène Muñoz", "cp1252"), ("Šťastná Žofie", "cp1250"), ("Ольга", "cp1251")],
)
@pytest.mark.parametrize("plain_rows", [0, 5000])
def test_outside_central_europe_a_windows_code_page_is_not_guessed(name, code_page, plain_rows):
    text = "username;points\r\n" + "ann;1\r\n" * plain_rows
    assert read(f"{text}bob;2".encode(code_page), "Europe/Paris")[-1] == ("bob", "2")
    assert read(f"{text}{name};2".encode(), "Europe/Paris")[-1] == (name, "2")
    with pytest.raises(Refusal, match=r"not a table in UTF-8.*Save it as"):
        read(f"{text}{name};2".encode(code_page), "Europe/Paris")


def test_a_workbooks_numbers_read_as_their_author_meant_them():
    rows = [["username", "points", "id"], ["a", 0.1 + 0.2, 42], ["b", 0.95, 510137], ["c", date(2030, 5, 9)]]
    assert read(workbook(rows, formats={"C2": "000000", "B3": "0%"})) == [
        ("a", "0.3", "000042"),
        ("b", "95%", "510137"),
        ("c", "2030-05-09", ""),
    ]


def test_every_bad_row_is_named_by_its_line_in_the_file():
    def parse(row):
        if row.cells["mark"] == "x":
            raise Refusal("no mark")

    data = b'Title\nusername,points,note\na,1,"two\nlines"\n\nb,x,\nc,9,5,\nd,2,"open\ne,3,\n'
    with pytest.raises(BadRows) as refusal:
        read_columns(data, COLUMNS, "UTC").parsed(parse)
    assert [problem[:19] for problem in refusal.value.problems] == [
        "Line 6: no mark.",
        "Line 7: It has more",
        "Line 8: A quotation",
    ]


REFUSED = {
    "is empty": b"",
    "No column is named 'points'. Line 2 has 'username, total'": b"Title\nusername;total\na;1",
    "two columns are named 'points'": b"username,points,Points\na,1,2",
    "no rows below": b"username,points\n",
    "more cells than the header": b"username,points\na,9,5\n",
    "old .xls": b"\xd0\xcf\x11\xe0" + bytes(100),
    "not a table": b"\x89PNG\r\n\x1a\n" + bytes(100),
    "NUL bytes": b"username,points\na\0,1\n",
    "damaged": FORMS["xlsx"][:-200],
    "not an .xlsx": zipped("content.xml", "<x/>"),
    "both have these columns": workbook(*[[["username", "points"], ["a", 1]]] * 2),
    "larger than 5 MB": bytes(MAX_BYTES + 1),
    "unpacks to over": zipped("sheet.xml", bytes(MAX_UNPACKED_BYTES + 1)),
    "more than 20,000 rows": b"username,points\n" + b"a,1\n" * (MAX_ROWS + 1),
}


@pytest.mark.parametrize("cause", REFUSED)
def test_what_cannot_be_read_is_refused_with_its_cause(cause):
    with pytest.raises(Refusal, match=cause):
        read(REFUSED[cause])


words = st.from_regex(r"[A-ZČŘŠŽĽ][a-záčďéěíňóřšťúůýžäô]{1,9}", fullmatch=True)
names = st.builds(
    str.join, st.sampled_from([" ", ", ", "; ", ' "', "-"]), st.lists(words, min_size=1, max_size=3)
)


@given(
    rows=st.lists(st.tuples(names, st.sampled_from(["9,5", "9.5", "", "=1+1"])), min_size=1, max_size=6),
    delimiter=st.sampled_from(",;\t"),
    encoding=st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "cp1250"]),
    quoting=st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
    above=st.lists(st.lists(names, max_size=2), max_size=2),
)
def test_whatever_is_written_is_read_back(rows, delimiter, encoding, quoting, above):
    csv.writer(file := io.StringIO(), delimiter=delimiter, quoting=quoting).writerows(
        [*above, ["username", "points"], *rows]
    )
    assert read(file.getvalue().encode(encoding)) == rows


@given(st.sampled_from(list(FORMS)), st.integers(0, 6000), st.binary(min_size=1, max_size=8))
def test_a_damaged_file_is_read_or_refused_in_one_line(form, place, noise):
    data = FORMS[form]
    place %= len(data)
    try:
        assert read(data[:place] + noise + data[place + len(noise) :])
    except Refusal as refusal:
        assert "\n" not in str(refusal)
