import json
import logging
import re
from datetime import timedelta

import pytest
from prometheus_client.parser import text_string_to_metric_families
from sqlalchemy import select, update

from grader.accounts.people import enrol
from grader.course.catalog import find_course
from grader.jobs import queue
from grader.jobs.presence import SILENCE, live_workers, present
from grader.logs import JsonLines
from grader.operation.metrics import exposition
from grader.operation.overview import overview, retry_failed
from grader.operation.place import place_in_queue
from grader.store.columns import now
from grader.store.models import AuditRecord, Role, Run, RunState, WorkerPresence
from grader.terms import open_term
from tests.server.classroom import failed_upload, report_of
from tests.server.services import eventually
from tests.server.stack import on_sqlite_stack


def test_metrics_count_the_queue_the_verdicts_and_the_time(room):
    graded, _, waiting = (room.upload(room.person()) for _ in range(3))
    failed_upload(room, room.person())
    with room.database.writing() as db:
        queue.finish(db, queue.claim(db, "one"), report_of(1), "checks")
        queue.claim(db, "one")
        end = now()
        times = {"queued_at": end - timedelta(seconds=7), "started_at": end - timedelta(seconds=0.3)}
        db.execute(update(Run).where(Run.submission_id == graded).values(**times, finished_at=end))
        db.execute(update(Run).where(Run.submission_id == waiting).values(queued_at=end - timedelta(hours=1)))
    with room.database.reading() as db:
        families = text_string_to_metric_families(exposition(db).decode())
    value = {(one.name[7:], *one.labels.values()): one.value for family in families for one in family.samples}
    assert value["queue_depth", "upload", "queued"] == value["queue_depth", "upload", "running"] == 1
    assert value["queue_age_seconds", "upload"] >= 3600
    assert value["queue_age_seconds", "regrade"] == value["verdicts_total", "upload", "error"] == 0
    assert value["verdicts_total", "upload", "passed"] == value["failed_runs",] == 1
    assert [value["grading_seconds_bucket", bound] for bound in ("0.25", "0.5", "+Inf")] == [0, 1, 1]
    assert value["result_seconds_sum",] == pytest.approx(7, abs=0.01)


def test_a_flood_of_uploads_takes_one_place_in_another_students_queue(room):
    flooder = room.person()
    runs = [room.run_of(room.upload(student)).id for student in (flooder, flooder, flooder, room.person())]

    def places():
        with room.database.reading() as db:
            return [re.search(r"now|next|\d", place_in_queue(db, run))[0] for run in runs]

    assert places() == ["next", "2", "3", "2"]
    with room.database.writing() as db:
        queue.finish(db, queue.claim(db, "one"), report_of(1), "checks")
    assert places()[1:] == ["2", "3", "next"]
    with room.database.writing() as db:
        queue.claim(db, "one")
    assert places()[1:] == ["next", "2", "now"]


def test_staff_see_and_retry_only_their_own_courses_runs(room):
    room.upload(room.person())
    ta, failed = room.person(Role.TA), failed_upload(room, room.person())
    run_id = room.run_of(failed).id
    with room.database.writing() as db:
        outsider = enrol(db, open_term(db, find_course("foundations")), "outsider", role=Role.TA)
        theirs, ours = overview(db, outsider.term_id), overview(db, ta.term_id)
        assert (theirs.uploads, theirs.failed, theirs.elsewhere_count) == ([], [], 1)
        assert (ours.upload_count, [one.run.id for one in ours.failed]) == (1, [run_id])
        retry_failed(db, outsider, [run_id]), retry_failed(db, outsider), retry_failed(db, ta, [])
    assert room.run_of(failed).state is RunState.FAILED
    with room.database.writing() as db:
        retry_failed(db, ta), retry_failed(db, ta)
        assert list(db.scalars(select(AuditRecord.action))) == ["retry"]
    assert room.run_of(failed).state is RunState.QUEUED


@on_sqlite_stack
def test_the_queue_page_lists_workers_and_its_button_grades_a_failed_run(stack):
    student, ta, path = stack.visitor(), stack.visitor(Role.TA), f"{stack.course}/queue"
    student.graded(stack.sample("wrong"))
    failed = failed_upload(stack, student.person)
    page = ta.get(path).text
    assert "KeyError: &#39;&lt;b&gt;&#39;" in page
    assert "Idle" in page
    ta.post(
        f"{path}/retry", data=ta.fields(path) | {"run": re.findall(r'name="run" value="(\d+)"', page)[-1]}
    )
    student.finished(f"{stack.course}/submissions/{failed}")
    assert stack.score(student.person).passed
    assert ta.get("/metrics").status_code == 404


def test_a_worker_is_listed_until_it_leaves_or_falls_silent(database):
    def names():
        with database.reading() as db:
            return [one.name for one in live_workers(db)]

    with database.writing() as db:
        db.add(WorkerPresence(name="killed:1", started_at=now(), seen_at=now() - SILENCE))
    with present(database, "here:2"):
        assert eventually(names) == ["here:2"]
    eventually(lambda: not names())


def test_a_log_line_has_no_password_and_nothing_that_an_exception_quotes(caplog):
    try:
        raise ValueError("def uploaded(): ...")
    except ValueError:
        logging.exception("Failed at %s", "redis://:hunter2@cache/0\nDETAIL: Failing row contains (uploaded)")
    line = JsonLines().format(caplog.records[0])
    assert json.loads(line)["message"] == "Failed at redis://:***@cache/0"
    assert json.loads(line)["error"] == "ValueError"
    assert "test_operation.py" in line
    assert "uploaded" not in line
