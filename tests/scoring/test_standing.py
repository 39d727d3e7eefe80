from dataclasses import replace
from datetime import date, datetime, timedelta
from decimal import Decimal
from fractions import Fraction

import pytest

from grader.course.rules import CreditRules
from grader.refusal import Refusal
from grader.scoring.credit import Outlook
from grader.scoring.exam import ExamAttempt, check_exam_attempt, exam_result, first_exam_day
from grader.scoring.marks import Bonus, Marks, WrittenMark
from grader.scoring.points import format_points
from grader.scoring.schedule import schedule
from grader.scoring.score import Attempt, score
from grader.scoring.standing import Record, Standings

OCTOBER, DECEMBER, FEBRUARY = (
    datetime.fromisoformat(f"{day}T12:00Z") for day in ("2026-10-01", "2026-12-01", "2027-02-01")
)
EXCUSED = Marks(excused=True)


def all_passed(rules, days_late=0, **marks):
    def passed(slug):
        attempt = Attempt(schedule(rules, slug).due + timedelta(days=days_late), True, Fraction(1))
        return score(rules, slug, [attempt], marks=marks.get(slug, Marks()))

    return {slug: passed(slug) for slug in rules.assignments}


def written(rules, *points, published=True):
    marks = (WrittenMark(None if one is None else Decimal(one), published) for one in points)
    return dict(zip(rules.tests, marks, strict=False))


def sat(day, written=None, oral=None, no_show=False):
    points = (None if part is None else Decimal(part) for part in (written, oral))
    return ExamAttempt(date(2027, 1, day), *points, no_show)


def standing(rules, record, now, *, for_staff):
    return Standings(rules, now, for_staff=for_staff).of(record)


def at_the_end(rules, record):
    return standing(rules, record, FEBRUARY, for_staff=True)


@pytest.fixture
def eligible(rpz):
    return Record(scores=all_passed(rpz), tests=written(rpz, 12, 12, 12))


@pytest.mark.parametrize(("days_late", "total"), [(0, "14"), (1, "11")])
def test_all_labs_passed(rpz, days_late, total):
    result = at_the_end(rpz, Record(scores=all_passed(rpz, days_late)))
    assert (format_points(result.total), result.maximum) == (total, 100)


@pytest.mark.parametrize(
    ("second", "total", "reasons"),
    [(12, "51.6", []), (0, "39.6", []), (None, "39.6", ["Test 2: missed, and needs a replacement."])],
)
def test_bonuses_go_past_fifty_and_zero_is_not_absent(rpz, second, total, reasons):
    bonus = Marks(bonus=Bonus(Decimal("0.8"), date(2026, 12, 1)))
    record = Record(scores=all_passed(rpz, bayes=bonus, svm=bonus), tests=written(rpz, 12, second, 12))
    result = at_the_end(rpz, record)
    assert (format_points(result.total), result.credit.reasons) == (total, reasons)
    assert result.credit.eligible == (not reasons)


def test_a_student_sees_nothing_of_an_unpublished_mark(rpz):
    record = Record(tests=written(rpz, 7, None, published=False))
    assert standing(rpz, record, DECEMBER, for_staff=False) == standing(
        rpz, Record(), DECEMBER, for_staff=False
    )
    assert standing(rpz, record, DECEMBER, for_staff=True).total == 7


def test_credit_is_at_risk_once_a_lab_is_overdue_and_lost_at_the_cutoff(rpz, eligible):
    record = replace(eligible, scores={slug: one for slug, one in eligible.scores.items() if slug != "bayes"})
    outlooks = [
        standing(rpz, record, now, for_staff=True).credit.outlook for now in (OCTOBER, DECEMBER, FEBRUARY)
    ]
    assert outlooks == [Outlook.ON_TRACK, Outlook.AT_RISK, Outlook.NOT_ELIGIBLE]

    standings = Standings(rpz, FEBRUARY, for_staff=True)
    extended = replace(record, extensions={"bayes": date(2027, 2, 5)})
    assert [standings.of(one).credit.at_risk for one in (record, extended)] == [True, False]


def test_excused_work_gives_credit_but_no_points_in_a_sum(rpz):
    tests = written(rpz, 12, 12) | {"test-3": WrittenMark(None, True, excused=True)}
    result = at_the_end(rpz, Record(scores=all_passed(rpz, bayes=EXCUSED), tests=tests))
    assert (result.total, result.credit.eligible) == (Decimal("36.7"), True)


def test_an_open_case_holds_the_grant_of_an_eligible_student(rpz, eligible):
    assert at_the_end(rpz, eligible).credit.obstacle is None
    suspected = replace(eligible, open_case=True)
    held, seen = (standing(rpz, suspected, FEBRUARY, for_staff=staff).credit for staff in (True, False))
    assert not seen.held
    assert (held.eligible, held.obstacle) == (True, "A case of plagiarism is open.")


def test_plagiarism_bars_credit_but_only_flags_a_grant(rpz, eligible):
    copied = replace(eligible, plagiarism=True, exams=[sat(15, 40, 10)])
    assert (at_the_end(rpz, copied).credit.eligible, at_the_end(rpz, copied).letter) == (False, None)
    granted = at_the_end(rpz, replace(copied, credit_granted=True))
    assert (granted.credit.flagged, granted.letter) == (True, "A")


def test_credit_may_need_only_some_assignments_and_a_minimum(rpz, eligible):
    rules = rpz.model_copy(update={"credit": CreditRules(assignments_passed=3, minimum_points=39)})
    scores = list(eligible.scores.items())
    short = replace(eligible, scores=dict(scores[:2]))
    credit = standing(rules, short, DECEMBER, for_staff=True).credit
    assert credit.outlook is Outlook.ON_TRACK
    assert credit.reasons == ["Assignments passed: 2 of the 3 needed.", "Has 38.3 of the 39 points needed."]
    assert [gap.outlook for gap in at_the_end(rules, short).credit.gaps] == [
        Outlook.NOT_ELIGIBLE,
        Outlook.AT_RISK,
    ]
    assert at_the_end(rules, replace(eligible, scores=dict(scores[:3]))).credit.eligible


@pytest.mark.parametrize(
    ("exams", "total", "letter"),
    [
        ([], 50, None),
        ([sat(15, 30, 10)], 90, "A"),
        ([sat(15, "29.5", 10)], Decimal("89.5"), "B"),
        ([sat(15, 10, 0)], 60, "D"),
        ([sat(15, "9.5", 10)], 50, "F"),
        ([sat(15, 40)], 50, None),
        ([sat(15, no_show=True)], 50, "F"),
        ([sat(22, 15, 5), sat(15, 40, 10)], 70, "C"),
        ([sat(15, 30, 10), sat(22)], 90, "A"),
    ],
)
def test_the_last_exam_attempt_gives_the_letter(rpz, eligible, exams, total, letter):
    result = at_the_end(rpz, replace(eligible, exams=exams, credit_granted=True))
    assert (result.semester, result.total, result.letter) == (50, total, letter)


def test_a_course_may_count_the_best_attempt_and_forgive_no_shows(rpz):
    exam = rpz.exam.model_copy(update={"counts": "best", "no_show_uses_attempt": False})
    attempts = [sat(8, no_show=True), sat(15, 40, 10), sat(22, 15, 5)]
    result = exam_result(exam, attempts)
    assert (result.points, result.attempts_left) == (50, 1)
    assert first_exam_day(rpz, attempts) == date(2027, 1, 8)
    assert first_exam_day(rpz.model_copy(update={"exam": exam}), attempts) == date(2027, 1, 15)


@pytest.mark.parametrize(
    ("attempt", "others", "has_credit", "cause"),
    [
        (sat(15), [], False, "Only a student with credit"),
        (sat(29), [sat(8, 1), sat(15, no_show=True), sat(22, 2)], True, "the limit is 3"),
        (sat(15), [sat(15, 3)], True, "already an attempt"),
        (sat(15, 41), [], True, "0 to 40 points"),
        (sat(15, 40, 11), [], True, "0 to 10 points"),
        (sat(15, 20, no_show=True), [], True, "no-show has no points"),
    ],
)
def test_a_bad_exam_attempt_is_refused(rpz, attempt, others, has_credit, cause):
    with pytest.raises(Refusal, match=cause):
        check_exam_attempt(rpz, attempt, others, has_credit=has_credit)


def test_weighted_categories(foundations):
    record = Record(scores=all_passed(foundations, 1), tests=written(foundations, 10, 5, None, 5, 70))
    result = at_the_end(foundations, record)
    assert [tuple(category) for category in result.categories] == [
        ("assignments", 240, 300, 50),
        ("quizzes", 20, 40, 20),
        ("exam", 70, 100, 30),
    ]
    assert (result.total, result.letter, result.credit) == (40 + 10 + 21, "C", None)


def test_excused_work_leaves_the_denominator_of_a_weighted_category(foundations):
    scores = all_passed(foundations, 1, vectorize=EXCUSED)
    tests = written(foundations, 10, 10, 10, 10, 100)
    assert at_the_end(foundations, Record(scores=scores, tests=tests)).total == 90
    tests["final"] = WrittenMark(None, True, excused=True)
    assert at_the_end(foundations, Record(scores=scores, tests=tests)).total == Decimal("85.71")


def test_there_is_no_letter_while_a_mark_is_outstanding(foundations):
    record = Record(scores=all_passed(foundations), tests=written(foundations, 10, 10, 10, 10))
    assert at_the_end(foundations, record).letter is None
