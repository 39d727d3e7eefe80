"""The commands that need no server, run as a user runs them."""

import json
import re
import shlex
import shutil
from decimal import Decimal
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
RIGHT = ROOT / "reference/foundations/vectorize/vectorize.py"
WRONG = RIGHT.read_text().replace("x.std(axis=0)", "x.var(axis=0)")


def test_check_passes_right_code(grader):
    done = grader("check", "foundations/vectorize", RIGHT, "--json")
    report = json.loads(done.stdout)
    assert (done.returncode, report["assignment"], report["passed"]) == (0, "foundations/vectorize", True)
    assert report["checks"][0].keys() >= {"name", "function", "required", "verdict", "message"}


def test_check_explains_wrong_code(grader, tmp_path):
    (tmp_path / "vectorize (1).py").write_text(WRONG)
    done = grader("check", "foundations/vectorize", "vectorize (1).py")
    assert done.returncode == 1
    for words in ("Wrong answer", "You divide by the variance", "Expected, shape", "To reproduce", "4 of 5"):
        assert words in done.stdout


@pytest.mark.parametrize(
    ("args", "words"),
    [
        (["check", "foundations/vectorise", RIGHT], "did you mean 'foundations/vectorize'"),
        (["check", "foundations/vectorize", "absent.py"], "absent.py"),
        (["batch", "foundations/vectorize", "absent"], "Cannot list absent"),
        (["verify", "foundation"], "did you mean 'foundations'"),
        (["new", "../outside"], "will not do as a name"),
        (["points", "rpz/bayes", "--at", "next friday"], "--at should be a date"),
    ],
)
def test_a_refusal_is_one_line(grader, args, words):
    done = grader(*args)
    assert (done.returncode, done.stdout, done.stderr.count("\n")) == (2, "", 1)
    assert words in done.stderr


def test_batch_grades_each_entry_and_goes_on_past_a_bad_one(grader, tmp_path):
    (tmp_path / "class/ada").mkdir(parents=True)
    shutil.copy(RIGHT, tmp_path / "class/ada")
    shutil.make_archive(tmp_path / "class/bob", "gztar", tmp_path / "class/ada")
    (tmp_path / "class/cyril.py").write_text(WRONG)
    (tmp_path / "class/dana.zip").write_bytes(b"")
    (tmp_path / "class/.DS_Store").write_bytes(b"")
    done = grader("batch", "foundations/vectorize", "class", "--json", "--jobs", 2)
    lines = [json.loads(line) for line in done.stdout.splitlines()]
    assert [(line["student"], line["passed"], "refused" in line) for line in lines] == [
        ("ada", True, False),
        ("bob", True, False),
        ("cyril", False, False),
        ("dana", False, True),
    ]
    assert done.returncode == 1


def test_template_never_overwrites_work(grader, tmp_path):
    assert grader("template", "foundations/vectorize", "work").returncode == 0
    (tmp_path / "work/vectorize.py").write_text("mine")
    assert grader("template", "foundations/vectorize", "work").returncode == 2
    assert (tmp_path / "work/vectorize.py").read_text() == "mine"


def test_the_authoring_guide_works_as_written(grader, tmp_path):
    guide = (ROOT / "docs/writing-assignments.md").read_text()
    for line in re.search(r"```sh\n(.*?)```", guide, re.S)[1].splitlines():
        done = grader(*shlex.split(line, comments=True)[1:])
        assert done.returncode == 0, done.stdout + done.stderr

    *checks, mistakes = re.findall(r"```python\n(.*?)```", guide, re.S)
    (tmp_path / "assignments/algebra/norms/checks.py").write_text("\n".join(checks))
    (tmp_path / "reference/algebra/norms/mistakes.py").write_text(mistakes)
    with (tmp_path / "reference/algebra/norms/norms.py").open("a") as reference:
        reference.write("\ndef perpendicular(v):\n    return np.r_[v[1], -v[0], 0 * v[2:]]\n")
    assert grader("verify", "algebra").stdout.startswith("✓ algebra/norms")


@pytest.mark.parametrize("slug", ["numpy", "lambda", "mistakes"])
def test_a_new_module_takes_no_name_that_is_in_use(grader, slug):
    assert f"reference/mine/{slug}/{slug}_lab.py" in grader("new", f"mine/{slug}").stdout


def test_a_teachers_prints_stay_out_of_the_json(grader, tmp_path):
    grader("new", "mine/norms")
    with (tmp_path / "reference/mine/norms/norms.py").open("a") as reference:
        reference.write("print('loaded')\n")
    (tmp_path / "class").mkdir()
    shutil.copy(reference.name, tmp_path / "class/ada.py")
    assert json.loads(grader("batch", "mine/norms", "class", "--json").stdout)["passed"]


def test_a_copy_of_a_bundled_course_is_the_teachers_own(grader, tmp_path):
    assert grader("new", "mine", "--from", "foundations").returncode == 0
    assert grader("new", "mine").returncode == 2
    checks = tmp_path / "assignments/mine/vectorize/checks.py"
    checks.write_text(checks.read_text().replace("rng.integers(2, 6)", "rng.integer(2, 6)"))
    done = grader("verify", "mine/vectorize")
    assert done.returncode == 1
    assert f"{checks}, line" in done.stdout


@pytest.mark.parametrize(
    ("at", "status", "points"), [("2026-09-23T23:59", 0, 80), ("2026-09-29T00:00", 1, 0)]
)
def test_points_reads_a_time_in_the_courses_zone(grader, at, status, points):
    done = grader("points", "foundations/vectorize", "--at", at, "--json")
    answer = json.loads(done.stdout)
    assert (done.returncode, answer["accepted"], Decimal(answer["points"])) == (status, status == 0, points)
