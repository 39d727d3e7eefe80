"""The one function that turns attempts, rules, an extension and marks into an assignment's score."""

from collections.abc import Iterator, Sequence
from datetime import date, datetime
from decimal import Decimal
from enum import StrEnum
from fractions import Fraction
from typing import NamedTuple

from grader.course.moments import last_instant
from grader.course.policy import AssignmentRules
from grader.course.rules import Rules
from grader.scoring.marks import NO_MARKS, Bonus, Marks, last_bonus_day
from grader.scoring.points import ZERO, format_points, points_phrase
from grader.scoring.schedule import Grace, Rate, Schedule, schedule
from grader.scoring.wording import format_day, format_time

_ALL, _NONE = Fraction(1), Fraction(0)


class Status(StrEnum):
    ON_TIME = "on_time"
    LATE = "late"
    PARTIAL = "partial"  # not passed, but some checks earn points
    FAILING = "failing"
    ABSENT = "absent"
    EXCUSED = "excused"
    OVERRIDDEN = "overridden"

    @property
    def label(self) -> str:
        return self.value.replace("_", " ").capitalize()


class Attempt(NamedTuple):
    """A graded upload. One that still waits for its verdict is no attempt yet."""

    uploaded_at: datetime
    passed: bool
    share: Fraction  # of the required checks' weight
    group: str | None = None  # the student's lab group when uploading
    id: int | None = None  # the caller's own, to recognize the attempt that counts


class Counted(NamedTuple):
    """An attempt, valued as made at a time and in a group."""

    attempt: Attempt
    at: datetime
    group: str | None
    dates: Schedule
    rate: Rate
    points: Decimal


class Score(NamedTuple):
    points: Decimal  # without the bonus
    bonus: Decimal
    passed: bool  # true when excused, which counts as fulfilled
    status: Status
    counted: Counted | None  # the best attempt, also where an override or an excuse sets it aside
    explanation: tuple[str, ...]  # the arithmetic, in sentences

    @property
    def total(self) -> Decimal:
        return self.points + self.bonus

    @property
    def attempt(self) -> Attempt | None:
        return self.counted.attempt if self.counted else None


def score(
    rules: Rules,
    slug: str,
    attempts: Sequence[Attempt],
    *,
    group: str | None = None,
    extension: date | None = None,
    marks: Marks = NO_MARKS,
    graces: Sequence[Grace] = (),
    first_exam: date | None = None,
) -> Score:
    """Depends on upload times alone, never on the clock or on the order of `attempts`.

    A further attempt, a later extension or a grace never lowers it.
    """
    policy = rules.assignments[slug]
    passing = [attempt for attempt in attempts if attempt.passed]
    contenders = passing if passing and not policy.partial_credit else attempts
    best = max(_valuations(rules, slug, contenders, group, extension, graces), key=_merit, default=None)
    passed = bool(passing)
    points, status = best.points if best else ZERO, _status(best, passed)

    if marks.excused:
        points, passed, status = ZERO, True, Status.EXCUSED
        effect = "is left out of its category" if rules.weights else "earns no points"
        sentences = [f"Excused: it counts as fulfilled, and {effect}."]
    elif override := marks.override:
        points, passed, status = override.points, override.passed, Status.OVERRIDDEN
        sentences = [f"Staff set the score to {points_phrase(points)}, {'' if passed else 'not '}passed."]
    else:
        sentences = list(_explain(policy, best, group, extension)) if best else ["No upload has been graded."]
        for part, most in policy.hand_marked.items():
            if part in marks.hand_marked:
                given = min(marks.hand_marked[part], most)
                points += given
                sentences.append(f"Marked by hand, {part}: {format_points(given)} of {points_phrase(most)}.")
            else:
                sentences.append(f"Not marked yet, {part}: up to {points_phrase(most)}.")

    bonus = ZERO
    if marks.bonus:
        bonus, sentence = _bonus(policy, marks.bonus, last_bonus_day(rules, slug, first_exam))
        sentences.append(sentence)
    if bonus or policy.hand_marked:
        sentences.append(f"In all: {points_phrase(points + bonus)}.")
    return Score(points, bonus, passed, status, best, tuple(sentences))


def grace_after_regrade(rules: Rules, before: Score, after: Score, now: datetime) -> Grace | None:
    """The time to fix it that a student is owed, if the regrade cost points or the pass."""
    if before.counted is None or (after.points >= before.points and after.passed >= before.passed):
        return None
    last_day = date.fromordinal(now.astimezone(rules.zone).toordinal() + rules.regrade_grace_days)
    return Grace(last_instant(last_day, rules.zone), before.counted.at, before.counted.group)


def _valuations(
    rules: Rules,
    slug: str,
    attempts: Sequence[Attempt],
    group: str | None,
    extension: date | None,
    graces: Sequence[Grace],
) -> Iterator[Counted]:
    """Every way in which each attempt may be valued; the student gets the best."""
    policy = rules.assignments[slug]
    for attempt in attempts:
        share = _ALL if attempt.passed else attempt.share if policy.partial_credit else _NONE
        readings = [(attempt.uploaded_at, group), (attempt.uploaded_at, attempt.group)]
        for grace in graces:
            if grace.stands_for < attempt.uploaded_at <= grace.until:
                readings += [(grace.stands_for, group), (grace.stands_for, grace.group)]
        for at, name in dict.fromkeys(readings):
            dates = schedule(rules, slug, group=name, extension=extension)
            rate = dates.rate(at)
            yield Counted(attempt, at, name, dates, rate, rate.earns(policy, share))


def _merit(counted: Counted) -> tuple[Decimal, bool, bool, float, int]:
    """Among equals the first upload to earn the points counts; of those that earn none, the latest."""
    attempt = counted.attempt
    earns = attempt.passed or counted.points > 0
    order = -1 if earns else 1
    on_time = earns and counted.rate.tier is None
    return counted.points, attempt.passed, on_time, order * attempt.uploaded_at.timestamp(), attempt.id or 0


def _status(best: Counted | None, passed: bool) -> Status:
    if best is None:
        return Status.ABSENT
    if not passed:
        return Status.PARTIAL if best.points else Status.FAILING
    return Status.LATE if best.rate.tier or not best.attempt.passed else Status.ON_TIME


def _explain(
    policy: AssignmentRules, best: Counted, group: str | None, extension: date | None
) -> Iterator[str]:
    attempt, dates = best.attempt, best.dates
    upload = f"The upload of {format_time(attempt.uploaded_at, dates.zone)}"
    if attempt.passed:
        yield f"{upload} passes every required check, for {points_phrase(policy.points)}."
    elif policy.partial_credit:
        worth = f"{format_points(Rate(None).earns(policy, attempt.share))} of {points_phrase(policy.points)}"
        yield f"{upload} passes {attempt.share} of the checks by weight: {worth}."
    else:
        yield f"{upload} fails a required check. Points need one upload that passes them all."
        return
    if best.at != attempt.uploaded_at:
        yield f"As a fix after a regrade, it counts as uploaded on {format_time(best.at, dates.zone)}."
    if best.group != group:
        yield "The dates of the earlier lab group apply, as they are more favourable."
    if dates.is_closed(best.at):
        yield "It was accepted before the dates changed, and counts as made just before uploads close."
    if dates.due:
        extended = extension and last_instant(extension, dates.zone) == dates.due
        deadline = f"The {'extended ' if extended else ''}deadline is {format_time(dates.due, dates.zone)}"
        yield f"{deadline}, so it is {best.rate.describe()}: it earns {points_phrase(best.points)}."


def _bonus(policy: AssignmentRules, bonus: Bonus, last_day: date | None) -> tuple[Decimal, str]:
    shown = f"The bonus task, shown on {format_day(bonus.shown_on)},"
    if last_day and bonus.shown_on > last_day:
        return ZERO, f"{shown} adds nothing: the last day for it was {format_day(last_day)}."
    if bonus.points > policy.bonus:
        return policy.bonus, f"{shown} adds {points_phrase(policy.bonus)}, the most that it can."
    return bonus.points, f"{shown} adds {points_phrase(bonus.points)}."
