from datetime import timedelta
from decimal import Decimal

import pytest
import time_machine

from grader.gradebook import audit
from grader.gradebook.comments import add_comment, comments_on, delete_comment
from grader.gradebook.extensions import extend, plan_extensions
from grader.gradebook.mark_import import import_marks, read_marks
from grader.gradebook.marks import Conflict
from grader.gradebook.written import Typed, enter_marks, load_entries
from grader.refusal import Refusal
from grader.scoring.schedule import schedule
from grader.store.models import Role, Term
from grader.submissions.accept import HandIn, next_offer
from grader.submissions.files import as_code
from grader.submissions.history import find_submission
from grader.submissions.on_behalf import submit_on_behalf
from grader.tables.reading import BadRows
from tests.server.classroom import on_sqlite
from tests.server.stack import on_sqlite_stack

DAY = timedelta(days=1)


def enter(room, by, marks, save=enter_marks):
    with room.database.writing() as db:
        typed = {student.id: Typed(*mark) for student, mark in marks.items()}
        return save(db, room.term, "test-1", typed, by=by, reason="On paper")


def column(room):
    with room.database.reading() as db:
        return load_entries(db, room.term, "test-1")


def log(room, before=None, **wanted):
    with room.database.reading() as db:
        return audit.find_records(db, room.term.id, audit.Filter(**wanted), before)


def test_a_column_saves_what_it_can_and_the_log_finds_each_change(room, monkeypatch):
    ta, colleague = room.person(Role.TA), room.person(Role.TA, name="Eva")
    zofie, adam = room.person(name="Žofie Šťastná"), room.person()
    problems = enter(room, ta, {zofie: ("A", None), adam: ("12,5", None)})
    assert {person: str(why) for person, why in problems.items()} == {
        adam.id: "Test 1 takes 0 to 12 points, not 12.5"
    }

    stale = column(room)[zofie.id].version
    for text, saved in [("e", "excused"), ("9,5000 R", "9.5 r"), ("", None), ("0", "0")]:
        entry = column(room).get(zofie.id)
        assert not enter(room, colleague, {zofie: (text, entry and entry.version)})
        assert (entry := column(room).get(zofie.id)) is saved or entry.text == saved
        assert isinstance(enter(room, ta, {zofie: ("3", stale)})[zofie.id], Conflict)

    monkeypatch.setattr(audit, "PAGE_SIZE", 3)
    wanted = {"student": "stastna ZOF", "actor_id": colleague.user_id, "action": "test", "item": "test-1"}
    first = log(room, **wanted)
    second = log(room, first.older, **wanted)
    retaken = "9.5, from a replacement test"
    assert [(one.old, one.new) for one, _ in first.records + second.records] == [
        (None, "0"),
        (retaken, None),
        (None, retaken),
        ("absent", None),
    ]
    assert second.older is None
    assert not log(room, student="nobody").records


@on_sqlite
def test_an_import_names_every_bad_row_and_is_never_half_applied(room):
    ta, students = room.person(Role.TA), [room.person(university_id=f"00{number}") for number in (1, 2, 3)]
    with pytest.raises(BadRows) as refusal:
        read_marks(room.term, "test-1", students, b"University ID;Test 1\n1;9\n2;1,000\n001;3\n7;3\n;4\n")
    causes = [
        "Line 3: '1,000' is not a mark",
        "Line 4: '001' is on line 2",
        "Line 5: No student",
        "Line 6: The mark has no",
    ]
    assert all(said.startswith(cause) for said, cause in zip(refusal.value.problems, causes, strict=True))

    first, second, _ = students
    data = b"University ID;Points;Test 1\n1;50;9,5\n2;50;absent\n3;50;\n"
    assert read_marks(room.term, "test-1", students, data) == (
        "test-1",
        {first.id: "9.5", second.id: "absent"},
    )
    enter(room, ta, {second: ("4", None)})
    with pytest.raises(Conflict):
        enter(room, ta, {first: ("9.5", None), second: ("absent", None)}, import_marks)
    assert {person: entry.text for person, entry in column(room).items()} == {second.id: "4"}


@on_sqlite
def test_bulk_extensions_pass_the_cutoff_and_shorten_nothing(room):
    ta, students, slugs = room.person(Role.TA), [room.person(), room.person()], ["bayes", "minimax"]
    later = schedule(room.term.rules, "bayes").closes + 5 * DAY
    with room.database.writing() as db:
        stale = plan_extensions(db, room.term, students, slugs, 3).digest
        plan = plan_extensions(db, room.term, students[:1], slugs, later)
        assert [move.past_cutoff for move in plan.moves] == [True, True]
        with pytest.raises(Refusal, match="Give a reason"):
            extend(db, room.term, students[:1], slugs, later, seen=plan.digest, by=ta, reason=" ")
        extend(db, room.term, students[:1], slugs, later, seen=plan.digest, by=ta, reason="Ill")
        with pytest.raises(Conflict):
            extend(db, room.term, students, slugs, 3, seen=stale, by=ta, reason="Trip")
        plan = plan_extensions(db, room.term, students, slugs, 3)
        assert extend(db, room.term, students, slugs, 3, seen=plan.digest, by=ta, reason="Trip") == 2
        assert [next_offer(db, one, "bayes", later).accepted for one in students] == [True, False]


@on_sqlite
def test_a_backdated_upload_is_scored_at_its_time_and_takes_comments(room, worker):
    student, ta, other = room.person(), room.person(Role.TA), room.person(Role.TA)
    dates, files = schedule(room.term.rules, "bayes"), room.sample("right")

    def hand_in(at):
        return submit_on_behalf(
            room.database, student, "bayes", HandIn(files, at, "form"), by=ta, reason="Mail"
        )

    with time_machine.travel(dates.closes + 2 * DAY):
        for cause, at in {
            "not out yet": dates.release - DAY,
            "closed": dates.closes + DAY,
            "to come": dates.closes + 3 * DAY,
        }.items():
            with pytest.raises(Refusal, match=cause):
                hand_in(at)
        submission_id = hand_in(dates.due)
        assert hand_in(dates.due) == submission_id
        worker.work()
    assert room.score(student).total == Decimal("1.3")

    code = as_code(room.term, "bayes", files)
    with room.database.writing() as db:
        submission = find_submission(db, room.term.id, submission_id)
        with pytest.raises(Refusal, match="no such line"):
            add_comment(db, submission, code, "bayes.py", 10_000, "Why?", by=ta)
        (comment,) = {add_comment(db, submission, code, "bayes.py", 2, "Why?", by=ta) for _ in range(2)}
        with pytest.raises(Refusal, match="Only its author"):
            delete_comment(db, submission, comment.id, by=other)
        delete_comment(db, submission, comment.id, by=ta)
        assert not comments_on(db, submission_id)
    records = [one for one, _ in log(room).records]
    assert [one.action for one in records] == ["comment", "comment", "upload"]
    assert (records[0].old, records[2].reason) == ("upload 1, bayes.py, line 2: Why?", "Mail")


@on_sqlite_stack
def test_the_forms_work_without_scripts_and_keep_what_was_typed(stack):
    teacher, first, second = stack.visitor(Role.TEACHER), stack.person(), stack.person()
    token, path = {"csrf": teacher.fields("/account")["csrf"]}, f"{stack.course}/tests/test-3"
    page = teacher.post(
        path,
        data=token | {"row": [first.id, second.id], f"mark-{first.id}": "7,5", f"mark-{second.id}": "<9"},
    )
    assert page.status_code == 400
    assert 'value="7.5"' in page.text
    assert 'value="&lt;9"' in page.text

    cell = f"{stack.course}/students/{first.id}/bayes"
    override = token | {"kind": "override", "part": "", "points": "1,1", "passed": "on", "reason": "Defended"}
    assert teacher.post(cell, data=override).status_code == 303
    assert (stack.score(first).total, stack.score(first).passed) == (Decimal("1.1"), True)
    page = teacher.post(cell, data=override | {"points": "0,9"})
    assert page.status_code == 409
    assert 'value="0,9"' in page.text
    assert teacher.post(cell, data=token | {"kind": "excused", "reason": "Ill"}).status_code == 303
    assert stack.score(first).status == "excused"

    def store_rules(text):
        with stack.database.writing() as db:
            db.get_one(Term, stack.term.id).rules_json = text

    store_rules(stack.term.rules_json.replace('"hand_marked":{}', '"hand_marked":{"report":"3"}'))
    try:
        cell = f"{stack.course}/students/{second.id}/bayes"
        assert "By hand: report" in teacher.get(cell).text
        assert (
            teacher.post(cell, data=token | {"kind": "part", "part": "report", "points": "2,5"}).status_code
            == 303
        )
        assert stack.score(second).total == Decimal("2.5")
    finally:
        store_rules(stack.term.rules_json)
