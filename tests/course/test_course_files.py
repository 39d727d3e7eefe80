import re
from contextlib import suppress
from datetime import UTC, date, datetime
from decimal import Decimal
from pathlib import Path

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from grader.course.catalog import bundled_root, find_assignment, find_course
from grader.course.policy import Policy
from grader.course.rules import Rules
from grader.refusal import Refusal

LAB = "[assignments.lab]\n"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("pakages = []", "unknown key 'pakages'; did you mean 'packages'?"),
        ('packages = "numpy"', "packages: should be a list in [brackets], not 'numpy'"),
        ('packages = ["numpy>=2"]', "packages[1]: 'numpy>=2' is not a package's name"),
        ("[defaults]\npionts = 1\n" + LAB, "defaults: unknown key 'pionts'; did you mean 'points'?"),
        ("[assignments.labs]", "assignments.labs: there is no labs/assignment.toml; did you mean 'lab'?"),
        ('[assignments."../lab"]', "only a-z, digits, - and _"),
        (LAB + "points = 1,3", "line 5"),
        (LAB + 'points = "1,3"', "assignments.lab.points: should be a number such as 1.5, not '1,3'"),
        (LAB + "points = -1", "assignments.lab.points: should be greater than or equal to 0, not -1"),
        (LAB + "points = nan", "assignments.lab.points: should be a finite number"),
        (LAB + 'due = "01/02/2031"', "assignments.lab.due: should be a date like 2030-09-25"),
        (LAB + "due = 14", "assignments.lab.due: should be a date"),
        (LAB + "due = 9999-12-31", "assignments.lab.due: should be a date"),
        (LAB + 'partial_credit = "no"', "should be true or false"),
        (LAB + "release = 2030-10-02\ndue = 2030-10-01", "due (2030-10-01) is before release (2030-10-02)"),
        (LAB + "due = 2030-10-02\ncutoff = 2030-10-01", "cutoff (2030-10-01) is before due"),
        (LAB + "due_after_days = 7", "add release"),
        (LAB + "due = 2030-10-01\ngroups.b.release = 2030-10-05", "assignments.lab.groups.b: due"),
        (LAB + "late = [{ up_to_days = 2 }]", "assignments.lab.late[1]: give exactly one of"),
        (LAB + "late = [{ percent_off = 120 }]", "late[1].percent_off: should be less than or equal to 100"),
        (LAB + "late = [{ points = 2 }, { up_to_days = 2, points = 1 }]", "from shortest to longest"),
        (LAB + "points = 1\nlate = [{ points = 2 }]", "earns more than points = 1"),
        (LAB + "late = [{ points = 2 }]", "late needs a deadline"),
        (LAB + "[weights]\nassignments = 90", "weights: they add up to 90"),
        (LAB + "[weights]\nassignmnts = 100", "is not in [weights]; did you mean 'assignmnts'?"),
        (LAB + "[letters]\nA = 90", "add the failing letter"),
        (LAB + "[credit]\nassignments_passed = 2", "the course has only 1"),
        (LAB + '[credit]\ntests_taken = "al"', 'credit.tests_taken: should be a whole number or "all"'),
        (LAB + "[exam]\nwritten = 5\nwritten_minimum = 6", "exam: written_minimum is above"),
        (LAB + '[tests.first]\ntitle = "First"', "tests.first.points: is missing"),
    ],
)
def test_a_fault_in_course_toml_is_named(write_course, text, message):
    folder = write_course(text)
    with pytest.raises(Refusal, match=re.escape(message)) as refusal:
        find_course(folder)
    assert str(refusal.value).startswith(f"{folder / 'course.toml'}: ")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('titel = "Lab"', "did you mean 'title'?"),
        ("", "title: is missing"),
        (
            'title = "Lab"\n[limits]\ncpu_second = 3',
            "limits: unknown key 'cpu_second'; did you mean 'cpu_seconds'",
        ),
        ('title = "Lab"\nvectorization = "requird"', "should be 'advice' or 'required', not 'requird'"),
        ('title = "Lab"\naliases = { fit = "train" }', "aliases.fit: should be a list"),
        ('title = "Lab"\nfolder = "elsewhere"', "unknown key 'folder'"),
    ],
)
def test_a_fault_in_assignment_toml_is_named(write_course, text, message):
    with pytest.raises(Refusal, match=f"assignment.toml: .*{re.escape(message)}"):
        find_assignment(write_course(assignment=text) / "lab")


def test_a_misspelt_zone_gets_a_suggestion(write_course):
    with pytest.raises(Refusal, match="did you mean 'Europe/Prague'"):
        find_course(write_course(header='title = "N"\nterm = "t"\ntimezone = "Europe/Praha"\n'))


def test_a_bom_and_crlf_change_nothing(write_course):
    folder = write_course(assignment='title = "Úloha"\n')
    clean = find_course(folder)
    for file in folder.rglob("*.toml"):
        file.write_text(file.read_text(encoding="utf-8"), encoding="utf-8-sig", newline="\r\n")
    assert find_course(folder) == clean


def test_another_encoding_is_refused_with_the_fix(write_course):
    folder = write_course()
    (folder / "lab/assignment.toml").write_text('title = "Úloha"', encoding="cp1250")
    with pytest.raises(Refusal, match="encoding UTF-8"):
        find_course(folder)


def test_an_assignment_overrides_the_defaults_key_by_key(write_course):
    defaults = "[defaults]\npoints = 1.3\nbonus = 1\ndue_after_days = 7\ngroups.a.shift_days = 1\n"
    own = "bonus = 0\ndue = 2030-10-01\ngroups.b.shift_days = 2"
    lab = find_course(write_course(defaults + LAB + own)).rules.assignments["lab"]
    assert (lab.points, lab.bonus, lab.due, list(lab.groups)) == (
        Decimal("1.3"),
        0,
        date(2030, 10, 1),
        ["a", "b"],
    )


TIMED = LAB + "release = 2030-10-01T00:00:00\ndue = 2030-10-20T16:00:00Z\ncutoff = 2030-12-01\n"


def test_rules_survive_json(write_course):
    for name in ("rpz", "foundations", write_course(TIMED)):
        rules = find_course(name).rules
        restored = Rules.model_validate_json(rules.model_dump_json())
        assert restored == rules
        assert list(restored.assignments) == list(rules.assignments)


def test_shifting_keeps_the_wall_clock_across_a_clock_change(write_course):
    rules = find_course(write_course(TIMED + "groups.b.due = 2030-10-21")).rules
    lab = rules.shifted(14).assignments["lab"]
    assert lab.release.isoformat() == "2030-10-15T00:00:00"
    assert lab.due == datetime(2030, 11, 3, 17, tzinfo=UTC)
    assert (lab.cutoff, lab.groups["b"].due) == (date(2030, 12, 15), date(2030, 11, 4))


@given(st.integers(-3000, 3000))
@settings(max_examples=15)
def test_shifting_moves_the_tests_too_and_can_be_undone(days):
    rules = find_course("rpz").rules
    assert (rules.shifted(days).tests["test-1"].date - rules.tests["test-1"].date).days == days
    assert rules.shifted(days).shifted(-days) == rules


VALUES = st.sampled_from(
    [
        "0",
        "-1",
        "2",
        "1.5",
        "1e400",
        "true",
        '""',
        '"x"',
        "[]",
        "[1]",
        "[{}]",
        "{}",
        "{a=1}",
        "{a={}}",
        "2030-01-01",
        "0001-01-01T00:00:00Z",
        "10:00:00",
    ]
)


@given(st.dictionaries(st.sampled_from(list(Policy.model_fields)), VALUES, max_size=2))
@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
def test_any_value_is_either_refused_or_survives_json(write_course, table):
    folder = write_course(LAB + "\n".join(f"{key} = {value}" for key, value in table.items()))
    with suppress(Refusal):
        rules = find_course(folder).rules
        assert Rules.model_validate_json(rules.model_dump_json()) == rules


def test_the_example_in_the_manual_loads(write_course):
    manual = Path(bundled_root(), "docs/course-rules.md").read_text(encoding="utf-8")
    first, *others = re.findall(r"```toml\n(.*?)```", manual, re.DOTALL)
    rules = find_course(write_course("\n".join([first, *others]), header="")).rules
    assert rules.assignments["lab"].groups
