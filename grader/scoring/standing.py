"""Where a student stands in the course: total, credit, exam and letter."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date, datetime
from decimal import Decimal
from typing import NamedTuple, Protocol

from grader.course.rules import Rules
from grader.scoring.credit import Credit, Gap, Outlook, credit, points_shortfall, shortfall
from grader.scoring.exam import ExamAttempt, ExamResult, exam_result
from grader.scoring.marks import WrittenMark
from grader.scoring.points import ZERO, rounded
from grader.scoring.schedule import Grace, open_until, schedule
from grader.scoring.score import Status
from grader.scoring.wording import format_time

_EXCUSED = Status.EXCUSED.value


class Scored(Protocol):
    """A Score, or a stored row with these four of its fields."""

    @property
    def points(self) -> Decimal: ...
    @property
    def bonus(self) -> Decimal: ...
    @property
    def passed(self) -> bool: ...
    @property
    def status(self) -> str: ...


@dataclass(frozen=True, slots=True, kw_only=True)
class Record:
    """All that is known of one student. Keys are slugs; a missing key means that there is nothing yet."""

    scores: Mapping[str, Scored] = field(default_factory=dict)
    tests: Mapping[str, WrittenMark] = field(default_factory=dict)
    unmarked: Mapping[str, Decimal] = field(default_factory=dict)  # the most that staff may yet add by hand
    exams: Sequence[ExamAttempt] = ()
    group: str | None = None
    extensions: Mapping[str, date] = field(default_factory=dict)
    graces: Mapping[str, Sequence[Grace]] = field(default_factory=dict)
    plagiarism: bool = False  # confirmed
    open_case: bool = False  # of plagiarism
    credit_granted: bool = False
    grade: str | None = None  # the letter that was given


class Category(NamedTuple):
    name: str
    earned: Decimal  # bonuses included
    possible: Decimal
    weight: Decimal | None  # None where the course sums points


class Standing(NamedTuple):
    total: Decimal  # a sum of points, or out of 100 where categories are weighted
    maximum: Decimal  # without bonuses
    semester: Decimal  # the total before the exam
    categories: tuple[Category, ...]
    credit: Credit | None  # None where the course has no such thing
    exam: ExamResult | None
    letter: str | None  # the one that was given, or else the one that is earned
    earned_letter: str | None  # by the points as they are now; None until all that decides it is in

    @property
    def grade_flagged(self) -> bool:
        return self.letter != self.earned_letter

    @property
    def flagged(self) -> bool:
        """A later change undercuts the credit or the grade. Both stand until a teacher decides."""
        return self.grade_flagged or bool(self.credit and self.credit.flagged)


class Standings:
    """Works out the standing of many students at one instant, doing once what they have in common.

    Unpublished marks count only when `for_staff`, so a student's total gives none away. Flags and open
    cases are for staff too: a student sees what was decided.
    """

    def __init__(self, rules: Rules, now: datetime, *, for_staff: bool) -> None:
        self._rules, self._now, self._for_staff = rules, now, for_staff
        self._assignments = [(slug, one.category, one.maximum) for slug, one in rules.assignments.items()]
        self._tests = [
            (
                slug,
                test.category,
                test.points,
                Gap(Outlook.ON_TRACK, f"{test.title}: no mark yet."),
                Gap(Outlook.AT_RISK, f"{test.title}: missed, and needs a replacement."),
            )
            for slug, test in rules.tests.items()
        ]
        parts = [(one.category, one.maximum) for one in rules.assignments.values()]
        parts += [(test.category, test.points) for test in rules.tests.values()]
        parts += [(rules.exam.category, rules.exam.written + rules.exam.oral)] if rules.exam else []
        self._possible: dict[str, Decimal] = {}
        for category, points in parts:
            self._possible[category] = self._possible.get(category, ZERO) + points
        self._maximum = Decimal(100) if rules.weights else sum(self._possible.values(), ZERO)
        self._letters = sorted(((least, letter) for letter, least in rules.letters.items()), reverse=True)
        self._gaps: dict[tuple[str, str | None, date | None, Sequence[Grace]], Gap] = {}

    def of(self, record: Record) -> Standing:
        rules, weights = self._rules, self._rules.weights
        earned, possible = dict.fromkeys(self._possible, ZERO), self._possible.copy()
        to_come: list[tuple[str, Decimal]] = []  # points that can still be earned, by category
        unpassed: list[Gap] = []
        untaken: list[Gap] = []

        for slug, category, maximum in self._assignments:
            if (score := record.scores.get(slug)) is not None:
                earned[category] += score.points + score.bonus
                if weights and score.status == _EXCUSED:
                    possible[category] -= maximum
            if score is None or not score.passed:
                unpassed.append(gap := self._unpassed(slug, record))
                if gap.outlook is not Outlook.NOT_ELIGIBLE:
                    to_come.append((category, maximum if score is None else maximum - score.points))
                    continue
            if slug in record.unmarked:
                to_come.append((category, record.unmarked[slug]))

        for slug, category, maximum, unmarked, missed in self._tests:
            mark = record.tests.get(slug)
            if mark is None or not (mark.published or self._for_staff):
                untaken.append(unmarked)
                to_come.append((category, maximum))
            elif mark.excused:
                possible[category] -= maximum if weights else ZERO
            elif mark.points is None:
                untaken.append(missed)
            else:
                earned[category] += mark.points

        total = semester = self._total(earned, possible)
        standing_credit = None
        if needs := rules.credit:
            gaps = [
                *shortfall(unpassed, len(self._assignments), needs.assignments_passed, "Assignments passed"),
                *shortfall(untaken, len(self._tests), needs.tests_taken, "Tests taken"),
            ]
            if needs.minimum_points:
                gaps += points_shortfall(needs, semester, self._reachable(earned, possible, to_come))
            granted, open_case = record.credit_granted, record.open_case and self._for_staff
            standing_credit = credit(
                needs, gaps, plagiarism=record.plagiarism, open_case=open_case, granted=granted
            )
            if granted and not self._for_staff:
                standing_credit = Credit(Outlook.ELIGIBLE, (), granted)
        admitted = (
            not standing_credit or standing_credit.granted or (standing_credit.eligible and not rules.exam)
        )

        exam = exam_result(rules.exam, record.exams) if rules.exam and record.exams else None
        if rules.exam and exam and admitted:
            earned[rules.exam.category] += exam.points
            total = self._total(earned, possible)
        decided = (exam is not None and not exam.pending) if rules.exam else not to_come
        letter = self._letter(ZERO if exam and exam.failed else total) if admitted and decided else None

        categories = tuple(Category(name, earned[name], possible[name], weights.get(name)) for name in earned)
        given = record.grade or letter
        letter = letter if self._for_staff else given
        return Standing(total, self._maximum, semester, categories, standing_credit, exam, given, letter)

    def _total(self, earned: dict[str, Decimal], possible: dict[str, Decimal]) -> Decimal:
        if not self._rules.weights:
            return sum(earned.values(), ZERO)
        # The weight of a category that is wholly excused goes to the others.
        total = weight_left = ZERO
        for name, weight in self._rules.weights.items():
            if possible[name]:
                total += weight * earned[name] / possible[name]
                weight_left += weight
        return rounded(total * 100 / weight_left) if weight_left else ZERO

    def _reachable(
        self, earned: dict[str, Decimal], possible: dict[str, Decimal], to_come: list[tuple[str, Decimal]]
    ) -> Decimal:
        at_best = earned.copy()
        for category, points in to_come:
            at_best[category] += points
        return self._total(at_best, possible)

    def _letter(self, total: Decimal) -> str | None:
        return next((letter for least, letter in self._letters if total >= least), None)

    def _unpassed(self, slug: str, record: Record) -> Gap:
        key = slug, record.group, record.extensions.get(slug), tuple(record.graces.get(slug, ()))
        if (gap := self._gaps.get(key)) is None:
            gap = self._gaps[key] = _unpassed_gap(self._rules, self._now, *key)
        return gap


def _unpassed_gap(
    rules: Rules, now: datetime, slug: str, group: str | None, extension: date | None, graces: Sequence[Grace]
) -> Gap:
    title, dates = rules.assignments[slug].title, schedule(rules, slug, group=group, extension=extension)
    end = open_until(dates, graces)
    if end and now > end:
        return Gap(Outlook.NOT_ELIGIBLE, f"{title}: not passed by {format_time(end, dates.zone)}.")
    if dates.is_overdue(now):
        until = f" until {format_time(end, dates.zone)}" if end else ""
        return Gap(Outlook.AT_RISK, f"{title}: overdue, and can still be passed{until}.")
    return Gap(Outlook.ON_TRACK, f"{title}: not passed yet.")
