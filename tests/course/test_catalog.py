import pytest

from grader.course.catalog import bundled_root, find_assignment, find_course, list_courses
from grader.refusal import Refusal


def test_the_bundled_courses_list_their_assignments_in_order():
    foundations, rpz = list_courses(bundled_root())
    assert list(foundations.assignments) == ["vectorize", "probability", "least-squares"]
    assert " ".join(rpz.assignments) == (
        "basics bayes minimax parzen mle-map-bayes logreg perceptron svm adaboost kmeans cnn"
    )
    assert rpz.rules.assignments["bayes"].title == rpz.assignments["bayes"].title


def test_an_assignment_needs_only_a_title(write_course, tmp_path):
    lab = find_assignment(write_course() / "lab")
    assert (lab.name, lab.slug, lab.title, lab.root) == ("numerics/lab", "lab", "Lab", tmp_path)
    assert lab.reference_folder == tmp_path / "reference/numerics/lab"
    assert lab.packages == ("numpy", "scipy", "matplotlib")
    assert dict(lab.limits) == {"cpu_seconds": 2, "wall_seconds": 6, "memory_mb": 512, "output_mb": 4}
    assert (lab.rtol, lab.atol, lab.vectorization, lab.counterexamples) == (1e-7, 1e-9, "advice", True)


def test_every_way_to_name_an_assignment_finds_the_same(write_course, tmp_path, monkeypatch):
    folder = write_course(assignment='title = "Lab"\naliases = { fit = ["train"] }') / "lab"
    monkeypatch.chdir(tmp_path)
    names = ["numerics/lab", "numerics/lab/", "assignments/numerics/lab", folder, folder / "assignment.toml"]
    found = {find_assignment(name) for name in names}
    monkeypatch.chdir(folder)
    assert found == {find_assignment(".")} == {find_assignment("assignment.toml")}
    assert find_course("..") == find_course("../course.toml")


def test_a_course_in_the_current_folder_comes_before_a_bundled_one(write_course, tmp_path, monkeypatch):
    write_course(name="rpz")
    monkeypatch.chdir(tmp_path)
    assert find_course("rpz").root == tmp_path
    assert find_course("foundations").root == bundled_root()


@pytest.mark.parametrize(
    ("name", "fix"),
    [
        ("rpz/bays", "did you mean 'rpz/bayes'"),
        ("RPZ/SVM", "did you mean 'rpz/svm'"),
        ("x" * 999, "choose from"),
    ],
)
def test_an_unknown_name_gets_a_suggestion(name, fix):
    with pytest.raises(Refusal, match=fix):
        find_assignment(name)


def test_a_draft_can_be_loaded_but_is_no_part_of_the_course(write_course):
    folder = write_course("")
    assert find_assignment(folder / "lab").title == "Lab"
    assert find_course(folder).assignments == {}


def test_a_course_outside_an_assignments_folder_is_told_the_layout(write_course, tmp_path):
    moved = write_course().rename(tmp_path / "elsewhere")
    with pytest.raises(Refusal, match="assignments/COURSE/ASSIGNMENT"):
        find_assignment(moved / "lab")
