from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta
from decimal import Decimal

import pytest
import time_machine

from grader.gradebook.marks import Change, Conflict, MarkKey, Value, change_marks, history, load_marks
from grader.gradebook.records import row_of
from grader.refusal import Refusal
from grader.store.columns import now
from grader.store.models import MarkKind, Publication, Role


def bonus(student, points, seen=None):
    value = points and Value(Decimal(points), shown_on=now().date() - timedelta(days=1))
    return Change(MarkKey(student.id, "bayes", MarkKind.BONUS), value, seen)


def save(room, by, *changes):
    with room.database.writing() as db:
        return change_marks(db, room.term, changes, by=by, reason="because")


def version(room, student):
    with room.database.reading() as db:
        (mark,) = load_marks(db, room.term.id, [student.id]).values()
    return mark.version


def test_each_change_is_scored_and_audited_with_its_old_value(room):
    student, ta = room.person(), room.person(Role.TA)
    save(room, ta, bonus(student, "0.4"))
    save(room, ta, bonus(student, "0.8", version(room, student)))
    assert room.score(student).total == Decimal("0.8")
    save(room, ta, bonus(student, None, version(room, student)))
    assert room.score(student) is None

    with room.database.reading() as db:
        records = history(db, student.id, "bayes")
    changes = [(one.old and one.old[:3], one.new and one.new[:3]) for one in records]
    assert changes == [("0.8", None), ("0.4", "0.8"), (None, "0.4")]
    assert {(one.actor.id, one.reason) for one in records} == {(ta.user_id, "because")}


def test_of_two_tas_who_save_at_once_the_second_is_told(room):
    student, tas = room.person(), [room.person(Role.TA), room.person(Role.TA)]
    with ThreadPoolExecutor() as threads:
        tries = {
            points: threads.submit(save, room, ta, bonus(student, points))
            for ta, points in zip(tas, ["0.3", "0.6"], strict=True)
        }
    (winner,) = [points for points, one in tries.items() if not one.exception()]
    (told,) = [one.exception() for one in tries.values() if one.exception()]
    assert isinstance(told, Conflict)
    assert f"set this mark to {winner}" in str(told)
    assert room.score(student).total == Decimal(winner)


def test_one_bad_mark_stops_them_all(room):
    first, second, ta = room.person(), room.person(), room.person(Role.TA)
    with pytest.raises(Refusal, match=r"0 to 0\.8"):
        save(room, ta, bonus(first, "0.5"), bonus(second, "0.9"))
    assert room.score(first) is None


def test_only_a_teacher_overrides(room):
    student = room.person()
    override = Change(MarkKey(student.id, "bayes", MarkKind.OVERRIDE), Value(Decimal(1), passed=True))
    with pytest.raises(Refusal, match="Only a teacher"):
        save(room, room.person(Role.TA), override)
    save(room, room.person(Role.TEACHER), override)
    assert (room.score(student).total, room.score(student).passed) == (1, True)


def test_an_extension_raises_a_late_score_without_a_regrade(room, worker):
    student = room.person()
    with time_machine.travel(now() + timedelta(days=20)):
        room.upload(student)
        worker.work()
        assert room.score(student).total == 1
        extension = Change(MarkKey(student.id, "bayes", MarkKind.EXTENSION), Value(until=now()))
    save(room, room.person(Role.TA), extension)
    assert room.score(student).total == Decimal("1.3")


def test_a_student_sees_a_test_mark_only_once_it_is_published(room):
    student = room.person()
    save(
        room,
        room.person(Role.TA),
        Change(MarkKey(student.id, "test-1", MarkKind.TEST), Value(Decimal("9.5"))),
    )
    with room.database.writing() as db:
        assert row_of(db, room.term, student, for_staff=True).standing.total == Decimal("9.5")
        own = row_of(db, room.term, student, for_staff=False)
        assert (own.record.tests, own.standing.total) == ({}, 0)
        db.add(Publication(term_id=room.term.id, test="test-1"))
        assert row_of(db, room.term, student, for_staff=False).standing.total == Decimal("9.5")
