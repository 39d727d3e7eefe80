import pytest
from sqlalchemy import func, select

from grader.demo import term as demo
from grader.judge.judge import Judge
from grader.store.models import Submission
from grader.terms import all_terms
from tests.server.stack import grader


@pytest.mark.parametrize("settings", ["sqlite"], indirect=True)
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
        assert [term.slug for term in all_terms(db)] == ["algebra-demo"]
        assert db.scalar(select(func.count()).where(Submission.assignment == "norms")) > 0
    assert "empty is left out" in caplog.text
    assert "algebra/broken is left out" in caplog.text
