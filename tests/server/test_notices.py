import re
from datetime import timedelta
from decimal import Decimal
from fractions import Fraction

import pytest
import time_machine
from icalendar import Calendar
from sqlalchemy import select, update

from grader.accounts.changes import change_people
from grader.accounts.details import Details
from grader.accounts.invitations import RESETS_PER_HOUR, mail_reset
from grader.accounts.links import DeadLink, link_owner
from grader.gradebook.comments import add_comment
from grader.gradebook.marks import Value
from grader.gradebook.written import set_published
from grader.mail.outbox import backlog
from grader.mail.sender import send_due
from grader.notices.announcements import announce
from grader.notices.calendar import feed, open_feed
from grader.notices.inbox import notices_of
from grader.regrade.outcome import apply_regrade, undo_regrade
from grader.scores import rescore
from grader.scoring.schedule import schedule
from grader.scoring.wording import format_day
from grader.store.columns import now
from grader.store.models import Letter, MarkKind, Role, Run, Submission
from grader.submissions.accept import HandIn
from grader.submissions.files import as_code
from grader.submissions.on_behalf import submit_on_behalf
from tests.server.classroom import do, mark, on_sqlite
from tests.server.mailbox import Mailbox
from tests.server.regrading import regraded
from tests.server.stack import grader


@pytest.fixture
def mailbox():
    yield (mailbox := Mailbox())
    mailbox.stop()


def told(room, student):
    with room.database.reading() as db:
        return [f"{one.title} | {one.text}" for one in reversed(notices_of(db, student.id))]


@on_sqlite
def test_a_student_is_told_of_everything_but_their_own_upload(room, worker):
    student, absent, teacher = room.person(), room.person(), room.person(Role.TEACHER)
    submission_id, until = room.upload(student), now() + timedelta(days=40)
    hand_in = HandIn(room.sample("right"), now(), "key")
    submit_on_behalf(room.database, absent, "bayes", hand_in, by=teacher, reason="By mail")
    worker.work()
    assert told(room, student) == []
    assert "rose from 0 to 1.3 points, and it now counts as passed" in told(room, absent)[0]

    mark(room, teacher, student, "test-1", MarkKind.TEST, Value(Decimal(7)))
    assert told(room, student) == []
    with room.database.writing() as db:
        set_published(db, room.term, "test-1", True, by=teacher)
        code = as_code(room.term, "bayes", room.sample("right"))
        add_comment(db, db.get(Submission, submission_id), code, "bayes.py", 1, "Neat", by=teacher)
    mark(room, teacher, student, "test-1", MarkKind.TEST, Value(Decimal(9)))
    mark(room, teacher, student, "bayes", MarkKind.EXTENSION, Value(until=until))
    mark(room, teacher, student, "basics", MarkKind.OVERRIDE, Value(Decimal(1), passed=True))
    mark(room, teacher, student, "basics", MarkKind.OVERRIDE, None)
    with room.database.writing() as db:
        rescore(db, room.term.id)

    last_day = format_day(until.astimezone(room.term.rules.zone))
    expected = [
        "your mark is published",
        "line 1: Neat",
        "your mark is now 9 . It was 7",
        f"an extension until {last_day}",
        "rose from 0 to 1 point",
        "fell from 1 to 0 points.*You can fix it until",
    ]
    for pattern, notice in zip(expected, told(room, student), strict=True):
        assert re.search(pattern, notice) and "Private" not in notice
    assert len(told(room, absent)) == 1


def test_mail_waits_for_its_server_and_one_bad_address_holds_up_nobody(room, mailbox):
    teacher, settings = room.person(Role.TEACHER), mailbox.settings(room.settings)
    for name in ("gone", "full", "eva"):
        room.person(email=f"{name}@example.edu")
    room.person(Role.DROPPED, email="left@example.edu")
    title = "Žádost =?utf-8?q?x=0ABcc:_y@example.edu?=\r\nBcc: z@example.edu"
    with pytest.raises(ZeroDivisionError), room.database.writing() as db:
        announce(db, room.term, "Never committed", "text", by=teacher)
        raise ZeroDivisionError
    with room.database.writing() as db:
        announce(db, room.term, title, "První\n.\nlast", by=teacher)
    with pytest.raises(ConnectionRefusedError):
        send_due(room.database, settings)
    with room.database.reading() as db:
        assert backlog(db, room.term.id).waiting == 3
        assert "refused" in backlog(db, room.term.id).trouble

    mailbox.answers = {"gone@example.edu": "550 No such user", "full@example.edu": "452 Later"}
    mailbox.start()
    with pytest.raises(OSError, match="STARTTLS"):
        send_due(room.database, mailbox.settings(room.settings, scheme="smtp"))
    send_due(room.database, settings)
    (letter,) = mailbox.to("eva@example.edu")
    assert (letter["subject"], letter["bcc"]) == ("[rpz] " + title.replace("\r\n", " "), None)
    assert "První\n.\nlast\n\nhttps://grader.example.edu/courses/rpz" in letter.get_content()

    mailbox.answers = {}
    assert send_due(room.database, settings) == 0
    with time_machine.travel(now() + timedelta(minutes=2)):
        send_due(room.database, settings)
    assert [to for (to,), _ in mailbox.letters] == ["eva@example.edu", "full@example.edu"]
    with room.database.reading() as db:
        ((user, why),) = backlog(db, room.term.id).refused
        assert (user.email, why) == ("gone@example.edu", "550 No such user")


@on_sqlite
def test_reset_links_are_few_short_lived_and_never_stored(room, mailbox):
    student = room.person(email="eva@example.edu")
    mailbox.start()
    for typed in ["nobody", student.user.username.upper(), *[" Eva@example.edu"] * 5]:
        with room.database.writing() as db:
            mail_reset(db, typed)
        send_due(room.database, mailbox.settings(room.settings))
    assert len(mailbox.letters) == RESETS_PER_HOUR
    token = mailbox.to("eva@example.edu")[0].get_content().strip().rpartition("/")[2]
    with room.database.reading() as db:
        assert link_owner(db, token).id == student.user_id
        assert not db.scalars(select(Letter)).all()
        assert token not in "".join(db.connection().connection.driver_connection.iterdump())
        with time_machine.travel(now() + timedelta(minutes=61)), pytest.raises(DeadLink):
            link_owner(db, token)
    with room.database.writing() as db:
        change_people(db, room.term, [Details(student.user.username, email="new@example.edu")], by=None)
        with pytest.raises(DeadLink):
            link_owner(db, token)


@on_sqlite
def test_the_calendar_follows_a_students_own_deadlines_until_it_is_revoked(room):
    student, ta, rules = room.person(), room.person(Role.TA), room.term.rules
    with room.database.writing() as db:
        old, token = open_feed(db, student), open_feed(db, student)

    def events(token):
        with room.database.reading() as db:
            data = feed(db, token, "https://grader.example.edu")
        return data and {one["summary"]: (one["uid"], one.start) for one in Calendar.from_ical(data).events}

    name, due = f"rpz: {rules.assignments['bayes'].title} is due", schedule(rules, "bayes").due
    uid, start = events(token)[name]
    assert start == due.replace(microsecond=0)
    assert events(token)[f"rpz: {rules.tests['test-1'].title}"][1] == rules.tests["test-1"].date
    mark(room, ta, student, "bayes", MarkKind.EXTENSION, Value(until=due + timedelta(days=3)))
    assert events(token)[name] == (uid, start + timedelta(days=3))
    assert events(old) is None
    with room.database.writing() as db:
        change_people(db, room.term, [Details(student.user.username, role=Role.DROPPED)], by=None)
    assert events(token) is None


@on_sqlite
def test_a_regrade_its_undoing_and_new_rules_are_each_told_once(room, worker):
    student = room.person()
    submission_id = room.upload(student, room.sample("wrong"))
    worker.work()
    with room.database.writing() as db:  # as if the checks had been too weak
        wrongly = {"verdict": "passed", "share": Fraction(1)}
        db.execute(update(Run).filter_by(submission_id=submission_id).values(wrongly))
        rescore(db, room.term.id, own_upload=True)
    number = regraded(room, worker)
    do(room, apply_regrade, number, lower=True, reason="Private reason")
    do(room, undo_regrade, number)
    file = room.folder / "course.toml"
    file.write_text(file.read_text().replace("1.3", "1.2"))
    assert grader(room.settings, "apply", "rpz", "--yes").returncode == 0

    expected = [
        "fell from 1.3 to 0 points, and it no longer counts as passed.*fix it until .*original",
        "rose from 0 to 1.3",
        "fell from 1.3 to 1.2 points.*would earn no more",
    ]
    for pattern, notice in zip(expected, told(room, student), strict=True):
        assert re.search(pattern, notice) and "Private" not in notice
