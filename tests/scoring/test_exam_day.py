from datetime import date
from decimal import Decimal

import pytest

from grader.course.catalog import find_course
from grader.refusal import Refusal
from grader.scoring.exam import ExamAttempt, check_exam_attempt


def test_a_year_typed_with_two_digits_is_refused():
    """As the first attempt ever, it would void every bonus and never be the last one, which counts."""
    attempt = ExamAttempt(date(27, 1, 15), Decimal(30))
    with pytest.raises(Refusal, match="four digits"):
        check_exam_attempt(find_course("rpz").rules, attempt, [], has_credit=True)
