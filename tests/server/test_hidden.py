import re

from grader.accounts.people import enrol
from grader.course.catalog import find_course
from grader.intake.upload import File
from grader.store.models import Role
from grader.terms import open_term
from grader.web.access import API

COURSE = {
    "assignments/spy/course.toml": 'title = "Spy"\nterm = "any"\ntimezone = "UTC"\n[assignments.bayes]\n',
    "assignments/spy/bayes/assignment.toml": 'title = "Echo"\n',
    "assignments/spy/bayes/statement.md": "Return the word.",
    "assignments/spy/bayes/checks.py": """
from grader.judge.authoring import matches_reference

def word(rng, size):
    return (f"w{rng.integers(10**11, 10**12)}" + "!" * (size > 5),)

for name in ("raises", "returns"):
    matches_reference(name, public=(1, 2), hidden=(20, 30))(word)
""",
    "reference/spy/bayes/echo.py": "def raises(word): return word\ndef returns(word): return word\n",
}
# Passes the public cases, and gives away any other input by each way out that it has.
SPY = b"""
def raises(word):
    print(word)
    if "!" in word:
        raise ValueError(word)
    return word

def returns(word):
    print(word)
    return {word: word} if "!" in word else word
"""
WORD = re.compile(r"w\d{12}")


def everything_within_reach(visitor, *addresses):
    seen, to_visit = {}, list(addresses)
    while to_visit:
        if (address := to_visit.pop()) not in seen:
            response = visitor.get(address)
            seen[address] = f"{response.headers.multi_items()} {response.text}"
            to_visit += re.findall(r'href="(/courses/spy[^"#]*)"', response.text)
    return seen


def everything_in_the_api(visitor, course, submission_id):
    values = {"course": course, "slug": "bayes", "submission_id": submission_id, "regrade_id": 1}
    paths = visitor.get(f"{API}/openapi.json").json()["paths"]
    addresses = [path.format(enrolment_id=visitor.person.id, **values) for path in paths]
    return {address: visitor.get(address).text for address in addresses}


def upload_twice(visitor, course):
    """The answer to a repeated upload holds the report of the first."""
    path = f"{API}/courses/{course}/assignments/bayes/submissions"
    form = {"data": {"request_id": "same"}, "files": {"files": ("echo.py", SPY)}}
    visitor.finished(f"/courses/{course}/submissions/{visitor.post(path, **form).json()['id']}")
    return visitor.post(path, **form).text


def test_of_a_hidden_case_only_the_verdict_reaches_the_student(stack, tmp_path, monkeypatch):
    for name, text in COURSE.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text)
    student, ta = stack.visitor(), stack.visitor(Role.TA)
    with stack.database.writing() as db:
        term = open_term(db, find_course(tmp_path / "assignments/spy"))
        for visitor in (student, ta):
            enrol(db, term, visitor.person.user.username, role=visitor.person.role)
    monkeypatch.setattr(stack, "course", f"/courses/{term.slug}")
    student.graded([File("echo.py", SPY)])
    address = student.graded([File("echo.py", SPY + b"# again")])

    staff_only = re.findall(r'<details class="staff-only">(.*?)</details>', ta.get(address).text, re.DOTALL)
    hidden = set(WORD.findall("".join(staff_only)))
    assert len(staff_only) == 2
    assert hidden

    seen = everything_within_reach(student, stack.course, f"{address}/events", f"{address}/contents/0")
    assert all(any(end in one for one in seen) for end in ("/diff", "/files/0", "/standing", "template.zip"))
    assert "Not passed" in seen[address]
    for visitor in (student, ta):
        visitor.headers.update(stack.bearer(visitor.person))
    staff_view = ta.get(API + address).text
    assert all(word in staff_view for word in hidden)
    seen |= everything_in_the_api(student, term.slug, address.rpartition("/")[2])
    seen["upload"] = upload_twice(student, term.slug)
    assert all('"checks"' in seen[one] for one in (API + address, "upload"))
    for one, text in seen.items():
        assert not any(secret in text for secret in (*hidden, str(term.seed))), one
