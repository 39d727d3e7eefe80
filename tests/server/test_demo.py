from sqlalchemy import func, select

from grader.course.course import load_course
from grader.demo import term as demo
from grader.judge.judge import Judge
from grader.store.models import Submission
from grader.terms import all_terms, course_folder
from tests.server.classroom import on_sqlite
from tests.server.stack import grader


@on_sqlite
def test_a_teachers_unfinished_courses_do_not_stop_the_demo(
    database, settings, tmp_path, monkeypatch, caplog
):
    monkeypatch.chdir(tmp_path)
    for name in ("empty", "algebra", "algebra/norms", "algebra/broken"):
        assert grader(settings, "new", name).returncode == 0
    (tmp_path / "reference/algebra/norms/mistakes.py").unlink()
    (tmp_path / "assignments/algebra/broken/checks.py").write_text("def (")
    monkeypatch.setattr(demo, "bundled_root", lambda: tmp_path)

    with Judge() as judge, database.writing() as db:
        demo.populate(db, judge)
        [term] = all_terms(db)
        assert term.slug == "algebra-demo"
        in_files = load_course(course_folder(term)).rules
        assert in_files.assignments["norms"].release == term.rules.assignments["norms"].release
        assert db.scalar(select(func.count()).where(Submission.assignment == "norms")) > 0
    assert "empty is left out" in caplog.text
    assert "algebra/broken is left out" in caplog.text
