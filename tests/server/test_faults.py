import asyncio
import socket
from contextlib import ExitStack
from types import SimpleNamespace

import pytest

from grader.judge.report import Verdict
from grader.store.models import Role, Run
from grader.web import turns
from tests.server import drill as harm
from tests.server.classroom import failed_upload
from tests.server.crowd import crowd
from tests.server.installation import installation
from tests.server.services import eventually
from tests.server.stack import grader, on_sqlite_stack

pytestmark = pytest.mark.faults

SHORT_DRILLS = {
    "sqlite": [
        harm.kill_the_warm_parents,
        harm.fill_the_scratch_disk,
        harm.fill_the_databases_disk,
        harm.kill_a_worker,
        harm.kill_the_web_process,
    ],
    "postgresql": [
        harm.flush_redis,
        harm.freeze_redis,
        harm.restart_redis,
        harm.restart_postgresql,
        harm.kill_a_worker,
        harm.kill_celerys_main_process,
    ],
}


@pytest.mark.parametrize("kind", SHORT_DRILLS)
def test_every_acknowledged_upload_outlives_the_faults(kind):
    with installation(kind, small_disks=kind == "sqlite") as site:
        drill = harm.Drill(site, students=20, hurry=True)
        possible = [fault for fault in SHORT_DRILLS[kind] if fault in harm.faults_of(site)]
        with site.supervised():
            for fault in possible:
                drill.suffer(fault, uploads=4)
            drill.recover()
        drill.verify()
        drill.verify_nothing_is_left()
    if possible != SHORT_DRILLS[kind]:
        pytest.skip("all but the full disks passed: those need the right to mount")


def test_three_students_with_endless_loops_do_not_hold_up_two_workers():
    with installation("sqlite") as site:
        limits = site.folder / "bayes/assignment.toml"
        limits.write_text(limits.read_text() + "[limits]\ncpu_seconds = 600.0\nwall_seconds = 600.0\n")
        *loopers, student = crowd(site, 4)
        for looper in loopers * 3:
            assert looper.send(looper.form(site.solution_with("while True: pass"))).status == 303
        for _ in range(2):
            upload = int(student.send(student.form(site.sample("right"))).location.rpartition("/")[2])
            assert eventually(lambda upload=upload: site.run_of(upload).verdict) is Verdict.PASSED
        with site.database.reading() as db:
            loops = db.query(Run).where(Run.enrolment_id != site.run_of(upload).enrolment_id).all()
        assert len(loops) == 9 and all(run.finished_at is None and run.attempts <= 1 for run in loops)


@on_sqlite_stack
def test_an_account_has_few_uploads_on_their_way_at_once_and_its_address_is_not_blamed(stack):
    flooder, neighbour = stack.visitor(), stack.visitor()
    path, cookie = f"{stack.course}/assignments/bayes", "=".join(*flooder.cookies.items())
    head = f"POST {path} HTTP/1.1\r\nHost: x\r\nCookie: {cookie}\r\nContent-Length: 40000000\r\n"
    head += "Content-Type: multipart/form-data; boundary=x\r\nExpect: 100-continue\r\n\r\n"
    with ExitStack() as connections:
        for _ in range(turns.MAX_POSTS):
            connection = connections.enter_context(socket.create_connection(("127.0.0.1", stack.port), 60))
            connection.sendall(head.encode())
            assert b"100 Continue" in connection.recv(100)
        refused = flooder.upload(stack.sample("right"))
        assert refused.status_code == 429 and "Nothing was saved" in refused.text
        neighbour.graded(stack.sample("right"))
    eventually(lambda: flooder.upload(stack.sample("right")).status_code == 303)


def test_heavy_requests_get_a_share_of_the_time_and_light_ones_never_rest(monkeypatch):
    clock = SimpleNamespace(now=1000.0)
    monkeypatch.setattr(turns, "time", SimpleNamespace(monotonic=lambda: clock.now))

    async def pass_time(seconds):
        clock.now += seconds

    async def share_of(user_id, seconds):
        start = clock.now
        for _ in range(1000):
            async with everybody.turn(user_id):
                await pass_time(seconds)
        return 1000 * seconds / (clock.now - start)

    monkeypatch.setattr(turns, "asyncio", SimpleNamespace(sleep=pass_time, Lock=asyncio.Lock))
    everybody = turns.Turns()
    assert asyncio.run(share_of(1, 1.0)) == pytest.approx(turns.SHARE, rel=0.1)
    assert asyncio.run(share_of(2, 0.03)) == pytest.approx(1)


def test_doctor_tries_the_database_and_the_broker(stack):
    result = grader(stack.settings, "doctor")
    assert result.returncode == 0, result.stdout
    assert stack.term.slug in result.stdout
    assert ("a worker is running" if stack.redis else "built-in pool") in result.stdout


@on_sqlite_stack
def test_staff_alone_see_why_a_run_failed_and_can_grade_it_again(stack):
    student, ta = stack.visitor(), stack.visitor(Role.TA)
    address = f"{stack.course}/submissions/{failed_upload(stack, student.person)}"
    assert "This is not a verdict" in student.get(address).text
    assert "KeyError" not in student.get(address).text
    assert all("KeyError" in ta.get(path).text for path in (stack.course, address))

    student.graded(stack.sample("wrong"))
    ta.post(f"{address}/retry", data=ta.fields(address))
    student.finished(address)
    assert stack.score(student.person).passed
    assert "KeyError" not in ta.get(stack.course).text
