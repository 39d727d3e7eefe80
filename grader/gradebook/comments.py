"""Staff's remarks on lines of an upload, which its student sees."""

from sqlalchemy import bindparam, select
from sqlalchemy.orm import Session, joinedload

from grader.accounts.people import lock_enrolments, require_staff
from grader.gradebook.audit import record
from grader.intake.upload import Upload
from grader.notices.marking import tell_of_comment
from grader.refusal import Refusal
from grader.store.models import Comment, Enrolment, Role, Submission
from grader.text import printable

MAX_COMMENT = 5000

_comments = (
    select(Comment)
    .where(Comment.submission_id == bindparam("submission"))
    .options(joinedload(Comment.author))
    .order_by(Comment.file, Comment.line, Comment.id)
)


def comments_on(db: Session, submission_id: int) -> list[Comment]:
    """In reading order, with their authors."""
    return list(db.scalars(_comments, {"submission": submission_id}))


def add_comment(
    db: Session, submission: Submission, code: Upload, file: str, line: int, text: str, *, by: Enrolment
) -> Comment:
    """`code` is the submission's own. Saying the same thing twice makes one comment."""
    require_staff(by)
    if file not in code.sources or not 1 <= line <= code.sources[file].text.count("\n") + 1:
        raise Refusal("This upload has no such line. Click a line's number to comment on it.")
    if not 0 < len(text.strip()) <= MAX_COMMENT:
        raise Refusal(f"A comment takes 1 to {MAX_COMMENT} characters.")
    text = printable(text.strip())
    lock_enrolments(db, by.term_id, [submission.enrolment_id])
    values = {
        "submission_id": submission.id,
        "file": file,
        "line": line,
        "text": text,
        "author_id": by.user_id,
    }
    if repeated := db.scalar(select(Comment).filter_by(**values)):
        return repeated
    comment = Comment(**values)
    db.add(comment)
    tell_of_comment(db, submission, comment, by=by)
    _audit(db, by, submission, new=_in_words(submission, comment))
    db.flush()
    return comment


def delete_comment(db: Session, submission: Submission, comment_id: int, *, by: Enrolment) -> None:
    """Its text stays in the audit log. One that is already gone is no error."""
    lock_enrolments(db, by.term_id, [submission.enrolment_id])
    if comment := db.scalar(select(Comment).filter_by(id=comment_id, submission_id=submission.id)):
        if comment.author_id != by.user_id and by.role is not Role.TEACHER:
            raise Refusal("Only its author or a teacher can delete a comment.")
        _audit(db, by, submission, old=_in_words(submission, comment))
        db.delete(comment)


def _audit(
    db: Session, by: Enrolment, submission: Submission, *, old: str | None = None, new: str | None = None
) -> None:
    record(
        db, by, "comment", student_id=submission.enrolment_id, item=submission.assignment, old=old, new=new
    )


def _in_words(submission: Submission, comment: Comment) -> str:
    return f"upload {submission.number}, {printable(comment.file)}, line {comment.line}: {comment.text}"
