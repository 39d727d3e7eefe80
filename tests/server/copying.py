"""A copied pair of solutions to `bayes`, and a search that needs no process."""

from sqlalchemy import select

from grader.copying.cases import open_case
from grader.copying.findings import examine, store_outcome
from grader.copying.gathering import gather
from grader.course.catalog import bundled_root
from grader.intake.upload import File
from grader.store.models import Finding, Search
from grader.terms import suite_of

ORIGINAL, COPIED = (
    [File("bayes.py", (bundled_root() / f"reference/rpz/bayes/demo/{name}.py").read_bytes())]
    for name in ("original", "copied")
)


def searched(room, by, archives=()):
    with room.database.reading() as db:
        origins = gather(db, room.term, "bayes", archives)
    outcome = examine(suite_of(room.term, "bayes"), origins)
    with room.database.writing() as db:
        db.add(search := Search(term_id=room.term.id, assignment="bayes", started_by_id=by.user_id))
        db.flush()
        store_outcome(db, search, outcome)
    return search.id


def opened_case(room, student, by):
    """On the student's best finding."""
    own = (Finding.search_id == searched(room, by)) & (
        (Finding.a_id == student.id) | (Finding.b_id == student.id)
    )
    with room.database.writing() as db:
        finding = db.scalar(select(Finding.id).where(own).order_by(Finding.score.desc()))
        return {"finding_id": finding, "case_id": open_case(db, finding, student.id, by=by).id}
