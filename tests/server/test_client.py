"""The client runs here as it would on macOS and Windows, with what only Linux has hidden from it."""

import json
import os
import subprocess
from pathlib import Path

import httpx2
import pytest

from grader.client import connection, upload
from grader.client.answers import Assignment, Course, Offer
from grader.client.connection import Connection, origin_of
from grader.client.target import Target, all_targets, choose_target
from grader.refusal import Refusal
from tests.cli.elsewhere import ELSEWHERE
from tests.server.classroom import uploads_of
from tests.server.services import site_that
from tests.server.stack import on_sqlite_stack


@pytest.fixture
def client(tmp_path):
    def run(*arguments, typed="", system="win32"):
        home = {"HOME": str(tmp_path), "APPDATA": str(tmp_path), "XDG_CONFIG_HOME": str(tmp_path)}
        environment = os.environ | home | {"PYTHONIOENCODING": "cp1252" if system == "win32" else "utf-8"}
        command = [*ELSEWHERE, system, *arguments]
        options = {"capture_output": True, "text": True, "errors": "replace"}
        return subprocess.run(command, input=typed, cwd=tmp_path, env=environment, **options)

    return run


def relay(stack, request, body):
    headers = dict(request.headers)
    real = httpx2.request(
        request.command, stack.url + request.path, headers=headers, content=body, trust_env=False, timeout=60
    )
    return real.status_code, {}, real.content


@on_sqlite_stack
def test_a_student_logs_in_submits_and_sees_their_status(stack, client, tmp_path):
    student = stack.person()
    token = stack.token(student)
    assert "not logged in" in client("status").stderr
    assert client("login", stack.url, typed="grader_wrong").returncode == 2
    assert student.user.username in client("login", stack.url + stack.course, typed=f"{token}\r\n").stdout
    assert (tmp_path / "grader/login.json").stat().st_mode & 0o777 == 0o600

    (tmp_path / "Bayes (1).py").write_bytes(stack.sample("wrong")[0].data)
    failed = client("submit", "Bayes (1).py")
    assert failed.returncode == 1, failed.stderr
    assert "To reproduce" in failed.stdout and "rpz/bayes: not passed" in failed.stdout

    for name, kind in (("work/bayes.py", "right"), ("work/old/bayes.py", "wrong")):
        (tmp_path / name).parent.mkdir()
        (tmp_path / name).write_bytes(stack.sample(kind)[0].data)
    assert "Give --assignment" in client("submit", "work").stderr
    passed = client("submit", "work", "--assignment", "rpz/bayes", "--json")
    assert (passed.returncode, json.loads(passed.stdout)["passed"]) == (0, True)
    assert len(uploads_of(stack, student)) == 2
    assert "1.3 of 1.3  on time" in client("status").stdout

    assert client("logout").returncode == 0
    assert not (tmp_path / "grader/login.json").exists()
    assert "has ended" in client("login", stack.url, typed=token).stderr


@on_sqlite_stack
def test_an_upload_whose_answer_is_lost_counts_once(stack, client, tmp_path, monkeypatch):
    student, spoilers = stack.person(), []

    def answer(request, body):
        reply = relay(stack, request, body)
        return spoilers.pop() if request.command == "POST" and spoilers else reply

    (tmp_path / "bayes.py").write_bytes(stack.sample("right")[0].data)
    with site_that(answer) as url:
        monkeypatch.setattr(connection, "PAUSES", (0, 0))
        spoilers += [None, (502, {}, b"")]
        line = Connection(url, stack.token(student))
        upload.hand_in(line, all_targets(line)[-1], stack.sample("wrong"), {"request_id": "one"})
        assert (spoilers, len(uploads_of(stack, student))) == ([], 1)

        client("login", url, typed=line.token, system="darwin")
        spoilers += [(200, {}, b"<html>")]
        assert [client("submit", "bayes.py", system="darwin").returncode for _ in range(2)] == [2, 0]
        assert len(uploads_of(stack, student)) == 2


def test_the_token_follows_no_redirect_and_a_servers_text_stays_text(client):
    asked, steering = [], "\x1b]0;title\x07\x9b2J"

    def redirect(request, _):
        asked.append(request.path)
        return 307, {"location": "/elsewhere"}, b""

    with site_that(redirect) as url:
        assert "never follows" in client("login", url, typed="grader_x").stderr
    assert asked == ["/api/v1/me"]

    with site_that(lambda *_: (200, {}, json.dumps({"name": steering, "username": "a"}).encode())) as url:
        assert ascii(steering)[1:-1] in client("login", url, typed="grader_x").stdout


def test_plain_http_is_for_loopback_alone():
    assert origin_of("grader.test/courses/rpz") == "https://grader.test"
    for url in ("http://localhost:8000", "http://127.0.0.1:8000", "http://[::1]:8000"):
        assert origin_of(url) == url
    for url in (
        "http://grader.test",
        "http://localhost.test",
        "http://localhost@a.test",
        "ftp://a",
        "a:b",
        "",
    ):
        with pytest.raises(Refusal):
            origin_of(url)


def test_the_assignment_is_worked_out_only_where_there_is_no_doubt():
    def target(term, slug, module, accepted=True):
        course = Course(term, term.partition("-")[0], "", "UTC")
        return Target(course, Assignment(slug, [module], "1", None, Offer(accepted, ""), False, None))

    targets = [
        target("ml-2", "bayes", "bayes.py"),
        target("ml-2", "cnn", "numpy_nn.py"),
        target("ml-2", "svm", "svm.py", accepted=False),
        target("ml-1", "bayes", "bayes.py", accepted=False),
        target("ai-1", "kernels", "svm.py"),
    ]

    def chosen(*names, named=None):
        return str(choose_target(targets, [Path(name) for name in names], named))

    assert chosen("lab/Bayes (1).ipynb", "plot.png") == chosen("bayes.tar.gz") == "ml-2/bayes"
    assert chosen("numpy_nn.py") == chosen("cnn.zip") == chosen("bayes.py", named="cnn") == "ml-2/cnn"
    assert chosen("svm.py", named="ml/svm") == "ml-2/svm"
    for names in (["svm.py"], ["bayes.py", "numpy_nn.py"], ["lab.py"]):
        with pytest.raises(Refusal, match="--assignment"):
            chosen(*names)
