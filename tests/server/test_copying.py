import os
import re
import signal
from dataclasses import replace
from datetime import timedelta
from pathlib import Path

import pytest
from sqlalchemy import func, select, true

from grader.accounts.people import enrol, enrolment_by_id
from grader.closing.erasure import erase_student
from grader.closing.freezing import freeze, read_files
from grader.copying.cases import decide_case, exhibits, find_case, history
from grader.copying.findings import examine, findings, store_outcome, unread_files
from grader.copying.gathering import gather
from grader.copying.searches import start_search
from grader.course.catalog import find_course
from grader.gradebook.archives import zip_pieces
from grader.gradebook.records import row_of
from grader.intake.upload import File
from grader.refusal import Refusal
from grader.store.columns import now
from grader.store.frozen import Frozen
from grader.store.models import CaseState, Finding, Role, Search
from grader.terms import open_term, suite_of
from tests.server.classroom import Classroom, on_sqlite
from tests.server.copying import COPIED, ORIGINAL, opened_case, searched
from tests.server.installation import children
from tests.server.services import eventually
from tests.server.stack import on_sqlite_stack


def credit_of(room, student):
    with room.database.reading() as db:
        return row_of(db, room.term, student, for_staff=True).standing.credit


@on_sqlite_stack
def test_a_copy_is_found_decided_exported_and_reversed(stack):
    author, copier = stack.visitor(name="Ada <b>Author"), stack.visitor(name="Cyril Copier")
    ta, teacher = stack.visitor(Role.TA), stack.visitor(Role.TEACHER)
    author.graded([File("bayes.py", ORIGINAL[0].data + b"# <script>alert(1)</script>\n")])
    copier.graded(COPIED)
    copier.graded(stack.sample("right"))  # a later attempt does not hide the copy

    def told():
        pages = (copier.get(stack.course + path).text for path in ("", "/standing", "/notices"))
        return "plagiarism" in "".join(pages).lower()

    here, token = f"{stack.course}/similarity/bayes", ta.fields("/account")
    eventually(lambda: "started a comparison" not in ta.get(here).text, 180)  # other tests share the site
    broken = {"archives": ("typo.py", b"def f(:\n")}
    assert ta.post(here, data=token, files=broken).status_code == 303
    assert "being compared already" in ta.post(here, data=token).text
    eventually(lambda: "started a comparison" not in ta.get(here).text, 180)
    results = ta.get(here).text
    assert "typo.py, line 1 does not parse" in results
    assert "Cyril Copier" in results.partition('id="reference"')[2]
    pair = re.search(r'href="([^"]+)">Ada &lt;b&gt;Author', results)[1]
    assert re.search(r"Author</b>((?!</li>).)*uploaded first", ta.get(pair).text, re.DOTALL)
    assert not credit_of(stack, copier.person).held

    ta.post(f"{pair}/cases", data=token | {"student": copier.person.id, "note": "Same odd steps"})
    case = re.search(r'href="([^"]+/cases/\d+)"', ta.get(pair).text)[1]
    assert credit_of(stack, copier.person).held
    assert not credit_of(stack, author.person).held
    assert not told()

    confirm = teacher.fields(case) | {"state": "confirmed", "note": "Admitted it"}
    assert teacher.post(case, data=confirm | {"note": " "}).status_code == 400
    assert teacher.post(case, data=confirm).status_code == 303
    assert teacher.post(case, data=confirm | {"state": "dismissed"}).status_code == 409
    assert credit_of(stack, copier.person).obstacle == "A case of plagiarism is confirmed."
    assert told()
    assert {copier.get(path).status_code for path in (pair, case, f"{case}/evidence")} == {403}

    evidence = teacher.get(f"{case}/evidence").text
    assert all(words in evidence for words in ("Admitted it", "prec_A", "prob_above", "&lt;script&gt;"))
    assert not re.search(r"<script|<link|src=|url\(|csrf", evidence)
    links = set(re.findall(r'href="([^"]*)"', evidence))
    assert links
    assert links <= {f"#{name}" for name in re.findall(r' id="([^"]*)"', evidence)}

    teacher.post(case, data=teacher.fields(case) | {"state": "dismissed", "note": "Won the appeal"})
    credit = credit_of(stack, copier.person)
    assert not credit.held
    assert "plagiarism" not in " ".join(credit.reasons)
    assert "Won the appeal" in teacher.get(f"{stack.course}/audit").text
    assert "Case dismissed" in ta.get(f"{stack.course}/similarity").text


@on_sqlite
def test_earlier_terms_and_archives_count_but_not_a_repeaters_own_work(room):
    repeater = room.person()
    room.upload(repeater, ORIGINAL)
    course = find_course(room.folder)
    with room.database.writing() as db:
        term = open_term(db, replace(course, rules=course.rules.model_copy(update={"term": "next"})))
        again = enrol(db, term, repeater.user.username).id
    later = Classroom(room.database, room.settings, room.folder)
    with room.database.reading() as db:
        again = enrolment_by_id(db, term.id, again)
    later.upload(again, ORIGINAL)
    ta = later.person(Role.TA)

    def found(*files):
        archives = [File("old.zip", b"".join(zip_pieces(files)))] if files else []
        search = searched(later, ta, archives)
        with room.database.reading() as db:
            pairs = [(one.a_id, one.b_id, one.archived) for one in findings(db, true()) if one.score > 0.5]
            return pairs, [one.place for one in unread_files(db, search)]

    own = File(f"class/{repeater.user.username}/bayes.py", ORIGINAL[0].data)
    assert found(own, File("class/eve.py", b"def f(:")) == ([], ["old.zip/eve"])
    assert found(own, File("class/zed.py", COPIED[0].data)) == ([(again.id, None, "old.zip/zed")], [])
    later.upload(newcomer := later.person(), COPIED)
    assert found() == ([(newcomer.id, repeater.id, None)], [])
    with pytest.raises(Refusal, match=r"bad\.zip cannot be unpacked"):
        searched(later, ta, [File("bad.zip", b"PK")])


def test_a_case_outlives_new_searches_a_freeze_and_the_other_students_erasure(room, worker):
    author, copier, teacher = room.person(), room.person(), room.person(Role.TEACHER)
    room.upload(author, ORIGINAL)
    room.upload(copier, COPIED)
    worker.work()
    case_id = opened_case(room, copier, teacher)["case_id"]
    searched(room, teacher)
    with room.database.writing() as db:
        case = find_case(db, room.term.id, case_id)
        assert len(exhibits(db, case)) == 1
        freeze(db, room.term, read_files(room.term))
    with pytest.raises(Frozen), room.database.writing() as db:
        decide_case(db, case, CaseState.DISMISSED, case.version, by=teacher, note="Too late")
    with pytest.raises(Frozen):
        start_search(room.database, room.settings, "bayes", by=teacher)

    with room.database.writing() as db:
        erase_student(db, room.term, author.user.username, "On request")
        assert not db.scalar(select(func.count()).where(Finding.evidence_json.contains("prec_A")))
        assert [one.new for one in history(db, case)] == ["open"]
    assert credit_of(room, copier).held
    with room.database.writing() as db:
        erase_student(db, room.term, copier.user.username, "On request")
        assert find_case(db, room.term.id, case_id) is None


def test_erasure_reaches_the_archived_code_of_a_student_who_uploaded_nothing(room):
    author, copier, teacher = room.person(Role.DROPPED), room.person(), room.person(Role.TEACHER)
    room.upload(copier, COPIED)
    archive = b"".join(zip_pieces([File(f"{author.user.username}/bayes.py", ORIGINAL[0].data)]))
    searched(room, teacher, [File("old.zip", archive)])
    theirs = select(func.count()).where(Finding.archived.contains(author.user.username))
    with room.database.writing() as db:
        assert db.scalar(theirs) == 1
        erase_student(db, room.term, author.user.username, "On request")
        assert db.scalar(theirs) == 0


def test_a_search_says_so_when_a_student_is_erased_under_it(room):
    author, copier, teacher = room.person(), room.person(), room.person(Role.TEACHER)
    room.upload(author, ORIGINAL)
    room.upload(copier, COPIED)
    with room.database.writing() as db:
        outcome = examine(suite_of(room.term, "bayes"), gather(db, room.term, "bayes", []))
        enrol(db, room.term, author.user.username, role=Role.DROPPED)
        erase_student(db, room.term, author.user.username, "On request")
        db.add(search := Search(term_id=room.term.id, assignment="bayes", started_by_id=teacher.user_id))
    with pytest.raises(Refusal, match="was erased"), room.database.writing() as db:
        store_outcome(db, db.get_one(Search, search.id), outcome)


@on_sqlite
def test_a_search_that_dies_has_failed_and_can_be_started_again(room):
    ta = room.person(Role.TA)
    room.upload(room.person())
    with room.database.writing() as db:  # its server was killed
        long_ago = now() - timedelta(hours=1)
        db.add(Search(term_id=room.term.id, assignment="bayes", started_by_id=ta.user_id, seen_at=long_ago))
    search = start_search(room.database, room.settings, "bayes", by=ta)

    def own_process():
        return [
            pid
            for pid in children(os.getpid())
            if "copying.process" in Path(f"/proc/{pid}/cmdline").read_text()
        ]

    def trouble():
        with room.database.reading() as db:
            return db.get_one(Search, search).trouble

    (pid,) = eventually(own_process)
    eventually(lambda: os.getpriority(os.PRIO_PROCESS, pid) == 19)
    os.kill(pid, signal.SIGKILL)
    assert "status -9" in eventually(trouble)
