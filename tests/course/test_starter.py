from datetime import UTC, date, datetime, time

import pytest

from grader.course.catalog import find_course
from grader.course.starter import start_assignment, start_course
from grader.refusal import Refusal
from grader.scoring.offer import offer


@pytest.mark.parametrize("original", ["rpz", "foundations"])
@pytest.mark.parametrize("today", [date(2026, 10, 1), date(2027, 9, 1)], ids=["in term", "a year later"])
def test_an_assignment_added_to_a_copied_course_takes_uploads(tmp_path, original, today):
    start_course(tmp_path, "mine", today, copy_of=find_course(original))
    start_assignment(tmp_path, "mine", "extra", today)
    rules = find_course(tmp_path / "assignments/mine").rules
    deal = offer(rules, "extra", datetime.combine(today, time(12), UTC))
    assert deal.accepted and not deal.late


def test_what_a_new_assignment_still_needs_is_said_at_once(tmp_path, write_course):
    write_course('[weights]\nlabs = 100\n[assignments.lab]\ncategory = "labs"\n')
    with pytest.raises(Refusal, match=r"extra was added.*category.*labs"):
        start_assignment(tmp_path, "numerics", "extra", date(2030, 10, 1))
