import re

from sqlalchemy import select

from grader.accounts.changes import change_people
from grader.accounts.details import Details
from grader.accounts.passwords import MAX_TRIES
from grader.accounts.people import enrol
from grader.course.catalog import find_course
from grader.gradebook.marks import Change, MarkKey, Value, change_marks
from grader.regrade.runs import start_regrade
from grader.regrade.selection import Selection
from grader.store.models import MarkKind, Role, Term
from grader.terms import open_term
from grader.web import access
from grader.web.app import ROUTERS
from tests.server.copying import opened_case
from tests.server.stack import PASSWORD, Visitor, grader, on_sqlite_stack

pytestmark = on_sqlite_stack

STAFF = {"ta", "teacher"}
MEMBERS = {"owner", "classmate"} | STAFF
ADMITS = {
    "_anyone": MEMBERS | {"outsider", "dropped", "anonymous"},
    "_scraper": set(),
    "_signed_in": MEMBERS | {"outsider", "dropped"},
    "_member": MEMBERS,
    "_released": MEMBERS,
    "_owner_or_staff": {"owner"} | STAFF,
    "_staff": STAFF,
    "_staff_at_student": STAFF,
    "_staff_at_submission": STAFF,
    "_staff_at_test": STAFF,
    "_teacher": {"teacher"},
}


def rule_of(route):
    rules = [one.call for one in route.dependant.dependencies if one.call.__module__ == access.__name__]
    assert len(rules) == 1, f"{route.path} must take exactly one access rule"
    return rules[0].__name__


def ta_of_another_course(stack):
    outsider = stack.visitor()
    with stack.database.writing() as db:
        other = db.scalar(select(Term).where(Term.course == "foundations")) or open_term(
            db, find_course("foundations")
        )
        enrol(db, other, outsider.person.user.username, role=Role.TA)
        db.delete(db.merge(outsider.person))
    return outsider, other


def test_every_route_admits_exactly_those_whom_its_rule_names(stack):
    people = {name: stack.visitor() for name in ("owner", "classmate", "dropped")}
    people |= {name: stack.visitor(Role(name)) for name in STAFF}
    people |= {"outsider": ta_of_another_course(stack)[0], "anonymous": Visitor(stack)}
    tokens = {name: visitor.fields("/account").get("csrf", "") for name, visitor in people.items()}
    for visitor in people.values():
        visitor.headers.update(stack.bearer(visitor.person) if visitor.person else {})
    with stack.database.writing() as db:
        leaver = Details(people["dropped"].person.user.username, role=Role.DROPPED)
        change_people(db, stack.term, [leaver], by=None)
    people["owner"].graded(stack.sample("wrong"))
    own = Selection(usernames=(people["owner"].person.user.username,))
    values = {
        "course": stack.term.slug,
        "slug": "bayes",
        "test": "test-1",
        "submission_id": people["owner"].graded(stack.sample("right")).rpartition("/")[2],
        "enrolment_id": people["owner"].person.id,
        "regrade_id": start_regrade(stack.database, stack.term, own).id,
        **opened_case(stack, people["owner"].person, people["ta"].person),
        "position": 0,
        "token": "unknown",
        "name": "style.css",
    }
    routes = [route for router in ROUTERS for route in router.routes]
    for route in sorted(routes, key=lambda route: route.path in ("/sign-out", "/api/v1/token")):
        (method,), path, admitted = route.methods - {"HEAD"}, route.path.format(**values), set()
        for name, visitor in people.items():
            response = visitor.request(
                method, path, data={"csrf": tokens[name]} if method == "POST" else None
            )
            assert response.status_code < 500
            sent_away = method == "GET" and response.headers.get("location", "").startswith("/sign-in")
            if not (sent_away or response.status_code in (401, 403, 404)):
                admitted.add(name)
        assert admitted == ADMITS[rule_of(route)], f"{method} {route.path}"


def test_staff_cannot_reach_a_submission_through_their_own_course(stack):
    student = stack.visitor()
    submission = student.graded(stack.sample("right")).rpartition("/")[2]
    outsider, other = ta_of_another_course(stack)
    assert outsider.get(f"/courses/{other.slug}/gradebook").status_code == 200
    for path in (f"submissions/{submission}", f"students/{student.person.id}"):
        assert outsider.get(f"/courses/{other.slug}/{path}").status_code == 404


def test_an_id_from_another_course_reads_and_changes_no_mark(stack):
    ta = stack.visitor(Role.TA)
    colleague, other = ta_of_another_course(stack)
    with stack.database.writing() as db:
        stranger = enrol(db, other, "stranger").id
        by = enrol(db, other, colleague.person.user.username)
        slug = next(iter(other.rules.assignments))
        change_marks(
            db, other, [Change(MarkKey(stranger, slug, MarkKind.EXCUSED), Value())], by=by, reason="Ill"
        )
    theirs = f"/api/v1/courses/{other.slug}/marks?enrolment_id={stranger}"
    assert colleague.get(theirs, headers=stack.bearer(colleague.person)).json()["total"] == 1
    ours = theirs.replace(other.slug, stack.term.slug)
    assert ta.get(ours, headers=stack.bearer(ta.person)).json()["items"] == []
    for path, fields in {
        "tests/test-1": {f"mark-{stranger}": "1"},
        "tests/test-1/import/apply": {f"mark-{stranger}": "1"},
        "exams": {"day": "2020-01-20", f"written-{stranger}": "30"},
        "view-as": {"student": stranger},
    }.items():
        form = ta.fields("/account") | fields | {"row": stranger}
        assert ta.post(f"{stack.course}/{path}", data=form).status_code == 400, path


def test_viewing_as_a_student_admits_no_form_of_the_course(stack):
    teacher, student = stack.visitor(Role.TEACHER), stack.account()
    form = teacher.fields("/account")
    assert teacher.post(f"{stack.course}/view-as", data=form | {"student": student.id}).status_code == 303
    routes = [route for router in ROUTERS for route in router.routes if "POST" in route.methods]
    paths = [route.path for route in routes if route.path.startswith("/courses/")]
    assert paths
    for path in paths:
        answer = teacher.post(re.sub(r"{\w+}", "1", path.replace("{course}", stack.term.slug)), data=form)
        assert (answer.status_code, "read-only" in answer.text) == (403, True), path


def test_the_cookie_is_closed_to_scripts_and_other_sites_and_keeps_to_tls(stack):
    visitor = Visitor(stack, stack.account())
    visitor.headers["origin"] = "https://grader.example.edu"
    assert {"HttpOnly", "SameSite=lax", "Secure"} <= set(visitor.sign_in().headers["set-cookie"].split("; "))


def test_an_unreleased_assignment_is_closed_to_students(stack):
    student, path = stack.visitor(), f"{stack.course}/assignments/cnn"
    assert student.get(path).status_code == student.get(f"{path}/template.zip").status_code == 404
    assert student.post(path, data=student.fields("/account")).status_code == 404
    api, bearer = f"/api/v1{stack.course}/assignments", stack.bearer(student.person)
    assert student.get(f"{api}/cnn", headers=bearer).status_code == 404
    assert student.post(f"{api}/cnn/submissions", headers=bearer).status_code == 404
    listed = {one["slug"] for one in student.get(api, headers=bearer).json()["items"]}
    assert "bayes" in listed and "cnn" not in listed
    assert stack.visitor(Role.TA).get(path).status_code == 200


def test_a_form_needs_its_token_and_this_site(stack):
    student = stack.visitor()
    assert student.upload(stack.sample("right"), csrf="žádný").status_code == 403
    assert student.post("/sign-in", headers={"sec-fetch-site": "cross-site"}).status_code == 403


def test_guessing_is_throttled_for_that_account_alone(stack):
    guesser = Visitor(stack, stack.account())
    assert {guesser.sign_in("wrong").status_code for _ in range(MAX_TRIES)} == {400}
    assert guesser.sign_in(PASSWORD).status_code == 429
    assert Visitor(stack, stack.account()).sign_in().status_code == 303


def test_signing_in_never_leads_to_another_site(stack):
    visitor = Visitor(stack, stack.account())
    for target, followed in {
        "//x.test": "/",
        "/\\x.test": "/",
        "https://x.test": "/",
        "/account": "/account",
    }.items():
        assert visitor.sign_in(target=target).headers["location"] == followed


def test_signing_out_ends_the_session_on_the_server(stack):
    student = stack.visitor()
    cookies = dict(student.cookies)
    student.post("/sign-out", data=student.fields("/account"))
    student.cookies = cookies
    assert student.get("/account").status_code == 303


def test_an_enrolled_person_sets_a_password_by_a_link_and_can_change_it(stack):
    printed = grader(
        stack.settings, "enrol", "rpz", "Newcomer", "--name", "Žofie Nová", "--role", "teacher"
    ).stdout
    password, here, elsewhere = "my very first one", Visitor(stack), Visitor(stack)
    here.post(re.search(r"/password/\S+", printed)[0], data={"new": password})
    assert elsewhere.post("/sign-in", data={"username": " NEWCOMER", "password": password}).status_code == 303
    here.post("/account", data=here.fields("/account") | {"current": password, "new": PASSWORD})
    assert "Žofie Nová" in here.get(f"{stack.course}/gradebook").text
    assert elsewhere.get("/account").status_code == 303
    assert elsewhere.post("/sign-in", data={"username": "newcomer", "password": PASSWORD}).status_code == 303


def test_a_real_site_has_no_demo_sign_in_and_allows_no_inline_code(stack):
    visitor = Visitor(stack)
    page = visitor.get("/sign-in")
    assert "demo" not in page.text.lower()
    assert visitor.post("/demo/sign-in", data={"role": "teacher"}).status_code == 404
    assert "default-src 'none'" in page.headers["content-security-policy"]
    assert "unsafe" not in page.headers["content-security-policy"]
