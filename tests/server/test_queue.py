from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta
from decimal import Decimal

import pytest
import time_machine

from grader.jobs import queue
from grader.regrade.runs import progress, start_regrade
from grader.regrade.selection import Selection
from grader.store.columns import now
from grader.store.models import RunState
from grader.submissions.history import troubled
from grader.terms import current_fingerprints, declare_current
from tests.server.classroom import report_of


@pytest.fixture
def clock():
    with time_machine.travel(now()) as traveller:
        yield traveller


def claim(room):
    with room.database.writing() as db:
        return queue.claim(db, "test")


def finish(room, held, share=1):
    with room.database.writing() as db:
        return queue.finish(db, held, report_of(share), "checks")


def let_lease_run_out(room, clock):
    clock.shift(queue.LEASE + timedelta(seconds=1))
    with room.database.writing() as db:
        queue.sweep(db)
    clock.shift(queue.PAUSE)


def order_of_grading(room):
    order = []
    while held := claim(room):
        finish(room, held)
        order.append(held.submission_id)
    return order


def test_students_take_turns(room):
    flooder, second, third = (room.person() for _ in range(3))
    flood = [room.upload(flooder) for _ in range(3)]
    others = [room.upload(second), room.upload(third)]
    assert order_of_grading(room) == [flood[0], *others, *flood[1:]]


def test_one_student_holds_one_worker_at_most(room):
    student = room.person()
    room.upload(student), room.upload(student)
    assert claim(room)
    assert claim(room) is None


def test_of_slow_uploads_only_the_last_gives_way_and_only_to_a_new_upload(room, clock):
    def giving_way(*claims):
        with room.database.reading() as db:
            return [queue.must_give_way(db, held) for held in claims]

    for _ in range(3):
        new = room.upload(room.person())
    first = claim(room)
    clock.shift(queue.PATIENCE)
    assert giving_way(first) == [False]
    last = claim(room)
    clock.shift(queue.PATIENCE)
    assert giving_way(first, last) == [False, True]

    with room.database.writing() as db:
        instead = queue.claim(db, "test", instead_of=last)
        queue.put_back(db, [last])
    assert instead.submission_id == new
    clock.shift(queue.PATIENCE)
    assert giving_way(first, instead) == [False, False]


def test_an_upload_goes_before_a_waiting_regrade(room):
    old = room.upload(room.person())
    order_of_grading(room)
    start_regrade(room.database, room.term, Selection())
    live = room.upload(room.person())
    assert order_of_grading(room) == [live, old]


def test_workers_that_race_never_share_a_run(room):
    uploads = [room.upload(room.person()) for _ in range(12)]
    with ThreadPoolExecutor(4) as threads:
        orders = list(threads.map(lambda _: order_of_grading(room), range(4)))
    assert sorted(one for order in orders for one in order) == uploads


def test_a_silent_workers_run_is_graded_again_and_recorded_once(room, clock):
    upload = room.upload(room.person())
    silent = claim(room)
    let_lease_run_out(room, clock)
    assert finish(room, claim(room), share=1)
    assert not finish(room, silent, share=0)
    assert room.run_of(upload).passed


def test_a_renewed_lease_is_kept(room, clock):
    room.upload(room.person())
    held = claim(room)
    for _ in range(3):
        clock.shift(queue.LEASE / 2)
        with room.database.writing() as db:
            queue.renew(db, held)
            queue.sweep(db)
    assert finish(room, held)


def test_a_run_that_kills_every_worker_ends_as_an_error_for_staff_not_a_zero(room, clock):
    student = room.person()
    upload = room.upload(student)
    for _ in range(queue.MAX_ATTEMPTS):
        assert claim(room)
        let_lease_run_out(room, clock)
    assert claim(room) is None
    run = room.run_of(upload)
    assert (run.state, run.verdict, room.score(student)) == (RunState.FAILED, None, None)

    with room.database.writing() as db:
        assert [one.id for one in troubled(db, room.term.id)] == [upload]
        queue.retry(db, run.id)
    assert order_of_grading(room) == [upload]


def test_a_worker_with_other_checks_leaves_the_run_for_one_that_has_the_current(room, worker, clock):
    student = room.person()
    upload = room.upload(student)
    with room.database.writing() as db:
        ours = current_fingerprints(db, room.term.id)["bayes"]
        declare_current(db, room.term.id, "bayes", "newer")
    worker.grade_next()
    run = room.run_of(upload)
    assert (run.state, run.attempts, run.verdict) == (RunState.QUEUED, 0, None)

    with room.database.writing() as db:
        declare_current(db, room.term.id, "bayes", ours)
    clock.shift(queue.PAUSE)
    worker.work()
    assert room.run_of(upload).fingerprint == ours
    assert room.score(student).total == Decimal("1.3")


def test_broken_checks_cost_an_upload_nothing(room, worker, clock):
    (early, late), files = (room.person(), room.person()), room.sample("right")
    checks = room.folder / "bayes/checks.py"
    working = checks.read_text()
    checks.write_text("def broken(")
    upload = room.upload(early, files)
    worker.grade_next()
    assert "checks.py" in room.run_of(upload).trouble

    checks.write_text(working)
    room.upload(room.person())
    clock.shift(timedelta(days=30))
    worker.work()
    assert room.score(early).total == Decimal("1.3")

    checks.write_text("def broken(")
    room.upload(late, files)
    worker.work()
    assert room.score(late).passed, "a worker goes on with the checks that it has loaded"


def test_mended_checks_grade_the_uploads_that_they_broke_down_on(room, clock):
    upload = room.upload(room.person())
    for _ in range(queue.MAX_ATTEMPTS):
        claim(room)
        let_lease_run_out(room, clock)
    with room.database.writing() as db:
        declare_current(db, room.term.id, "bayes", "mended")
    assert order_of_grading(room) == [upload]


def test_a_batch_whose_worker_dies_comes_back_one_run_at_a_time(room, clock):
    def claim_batch():
        with room.database.writing() as db:
            return queue.claim_batch(db, "test", 3)

    for _ in range(4):
        room.upload(room.person())
    order_of_grading(room)
    regrade = start_regrade(room.database, room.term, Selection())
    lost = claim_batch()
    let_lease_run_out(room, clock)
    assert [len(one) for one in (lost, *(claim_batch() for _ in range(5)))] == [3, 1, 1, 1, 1, 0]
    with room.database.writing() as db:
        queue.finish_regraded(db, dict.fromkeys(lost, report_of(1)), "checks")
        assert progress(db, regrade.id).done == 0
