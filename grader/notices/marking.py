"""Tells students of extensions, published marks and comments. Staff's reasons are never passed on."""

from collections.abc import Collection, Sequence

from sqlalchemy import select
from sqlalchemy.orm import Session

from grader.notices.inbox import News, tell
from grader.store.models import (
    AuditRecord,
    Comment,
    Enrolment,
    Mark,
    MarkKind,
    Publication,
    Submission,
    Term,
    User,
)


def tell_of_marks(db: Session, term: Term, records: Sequence[AuditRecord]) -> None:
    """Of those that `rescore` cannot see: extensions, and marks in tests that are already published."""
    published: Collection[str] = set(db.scalars(select(Publication.test).filter_by(term_id=term.id)))
    rules, news = term.rules, {}
    # An excuse that replaces a mark is two records and one piece of news: the one that says what holds now.
    for one in sorted(records, key=lambda one: one.new is not None):
        person, item = one.enrolment_id or 0, one.item or ""
        if one.action == MarkKind.EXTENSION and item in rules.assignments:
            change = f"you have an extension {one.new}" if one.new else "your extension was withdrawn"
            text = f"The earlier extension ran {one.old}. " if one.old else ""
            text += (
                "Where the class's deadline is later, that holds." if one.new else "The usual deadline holds."
            )
            news[person, item] = News(person, f"{rules.assignments[item].title}: {change}", text, "")
        elif item in published and item in rules.tests:
            change = f"your mark is now {one.new}" if one.new else "your mark was removed"
            text = f"It was {one.old}." if one.old else "It was entered after the test was published."
            news[person, item] = News(person, f"{rules.tests[item].title}: {change}", text)
    tell(db, term, list(news.values()))


def tell_of_publication(db: Session, term: Term, test: str, people: Collection[int]) -> None:
    """`people` are the term's enrolments; those without a mark have nothing to see."""
    marked = db.scalars(select(Mark.enrolment_id).filter_by(item=test).distinct())
    title, text = (
        f"{term.rules.tests[test].title}: your mark is published",
        "It is part of your standing now.",
    )
    tell(db, term, [News(person, title, text) for person in marked if person in people])


def tell_of_comment(db: Session, submission: Submission, comment: Comment, *, by: Enrolment) -> None:
    term = db.get_one(Term, by.term_id)
    author, policy = db.get_one(User, comment.author_id), term.rules.assignments.get(submission.assignment)
    subject = policy.title if policy else submission.assignment
    title = f"{subject}: {author.name} commented on upload {submission.number}"
    text = f"{comment.file}, line {comment.line}: {comment.text}"
    tell(db, term, [News(submission.enrolment_id, title, text, f"/submissions/{submission.id}")])
