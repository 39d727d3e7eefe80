import os
import signal
from decimal import Decimal
from pathlib import Path

import pytest
from sqlalchemy import update

from grader.store.columns import now
from grader.store.models import Role, Run, RunState
from grader.submissions.accept import HandIn, store
from tests.server.services import eventually
from tests.server.stack import grader, is_healthy


def descendants(pid):
    files = Path(f"/proc/{pid}/task").glob("*/children")
    children = [int(child) for file in files for child in file.read_text().split()]
    return children + [below for child in children for below in descendants(child)]


def is_running(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(") ")[2][0] != "Z"
    except OSError:
        return False


@pytest.mark.parametrize("stack", ["postgresql"], indirect=True)
def test_an_upload_is_accepted_while_redis_is_down_and_graded_when_it_is_back(stack):
    student = stack.visitor()
    stack.redis.stop()
    try:
        response = student.upload(stack.sample("right"))
        assert response.status_code == 303
        assert not is_healthy(stack.url)
    finally:
        stack.redis.start()
    student.finished(response.headers["location"])
    assert stack.score(student.person).total == Decimal("1.3")


def test_a_killed_worker_is_replaced(stack):
    student = stack.visitor()
    address = student.graded(stack.sample("wrong"))
    pid = int(stack.run_of(int(address.rpartition("/")[2])).worker.rpartition(":")[2])
    assert pid in descendants(stack.processes["worker" if stack.redis else "serve"].pid)
    os.kill(pid, signal.SIGKILL)
    student.graded(stack.sample("right"))
    assert stack.score(student.person).passed


@pytest.mark.parametrize("stack", ["sqlite"], indirect=True)
def test_a_killed_server_leaves_no_process_and_loses_no_upload(stack):
    student, server = stack.visitor(), stack.processes["serve"]
    student.graded(stack.sample("wrong"))
    family = descendants(server.pid)
    address = student.upload(stack.sample("right")).headers["location"]
    server.kill()
    server.wait()
    assert family
    eventually(lambda: not any(map(is_running, family)))
    stack.start()
    student.finished(address)
    assert stack.score(student.person).passed


def test_doctor_tries_the_database_and_the_broker(stack):
    result = grader(stack.settings, "doctor")
    assert result.returncode == 0, result.stdout
    assert stack.term.slug in result.stdout
    assert ("a worker is running" if stack.redis else "built-in pool") in result.stdout


@pytest.mark.parametrize("stack", ["sqlite"], indirect=True)
def test_staff_alone_see_why_a_run_failed_and_can_grade_it_again(stack):
    student, ta = stack.visitor(), stack.visitor(Role.TA)
    with stack.database.writing() as db:
        upload = store(db, student.person, "bayes", HandIn(stack.sample("right"), now(), "form"), None)
        given_up = {"state": RunState.FAILED, "finished_at": now(), "trouble": "KeyError: 'in checks.py'"}
        db.execute(update(Run).where(Run.submission_id == upload.id).values(given_up))
    address = f"{stack.course}/submissions/{upload.id}"
    assert "This is not a verdict" in student.get(address).text
    assert "KeyError" not in student.get(address).text
    assert all("KeyError" in ta.get(path).text for path in (stack.course, address))

    student.graded(stack.sample("wrong"))
    ta.post(f"{address}/retry", data=ta.fields(address))
    student.finished(address)
    assert stack.score(student.person).passed
    assert "KeyError" not in ta.get(stack.course).text
