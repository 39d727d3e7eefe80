import csv
import html
import re
from contextlib import ExitStack
from datetime import datetime, time, timedelta

import pytest
from sqlalchemy import event

from grader.accounts.changes import change_people
from grader.accounts.details import Details
from grader.accounts.invitations import links_table, replace_link, without_password
from grader.accounts.links import DeadLink, link_owner
from grader.accounts.people import enrol, enrolment_of, find_user, people_in
from grader.accounts.roster import import_roster, plan_roster, read_roster
from grader.course.catalog import find_course
from grader.gradebook.marks import Conflict
from grader.gradebook.records import class_rows, row_of, students_of
from grader.refusal import Refusal
from grader.settings import Settings
from grader.store.columns import now
from grader.store.models import Role
from grader.tables.reading import BadRows
from grader.tables.writing import Table, as_xlsx
from grader.terms import open_term
from tests.server.classroom import on_sqlite
from tests.server.mailbox import Mailbox
from tests.server.services import eventually
from tests.server.stack import PASSWORD, Stack, Visitor, grader, on_sqlite_stack

EVA = Details("eva", "Eva Černá", "eva@example.edu", "0071", "101")
CLEAN = "username,name,e-mail,university id,lab group\neva,Eva Černá,eva@example.edu,0071,101\n"


@pytest.mark.parametrize(
    "data",
    [
        (CLEAN.replace("101", "101.0") + "Total,,,,101\n").encode("utf-16"),
        as_xlsx(Table(CLEAN.split("\n")[0].split(","), [CLEAN.split("\n")[1].split(",")] * 2)),
        "Studenti předmětu\r\n\r\nPříjmení;Jméno;Uživatelské jméno;Osobní číslo;E-mail;Paralelka\r\n"
        "Černá;Eva;EVA ;0071;Eva@Example.edu;101\r\n".encode("cp1250"),
    ],
    ids=["utf-16", "xlsx", "czech excel"],
)
def test_a_roster_reads_the_same_however_it_was_saved(data):
    assert read_roster(data, "Europe/Prague").people == [EVA]


def test_every_bad_row_is_named_with_its_cause():
    rows = "eva,Other,,,\n,Nobody,,,\njan novak,,,,\njan,,jan@,,\nida,,,0071,\nole,,,5.1E+11,\n"
    with pytest.raises(BadRows) as bad:
        read_roster((CLEAN + rows).encode(), "UTC")
    causes = ["also on line 2", "is empty", "not a username", "not an e-mail", "also eva's", "rounded"]
    for line, (cause, problem) in enumerate(zip(causes, bad.value.problems, strict=True), 3):
        assert problem.startswith(f"Line {line}:") and cause in problem


def imported(room, people, by, drop=(), seen=None):
    with room.database.writing() as db:
        plan = plan_roster(db, room.term, people, by=by)
        import_roster(db, room.term, people, drop=drop, seen=seen or plan.digest, by=by, source="a.csv")
    return plan


def test_importing_again_updates_drops_only_on_request_and_re_admits(room):
    teacher, leaver = room.person(Role.TEACHER), room.person()
    submission = room.upload(leaver)
    first = imported(room, [EVA, Details(teacher.user.username)], teacher)
    assert [one.id for one in first.missing] == [leaver.id]
    with pytest.raises(Conflict):
        imported(room, [Details("eva", lab_group="102")], teacher, seen=first.digest)
    second = imported(room, [Details("eva", lab_group="102")], teacher, drop={leaver.id, teacher.id})
    assert [step.summary for step in second.changes] == ["group 101 → 102"]
    with room.database.reading() as db:
        (row,) = class_rows(db, room.term)
        assert (row.student.user.email, row.student.lab_group) == (EVA.email, "102")
        assert db.scalars(students_of(room.term.id)).all() == [row.student.id]
        assert len(people_in(db, room.term.id, Role.TEACHER)) == 1
    with room.database.reading() as db:
        (warning,) = plan_roster(db, room.term, [Details("evac", university_id="0071")], by=teacher).warnings
        assert "id of eva," in warning
    assert "1 re-admitted" in imported(room, [Details(leaver.user.username)], teacher).summary
    assert room.run_of(submission).enrolment_id == leaver.id

    statements = []
    event.listen(room.database.engine, "before_cursor_execute", lambda *_: statements.append(1))
    imported(room, [Details(f"s{number}", "A B") for number in range(6000)], teacher)
    assert 0 < len(statements) < 50
    with room.database.reading() as db:
        assert len(db.scalars(students_of(room.term.id)).all()) == 6002


@on_sqlite
def test_a_teacher_cannot_take_over_an_account_of_another_course(room):
    teacher, own = room.person(Role.TEACHER), room.person()
    with room.database.writing() as db:
        other = open_term(db, find_course("foundations"))
        victim = enrol(db, other, "eva", role=Role.DROPPED)
    assert "e-mail" in imported(room, [EVA], teacher).warnings[0]
    with room.database.writing() as db:
        assert find_user(db, "eva").email is None
        with pytest.raises(Refusal, match="do not teach"):
            change_people(db, room.term, [Details("eva", email="me@example.edu")], by=teacher)
        with pytest.raises(Refusal, match="do not teach"):
            replace_link(db, room.settings, victim.user_id, by=teacher)
        with pytest.raises(Refusal, match="own role"):
            change_people(db, room.term, [Details(teacher.user.username, role=Role.TA)], by=teacher)
        table = links_table(db, room.settings, without_password(db, room.term.id), by=teacher)
        tokens = {row[0]: row[-1].rpartition("/")[2] for row in table.rows}
        assert tokens.keys() == {teacher.user.username, own.user.username}
        assert link_owner(db, tokens[own.user.username]).id == own.user_id
        enrol(db, other, own.user.username)
        with pytest.raises(DeadLink):
            link_owner(db, tokens[own.user.username])


@on_sqlite
def test_only_the_administrator_makes_staff_of_an_account_that_another_teacher_may_hold(room):
    teacher, own = room.person(Role.TEACHER), room.person()
    with room.database.writing() as db:
        other = open_term(db, find_course("foundations"))
        change_people(db, other, [EVA], by=enrol(db, other, "colleague", role=Role.TEACHER))

    def given(username, role, by):
        with room.database.writing() as db:
            (step,) = change_people(db, room.term, [Details(username, role=role)], by=by)
        return step.new["role"]

    for role in (Role.TA, Role.TEACHER):
        with pytest.raises(Refusal, match="only the administrator"):
            given("eva", role, teacher)
    assert given("eva", Role.STUDENT, teacher) is Role.STUDENT
    with pytest.raises(Refusal, match="only the administrator"):
        given("eva", Role.TA, teacher)
    assert given("eva", Role.TA, None) is given(own.user.username, Role.TA, teacher) is Role.TA
    assert given("eva", Role.TEACHER, teacher) is Role.TEACHER


@on_sqlite_stack
def test_a_latecomer_is_added_by_the_form_and_given_an_extension_on_their_cells_page(stack):
    teacher, people = stack.visitor(Role.TEACHER), f"{stack.course}/people"

    def submitted(path, holding, **typed):
        """As a browser would: with the form's own fields, and with no others."""
        (form,) = [
            one for one in re.findall("<form.*?</form>", teacher.get(path).text, re.S) if holding in one
        ]
        assert typed.keys() <= set(re.findall(r'name="(\w+)"', form))
        filled = dict(re.findall(r'<input [^>]*?name="(\w+)"[^>]*? value="([^"]*)"', form))
        return teacher.post(re.search('action="(.*?)"', form)[1], data=filled | typed)

    details = {"username": " Late+Comer", "name": "Łucja <i>Nová", "lab_group": "101", "role": "student"}
    assert submitted(people, ">Add<", **details, email="lucja@").status_code == 400
    added = submitted(people, ">Add<", **details, email="lucja@example.edu")
    assert "Łucja &lt;i&gt;Nová" in teacher.get(added.headers["location"]).text
    assert "already in this course" in submitted(people, ">Add<", **details | {"role": "ta"}).text
    assert "late+comer" in teacher.get(f"{people}?q=lucja+nova").text
    with stack.database.reading() as db:
        student = enrolment_of(db, stack.term.slug, "late+comer")
    assert (student.role, student.lab_group, student.user.email) == (Role.STUDENT, "101", "lucja@example.edu")

    cell, day = f"{stack.course}/students/{student.id}/bayes", now().date() + timedelta(days=40)
    assert submitted(cell, "Save extension", until=str(day)).status_code == 400  # it needs a reason
    assert (
        submitted(cell, "Save extension", until=str(day), until_time="18:00", reason="Ill").status_code == 303
    )
    until = datetime.combine(day, time(18), stack.term.rules.zone)
    with stack.database.reading() as db:
        assert row_of(db, stack.term, student, for_staff=False).record.extensions == {"bayes": until}
    assert submitted(cell, "Save extension", remove="yes", reason="A slip").status_code == 303
    with stack.database.reading() as db:
        assert not row_of(db, stack.term, student, for_staff=False).record.extensions


@pytest.fixture
def site(tmp_path):
    """A site of its own, with a mail server that is not up yet."""
    with ExitStack() as cleanup:
        stack = Stack(Settings(data_dir=tmp_path / "data", workers=1), tmp_path / "course")
        stack.mailbox = Mailbox()
        stack.settings = stack.mailbox.settings(stack.settings, stack.url)
        cleanup.callback(stack.mailbox.stop)
        cleanup.callback(stack.stop)
        stack.start()
        yield stack


def test_from_a_roster_to_a_student_who_is_signed_in_viewed_and_dropped(site, tmp_path):
    teacher, eva, course = site.visitor(Role.TEACHER), Visitor(site), site.course
    token = {"csrf": teacher.fields("/account")["csrf"]}

    def post(path, **fields):
        return teacher.post(course + path, data=token | fields)

    preview = teacher.post(f"{course}/roster", data=token, files={"file": ("a.csv", CLEAN.encode())}).text
    assert "1 new" in preview and "Černá" not in teacher.get(f"{course}/people").text
    carried = re.findall(r'type="hidden" name="(\w+)" value="([^"]*)"', preview)
    assert post("/roster/apply", **{name: html.unescape(text) for name, text in carried}).status_code == 303
    (row,) = csv.DictReader(post("/people/invitations", how="file").content.decode("utf-8-sig").splitlines())
    assert post("/people/invitations", how="mail").status_code == 303
    eventually(lambda: "1 letter delayed" in teacher.get(f"{course}/people").text)
    site.mailbox.start()
    eventually(lambda: site.mailbox.letters)
    link = site.mailbox.to(EVA.email)[0].get_content().split()[-1]
    assert eva.get(link).status_code == eva.get(row["link"]).status_code == 200
    assert eva.post(link, data={"new": "short"}).status_code == 400
    assert eva.post(link, data={"new": PASSWORD}).status_code == 303
    assert eva.post(link, data={"new": PASSWORD}).status_code == eva.get(row["link"]).status_code == 410

    answers = [eva.post("/password", data={"who": who}, headers={"host": "x.test"}) for who in ("eva", "no")]
    assert len({(one.status_code, one.headers["location"], one.text) for one in answers}) == 1
    eventually(lambda: len(site.mailbox.letters) == 2)
    assert site.mailbox.to(EVA.email)[1].get_content().split()[-1].startswith(f"{site.url}/password/")

    post("/announcements", title="Room <b>change</b>", text="We meet upstairs.")
    number = re.search(r'name="student" value="(\d+)"', teacher.get(f"{course}/people").text)[1]
    post("/view-as", student=number)
    assert "Room &lt;b&gt;change" in teacher.get(f"{course}/notices").text
    assert teacher.get(f"{course}/assignments/cnn").status_code == 404
    assert teacher.upload(site.sample("right")).status_code == post("/calendar", open=1).status_code == 403
    teacher.post("/stop-viewing", data=token)
    assert "1 new" in eva.get(course).text
    assert "upstairs" in eva.get(f"{course}/notices").text and "1 new" not in eva.get(course).text
    subscribed = eva.post(f"{course}/calendar", data=eva.fields("/account") | {"open": 1})
    calendar = re.search(r'value="(http\S+ics)"', subscribed.text)[1]
    assert "BEGIN:VEVENT" in Visitor(site).get(calendar).text

    post(f"/people/{number}", role="dropped")
    assert (eva.get(course).status_code, eva.get(calendar).status_code) == (404, 410)
    assert "Černá" not in teacher.get(f"{course}/gradebook").text
    assert "dropped" in teacher.get(f"{course}/students/{number}").text
    (file := tmp_path / "roster.csv").write_text(CLEAN)
    assert grader(site.settings, "roster", "rpz", file).returncode == 2
    assert eva.get(course).status_code == 404
    assert "1 re-admitted" in grader(site.settings, "roster", "rpz", file, "--yes").stdout
    assert eva.get(course).status_code == 200
