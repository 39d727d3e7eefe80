"""A whole term of `rpz` through its pages and commands. Every expected number was worked out by hand."""

import io
import re
import secrets
import shutil
import zipfile
from contextlib import closing
from datetime import datetime
from zoneinfo import ZoneInfo

import pytest
import time_machine
from sqlalchemy import select

from grader.course.catalog import bundled_root
from grader.jobs.worker import Worker
from grader.refusal import Refusal
from grader.store.models import Term
from tests.server.campus import Campus
from tests.server.classroom import on_sqlite

pytestmark = [pytest.mark.semester, on_sqlite]

OLD, NEW = "rpz-2026-winter", "rpz-2027-winter"
ROSTER = "username;name;student id\nada;Ada Černá;101\nben;Ben Bílý;102\ndora;Dora Šedá;104\n"
LATECOMER = "cyril;Cyril Zelený;103\n"
FAULTY_CHECK = """

@check("bayes_risk_discrete", lambda rng, size: (size,))
def asks_the_impossible(student, size):
    expect(False, "nobody can pass this")
"""


class Semester(Campus):
    def __init__(self, database, settings, root, clock, worker):
        super().__init__(database, settings, OLD)
        self.root, self.clock, self.worker, self.ids = root, clock, worker, {}

    def on(self, moment):
        self.clock.move_to(datetime.fromisoformat(moment).replace(tzinfo=ZoneInfo("Europe/Prague")))

    def import_roster(self, text, teacher):
        (self.root / "roster.csv").write_bytes(text.encode("cp1250"))
        self.run("roster", "rpz", self.root / "roster.csv", "--yes")
        links = re.findall(r'href="students/(\d+)" title="(\w+)', teacher.get("/gradebook").text)
        self.ids = {username: number for number, username in links}

    def hand_in(self, slug, *students, refused=None):
        solution = set((self.root / "reference/rpz" / slug).glob("*.py"))
        files = [("files", (one.name, one.read_bytes())) for one in solution if one.name != "mistakes.py"]
        for student in students:
            form = {"form_id": secrets.token_hex()}
            result = student.post(f"/assignments/{slug}", form, files=files, refused=refused)
            self.worker.work()
        return result

    def mark(self, by, student, slug, kind, refused=None, **fields):
        by.post(f"/students/{self.ids[student]}/{slug}", {"kind": kind, **fields}, refused=refused)

    def type_test(self, by, test, refused=None, **marks):
        typed = {f"mark-{self.ids[name]}": mark for name, mark in marks.items()}
        by.post(f"/tests/{test}", by.form(f"/tests/{test}") | typed, refused=refused)

    def type_exam(self, by, day, refused=None, **results):
        form = by.form(f"/exams?day={day}")
        for name, (written, oral) in results.items():
            number = self.ids[name]
            form |= {
                "row": [*form.get("row", []), number],
                f"written-{number}": written,
                f"oral-{number}": oral,
            }
        by.post("/exams", form, refused=refused)


@pytest.fixture
def term(database, settings, tmp_path):
    for half in ("assignments", "reference"):
        shutil.copytree(bundled_root() / half / "rpz", tmp_path / "course" / half / "rpz")
    with time_machine.travel(0) as clock, closing(Worker(settings, lambda _: None)) as worker:
        yield Semester(database, settings, tmp_path / "course", clock, worker)


def outcomes(staff):
    rows = staff.table(f"/courses/{OLD}/exports/gradebook.csv")
    return {name: (row["Total"], row["Credit (zápočet)"], row["Grade"]) for name, row in rows.items()}


def test_a_whole_term_and_the_start_of_the_next(term, database):
    folder = term.root / "assignments/rpz"
    checks = folder / "bayes/checks.py"
    sound_checks = checks.read_text()
    checks.write_text(sound_checks + FAULTY_CHECK)

    term.on("2026-09-21 09:00")
    term.run("open", folder, "--teacher", "prof")
    term.run("enrol", "rpz", "tom", "--role", "ta")
    prof, tom = term.member("prof"), term.member("tom")
    term.import_roster(ROSTER, prof)
    ada, ben, dora = map(term.member, ("ada", "ben", "dora"))

    # October: a faulty check fails everybody, and is fixed only after the deadline.
    term.on("2026-10-05 20:00")
    term.hand_in("basics", ada, ben, dora)
    adas_bayes = term.hand_in("bayes", ben, ada)
    term.on("2026-10-16 12:00")
    term.type_test(tom, "test-1", ada="12", ben="9,5", dora="3")
    tom.post("/tests/test-1/publication", {"publish": "yes"})
    assert outcomes(tom)["ada"][0] == "13"  # 1 + 0 + 12
    term.on("2026-10-18 10:00")
    checks.write_text(sound_checks)
    regrade = prof.post("/regrades", {"assignment": "bayes", "students": "ada ben"})
    term.worker.work()
    prof.post(f"{regrade}/scores", {"action": "raise"})
    assert "rose from 0 to 1.3" in ben.reads("/notices")

    # Cyril enrols late: he is excused from the first lab, late for the second, and sits a replacement test.
    term.on("2026-10-19 10:00")
    term.import_roster(ROSTER + LATECOMER, prof)
    cyril = term.member("cyril")
    term.mark(tom, "cyril", "basics", "excused", reason="Enrolled late")
    term.type_test(tom, "test-1", cyril="6 r")
    term.hand_in("bayes", cyril)
    term.on("2026-10-23 23:58")
    for slug in ("minimax", "parzen", "mle-map-bayes"):
        term.hand_in(slug, ada, ben, cyril)
    term.mark(tom, "ada", "minimax", "bonus", points="0.8", shown_on="2026-10-23")

    # November: Ben is ill over a deadline and a test.
    term.on("2026-11-13 12:00")
    term.hand_in("logreg", ada, cyril)
    term.mark(tom, "ben", "logreg", "extension", until="2026-11-23", reason="Ill")
    term.type_test(tom, "test-2", ada="12", ben="a", cyril="0", dora="a")
    tom.post("/tests/test-2/publication", {"publish": "yes"})
    term.on("2026-11-23 22:00")
    term.hand_in("logreg", ben)
    term.hand_in("perceptron", ada, ben, cyril)

    # December: Ben is half an hour late with svm.
    term.on("2026-12-11 12:00")
    term.hand_in("svm", ada, cyril)
    term.type_test(tom, "test-3", ada="12", ben="7", cyril="10")
    tom.post("/tests/test-3/publication", {"publish": "yes"})
    term.on("2026-12-12 00:30")
    term.hand_in("svm", ben)
    term.on("2026-12-18 12:00")
    for slug in ("adaboost", "kmeans", "cnn"):
        term.hand_in(slug, ada, ben, cyril)

    # January: credit.
    term.on("2027-01-11 09:00")
    term.hand_in("bayes", dora, refused="Not uploaded")
    term.mark(tom, "ada", "cnn", "bonus", points="0.8", shown_on="2027-01-11")
    assert outcomes(tom) == {
        "ada": ("51.6", "Eligible", ""),  # 1 + 10 * 1.3, 2 * 0.8, 3 * 12
        "ben": ("30.2", "At risk", ""),  # 1 + 9 * 1.3 + 1, 9.5 + 7
        "cyril": ("28.7", "Eligible", ""),  # 0 + 1 + 9 * 1.3, 6 + 0 + 10
        "dora": ("4", "Not eligible", ""),  # 1, 3
    }
    assert "Ben Bílý ben Test 2: missed, and needs a replacement." in tom.reads("/credit")
    three = {"student": [term.ids[name] for name in ("ada", "ben", "cyril")]}
    prof.post("/credit/grants", three, refused="Nothing was granted: Ben Bílý cannot have it")
    term.type_test(tom, "test-2", ben="8 r")
    tom.post("/credit/grants", three, refused="Only a teacher")
    prof.post("/credit/grants", three)
    assert "Granted by prof on 11 Jan 2027 09:00" in ben.reads("/standing")
    assert "Credit (zápočet): granted" in ben.reads("/notices")
    prof.post("/credit/registry")

    # The first exam date ends the time for bonus tasks, also for one that was entered that morning.
    term.on("2027-01-15 16:00")
    term.mark(tom, "ben", "cnn", "bonus", points="0.5", shown_on="2027-01-15")
    assert outcomes(tom)["ben"][0] == "38.7"
    term.type_exam(tom, "2027-01-15", dora=("30", "5"), refused="Only a student with credit")
    term.type_exam(tom, "2027-01-15", ada=("32", "7"), ben=("9,5", ""), cyril=("a", ""))
    term.mark(tom, "ada", "svm", "bonus", points="0.8", shown_on="2027-01-15", refused="by 14 Jan 2027")
    assert outcomes(tom) == {
        "ada": ("90.6", "Granted", "A"),  # 51.6 + 32 + 7
        "ben": ("38.2", "Granted", "F"),  # 30.2 + 8; below the written minimum
        "cyril": ("28.7", "Granted", "F"),
        "dora": ("4", "Not eligible", ""),
    }
    term.on("2027-01-29 16:00")
    term.type_exam(tom, "2027-01-22", cyril=("12", "5"))
    term.type_exam(tom, "2027-01-29", ben=("25.5", "7"), cyril=("15", "6.5"))
    assert "Your grade is C" in ben.reads("/notices")
    assert "Written part on 29 Jan 2027: 25.5 of 40 points" in ben.reads("/standing")
    prof.post("/credit/registry")

    # February: a mark was misread. Ada's A stands until her teacher decides.
    term.on("2027-02-05 16:00")
    term.type_exam(tom, "2027-02-05", cyril=("40", "10"), refused="No exam attempt is left")
    term.type_test(tom, "test-3", ada="11")
    assert outcomes(tom)["ada"] == ("89.6", "Granted", "A")
    assert "Grade A was given, but 89.6 points now earn B" in tom.reads("/credit")
    assert tom.table("/exports/gradebook.csv?show=flagged").keys() == {"ada"}
    assert "⚑ A" in tom.reads("/gradebook")
    prof.post("/credit/grades", prof.form("/credit") | {"reason": "Test 3 was misread"})
    prof.post("/credit/registry")
    changes = prof.table("/credit/registry?number=3&changes=1")
    assert {name: (row["Grade"], row["Was"]) for name, row in changes.items()} == {
        "ada": ("B", "credit 2027-01-11, grade A, exam 2027-01-15")
    }
    final = {
        "ada": ("89.6", "Granted", "B"),
        "ben": ("70.7", "Granted", "C"),  # 38.2 + 25.5 + 7
        "cyril": ("50.2", "Granted", "E"),  # 28.7 + 15 + 6.5
        "dora": ("4", "Not eligible", ""),
    }
    assert outcomes(prof) == final
    registry = prof.table("/credit/registry?number=3")
    assert {name: (row["Credit date"], row["Grade"], row["Exam date"]) for name, row in registry.items()} == {
        "ada": ("2027-01-11", "B", "2027-01-15"),
        "ben": ("2027-01-11", "C", "2027-01-29"),
        "cyril": ("2027-01-11", "E", "2027-01-29"),
        "dora": ("", "", ""),
    }

    # Next year: the folder moves on, with other rules, statements and checks. Dora takes the course again.
    term.on("2027-09-01 09:00")
    gradebook = prof.get("/exports/gradebook.csv").content
    term.run("next-term", "rpz", "2027-winter", "--start", "2027-09-22", "--yes")
    statement, upload = ada.reads("/assignments/bayes"), ada.reads(adas_bayes)
    assert "def bayes_risk_discrete" in upload
    rules = (folder / "course.toml").read_text()
    assert rules.startswith("# Every key") and "[assignments.basics]\nrelease = 2027-09-24\n" in rules
    (folder / "course.toml").write_text(rules.replace("points = 1.3", "points = 2"))
    (folder / "bayes/statement.md").write_text("Another task altogether.")
    checks.write_text(sound_checks + FAULTY_CHECK)
    term.run("apply", "rpz", "--yes")
    term.run("enrol", "rpz", "dora")
    term.on("2027-10-11 09:00")
    term.slug = NEW
    term.hand_in("minimax", dora)
    assert {name: row["Total"] for name, row in tom.table("/exports/gradebook.csv").items()} == {"dora": "2"}
    assert "Another task altogether." in dora.reads("/assignments/bayes")
    with database.reading() as db:
        assert len(set(db.scalars(select(Term.seed)))) == 2

    term.slug = OLD
    term.hand_in("bayes", tom, refused="is frozen")
    term.type_test(tom, "test-3", ada="12", refused="is frozen")
    for command in ("apply", "regrade"):
        with pytest.raises(Refusal, match="is frozen"):
            term.run(command, OLD, "--yes")
    assert prof.get("/exports/gradebook.csv").content == gradebook
    assert (ada.reads("/assignments/bayes"), ada.reads(adas_bayes)) == (statement, upload)
    work = zipfile.ZipFile(io.BytesIO(ada.get("/work.zip").content))
    assert len([name for name in work.namelist() if name.endswith(".json")]) == 11
    assert work.read("bayes/upload-1/bayes.py") == (term.root / "reference/rpz/bayes/bayes.py").read_bytes()

    assert "with the account" in term.run("erase", OLD, "ben", "--reason", "On request", "--yes")
    assert outcomes(prof) == {name: outcome for name, outcome in final.items() if name != "ben"}
    assert "ben" not in prof.reads(regrade).split()
