from datetime import timedelta
from decimal import Decimal

import pytest
import time_machine

from grader.jobs import queue
from grader.refusal import Refusal
from grader.regrade.outcome import apply_regrade, preview
from grader.regrade.runs import Selection, progress, start_regrade
from grader.scores import rescore
from grader.store.columns import now
from grader.submissions.history import runs_of
from tests.server.classroom import report_of
from tests.server.stack import grader


def misgraded(room, kind, share):
    """A student whose upload got this share from older, faulty checks."""
    student = room.person()
    upload = room.upload(student, room.sample(kind))
    with room.database.writing() as db:
        queue.finish(db, queue.claim(db, "test"), report_of(share), "older checks")
        rescore(db, room.term.id)
    return student, upload


def test_regrade_raises_by_the_upload_time_and_only_lists_who_would_fail(room, worker):
    (wronged, upload), (lucky, _) = misgraded(room, "right", 0), misgraded(room, "wrong", 1)
    with time_machine.travel(now() + timedelta(days=60)):
        regrade = start_regrade(room.database, room.term, Selection(("bayes",)))
        worker.work()
        with room.database.reading() as db:
            result = preview(db, room.term, regrade.id)
        assert [one.student.id for one in result.raised] == [wronged.user_id]
        assert [(one.student.id, one.after.total) for one in result.would_fall] == [(lucky.user_id, 0)]
        assert room.score(wronged).total == 0

        with room.database.writing() as db:
            apply_regrade(db, room.term, regrade.id)
            new, old = runs_of(db, upload)
    assert room.score(wronged).total == room.score(lucky).total == Decimal("1.3")
    assert (new.counts, new.replaces_id, old.counts, old.fingerprint) == (True, old.id, False, "older checks")
    with pytest.raises(Refusal, match="already applied"), room.database.writing() as db:
        apply_regrade(db, room.term, regrade.id)


def test_regrade_of_one_student_leaves_the_others_alone(room):
    (chosen, _), _ = misgraded(room, "right", 0), misgraded(room, "right", 0)
    regrade = start_regrade(room.database, room.term, Selection(usernames=(chosen.user.username.upper(),)))
    with room.database.writing() as db:
        assert progress(db, regrade.id).total == 1
        with pytest.raises(Refusal, match="still being graded"):
            apply_regrade(db, room.term, regrade.id)


@pytest.mark.parametrize("settings", ["sqlite"], indirect=True)
def test_the_command_needs_no_server_and_a_script_must_say_yes(room):
    (wronged, _), (lucky, _) = misgraded(room, "right", 0), misgraded(room, "wrong", 1)
    asked = grader(room.settings, "regrade", "rpz")
    assert (asked.returncode, room.score(wronged).total) == (2, 0)
    assert "--yes" in asked.stderr

    done = grader(room.settings, "regrade", "rpz", "--yes")
    assert (done.returncode, room.score(wronged).total) == (0, Decimal("1.3"))
    rise, _, fall = done.stdout.partition("Would now fail")
    assert wronged.user.username in rise
    assert lucky.user.username in fall


@pytest.mark.parametrize("settings", ["sqlite"], indirect=True)
@pytest.mark.parametrize(
    ("selection", "message"),
    [
        (Selection(("bays",)), "did you mean 'bayes'"),
        (Selection(usernames=("nobody",)), "has the username 'nobody'"),
        (Selection(), "nothing to regrade"),
    ],
)
def test_an_empty_selection_names_its_cause(room, selection, message):
    with pytest.raises(Refusal, match=message):
        start_regrade(room.database, room.term, selection)
