from datetime import date, datetime, timedelta

import pytest

from grader.scoring.offer import offer
from grader.scoring.points import format_points

time = datetime.fromisoformat


def earns(rules, slug, at, **circumstances):
    result = offer(rules, slug, time(at), **circumstances)
    return format_points(result.points) if result.accepted else "refused"


@pytest.mark.parametrize(
    ("slug", "at", "points"),
    [
        ("bayes", "2026-10-01T23:59:59+02:00", "refused"),
        ("bayes", "2026-10-02T00:00:00+02:00", "1.3"),
        ("bayes", "2026-10-16T23:59:59+02:00", "1.3"),
        ("bayes", "2026-10-16T23:59:59.999999+02:00", "1.3"),
        ("bayes", "2026-10-17T00:00:00+02:00", "1"),
        ("parzen", "2026-10-30T22:59:59Z", "1.3"),
        ("parzen", "2026-10-30T23:00:00Z", "1"),
        ("basics", "2026-09-26T12:00:00Z", "1"),
        ("basics", "2026-12-20T12:00:00Z", "1"),
        ("cnn", "2027-01-10T23:59:59+01:00", "1"),
        ("cnn", "2027-01-11T00:00:00+01:00", "refused"),
    ],
)
def test_rpz_calendar(rpz, slug, at, points):
    assert earns(rpz, slug, at) == points


@pytest.mark.parametrize(
    ("slug", "at", "points"),
    [
        ("vectorize", "2026-09-21T23:59:59-04:00", "100"),
        ("vectorize", "2026-09-23T23:59:00-04:00", "80"),
        ("vectorize", "2026-09-24T00:00:00-04:00", "50"),
        ("vectorize", "2026-09-28T23:59:59-04:00", "50"),
        ("vectorize", "2026-09-29T00:00:00-04:00", "refused"),
        ("least-squares", "2026-11-01T23:59:59-05:00", "80"),  # a day of 25 hours
        ("least-squares", "2026-11-02T00:00:00-05:00", "50"),
    ],
)
def test_foundations_calendar(foundations, slug, at, points):
    assert earns(foundations, slug, at) == points


def test_an_offer_lasts_until_the_points_change(rpz):
    at = time("2026-10-03T12:00Z")
    assert offer(rpz, "bayes", at).until == time("2026-10-16T23:59:59.999999+02:00")
    assert offer(rpz, "basics", at).until == time("2027-01-10T23:59:59.999999+01:00")


def test_an_extension_moves_the_late_tiers(foundations):
    days = ["2026-09-30", "2026-10-02", "2026-10-07", "2026-10-08"]
    earned = [
        earns(foundations, "vectorize", f"{day}T23:00-04:00", extension=date(2026, 9, 30)) for day in days
    ]
    assert earned == ["100", "80", "50", "refused"]


def test_an_extension_keeps_uploads_open_past_the_cutoff(rpz):
    extension = time("2027-01-20T12:00Z")
    assert earns(rpz, "cnn", "2027-01-20T12:00:00Z", extension=extension) == "1.3"
    assert earns(rpz, "cnn", "2027-01-20T12:00:01Z", extension=extension) == "refused"


def test_a_class_deadline_later_than_the_extension_holds(rpz):
    assert earns(rpz, "bayes", "2026-10-15T12:00Z", extension=date(2026, 10, 10)) == "1.3"


@pytest.mark.parametrize(
    ("tier", "at", "points"),
    [
        ("percent_off = 10, per_days = 1", "2026-10-24T18:00:00+02:00", "10"),
        ("percent_off = 10, per_days = 1", "2026-10-24T18:00:01+02:00", "9"),
        ("percent_off = 10, per_days = 1", "2026-10-25T18:00:00+01:00", "9"),
        ("percent_off = 10, per_days = 1", "2026-10-25T18:00:01+01:00", "8"),
        ("percent_off = 10, per_days = 1", "2027-10-25T18:00:00+01:00", "0"),
        ("points_off = 1.5, per_hours = 24", "2026-10-25T17:00:00+01:00", "8.5"),
        ("points_off = 1.5, per_hours = 24", "2026-10-25T17:00:01+01:00", "7"),
        ("points_off = 3, up_to_hours = 1", "2026-10-24T19:00:00+02:00", "7"),
        ("points_off = 3, up_to_hours = 1", "2026-10-24T19:00:01+02:00", "refused"),
    ],
)
def test_deductions(lab_rules, tier, at, points):
    rules = lab_rules(f"points = 10\ndue = 2026-10-24T18:00:00\nlate = [{{ {tier} }}]")
    assert earns(rules, "lab", at) == points


def test_the_repeated_hour_of_a_clock_change_is_told_apart(lab_rules):
    rules = lab_rules("due = 2026-10-25T02:30:00+02:00")
    second_time = datetime(2026, 10, 25, 2, 15, fold=1, tzinfo=rules.zone)
    assert offer(rules, "lab", second_time.replace(fold=0)).accepted
    assert not offer(rules, "lab", second_time).accepted


def test_lab_groups_have_their_own_dates(lab_rules):
    rules = lab_rules(
        "release = 2026-10-01\ndue_after_days = 7\ngroups = { b.shift_days = 2, c.release = 2026-10-05 }"
    )

    def open_days(group):
        days = [
            day
            for day in range(1, 20)
            if earns(rules, "lab", f"2026-10-{day:02}T12:00Z", group=group) == "100"
        ]
        return days[0], days[-1]

    assert [open_days(group) for group in (None, "a", "b", "c")] == [(1, 8), (1, 8), (3, 10), (5, 12)]


NOON = time("2026-10-05T12:00Z")


def test_a_quota_ends_uploads(lab_rules):
    rules = lab_rules("max_attempts = 2")
    assert offer(rules, "lab", NOON, earlier=[NOON]).accepted
    assert "No attempt is left" in offer(rules, "lab", NOON, earlier=[NOON, NOON]).reason


def test_a_cooldown_says_when_to_come_back(lab_rules):
    rules = lab_rules("cooldown_minutes = 10")
    refused = offer(rules, "lab", NOON + timedelta(minutes=9), earlier=[NOON])
    assert (refused.accepted, refused.retry_at) == (False, NOON + timedelta(minutes=10))
    assert offer(rules, "lab", refused.retry_at, earlier=[NOON]).accepted


def test_the_default_rate_limit_stops_a_script_but_not_one_upload_a_minute(rpz):
    assert offer(rpz, "bayes", NOON, earlier=[NOON - timedelta(minutes=n) for n in range(1, 300)]).accepted
    assert not offer(rpz, "bayes", NOON, earlier=[NOON - timedelta(seconds=n) for n in range(60)]).accepted


def test_the_upload_forms_ask_what_each_course_wants(rpz, foundations):
    asked = [
        {(one.ask_hours, one.ask_llm_log) for one in rules.assignments.values()}
        for rules in (rpz, foundations)
    ]
    assert asked == [{(True, False)}, {(False, True)}]
