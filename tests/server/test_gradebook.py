"""The gradebook, the staff's course page, insight and exports."""

import csv
import io
import json
import re
import zipfile
from datetime import timedelta
from decimal import Decimal

import openpyxl
import pytest
from sqlalchemy import update

from grader.accounts.people import enrol, enrolment_by_id
from grader.course.catalog import find_course
from grader.finals.registry import export_table, make_export
from grader.gradebook.attention import attention
from grader.gradebook.insight import Tally, insight
from grader.gradebook.marks import Change, MarkKey, Value, change_marks
from grader.intake.upload import File
from grader.jobs.queue import outcome
from grader.judge.report import CheckResult, Report, Verdict
from grader.scores import rescore
from grader.scoring.schedule import schedule
from grader.store.models import Enrolment, MarkKind, Publication, Role, Run, Term
from grader.submissions.accept import HandIn, store
from grader.terms import declare_current, open_term
from grader.web.access import COOKIE
from grader.web.charts import histogram
from tests.server.campus import get
from tests.server.classroom import mark, on_sqlite
from tests.server.stack import grader, on_sqlite_stack


def graded(room, student, slug="bayes", failing=None, *, hour=1, checks="now", files=(), **details):
    """An upload so many hours after the release, which fails these checks and always the optional one."""
    results = [
        CheckResult(
            name=name,
            function="f",
            required=name != "optional",
            verdict=Verdict.WRONG_ANSWER if name in ["optional", *(failing or ())] else Verdict.PASSED,
            message="",
            mistake=(failing or {}).get(name),
        )
        for name in ("mean", "spread", "optional")
    ]
    result = outcome(Report(assignment=slug, passed=not failing, checks=results), checks)
    at = schedule(student.term.rules, slug).release + timedelta(hours=hour)
    with room.database.writing() as db:
        hand_in = HandIn(files or [File("a.py", b"")], at, f"{slug}{hour}", **details)
        submission = store(db, student, slug, hand_in, "now")
        db.execute(update(Run).where(Run.submission_id == submission.id).values(result))
        rescore(db, student.term_id, [student.id])


def names(response):
    return re.findall(r'<th scope="row"><a [^>]*>([^<]*)', response.text)


def exported(response):
    return list(csv.DictReader(io.StringIO(response.content.decode("utf-8-sig"))))


def test_the_gradebook_is_searched_filtered_and_sorted_by_its_address(room):
    ta = room.person(Role.TA)
    riha = room.person(name="Štěpán Říha", lab_group="101", university_id="007123")
    lukasz = room.person(name="Łukasz Zając", lab_group="102")
    room.person(name="Zoe Čermák", lab_group="102")
    graded(room, riha)
    graded(room, lukasz, failing={"mean": None}, checks="older")
    mark(room, ta, lukasz, "test-1", MarkKind.TEST, Value(None))
    mark(room, ta, riha, "test-1", MarkKind.TEST, Value(Decimal(0)))

    def surnames(query):
        return " ".join(name.split()[1] for name in names(get(room, ta, f"/gradebook?{query}")))

    assert surnames("") == surnames("sort=nonsense&show=nonsense&page=9") == "Čermák Říha Zając"
    assert surnames("q=RIHA+stepan") == surnames("q=0071") == "Říha"
    assert surnames("q=lukasz") == surnames("show=older") == surnames("show=at-risk") == "Zając"
    assert surnames("group=102&sort=-name") == "Zając Čermák"
    assert surnames("sort=-total") == "Říha Čermák Zając"
    assert surnames("sort=test.test-1") == surnames("sort=assignment.bayes") == "Zając Říha Čermák"
    assert "Nobody matches" in get(room, ta, "/gradebook?q=%25").text
    assert [row["Name"] for row in exported(get(room, ta, "/exports/gradebook.csv?group=101"))] == [
        riha.user.name
    ]

    page = get(room, ta, "/gradebook").text
    assert page.count('title="Failing, graded by older checks"') == page.count('title="On time"') == 1
    assert page.count("unpublished") == 1
    needs = get(room, ta, "").text
    for words in (
        "1 student with credit at risk",
        "1 student graded by older checks",
        "Test 1: 1 mark to enter",
    ):
        assert words in needs
    with room.database.writing() as db:
        declare_current(db, room.term.id, "bayes", "older")
    assert surnames("show=older") == "Říha"


@on_sqlite
def test_fourteen_is_fourteen_and_a_name_is_text_everywhere(room, tmp_path):
    ta, student = room.person(Role.TA), room.person(name="=1+1 <b>", university_id="007123")
    for slug in room.term.rules.assignments:
        graded(room, student, slug)
    page = get(room, ta, "/gradebook").text
    assert "<b>14</b>" in page
    assert "=1+1 &lt;b&gt;" in page
    assert "= 14 <" in get(room, student, "/standing").text

    as_csv = get(room, ta, "/exports/gradebook.csv")
    (row,) = exported(as_csv)
    assert (row["Name"], row["University id"], row["Total"]) == ("'=1+1 <b>", "007123", "14")
    assert (row["bayes points"], row["bayes status"]) == ("1.3", "on time")
    workbook = io.BytesIO(get(room, ta, "/exports/gradebook.xlsx").content)
    row = dict(zip(*openpyxl.load_workbook(workbook).active.values, strict=True))
    assert (row["Name"], row["University id"], row["Total"]) == ("=1+1 <b>", "007123", 14)

    file = tmp_path / "marks.csv"
    assert grader(room.settings, "export", "gradebook", "rpz", file).returncode == 0
    assert file.read_bytes() == as_csv.content
    assert "--force" in grader(room.settings, "export", "gradebook", "rpz", file).stderr


@on_sqlite
def test_a_weighted_course_shows_its_categories_and_exports_its_llm_logs(room):
    with room.database.writing() as db:
        term = open_term(db, find_course("foundations"))
        people = [enrol(db, term, role.value, role=role).id for role in (Role.STUDENT, Role.TA)]
        db.add(Publication(term_id=term.id, test="quiz-1"))
    with room.database.reading() as db:
        student, ta = (enrolment_by_id(db, term.id, person) for person in people)
    graded(room, student, "vectorize", {"mean": None}, llm_log="Proč?\n- protože")
    graded(room, student, "vectorize", hour=2)
    graded(room, student, "probability", {"mean": None})
    mark(room, ta, student, "least-squares", MarkKind.EXCUSED, Value())
    mark(room, ta, student, "quiz-1", MarkKind.TEST, Value(Decimal(8)))

    (row,) = exported(get(room, ta, "/exports/gradebook.csv"))
    assert (row["assignments %"], row["quizzes %"], row["Total"]) == ("75", "20", "41.5")
    page = get(room, ta, "/gradebook?sort=category.quizzes").text
    assert all(words in page for words in ("<b>41.5</b>", "<td>75<", "weight 50", 'title="Excused"'))
    assert "Credit at risk" not in page

    assert "1 LLM log" in get(room, ta, "/exports").text
    logs = zipfile.ZipFile(io.BytesIO(get(room, ta, "/exports/vectorize/llm-logs.zip").content))
    assert logs.namelist() == ["__students.csv", "student/upload-1.txt"]
    assert logs.read("student/upload-1.txt").decode() == "Proč?\n- protože"
    assert "nothing to export" in get(room, ta, "/exports/probability/llm-logs.zip").text


def test_insight_counts_students_and_leaves_out_staff_and_optional_checks(room):
    ta, quick, trying, silent, fresh = room.person(Role.TA), *(room.person() for _ in range(4))
    assert "No student has uploaded" in get(room, ta, "/insight").text
    graded(room, ta, failing={"spread": "staff only"})
    graded(room, quick, failing={"mean": "wrong axis"}, hours=Decimal(2))
    graded(room, quick, hour=2, hours=Decimal(3))
    graded(room, quick, failing={"mean": None}, hour=3)
    for hour in (58, 59):
        graded(room, trying, failing={"mean": "wrong axis"}, hour=hour, hours=Decimal(8))
    graded(room, trying, failing={"spread": None}, hour=60)
    graded(room, silent, failing={"mean": None})
    graded(room, fresh, failing={"mean": None}, hour=60)

    dates = schedule(room.term.rules, "bayes")
    at = dates.release + timedelta(hours=61)
    with room.database.reading() as db:
        found = insight(db, room.term, "bayes", at)
        assert attention(db, room.term, at).stuck == found.stuck
        assert attention(db, room.term, dates.closes + timedelta(seconds=1)).stuck == []
    assert (found.uploads, len(found.started), found.passed) == (8, 4, [dates.release + timedelta(hours=2)])
    assert found.checks == [Tally("mean", 4, 2), Tally("spread", 1, 1)]
    assert found.mistakes == [Tally("wrong axis", 2, 0)]
    assert (found.hours, found.median_hours) == ([3, 8], Decimal("5.5"))
    assert [(one.enrolment_id, one.uploads) for one in found.stuck] == [(trying.id, 3), (silent.id, 1)]
    assert "Of 4 students, 4 have uploaded and 1 have passed" in get(room, ta, "/insight/bayes").text


@on_sqlite
def test_work_that_waits_for_a_mark_by_hand_is_listed_over_pages(room, monkeypatch):
    rules = json.loads(room.term.rules_json)
    rules["assignments"]["bayes"]["hand_marked"] = {"report": "1"}
    with room.database.writing() as db:
        db.execute(update(Term).values(rules_json=json.dumps(rules)))
    ta, marked, *waiting, _ = room.person(Role.TA), *(room.person(name=name) for name in "ABCD")
    for student in (marked, *waiting):
        graded(room, student)
    with room.database.writing() as db:
        change = Change(MarkKey(marked.id, "bayes", MarkKind.PART, "report"), Value(Decimal(0)))
        change_marks(db, ta.term, [change], by=ta, reason="")
    assert "2 students waiting for a mark by hand" in get(room, ta, "").text
    monkeypatch.setattr("grader.gradebook.sheet.STUDENTS_ON_A_PAGE", 1)
    assert 'href="?show=unmarked&amp;sort=name&amp;page=2"' in get(room, ta, "/gradebook?show=unmarked").text
    assert names(get(room, ta, "/gradebook?show=unmarked&page=2")) == ["C"]


@on_sqlite
def test_no_letter_is_shown_or_given_while_a_part_waits_for_its_mark_by_hand(room):
    rules = json.loads(room.term.rules_json) | {"exam": None, "credit": None, "tests": {}}
    rules["assignments"] = {"bayes": rules["assignments"]["bayes"] | {"hand_marked": {"report": "95"}}}
    with room.database.writing() as db:
        db.execute(update(Term).values(rules_json=json.dumps(rules)))
    teacher, student = room.person(Role.TEACHER), room.person()

    def exported_letter(number):
        with room.database.writing() as db:
            make_export(db, teacher.term, by=teacher)
            return export_table(db, teacher.term, number, only_changes=False).rows[0][-1]

    graded(room, student)
    assert "Grade F" not in get(room, student, "/standing").text
    assert exported_letter(1) is None
    with room.database.writing() as db:
        change = Change(MarkKey(student.id, "bayes", MarkKind.PART, "report"), Value(Decimal(90)))
        change_marks(db, teacher.term, [change], by=teacher, reason="")
    assert "Grade A" in get(room, student, "/standing").text
    assert exported_letter(2) == "A"


@on_sqlite
def test_a_long_column_and_the_credit_list_come_in_pages(room, monkeypatch):
    monkeypatch.setattr("grader.gradebook.sheet.STUDENTS_ON_A_PAGE", 2)
    ta, students = room.person(Role.TA), [room.person(name=name) for name in "ABC"]
    *first, last = (one.id for one in sorted(students, key=lambda one: one.user.username))

    def found(pattern, path):
        return [int(person) for person in re.findall(pattern, get(room, ta, path).text)]

    row, link = r'name="row" value="(\d+)"', r'/students/(\d+)"'
    assert found(row, "/tests/test-1") == first
    assert found(row, "/tests/test-1?page=2") == found(row, f"/tests/test-1?student={last}") == [last]
    assert found(link, "/credit") + found(link, "/credit?page=9") == [one.id for one in students]
    assert "0 ready · 3 not ready" in get(room, ta, "/credit?page=2").text


@on_sqlite
def test_a_dropped_students_mark_does_not_count_as_entered(room):
    ta, dropped, _ = room.person(Role.TA), room.person(), room.person()
    mark(room, ta, dropped, "test-1", MarkKind.TEST, Value(Decimal(5)))
    assert '<progress value="1" max="2"' in get(room, ta, "/tests").text
    with room.database.writing() as db:
        db.get_one(Enrolment, dropped.id).role = Role.DROPPED
    assert '<progress value="1"' not in get(room, ta, "/tests").text


def test_one_wild_figure_does_not_flatten_the_hours():
    bars = histogram([Decimal(hours) for hours in (*[2] * 10, *[7] * 10, 1000)])
    assert [(bar.label[0], bar.size) for bar in bars if bar.size] == [("2", 10), ("7", 10), ("8", 1)]


def test_the_zip_holds_the_upload_that_counts_with_every_attachment_inside_its_folder(room):
    ta, student, waiting = room.person(Role.TA), room.person(), room.person()
    odd = ["../../plot.png", "C:\\work\\Plot.png", "data", "data/x.npz", "ž" * 300 + ".png"]
    graded(room, student, files=[File(name, name.encode()) for name in odd])
    graded(room, student, failing={"mean": None}, hour=2)
    graded(room, ta)
    room.upload(waiting)

    def folders(query):
        archive = zipfile.ZipFile(io.BytesIO(get(room, ta, f"/exports/bayes/submissions.zip{query}").content))
        paths = [name.split("/", 1) for name in archive.namelist()[1:]]
        assert {folder for folder, _ in paths} == {student.user.username, waiting.user.username}
        return [name for folder, name in paths if folder == student.user.username]

    assert folders("") == ["plot.png", "(1) Plot.png", "(2) data", "data/x.npz", "ž" * 98 + ".png"]
    assert folders("?latest=true") == ["a.py"]


@on_sqlite
def test_batch_reads_the_export_as_it_is_and_unpacked(room, tmp_path):
    right, wrong = room.person(), room.person()
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        archive.writestr("lab/bayes.py", room.sample("right")[0].data)
    room.upload(right, [File("work.zip", packed.getvalue()), File("plot.png", b"\x89PNG")])
    room.upload(wrong, room.sample("wrong"))
    file = tmp_path / "bayes.zip"
    assert grader(room.settings, "export", "submissions", "rpz/bayes", file).returncode == 0
    zipfile.ZipFile(file).extractall(tmp_path / "unpacked")
    assert (tmp_path / "unpacked" / right.user.username / "plot.png").read_bytes() == b"\x89PNG"

    for source in (file, tmp_path / "unpacked"):
        lines = grader(room.settings, "batch", "rpz/bayes", source, "--json", "--jobs", 1).stdout.splitlines()
        verdicts = {line["student"]: (line["passed"], "refused" in line) for line in map(json.loads, lines)}
        assert verdicts == {right.user.username: (True, False), wrong.user.username: (False, False)}
    file.write_bytes(file.read_bytes()[:-100])
    assert "neither a folder nor a readable zip" in grader(room.settings, "batch", "rpz/bayes", file).stderr


@pytest.mark.browser
@pytest.mark.gradebook
@on_sqlite_stack
def test_the_gradebook_filters_as_you_type_and_also_without_javascript(stack, new_page):
    from playwright.sync_api import expect

    ta = stack.visitor(Role.TA)
    for name in ("Jiří Křížek", "Anna Křížková", "Petr Malý"):
        stack.person(name=name)
    for scripts in (True, False):
        page = new_page(stack.url, java_script_enabled=scripts)
        page.context.add_cookies([{"name": COOKIE, "value": ta.cookies[COOKIE], "url": stack.url}])
        page.goto(f"{stack.course}/gradebook")
        page.get_by_label("Search").fill("kriz")
        if not scripts:
            page.get_by_role("button", name="Filter").click()
        expect(page.get_by_role("rowheader")).to_have_text(["Jiří Křížek", "Anna Křížková"])
        page.get_by_role("link", name="Student").click()
        expect(page.get_by_role("rowheader")).to_have_text(["Anna Křížková", "Jiří Křížek"])
