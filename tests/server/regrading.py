"""Results of older checks, their regrade, and a change of rules in mid-term."""

from sqlalchemy import update

from grader.jobs import queue
from grader.regrade.edits import apply_edits, read_edits
from grader.regrade.runs import start_regrade
from grader.regrade.selection import Selection
from grader.scores import rescore
from grader.store.columns import now
from grader.store.models import Run
from grader.submissions.accept import HandIn, store
from grader.terms import suite_of
from tests.server.classroom import Classroom, report_of


def misgraded(room, files, share, student=None):
    """A student whose upload got this share from older, faulty checks."""
    student, files = student or room.person(), room.sample(files) if isinstance(files, str) else files
    current = suite_of(room.term, "bayes").fingerprint(room.term.seed)
    with room.database.writing() as db:
        upload = store(db, student, "bayes", HandIn(files, now(), str(now())), current).id
        db.flush()
        result = queue.outcome(report_of(share), "older checks")
        db.execute(update(Run).where(Run.submission_id == upload).values(result))
        rescore(db, room.term.id)
    return student, upload


def regraded(room, worker, **selection):
    regrade = start_regrade(room.database, room.term, Selection(**selection))
    worker.work()
    return regrade.id


def with_rule(room, line):
    """The room, once this line is added to the rules of `bayes`."""
    file, heading = room.folder / "course.toml", "[assignments.bayes]"
    file.write_text(file.read_text().replace(heading, f"{heading}\n{line}"))
    edits = read_edits(room.term)
    with room.database.writing() as db:
        apply_edits(db, edits, edits.version)
    return Classroom(room.database, room.settings, room.folder)
