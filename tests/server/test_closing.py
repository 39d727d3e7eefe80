"""Credit, exams and what comes after a term, where the whole semester's test does not go."""

import io
import json
import zipfile
from datetime import date, timedelta
from decimal import Decimal

import msgspec
import pytest
from sqlalchemy import true
from sqlalchemy.orm import undefer

from grader.accounts.changes import change_people
from grader.accounts.details import Details
from grader.accounts.logins import start_login
from grader.closing.erasure import belonging_to, erase_student
from grader.closing.freezing import freeze, read_files, thaw
from grader.closing.next_term import plan_next_term, start_next_term
from grader.closing.own_work import own_work_zip
from grader.course.catalog import find_course
from grader.finals.credit import grant_credit, revoke_credit
from grader.finals.exams import BadResults, TypedResult, enter_results
from grader.finals.registry import export_table, make_export
from grader.gradebook.marks import Change, MarkKey, Value, change_marks
from grader.gradebook.records import row_of
from grader.gradebook.written import set_published
from grader.judge.report import Report
from grader.notices.announcements import announce
from grader.operation.overview import retry_failed
from grader.refusal import Refusal
from grader.regrade.edits import apply_edits, read_edits
from grader.regrade.outcome import apply_regrade, undo_regrade
from grader.regrade.runs import start_regrade
from grader.regrade.selection import Selection
from grader.store.columns import now
from grader.store.frozen import Frozen
from grader.store.models import Base, MarkKind, Role, Run
from grader.terms import course_folder, find_term, open_term
from tests.server.campus import Campus
from tests.server.classroom import contents, do, mark, on_sqlite

DAY = now().date() - timedelta(days=2)

WRONG_ON_A_HIDDEN_CASE = """
right = bayes_risk_discrete

def bayes_risk_discrete(*inputs):
    return right(*inputs) + (len(inputs[-1]) == 50)
"""

# A table that erasure does not reach belongs here only if it says nothing of any student.
IMPERSONAL = {"terms", "current_checks", "publications", "workers"}
ERASED_BY_NAME = {"sign_in_attempts"}


def with_credit(room, teacher, **details):
    """Has 36 points."""
    student, rules = room.person(**details), room.term.rules
    marks = [Change(MarkKey(student.id, slug, MarkKind.EXCUSED), Value()) for slug in rules.assignments]
    marks += [Change(MarkKey(student.id, slug, MarkKind.TEST), Value(Decimal(12))) for slug in rules.tests]
    do(room, change_marks, marks, by=teacher, reason="From last year")
    do(room, grant_credit, [student.id], by=teacher)
    return student


def standing(room, student):
    with room.database.reading() as db:
        return row_of(db, find_term(db, room.term.slug), student, for_staff=True).standing


def test_a_later_change_flags_credit_and_grade_but_takes_back_neither(room):
    teacher = room.person(Role.TEACHER)
    student = with_credit(room, teacher)
    do(room, enter_results, DAY, {student.id: TypedResult("40", "5")}, by=teacher)
    do(room, make_export, by=teacher)
    mark(room, teacher, student, "test-1", MarkKind.TEST, Value())  # absent
    after = standing(room, student)
    assert (after.credit.label, after.letter, after.earned_letter) == ("Granted, flagged", "B", "D")

    with pytest.raises(Refusal, match="Give a reason"):
        do(room, revoke_credit, student.id, by=teacher, reason=" ")
    do(room, revoke_credit, student.id, by=teacher, reason="Never sat test 1")
    after = standing(room, student)
    assert (after.credit.granted, after.letter, after.earned_letter, after.flagged) == (
        False,
        "B",
        None,
        True,
    )
    for _ in range(2):
        do(room, make_export, by=teacher)
    (line,) = do(room, export_table, 2, only_changes=True).rows
    assert line[5:8] == ["no", "", "B"]
    with pytest.raises(Refusal, match="no export 3"):
        do(room, export_table, 3, only_changes=True)


@on_sqlite
def test_an_exam_date_is_saved_whole_and_overwrites_nothing_unseen(room):
    teacher = room.person(Role.TEACHER, name="Eva")
    first, second = with_credit(room, teacher), with_credit(room, teacher)
    before = contents(room.database)
    for typed, cause in {("41", ""): "0 to 40", ("", "5"): "needs a written", ("a", "5"): "no-show"}.items():
        with pytest.raises(BadResults) as bad:
            results = {first.id: TypedResult("30", "5"), second.id: TypedResult(*typed)}
            do(room, enter_results, DAY, results, by=teacher)
        assert bad.value.problems.keys() == {second.id} and cause in str(bad.value.problems[second.id])
    with pytest.raises(Refusal, match="still to come"):
        do(room, enter_results, DAY + timedelta(days=5), {first.id: TypedResult("30", "")}, by=teacher)
    assert contents(room.database) == before

    do(room, enter_results, DAY, {first.id: TypedResult("30", "")}, by=teacher)
    assert standing(room, first).letter is None
    with pytest.raises(BadResults) as bad:
        do(room, enter_results, DAY, {first.id: TypedResult("20", "5")}, by=teacher)
    assert "Eva entered" in str(bad.value.problems[first.id])


def test_a_frozen_term_refuses_even_those_who_loaded_it_before(room, worker):
    teacher = room.person(Role.TEACHER)
    student, files = with_credit(room, teacher), read_files(room.term)
    room.upload(student)
    with pytest.raises(Refusal, match="has not finished for 1 upload"):
        do(room, freeze, files)
    worker.work()
    regrade = start_regrade(room.database, room.term, Selection()).id
    worker.work()
    with pytest.raises(Refusal, match="not applied yet"):
        do(room, freeze, files)
    do(room, apply_regrade, regrade)
    edits = read_edits(room.term)
    do(room, freeze, files)

    before, bonus = (
        contents(room.database),
        Change(MarkKey(student.id, "bayes", MarkKind.BONUS), Value(Decimal(0), None, DAY)),
    )
    for attempt in (
        lambda: room.upload(student),
        lambda: start_regrade(room.database, room.term, Selection()),
        lambda: do(room, undo_regrade, regrade),
        lambda: do(room, change_marks, [bonus], by=teacher, reason=""),
        lambda: do(room, set_published, "test-1", True, by=teacher),
        lambda: do(room, lambda db, _: apply_edits(db, edits, edits.version)),
        lambda: do(room, lambda db, _: retry_failed(db, teacher)),
        lambda: do(room, change_people, [Details("newcomer")], by=teacher),
        lambda: do(room, announce, "Hello", "Anybody there?", by=teacher),
        lambda: do(room, revoke_credit, student.id, by=teacher, reason="No"),
        lambda: do(room, enter_results, DAY, {student.id: TypedResult("30", "5")}, by=teacher),
    ):
        with pytest.raises(Frozen):
            attempt()
    assert contents(room.database) == before
    do(room, thaw, "An appeal")
    assert room.upload(student)


@on_sqlite
def test_the_next_term_keeps_comments_and_wall_clock_times_or_changes_nothing(room):
    file = room.folder / "course.toml"
    written = (
        '\ufefftitle = "T"\nterm = "2026-winter"  # rename me\ntimezone = "Europe/Prague"\n'
        "[assignments.bayes]\nrelease = 2026-10-02  # was 2025-10-03\n"
        "due = 2026-10-16T18:00:00+02:00\nhand_marked = { date = 1 }\n"
        'groups = { late = { due = "2026-10-20" } }\n'
    ).replace("\n", "\r\n")
    file.write_bytes(written.encode())
    before = contents(room.database)
    with pytest.raises(Refusal, match="is already open"):
        start_next_term(room.database, plan_next_term(room.term, "2026-winter", None))
    assert (file.read_bytes(), contents(room.database)) == (written.encode(), before)

    plan = plan_next_term(room.term, "2027-summer", date(2027, 2, 15))
    assert start_next_term(room.database, plan).rules == plan.rules
    moved = {
        "2026-winter": "2027-summer",
        "2026-10-02": "2027-02-12",
        "2026-10-20": "2027-03-02",
        "\ufeff": "",
    }
    for old, new in (moved | {"2026-10-16T18:00:00+02:00": "2027-02-26T18:00:00+01:00"}).items():
        written = written.replace(old, new)
    assert file.read_bytes() == written.encode()

    do(room, thaw, "An appeal")
    with pytest.raises(Frozen, match="handed its files to a later term"):
        room.upload(room.person(Role.TA))


@on_sqlite
def test_a_bundled_course_moves_on_in_a_copy(database, tmp_path):
    with database.writing() as db:
        old = open_term(db, course := find_course("foundations"))
    new = start_next_term(database, plan_next_term(old, "next", None), tmp_path / "mine")
    assert course_folder(new).is_relative_to(tmp_path)
    assert find_course("foundations").rules == course.rules
    assert new.rules.assignments == course.rules.shifted(364).assignments


@on_sqlite
def test_a_students_download_has_no_hidden_case_and_no_unpublished_mark(room, worker):
    student = with_credit(room, room.person(Role.TEACHER))
    upload = room.upload(student, room.solution_with(WRONG_ON_A_HIDDEN_CASE))
    room.upload(room.person())
    worker.work()
    work = zipfile.ZipFile(io.BytesIO(b"".join(own_work_zip(room.database, student))))
    assert work.namelist() == ["standing.csv", "scores.txt", "bayes/upload-1.json", "bayes/upload-1/bayes.py"]
    assert b",12," not in work.read("standing.csv")
    with room.database.reading() as db:
        full = db.get_one(Run, room.run_of(upload).id, options=[undefer(Run.report_json)]).full_report()
    given = msgspec.convert(json.loads(work.read("bayes/upload-1.json"))["report"], Report)
    assert given == full.for_student() != full


def test_erasure_reaches_every_table_that_could_hold_personal_data():
    reached = {table.name for table in belonging_to(Base.metadata.tables["users"], true())}
    assert Base.metadata.tables.keys() - reached == IMPERSONAL | ERASED_BY_NAME


def test_erasure_leaves_no_trace_of_one_student_and_all_of_the_other(room, worker):
    teacher = room.person(Role.TEACHER)
    details = {"name": "Žofie Jedinečná", "email": "zofie@example.edu", "university_id": "U-774411"}
    other = with_credit(room, teacher)
    room.upload(other)
    worker.work()
    before = contents(room.database)

    leaver = with_credit(room, teacher, **details)
    username = leaver.user.username
    room.upload(leaver, room.solution_with("# Žofie Jedinečná wrote this"))
    worker.work()
    regrade = start_regrade(room.database, room.term, Selection(usernames=(username,))).id
    worker.work()
    do(room, apply_regrade, regrade)
    do(room, enter_results, DAY, {leaver.id: TypedResult("30", "5")}, by=teacher)
    do(room, make_export, by=teacher)
    do(room, lambda db, _: start_login(db, leaver.user))
    for name, cause in {username: "still a student", teacher.user.username: "staff", "x": "Nobody"}.items():
        with pytest.raises(Refusal, match=cause):
            do(room, erase_student, name, "On request")
    do(room, change_people, [Details(username, role=Role.DROPPED)], by=teacher)
    assert do(room, erase_student, username, "On request")

    after = contents(room.database)
    assert not [trace for trace in (username, "Jedine", *details.values()) if trace in str(after)]
    assert all(row in after[table] for table, rows in before.items() for row in rows)
    grown = {table for table in after if after[table] != before[table]}
    assert grown == {"audit_records", "regrades", "registry_exports", "registry_lines"}


@on_sqlite
def test_a_teacher_revokes_freezes_erases_and_thaws_on_the_site(room):
    teacher = room.person(Role.TEACHER)
    student = with_credit(room, teacher, name="Žofie Jedinečná")
    site = Campus(room.database, room.settings, room.term.slug).member(teacher.user.username)
    site.post("/credit/revocations", {"student": student.id, "reason": "Granted by mistake"})
    assert "1 ready · 0 not ready · 0 granted" in site.reads("/credit")
    site.post("/term", {"action": "freeze"})
    site.post("/credit/grants", {"only": student.id}, refused="is frozen")
    site.post("/credit/registry")
    erasure = {"action": "erase", "username": student.user.username, "reason": "On request"}
    site.post("/term", erasure, refused="Nothing was changed")
    assert "Erased, with the account." in site.reads(site.post("/term", erasure | {"sure": "yes"}))
    assert "Žofie" not in site.reads("/audit") and not site.table("/credit/registry?number=1")
    assert "Not frozen" in site.reads(site.post("/term", {"action": "thaw", "reason": "An appeal"}))
