import re
import subprocess
import sys
from datetime import timedelta

import httpx2
import pytest
import time_machine
from sqlalchemy import select

from grader.accounts.logins import find_login
from grader.accounts.personal_tokens import LIFETIME
from grader.store.columns import now
from grader.store.models import Login, Role
from grader.web.access import API, COOKIE
from tests.server.regrading import misgraded
from tests.server.services import eventually
from tests.server.stack import PASSWORD, Visitor, on_sqlite_stack


class Caller(httpx2.Client):
    """A new person with a token. Addresses are within the course."""

    def __init__(self, stack, role=Role.STUDENT):
        self.person = stack.person(role)
        url = stack.url + API + stack.course
        super().__init__(base_url=url, headers=stack.bearer(self.person), trust_env=False, timeout=60)

    def upload(self, files, **fields):
        parts = [("files", (file.name, file.data)) for file in files]
        return self.post("/assignments/bayes/submissions", data=fields, files=parts)


def failure(response):
    (error,) = response.json().values()
    assert error.keys() == {"code", "message"}
    return response.status_code, error["code"]


@on_sqlite_stack
def test_a_token_is_shown_once_serves_only_the_api_and_ends(stack):
    browser, script, stranger = stack.visitor(), Visitor(stack), stack.visitor()

    def make():
        page = browser.post("/account/tokens", data=browser.fields("/account") | {"label": "<b>laptop"})
        return re.search(r'id="token">(\S+)<', page.text)[1]

    def me(token):
        return script.get(f"{API}/me", headers={"authorization": f"Bearer {token}"})

    token = make()
    assert me(token).json()["username"] == browser.person.user.username
    listed = browser.get("/account/tokens").text
    assert "&lt;b&gt;laptop" in listed and token not in listed
    with stack.database.reading() as db:
        assert token not in str(db.execute(select(Login.__table__)).all())
        with time_machine.travel(now() + LIFETIME + timedelta(seconds=1)):
            assert find_login(db, token, personal=True) is None

    assert failure(browser.get(f"{API}/me")) == failure(me(browser.cookies[COOKIE])) == (401, "unauthorized")
    for headers in ({"authorization": f"Bearer {token}"}, {"cookie": f"{COOKIE}={token}"}):
        assert script.get("/account/tokens", headers=headers).status_code == 303

    revocation = browser.fields("/account/tokens")
    stranger.post("/account/tokens/revoke", data=revocation | stranger.fields("/account"))
    assert me(token).status_code == 200
    browser.post("/account/tokens/revoke", data=revocation)
    assert me(token).status_code == 401

    token = make()
    browser.post("/account", data=browser.fields("/account") | {"current": PASSWORD, "new": PASSWORD + "!"})
    assert me(token).status_code == 401


@on_sqlite_stack
def test_a_student_uploads_once_and_waits_for_the_result(stack):
    student, files = Caller(stack), stack.sample("right")
    first, again = (student.upload(files, request_id="one", hours="2,5").json() for _ in range(2))
    assert first["id"] == again["id"]
    result = student.get(f"/submissions/{first['id']}?wait=30").json()
    assert (result["verdict"], result["report"]["passed"], result["score"]["total"]) == (
        "passed",
        True,
        "1.3",
    )
    assert student.get("/standing").json()["total"] == "1.3"
    assert student.upload(files).json()["number"] == 2

    pages = [student.get(f"/assignments/bayes/submissions?limit=1&offset={at}").json() for at in (0, 1)]
    assert [(one["items"][0]["number"], one["total"], one["next_offset"]) for one in pages] == [
        (2, 2, 1),
        (1, 2, None),
    ]
    assert [one["slug"] for one in student.get("/assignments").json()["items"]] == ["basics", "bayes"]
    assert failure(student.get("/assignments/cnn")) == failure(student.get("/nothing")) == (404, "not_found")
    assert failure(student.get("/gradebook")) == (403, "forbidden")
    assert failure(student.get("/assignments?limit=0")) == (422, "invalid")
    assert failure(student.put("/standing")) == (405, "method_not_allowed")
    assert failure(student.upload([])) == (400, "refused")


@on_sqlite_stack
def test_staff_change_marks_and_deadlines_under_the_same_rules_as_on_the_pages(stack):
    student, ta, teacher = Caller(stack), Caller(stack, Role.TA), Caller(stack, Role.TEACHER)
    who = student.person.id

    def mark(by, kind, value, item="bayes", **more):
        change = {"enrolment_id": who, "item": item, "kind": kind, "value": value} | more
        return by.post("/marks", json={"changes": [change], "reason": "seen in the lab"})

    override = {"points": "1.1", "passed": True}
    assert failure(mark(ta, "override", override)) == (400, "refused")
    assert failure(mark(teacher, "override", {"pionts": "1"})) == (422, "invalid")
    assert failure(mark(ta, "test", {}, "test-1")) == (400, "refused")
    assert mark(teacher, "override", override).json() == {"changed": 1}
    assert failure(mark(teacher, "override", None)) == (409, "conflict")
    (held,) = ta.get(f"/marks?enrolment_id={who}").json()["items"]
    assert mark(teacher, "override", override | {"points": 1.2}, seen=held["version"]).status_code == 200
    assert mark(ta, "test", {"points": "3"}, "test-1").status_code == 200

    (row,) = [one for one in ta.get("/gradebook?limit=1000").json()["items"] if one["enrolment_id"] == who]
    own = student.get("/standing").json()
    assert (row["total"], row["tests"]["test-1"]["published"]) == ("4.2", False)
    assert (own["total"], own["tests"]) == ("1.2", {})

    choice = {"enrolment_ids": [who], "assignments": ["bayes"], "days": 2}
    plan = ta.post("/extensions/preview", json=choice).json()
    (move,) = plan["moves"]["items"]
    assert failure(ta.post("/extensions", json=choice | {"seen": "", "reason": "ill"})) == (409, "conflict")
    assert student.get("/assignments/bayes").json()["due"] == move["old"]
    ta.post("/extensions", json=choice | {"seen": plan["digest"], "reason": "ill"})
    assert student.get("/assignments/bayes").json()["due"] == move["new"] > move["old"]


@on_sqlite_stack
def test_a_regrade_is_previewed_applied_and_undone(stack):
    ta, teacher = Caller(stack, Role.TA), Caller(stack, Role.TEACHER)
    student, _ = misgraded(stack, "right", 0)
    path = f"/regrades/{ta.post('/regrades', json={'usernames': [student.user.username]}).json()['id']}"
    eventually(lambda: ta.get(path).json()["progress"]["finished"])
    (change,) = ta.get(f"{path}/preview").json()["items"]
    assert (change["before"], change["after"], stack.score(student).passed) == ("0", "1.3", False)
    assert teacher.post(f"{path}/apply", json={}).json() == {"raised": 1, "lowered": 0}
    assert stack.score(student).passed
    assert teacher.post(f"{path}/undo", json={}).json() == {"raised": 0, "lowered": 1}
    assert ta.get("/regrades").json()["items"][0]["state"] == "undone"


@on_sqlite_stack
def test_the_reference_names_every_endpoint_and_loads_nothing_from_elsewhere(stack):
    visitor = Visitor(stack)
    page = visitor.get(f"{API}/docs").text
    for path, methods in visitor.get(f"{API}/openapi.json").json()["paths"].items():
        assert all(f"{method.upper()} {path.removeprefix(API)}<" in page for method in methods)
    assert not re.search(r'(src|href)="(https?:)?//', page)
    assert all(f'id="{name}"' in page for name in re.findall(r'href="#(\w+)"', page))


def fuzz(stack, role, folder, examples):
    """Most addresses get real ids, or nearly all requests would end at 404."""
    owner = stack.person(role)
    submission = stack.upload(owner)
    (folder / "schemathesis.toml").write_text(
        f'[parameters]\n"path.course" = "{stack.term.slug}"\n"path.slug" = "bayes"\n'
        f'"path.submission_id" = {submission}\n"path.enrolment_id" = {owner.id}\n"query.wait" = 0\n'
    )
    options = {
        "--header": f"Authorization: Bearer {stack.token(owner)}",
        "--checks": "not_a_server_error,content_type_conformance,response_schema_conformance",
        "--exclude-operation-id": "revoke_this_token",
        "--phases": "fuzzing",
        "--max-examples": examples,
        "--seed": 1,
        "--generation-database": "none",
        "--suppress-health-check": "all",
    }
    command = [sys.executable, "-m", "schemathesis.cli", "run", f"{stack.url}{API}/openapi.json"]
    command += [f"{name}={value}" for name, value in options.items()]
    return subprocess.run(command, cwd=folder, capture_output=True, text=True)


@pytest.mark.parametrize(
    ("stack", "role"), [("sqlite", "student"), ("postgresql", "teacher")], indirect=["stack"]
)
def test_generated_requests_get_answers_that_fit_the_schema(stack, role, tmp_path):
    run = fuzz(stack, Role(role), tmp_path, examples=4)
    assert run.returncode == 0, run.stdout + run.stderr
    assert int(re.search(r"(\d+) generated", run.stdout)[1]) > 40
