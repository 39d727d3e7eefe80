import os
import re
import signal
import subprocess
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta
from decimal import Decimal

import pytest
import time_machine
from sqlalchemy import select

from grader.gradebook.marks import Value
from grader.refusal import Refusal
from grader.regrade.outcome import apply_regrade, undo_regrade
from grader.regrade.preview import preview
from grader.regrade.runs import discard_regrade, pause_regrade, progress, resume_regrade, start_regrade
from grader.regrade.selection import Selection
from grader.regrade.setbacks import losses_of
from grader.store.columns import now
from grader.store.models import MarkKind, Role, Run, RunState
from grader.submissions.history import runs_of
from tests.server.browsing import sign_in
from tests.server.campus import get
from tests.server.classroom import do, mark, on_sqlite
from tests.server.regrading import misgraded, regraded, with_rule
from tests.server.services import eventually
from tests.server.stack import GRADER, grader, on_sqlite_stack

FULL = Decimal("1.3")


def so_far(room, regrade_id):
    with room.database.reading() as db:
        return progress(db, regrade_id)


def loss_of(room, student):
    with room.database.reading() as db:
        return losses_of(db, student).get("bayes")


def regrade_runs(room, upload):
    with room.database.reading() as db:
        return db.scalars(select(Run).where(Run.submission_id == upload, Run.regrade_id.is_not(None))).all()


def test_regrade_raises_by_the_upload_time_keeps_marks_and_only_lists_who_would_fail(room, worker):
    (wronged, upload), (lucky, _) = misgraded(room, "right", 0), misgraded(room, "wrong", 1)
    bonus = Value(Decimal("0.5"), shown_on=now().date())
    mark(room, room.person(Role.TA), wronged, "bayes", MarkKind.BONUS, bonus)
    with time_machine.travel(now() + timedelta(days=60)):
        regrade = regraded(room, worker, assignments=("bayes",))
        with room.database.reading() as db:
            both = preview(db, room.term, regrade)
        assert [one.student.id for one in both.raising.raised] == [wronged.user_id]
        assert [(one.student.id, one.after.total) for one in both.lowering.lowered] == [(lucky.user_id, 0)]
        assert room.score(wronged).points == 0
        do(room, apply_regrade, regrade)
    assert (room.score(wronged).total, room.score(lucky).total) == (Decimal("1.8"), FULL)
    assert loss_of(room, lucky) is None
    with room.database.reading() as db:
        new, old = runs_of(db, upload)
    assert (new.counts, new.replaces_id, old.counts, old.fingerprint) == (True, old.id, False, "older checks")
    with pytest.raises(Refusal, match="already applied"):
        do(room, apply_regrade, regrade)


def test_a_lowered_student_can_fix_it_at_the_original_points_even_after_the_cut_off(room, worker):
    quick, slow, fixed_already = (misgraded(room, "wrong", 1)[0] for _ in range(3))
    with time_machine.travel(now() + timedelta(days=30)) as clock:
        misgraded(room, "right", 1, fixed_already)
        clock.shift(timedelta(days=200))
        plan = do(room, apply_regrade, regraded(room, worker, verdicts=("passed",)), lower=True)
        assert {one.student.id for one in plan.lowered} == {quick.user_id, slow.user_id}
        assert (room.score(quick).total, room.score(fixed_already).total) == (0, FULL)
        loss = loss_of(room, quick)
        assert (loss.was, loss.lost_pass, loss_of(room, fixed_already)) == (FULL, True, None)
        assert timedelta(days=7) <= loss.fix_until - now() < timedelta(days=8, hours=1)

        room.upload(quick, at=loss.fix_until)
        with pytest.raises(Refusal, match="closed"):
            room.upload(slow, at=loss.fix_until + timedelta(seconds=1))
        worker.work()
    assert (room.score(quick).total, loss_of(room, quick), room.score(slow).total) == (FULL, None, 0)


def test_undo_restores_every_score_and_gives_back_a_deadline_that_went_by(room, worker):
    (wronged, upload), (lucky, _) = misgraded(room, "right", 0), misgraded(room, "wrong", 1)
    do(room, apply_regrade, first := regraded(room, worker), lower=True)
    do(room, apply_regrade, second := regraded(room, worker))
    with pytest.raises(Refusal, match=f"Regrade {second} has replaced"):
        do(room, undo_regrade, first)
    do(room, undo_regrade, second)
    do(room, undo_regrade, first)
    assert (room.score(wronged).total, room.score(lucky).total) == (0, FULL)
    assert room.run_of(upload).fingerprint == "older checks"
    assert (loss_of(room, lucky), loss_of(room, wronged).fix_until) == (None, None)

    do(room, apply_regrade, third := regraded(room, worker))
    with time_machine.travel(now() + timedelta(days=30)):
        do(room, undo_regrade, third)
        assert loss_of(room, wronged).undone
        room.upload(wronged)
        worker.work()
    assert room.score(wronged).total == FULL


def test_a_paused_regrade_keeps_its_results_and_none_is_applied_from_outdated_checks(room, worker):
    for _ in range(3):
        misgraded(room, "right", 0)
    regrade = start_regrade(room.database, room.term, Selection()).id
    worker.grade_next()
    with room.database.writing() as db:
        pause_regrade(db, regrade)
    assert not worker.grade_next()
    assert so_far(room, regrade)[:4] == (3, 1, 0, 2)
    with pytest.raises(Refusal, match="still being graded"):
        do(room, apply_regrade, regrade)
    resume_regrade(room.database, room.term, regrade)
    assert so_far(room, regrade)[:4] == (3, 1, 0, 0)
    worker.work()

    checks = room.folder / "bayes/checks.py"
    checks.write_text(checks.read_text() + "# edited\n")
    dropped = start_regrade(room.database, room.term, Selection()).id
    with room.database.writing() as db:
        discard_regrade(db, dropped)
    assert not worker.grade_next()
    with pytest.raises(Refusal, match="edited again"):
        do(room, apply_regrade, regrade)
    resume_regrade(room.database, room.term, regrade)
    worker.work()
    assert len(do(room, apply_regrade, regrade).raised) == 3


def test_a_regrade_of_endless_code_gives_way_to_an_upload(room, worker):
    file = room.folder / "bayes/assignment.toml"
    file.write_text(file.read_text() + "[limits]\ncpu_seconds = 90\nwall_seconds = 90\n")
    _, endless = misgraded(room, room.solution_with("while True:\n    pass\n"), 0)
    student, files = room.person(), room.sample("right")
    start_regrade(room.database, room.term, Selection())
    with ThreadPoolExecutor(1) as thread:
        shift = thread.submit(worker.work, seconds=0)
        eventually(worker._grading.is_set)
        room.upload(student, files)
        shift.result(timeout=60)
    assert room.score(student).passed
    [run] = regrade_runs(room, endless)
    assert (run.state, run.attempts, run.verdict) == (RunState.QUEUED, 0, None)


@on_sqlite
def test_a_selection_takes_what_meets_all_of_it_or_names_the_cause(room, worker):
    chosen, _ = misgraded(room, "right", 0, room.person(lab_group="101"))
    misgraded(room, "right", 1, room.person(lab_group="101"))
    misgraded(room, "right", 1, room.person(Role.TA))
    room.upload(room.person(lab_group="102"))
    worker.work()
    for selection, count in {
        Selection(): 3,
        Selection(older=True): 2,
        Selection(groups=("102",)): 1,
        Selection(verdicts=("passed",)): 2,
        Selection(groups=("101",), verdicts=("not_passed",)): 1,
        Selection(usernames=(chosen.user.username.upper(),)): 1,
    }.items():
        assert so_far(room, start_regrade(room.database, room.term, selection).id).total == count, selection
    for selection, message in {
        Selection(("bays",)): "did you mean 'bayes'",
        Selection(usernames=("nobody",)): "has the username 'nobody'",
        Selection(groups=("103",)): "no lab group '103'",
        Selection(verdicts=("pased",)): "did you mean 'passed'",
        Selection(groups=("102",), older=True): "nothing to regrade",
    }.items():
        with pytest.raises(Refusal, match=message):
            start_regrade(room.database, room.term, selection)


@on_sqlite
def test_the_command_needs_no_server_survives_ctrl_c_and_a_script_must_say_yes(room):
    (wronged, upload), (lucky, _) = misgraded(room, "right", 0), misgraded(room, "wrong", 1)
    environment = os.environ | room.settings.environment()
    with subprocess.Popen([*GRADER, "regrade", "rpz"], env=environment, stderr=subprocess.PIPE) as running:
        eventually(lambda: any(run.worker for run in regrade_runs(room, upload)))
        running.send_signal(signal.SIGINT)
        assert b"--resume 1" in running.stderr.read()

    asked = grader(room.settings, "regrade", "rpz", "--resume", 1)
    assert (asked.returncode, room.score(wronged).total) == (2, 0)
    assert "--yes" in asked.stderr
    rise, _, fall = asked.stdout.partition("Would now fail")
    assert wronged.user.username in rise
    assert lucky.user.username in fall

    assert grader(room.settings, "regrade", "rpz", "--resume", 1, "--lower", "--yes").returncode == 0
    assert (room.score(wronged).total, room.score(lucky).total) == (FULL, 0)
    assert grader(room.settings, "regrade", "rpz", "--undo", 1, "--yes").returncode == 0
    assert (room.score(wronged).total, room.score(lucky).total) == (0, FULL)


def test_the_command_leaves_the_grading_to_a_sites_workers(stack):
    student = stack.visitor()
    live = stack.run_of(int(student.graded(stack.sample("right")).rpartition("/")[2]))
    done = grader(stack.settings, "regrade", "rpz/bayes", "--student", student.person.user.username)
    assert done.returncode == 0, done.stderr
    assert [run.worker for run in regrade_runs(stack, live.submission_id)] == [live.worker]


@pytest.mark.browser
@on_sqlite_stack
def test_a_ta_previews_a_teacher_lowers_and_the_student_is_told(stack, new_page):
    from playwright.sync_api import expect

    ta, student = stack.visitor(Role.TA), stack.visitor()
    misgraded(stack, "wrong", 1, student.person)
    form = {"assignment": "bayes", "students": student.person.user.username}
    path = f"{stack.course}/regrades"
    address = ta.post(path, data=ta.fields(path) | form).headers["location"]
    assert ta.post(f"{address}/scores", data=ta.fields(path) | {"action": "lower"}).status_code == 403

    page = new_page(stack.url)
    page.goto(address)
    sign_in(page, stack.account(Role.TEACHER))
    expect(page.locator("h1")).to_have_text("0 would gain, 1 would lose")
    assert student.person.user.username in ta.get(address).text
    page.get_by_label("Also lower").check()
    page.get_by_role("button", name="Apply regrade").click()
    expect(page.locator("main")).to_contain_text("can be fixed until")
    for path in (stack.course, f"{stack.course}/assignments/bayes"):
        assert re.search(r"You had 1.3 points, and now have 0.*Upload a fix by", student.get(path).text, re.S)

    page.get_by_role("link", name="Undo").click()
    page.get_by_role("button", name="Undo regrade").click()
    expect(page.locator("h1")).to_have_text("Undone")
    assert "You had" not in student.get(stack.course).text
    assert stack.score(student.person).total == FULL


@on_sqlite
def test_the_page_lists_a_gain_that_only_lowering_brings(room, worker):
    """The time to fix a lowered upload makes a late and better one count as on time."""
    room = with_rule(room, "partial_credit = true")
    student, _ = misgraded(room, "wrong", "99/100")
    with time_machine.travel(now() + timedelta(days=20)):
        room.upload(student)
        worker.work()
        regrade = regraded(room, worker)
        page = get(room, room.person(Role.TA), f"/regrades/{regrade}").text
        assert "No score would rise" in page
        assert student.user.username in page.partition("Would gain more if scores are also lowered")[2]
        assert room.score(student).total < FULL
        do(room, apply_regrade, regrade, lower=True)
    assert room.score(student).total == FULL
