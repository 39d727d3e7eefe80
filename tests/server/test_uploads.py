import io
import time
import zipfile
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta
from decimal import Decimal

import httpx2
import pytest
from markupsafe import escape

from grader.intake.limits import MAX_UPLOAD_BYTES, MB
from grader.intake.upload import File
from grader.refusal import Refusal
from grader.store.columns import now
from grader.store.models import Role
from tests.server.classroom import uploads_of
from tests.server.stack import on_sqlite_stack


def test_the_same_form_posted_twice_is_one_submission_unless_its_files_differ(stack):
    student = stack.visitor()
    with ThreadPoolExecutor() as threads:
        both = list(threads.map(lambda _: student.upload(stack.sample("wrong"), form_id="same"), range(2)))
    assert both[0].headers["location"] == both[1].headers["location"]
    student.upload(stack.sample("right"), form_id="same")
    assert [one.number for one in uploads_of(stack, student.person)] == [2, 1]


@on_sqlite_stack
@pytest.mark.parametrize(
    ("files", "fields", "message"),
    [
        ([], {}, "Choose a file"),
        ([File("notes.txt", b"hello")], {}, "bayes.py"),
        ([File("bayes.py", b"x = 1")], {"hours": "a lot"}, "Write the hours as a number"),
    ],
)
def test_a_refused_upload_says_why_and_spends_no_attempt(stack, files, fields, message):
    student = stack.visitor()
    response = student.upload(files, **fields)
    assert response.status_code == 400
    assert message in response.text.partition('role="alert"')[2].partition("</p>")[0]
    assert uploads_of(stack, student.person) == []


def test_an_upload_after_the_cut_off_is_refused(room):
    with pytest.raises(Refusal, match="Uploads closed"):
        room.upload(room.person(), at=now() + timedelta(days=200))


@on_sqlite_stack
def test_an_uploads_time_is_that_of_its_last_byte(stack):
    student, path = stack.visitor(), f"{stack.course}/assignments/bayes"
    files = {"files": ("bayes.py", stack.sample("right")[0].data)}
    form = httpx2.Request("POST", stack.url, data=student.fields(path) | {"hours": "2,5"}, files=files)
    body, marks = form.read(), []

    def slowly():
        yield body[:-100]
        time.sleep(0.2)
        marks.append(now())
        yield body[-100:]

    student.post(path, content=slowly(), headers={"content-type": form.headers["content-type"]})
    (upload,) = uploads_of(stack, student.person)
    assert upload.uploaded_at >= marks[0]
    assert upload.hours == Decimal("2.5")


@on_sqlite_stack
def test_a_body_of_unstated_length_is_cut_off_at_the_limit(stack):
    student = stack.visitor()

    def too_much():
        yield b'--x\r\nContent-Disposition: form-data; name="files"; filename="bayes.py"\r\n\r\n'
        yield from [bytes(MB)] * (MAX_UPLOAD_BYTES // MB + 10)

    headers = {"content-type": "multipart/form-data; boundary=x"}
    response = student.post(f"{stack.course}/assignments/bayes", content=too_much(), headers=headers)
    assert response.status_code == 413
    assert f"larger than {MAX_UPLOAD_BYTES // MB} MB" in response.text


def test_nul_bytes_and_html_in_output_are_stored_and_shown_as_text(stack):
    student = stack.visitor(name="<b>Bobby</b>")
    code = (
        "def find_strategy_2normal(*args):\n"
        "    print('\\0<script>alert(1)</script>\\x1b[2J')\n"
        "    raise ValueError('\\0<img src=x>\\ud800')\n"
    )
    address = student.graded(stack.solution_with(code))
    for reader in (student, stack.visitor(Role.TA)):
        page = reader.get(address).text
        assert f"\\x00{escape('<script>alert(1)</script>')}\\x1b" in page
        assert not any(raw in page for raw in ("\0", "\x1b", "<script>alert", "<img src=x", "<b>Bobby"))


@on_sqlite_stack
def test_files_come_back_unchanged_and_only_as_downloads(stack):
    student, attachment = stack.visitor(), File("výsledky.html", b"<script>alert(1)</script>\0\xff")
    response = student.get(student.graded([*stack.sample("right"), attachment]) + "/files/1")
    assert response.content == attachment.data
    assert response.headers["content-type"] == "application/octet-stream"
    assert response.headers["content-disposition"] == "attachment; filename*=UTF-8''v%C3%BDsledky.html"


@on_sqlite_stack
def test_the_template_is_a_zip_without_the_solution(stack):
    response = stack.visitor().get(f"{stack.course}/assignments/bayes/template.zip")
    module = zipfile.ZipFile(io.BytesIO(response.content)).read("bayes/bayes.py")
    assert b"NotImplementedError" in module
    assert module != stack.sample("right")[0].data
