"""Exam attempts: which may be sat, and which counts."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from decimal import Decimal

from grader.course.moments import YEARS
from grader.course.rules import ExamRules, Rules
from grader.refusal import Refusal
from grader.scoring.points import ZERO, check_points, format_points, points_phrase
from grader.scoring.wording import format_day


@dataclass(frozen=True, slots=True)
class ExamAttempt:
    on: date
    written: Decimal | None = None  # None until it is entered
    oral: Decimal | None = None
    no_show: bool = False


@dataclass(frozen=True, slots=True)
class ExamResult:
    attempt: ExamAttempt  # the one that counts
    points: Decimal  # 0 unless it is complete
    failed: bool  # a no-show, or below the written minimum: the failing letter, whatever the total
    pending: bool  # the oral part is still to come
    attempts_left: int
    reason: str


def exam_result(exam: ExamRules, attempts: Sequence[ExamAttempt]) -> ExamResult | None:
    """None until some attempt has an outcome. An attempt that is only booked changes nothing."""
    used = _used(exam, attempts)
    left = max(0, exam.attempts - len(used))
    results = [_result(exam, one, left) for one in used if one.no_show or one.written is not None]
    if exam.counts == "best":
        return max(results, key=lambda one: (one.points, not one.failed, one.attempt.on), default=None)
    return results[-1] if results else None


def first_exam_day(rules: Rules, attempts: Sequence[ExamAttempt]) -> date | None:
    """The day that ends the time for bonus tasks."""
    used = _used(rules.exam, attempts) if rules.exam else []
    return used[0].on if used else None


def check_exam_attempt(
    rules: Rules, attempt: ExamAttempt, others: Sequence[ExamAttempt], *, has_credit: bool
) -> None:
    """`others` are the student's stored attempts, without the one that is being entered or edited."""
    exam = rules.exam
    if exam is None:
        raise Refusal("This course has no exam; to give it one, add [exam] to course.toml")
    if rules.credit and not has_credit:
        raise Refusal("Only a student with credit can sit the exam; grant the credit first")
    if attempt.on.year not in YEARS:  # a browser's date field reads 27 as the year 27
        raise Refusal(f"There was no exam in the year {attempt.on.year}; write the year with four digits")
    if any(other.on == attempt.on for other in others):
        raise Refusal(f"There is already an attempt on {format_day(attempt.on)}; edit that one")
    if len(_used(exam, [*others, attempt])) > exam.attempts:
        raise Refusal(f"No exam attempt is left: the limit is {exam.attempts}")
    if attempt.no_show and (attempt.written is not None or attempt.oral is not None):
        raise Refusal("A no-show has no points; clear the points or the no-show")
    if attempt.written is not None:
        check_points(attempt.written, exam.written, "The written part")
    if attempt.oral is not None:
        check_points(attempt.oral, exam.oral, "The oral part")


def describe_attempt(attempt: ExamAttempt) -> str:
    parts = {"written": attempt.written, "oral": attempt.oral}
    words = ", ".join(
        f"{name} {format_points(points)}" for name, points in parts.items() if points is not None
    )
    return f"{format_day(attempt.on)}: {words or 'no-show'}"


def _used(exam: ExamRules, attempts: Sequence[ExamAttempt]) -> list[ExamAttempt]:
    used = (attempt for attempt in attempts if exam.no_show_uses_attempt or not attempt.no_show)
    return sorted(used, key=lambda attempt: attempt.on)


def _result(exam: ExamRules, attempt: ExamAttempt, left: int) -> ExamResult:
    day = format_day(attempt.on)
    if attempt.no_show or attempt.written is None:
        return ExamResult(attempt, ZERO, True, False, left, f"Did not come on {day}.")
    written = f"Written part on {day}: {format_points(attempt.written)} of {points_phrase(exam.written)}"
    if attempt.written < exam.written_minimum:
        reason = f"{written}, below the minimum of {format_points(exam.written_minimum)}."
        return ExamResult(attempt, ZERO, True, False, left, reason)
    if not exam.oral:
        return ExamResult(attempt, attempt.written, False, False, left, f"{written}.")
    if attempt.oral is None:
        return ExamResult(attempt, ZERO, False, True, left, f"{written}. The oral part is still to come.")
    reason = f"{written}. Oral part: {format_points(attempt.oral)} of {points_phrase(exam.oral)}."
    return ExamResult(attempt, attempt.written + attempt.oral, False, False, left, reason)
