"""Edits of a running course, and the deadlines' edge cases, as the stored scores have them."""

import re
from datetime import timedelta
from decimal import Decimal

import pytest
import time_machine
from sqlalchemy import func, select

from grader.gradebook.marks import Change, MarkKey, Value, change_marks
from grader.gradebook.records import row_of
from grader.jobs import queue
from grader.refusal import Refusal
from grader.regrade.edits import apply_edits, preview_edits, read_edits
from grader.scores import rescore
from grader.scoring.schedule import schedule
from grader.store.columns import now
from grader.store.models import AuditRecord, MarkKind, Role, Run
from grader.submissions.accept import HandIn, store
from grader.terms import find_term
from tests.server.classroom import on_sqlite, report_of
from tests.server.regrading import with_rule
from tests.server.stack import grader, on_sqlite_stack

FULL, LATE = Decimal("1.3"), Decimal(1)


def passes(room, student, days_late, slug="bayes"):
    """By the class's deadline as it is now."""
    at = schedule(room.term.rules, slug).due + timedelta(days=days_late)
    with room.database.writing() as db:
        store(db, student, slug, HandIn(room.sample("right"), at, slug), None)
        db.flush()
        queue.finish(db, queue.claim(db, "test"), report_of(1), "older checks")
        rescore(db, room.term.id)
    return student


def edit(room, old, new, name="course.toml"):
    file = room.folder / name
    assert old in file.read_text()
    file.write_text(file.read_text().replace(old, new, 1))


def edit_bayes(room, line):
    edit(room, "[assignments.bayes]\n", f"[assignments.bayes]\n{line}\n")


def apply(room):
    edits = read_edits(room.term)
    with room.database.writing() as db:
        changed = apply_edits(db, edits, edits.version)
        room.term = find_term(db, "rpz")
    return changed


def test_a_moved_deadline_moves_scores_at_once_and_the_later_of_it_and_an_extension_holds(room):
    late, later, extended, far_extended = (passes(room, room.person(), days) for days in (2, 9, 4, 8))
    due, ta = schedule(room.term.rules, "bayes").due, room.person(Role.TA)
    extensions = [
        Change(MarkKey(student.id, "bayes", MarkKind.EXTENSION), Value(until=due + timedelta(days=days)))
        for student, days in ((extended, 1), (far_extended, 9))
    ]
    with room.database.writing() as db:
        change_marks(db, room.term, extensions, by=ta, reason="Ill")
    edit_bayes(room, "due_after_days = 19")
    edits = read_edits(room.term)
    with room.database.reading() as db:
        effects = preview_edits(db, edits)
    assert edits.rules == [("assignments.bayes.due_after_days", "14", "19")]
    assert {one.student.id for one in effects.scores} == {late.user_id, extended.user_id}
    assert (len(effects.standings), effects.older, room.score(late).total) == (2, {"bayes": 4}, LATE)

    apply(room)
    assert [room.score(one).total for one in (late, later, extended, far_extended)] == [
        FULL,
        LATE,
        FULL,
        FULL,
    ]
    with room.database.reading() as db:
        assert db.scalar(select(func.count(Run.id))) == 4
        log = db.execute(select(AuditRecord.old, AuditRecord.new).where(AuditRecord.action == "rules")).all()
    assert sorted(log) == [*[("1 (late)", "1.3 (on time)")] * 2, ("14", "19")]
    with pytest.raises(Refusal, match="changed since that preview"), room.database.writing() as db:
        apply_edits(db, edits, edits.version)


@on_sqlite
def test_a_broken_file_leaves_the_course_as_it_was(room):
    student = passes(room, room.person(), 2)
    edit_bayes(room, "due_after_days = 19")
    for name, old, new, message in [
        ("course.toml", "due_after_days = 19", "due_after_day = 19", "did you mean 'due_after_days'"),
        ("course.toml", 'term = "', 'term = "next-', "is now for the term"),
        ("course.toml", "packages = [", 'packages = ["not-installed", ', "needs the package"),
        ("basics/checks.py", "import", "imp ort", "checks.py, line"),
    ]:
        edit(room, old, new, name)
        with pytest.raises(Refusal, match=message):
            apply(room)
        edit(room, new, old, name)
    asked = grader(room.settings, "apply", "rpz")
    assert (asked.returncode, room.score(student).total) == (2, LATE)
    assert all(words in asked.stdout for words in ("14 -> 19", student.user.username, "/bayes --older"))
    assert grader(room.settings, "apply", "rpz", "--yes").returncode == 0
    assert room.score(student).total == FULL


@on_sqlite
def test_scores_follow_an_assignment_that_is_removed_and_put_back_and_a_new_time_zone(room):
    student, original = passes(room, room.person(), 0), (room.folder / "course.toml").read_text()
    (room.folder / "course.toml").write_text(re.sub(r"\[assignments.bayes\]\n.*\n", "", original))
    assert [(one.old, one.new) for one in apply(room)] == [("1.3 (on time)", "not in the course")]
    assert room.score(student) is None
    (room.folder / "course.toml").write_text(original)
    assert [(one.old, one.new) for one in apply(room)] == [("not in the course", "1.3 (on time)")]
    edit(room, "Europe/Prague", "Asia/Tokyo")
    apply(room)
    assert room.score(student).total == LATE


@on_sqlite
def test_past_work_loses_nothing_by_a_change_of_lab_group(room):
    room = with_rule(room, "groups = { friday = { shift_days = 3 } }")
    student = passes(room, room.person(lab_group="friday"), 2)
    assert grader(room.settings, "enrol", "rpz", student.user.username, "--group", "monday").returncode == 0
    assert room.score(student).total == FULL
    assert "earlier lab group" in " ".join(room.score(student).explanation)


@on_sqlite
def test_a_result_that_arrives_after_the_deadline_counts_by_its_upload(room, worker):
    room.upload(student := room.person())
    with time_machine.travel(now() + timedelta(days=60)):
        worker.work()
    assert room.score(student).total == FULL


def test_ten_times_one_point_three_and_one_is_exactly_fourteen(room):
    student = room.person()
    for slug in room.term.rules.assignments:
        passes(room, student, -1, slug)
    with room.database.reading() as db:
        assert row_of(db, room.term, student, for_staff=False).standing.total == Decimal(14)


@on_sqlite_stack
def test_the_page_applies_only_what_it_showed(stack):
    teacher, path = stack.visitor(Role.TEACHER), f"{stack.course}/rules"
    original = (file := stack.folder / "course.toml").read_text()
    try:
        file.write_text("regrade_grace_days = 8\n" + original)
        stale = teacher.fields(path)
        file.write_text("regrade_grace_days = \n" + original)
        assert "A file needs mending" in teacher.post(path, data=stale).text
        file.write_text("regrade_grace_days = 9\n" + original)
        assert "changed since that preview" in teacher.post(path, data=stale).text
        assert teacher.post(path, data=teacher.fields(path)).status_code == 303
        assert "Up to date" in teacher.get(path).text
        assert "regrade_grace_days" in teacher.get(f"{stack.course}/audit").text
    finally:
        file.write_text(original)
        teacher.post(path, data=teacher.fields(path))
