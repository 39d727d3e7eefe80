from datetime import UTC, date, datetime, timedelta
from decimal import Decimal
from fractions import Fraction

import pytest
from hypothesis import given
from hypothesis import strategies as st

from grader.refusal import Refusal
from grader.scoring.marks import Bonus, Marks, Override, check_bonus, check_hand_mark, check_override
from grader.scoring.offer import offer
from grader.scoring.points import format_points, parse_points
from grader.scoring.score import Attempt, Status, grace_after_regrade, score


def noon(day):
    return datetime.fromisoformat(f"2026-{day}T12:00Z")


def upload(day, share=1, group=None):
    return Attempt(noon(day), share == 1, Fraction(share), group)


def outcome(*arguments, **circumstances):
    result = score(*arguments, **circumstances)
    return format_points(result.total), result.status


@pytest.mark.parametrize(
    ("attempts", "expected"),
    [
        ([], ("0", Status.ABSENT)),
        ([upload("10-05", "9/10")], ("0", Status.FAILING)),
        ([upload("10-05")], ("1.3", Status.ON_TIME)),
        ([upload("10-05", "1/2"), upload("10-20")], ("1", Status.LATE)),
        ([upload("10-05"), upload("10-06", 0), upload("10-20")], ("1.3", Status.ON_TIME)),
    ],
)
def test_all_or_nothing(rpz, attempts, expected):
    assert outcome(rpz, "bayes", attempts) == expected


def test_the_best_upload_after_deduction_counts(foundations):
    attempts = [upload("09-20", "2/3"), upload("09-22", "7/8"), upload("09-25")]
    result = score(foundations, "vectorize", attempts)
    assert (result.points, result.attempt, result.passed) == (70, attempts[1], True)
    assert result.explanation == (
        "The upload of 22 Sep 2026 08:00 EDT passes 7/8 of the checks by weight: 87.5 of 100 points.",
        "The deadline is 21 Sep 2026 23:59:59 EDT, so it is late, which takes 20 % off: it earns 70 points.",
    )
    assert outcome(foundations, "vectorize", attempts[:1]) == ("66.67", Status.PARTIAL)


def test_scores_follow_a_moved_deadline(rpz):
    assert outcome(rpz.shifted(7), "bayes", [upload("10-20")]) == ("1.3", Status.ON_TIME)
    assert outcome(rpz.shifted(-7), "bayes", [upload("10-15")]) == ("1", Status.LATE)


def test_an_acknowledged_upload_keeps_credit_when_the_release_moves(foundations):
    assert outcome(foundations.shifted(30), "vectorize", [upload("09-10")]) == ("100", Status.ON_TIME)
    assert outcome(foundations.shifted(-30), "vectorize", [upload("09-10")]) == ("50", Status.LATE)


@pytest.mark.parametrize(("then", "now", "points"), [("a", "b", 100), ("b", "a", 100), ("a", "a", 40)])
def test_the_more_favourable_lab_group_counts(lab_rules, then, now, points):
    rules = lab_rules("due = 2026-10-01\nlate = [{ points = 40 }]\ngroups.b.shift_days = 3")
    assert score(rules, "lab", [upload("10-03", group=then)], group=now).points == points


def test_hand_marked_parts_are_added(lab_rules):
    rules = lab_rules("points = 6\nhand_marked = { report = 3, plots = 1 }")
    result = score(rules, "lab", [upload("10-03")], marks=Marks({"report": Decimal("2.5")}))
    assert result.points == Decimal("8.5")
    assert "Not marked yet, plots: up to 1 point." in result.explanation
    with pytest.raises(Refusal, match="takes 0 to 3 points, not 4"):
        check_hand_mark(rules, "lab", "report", Decimal(4))
    with pytest.raises(Refusal, match="did you mean 'report'"):
        check_hand_mark(rules, "lab", "reprot", Decimal(1))


def test_an_override_sets_the_points_and_the_pass(rpz):
    result = score(rpz, "bayes", [upload("10-05")], marks=Marks(override=Override(Decimal("0.5"), False)))
    assert (result.points, result.passed, result.status) == (Decimal("0.5"), False, Status.OVERRIDDEN)
    with pytest.raises(Refusal, match=r"0 to 1\.3 points, not 13"):
        check_override(rpz, "bayes", Override(Decimal(13), True))


def test_excused_work_is_fulfilled_and_earns_nothing(rpz):
    result = score(rpz, "bayes", [], marks=Marks(excused=True))
    assert (result.points, result.passed, result.status) == (0, True, Status.EXCUSED)


BONUS = Bonus(Decimal("0.8"), date(2027, 1, 19))


def test_a_bonus_counts_passed_or_not_until_the_day_before_the_exam(rpz):
    marks = Marks(bonus=BONUS)
    check_bonus(rpz, "bayes", BONUS, first_exam=date(2027, 1, 20))
    assert outcome(rpz, "bayes", [upload("10-05")], marks=marks)[0] == "2.1"
    assert outcome(rpz, "bayes", [], marks=marks, first_exam=date(2027, 1, 20))[0] == "0.8"
    assert outcome(rpz, "bayes", [], marks=marks, first_exam=date(2027, 1, 19))[0] == "0"


def test_three_labs_have_no_bonus_task(rpz):
    assert [slug for slug, lab in rpz.assignments.items() if not lab.bonus] == [
        "basics",
        "mle-map-bayes",
        "kmeans",
    ]


@pytest.mark.parametrize(
    ("slug", "points", "first_exam", "cause"),
    [
        ("basics", "0.5", None, "has no bonus task"),
        ("bayes", "0.81", None, "takes 0 to 0.8 points"),
        ("bayes", "NaN", None, "takes 0 to 0.8 points"),
        ("bayes", "0.125", None, "two decimal places"),
        ("bayes", "0.8", date(2027, 1, 19), "shown by 18 Jan 2027"),
    ],
)
def test_a_bad_bonus_is_refused(rpz, slug, points, first_exam, cause):
    with pytest.raises(Refusal, match=cause):
        check_bonus(rpz, slug, Bonus(Decimal(points), BONUS.shown_on), first_exam)


def test_a_bonus_follows_a_lowered_cap_and_its_last_day(lab_rules):
    marks = Marks(bonus=BONUS)
    assert score(lab_rules("bonus = 0.5\nbonus_until = 2027-01-19"), "lab", [], marks=marks).bonus == Decimal(
        "0.5"
    )
    assert score(lab_rules("bonus = 0.5\nbonus_until = 2027-01-18"), "lab", [], marks=marks).bonus == 0


def test_a_lowering_regrade_gives_days_to_fix_it_at_the_original_points(lab_rules):
    rules = lab_rules("due = 2026-10-10\nlate = [{ points = 40 }]\ncutoff = 2026-11-01\nmax_attempts = 1")
    regraded = upload("10-05", "1/2")
    before, after = score(rules, "lab", [upload("10-05")]), score(rules, "lab", [regraded])
    assert grace_after_regrade(rules, after, before, noon("11-10")) is None
    graces = [grace_after_regrade(rules, before, after, noon("11-10"))]

    assert offer(rules, "lab", noon("11-17"), graces=graces, earlier=[regraded.uploaded_at]).points == 100
    assert "closed on 17 Nov 2026" in offer(rules, "lab", noon("11-18"), graces=graces).reason
    assert outcome(rules, "lab", [regraded, upload("11-17")], graces=graces) == ("100", Status.ON_TIME)


def test_a_grace_does_not_turn_late_work_into_punctual_work(rpz):
    before, after = score(rpz, "bayes", [upload("10-20")]), score(rpz, "bayes", [upload("10-20", 0)])
    graces = [grace_after_regrade(rpz, before, after, noon("11-10"))]
    assert outcome(rpz, "bayes", [upload("11-11")], graces=graces) == ("1", Status.LATE)


@pytest.mark.parametrize(
    ("points", "text"), [("1.30", "1.3"), ("14.0", "14"), ("8E+1", "80"), ("100", "100"), ("-0.00", "0")]
)
def test_points_are_written_plainly(points, text):
    assert format_points(Decimal(points)) == text


@pytest.mark.parametrize("text", ["", "-1", "1,000", "1e3", "nan", "1 2", "²"])
def test_what_is_not_plainly_points_is_refused(text):
    with pytest.raises(Refusal, match="not a number of points"):
        parse_points(text)


@given(st.decimals(0, 10_000, places=2))
def test_written_points_read_back_with_a_point_or_a_comma(points):
    text = format_points(points)
    assert parse_points(text) == parse_points(f" {text.replace('.', ',')} ") == points


TIERED = """
points = 10
partial_credit = true
release = 2026-10-10T09:00:00
due_after_days = 12
cutoff = 2026-11-08
groups.b.shift_days = 4
late = [
    { up_to_hours = 6, points = 9 },
    { up_to_days = 2, percent_off = 15 },
    { points_off = 1, per_days = 1 },
]
"""
times = st.integers(0, 40 * 24).map(lambda hours: datetime(2026, 10, 5, tzinfo=UTC) + timedelta(hours=hours))
groups = st.sampled_from([None, "b"])
shares = st.integers(0, 7).map(lambda passed: Fraction(passed, 7))
attempts = st.builds(lambda at, share, group: Attempt(at, share == 1, share, group), times, shares, groups)


@given(st.lists(attempts, max_size=4), attempts, times, groups)
def test_another_upload_or_an_extension_never_lowers_a_score(lab_rules, earlier, another, extension, group):
    rules = lab_rules(TIERED)
    points = score(rules, "lab", earlier, group=group).points
    assert 0 <= points <= score(rules, "lab", [*earlier, another], group=group).points <= 10
    assert points <= score(rules, "lab", earlier, group=group, extension=extension).points
    assert points == score(rules, "lab", earlier[::-1], group=group).points


@given(attempts, groups)
def test_changing_lab_group_loses_nothing(lab_rules, attempt, group):
    rules = lab_rules(TIERED)
    before = score(rules, "lab", [attempt], group=attempt.group)
    assert score(rules, "lab", [attempt], group=group).points >= before.points


@given(times, groups, st.none() | times)
def test_an_offer_is_kept_up_to_its_last_instant(lab_rules, at, group, extension):
    rules = lab_rules(TIERED)
    promised = offer(rules, "lab", at, group=group, extension=extension)
    for instant in (at, promised.until) if promised.accepted else ():
        attempt = Attempt(instant, True, Fraction(1), group)
        assert score(rules, "lab", [attempt], group=group, extension=extension).points == promised.points
