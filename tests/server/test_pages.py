import asyncio
from datetime import timedelta
from decimal import Decimal

import httpx2
import pytest
import time_machine
from fastapi.testclient import TestClient
from sqlalchemy import event

from grader.accounts.logins import start_login
from grader.gradebook.marks import Change, MarkKey, Value, change_marks
from grader.intake.upload import Source
from grader.regrade.edits import apply_edits, read_edits
from grader.regrade.outcome import apply_regrade
from grader.store.columns import now
from grader.store.models import MarkKind, Role
from grader.submissions.accept import next_offer
from grader.submissions.history import attempts
from grader.web import guards
from grader.web.access import COOKIE
from grader.web.app import create_app
from grader.web.code import changes, highlighted
from grader.web.site import Services
from grader.web.statement import rendered
from grader.web.turns import MAX_POSTS
from tests.server.classroom import Classroom, do
from tests.server.regrading import misgraded, regraded

on_sqlite = pytest.mark.parametrize("settings", ["sqlite"], indirect=True)


def app_of(room):
    app = create_app(room.database, room.settings)
    app.state.services = Services(room.database, None, None)
    return app


def cookies_of(room, person):
    with room.database.writing() as db:
        return {COOKIE: start_login(db, person.user)}


def words_on(room, person, path=""):
    client = TestClient(app_of(room), cookies=cookies_of(room, person))
    return " ".join(client.get(f"/courses/{room.term.slug}{path}").raise_for_status().text.split())


def test_a_statement_has_formulas_and_tables_but_no_script():
    html = rendered(
        "# Title\n\n$a^2$ <script>alert(1)</script> [x](javascript:alert(1))\n\n"
        "$$\\text{<img/src=x/onerror=alert(1)>}$$\n\n| a |\n|---|\n| $\\frac{1}{2}$ |"
    )
    assert all(tag in html for tag in ("<msup>", '<math display="block">', "<table>", "<mfrac>"))
    assert not any(bad in html for bad in ("Title", "<script", 'href="javascript', 'onerror="'))


def test_arg_min_is_typeset():
    assert "\\" not in rendered(r"$\arg\min_d d$")


def test_a_broken_formula_is_shown_as_written():
    assert "<code>x^</code>" in rendered("$x^$")


def test_code_keeps_pythons_line_numbers():
    lines = highlighted('\n\ntext = """a\n\x0c<b>\n"""\nlast = 1\n')
    assert len(lines) == 6
    assert "&lt;b&gt;" in lines[3]
    assert "last" in lines[5]


def test_a_diff_numbers_both_sides_and_skips_unchanged_files():
    same = {"same.py": Source("same.py", "pass\n")}
    old, new = (same | {"a.py": Source("a.py", text)} for text in ("a\nb\n", "new\na\n"))
    assert changes(old, new) == {
        "a.py": [[("added", None, 1, "new"), ("same", 1, 2, "a"), ("removed", 2, None, "b")]]
    }


@on_sqlite
def test_no_page_asks_more_queries_for_a_larger_class(room, worker):
    app = app_of(room)
    student, ta = room.person(), room.person(Role.TA)
    first = room.upload(student, room.sample("wrong"))
    shared = ["", "/assignments/bayes", f"/submissions/{first}"]
    pages = {
        student: [*shared, "/standing"],
        ta: [*shared, "/gradebook", f"/students/{student.id}", f"/students/{student.id}/bayes"],
    }
    pages[ta] += ["/tests", "/tests/test-1", "/extensions", "/audit?student=student"]
    pages[ta] += ["/insight/bayes", "/exports", "/exports/gradebook.csv"]
    queries = []
    event.listen(room.database.engine, "before_cursor_execute", lambda *_: queries.append(1))

    async def count(person, path):
        cookies = cookies_of(room, person)
        async with httpx2.AsyncClient(transport=httpx2.ASGITransport(app), cookies=cookies) as client:
            queries.clear()
            assert (await client.get(f"http://site/courses/{room.term.slug}{path}")).status_code == 200
        return len(queries)

    def counts():
        worker.work()
        return [asyncio.run(count(person, path)) for person, paths in pages.items() for path in paths]

    small = counts()
    for _ in range(3):
        room.upload(student), room.upload(room.person())
    assert counts() == small
    assert min(small) > 0


@on_sqlite
def test_a_stalled_upload_is_given_up_and_frees_its_place(room, monkeypatch):
    monkeypatch.setattr(guards, "STALL_SECONDS", 0.01)
    student, app = room.person(), app_of(room)

    async def half_a_body():
        yield b'--x\r\nContent-Disposition: form-data; name="files"; filename="bayes.py"\r\n\r\nimport'
        await asyncio.Event().wait()

    async def send():
        cookies, headers = cookies_of(room, student), {"content-type": "multipart/form-data; boundary=x"}
        address = f"http://site/courses/{room.term.slug}/assignments/bayes"
        async with httpx2.AsyncClient(transport=httpx2.ASGITransport(app), cookies=cookies) as client:
            return await asyncio.wait_for(client.post(address, content=half_a_body(), headers=headers), 20)

    for _ in range(MAX_POSTS + 1):
        response = asyncio.run(send())
        assert response.status_code == 408
        assert "Nothing was saved" in response.text
    with room.database.reading() as db:
        assert not attempts(db, student.id, "bayes")


@on_sqlite
@pytest.mark.parametrize(
    ("kind", "value"), [(MarkKind.OVERRIDE, Value(Decimal(0), passed=False)), (MarkKind.EXCUSED, Value())]
)
def test_no_points_are_promised_where_staff_have_settled_the_score(room, kind, value):
    student, teacher = room.person(), room.person(Role.TEACHER)
    assert "earns <b>1.3 points" in words_on(room, student, "/assignments/bayes")
    assert "Earns 1.3" in words_on(room, student)
    with room.database.writing() as db:
        mark = Change(MarkKey(student.id, "bayes", kind), value)
        change_marks(db, room.term, [mark], by=teacher, reason="Decided")
    assert "changes no points" in words_on(room, student, "/assignments/bayes")
    with room.database.reading() as db:
        assert next_offer(db, student, "bayes", now()).points == 0
    assert "Earns 1.3" not in words_on(room, student)


def test_the_page_of_a_waiting_upload_gives_its_place(room):
    room.upload(room.person())
    student = room.person()
    number = room.upload(student)
    with time_machine.travel(now() + timedelta(seconds=1)):
        assert "It is number 2 in the queue." in words_on(room, student, f"/submissions/{number}")


@on_sqlite
def test_a_file_that_does_not_load_is_explained_once(room, worker):
    student = room.person()
    broken, wrong = (room.upload(student, one) for one in (room.solution_with("1 / 0"), room.sample("wrong")))
    worker.work()
    page = words_on(room, student, f"/submissions/{broken}")
    assert "They all fail in the same way." in page
    assert page.count('class="check" open') == 1
    assert "Start with <code>" in words_on(room, student, f"/submissions/{wrong}")


def with_rule(room, line):
    file, heading = room.folder / "course.toml", "[assignments.bayes]"
    file.write_text(file.read_text().replace(heading, f"{heading}\n{line}"))
    edits = read_edits(room.term)
    with room.database.writing() as db:
        apply_edits(db, edits, edits.version)
    return Classroom(room.database, room.settings, room.folder)


@on_sqlite
def test_the_course_promises_points_through_a_cooldown_but_not_past_the_last_attempt(room):
    room = with_rule(room, "max_attempts = 2\ncooldown_minutes = 10")
    student = room.person()
    room.upload(student)
    assert "Earns 1.3" in words_on(room, student)
    room.upload(student, at=now() + timedelta(minutes=11))
    page = words_on(room, student)
    assert "No attempt left" in page and "Earns 1.3" not in page


@on_sqlite
@pytest.mark.parametrize("late_costs", [True, False])
def test_the_upload_box_and_the_notice_agree_on_the_time_for_a_fix(room, worker, late_costs):
    if not late_costs:
        room = with_rule(room, "late = [{ points = 1.3 }]")
    student, _ = misgraded(room, "wrong", 1)
    with time_machine.travel(now() + timedelta(days=20)):
        do(room, apply_regrade, regraded(room, worker), lower=True)
        course, assignment = words_on(room, student), words_on(room, student, "/assignments/bayes")
    until = assignment.partition("Upload a fix by ")[2].partition("</b>")[0]
    assert f"A passing fix earns <b>1.3 points</b>. Upload it by {until} <span" in assignment
    for page in (course, assignment):
        assert ("After that, a pass is late, but still earns 1.3 points" in page) is not late_costs


@on_sqlite
def test_an_empty_course_leads_its_teacher_to_the_roster(room):
    teacher, ta = room.person(Role.TEACHER), room.person(Role.TA)
    for path in ("", "/gradebook"):
        assert "Import a roster" in words_on(room, teacher, path)
        assert "Import a roster" not in words_on(room, ta, path)
