import pytest

HEADER = 'title = "Numerics"\nterm = "2030-fall"\ntimezone = "Europe/Prague"\n'


@pytest.fixture
def write_course(tmp_path):
    """Writes a course with the one assignment `lab`, and returns its folder."""

    def write(course="[assignments.lab]", assignment='title = "Lab"', *, header=HEADER, name="numerics"):
        folder = tmp_path / "assignments" / name
        (folder / "lab").mkdir(parents=True, exist_ok=True)
        (folder / "course.toml").write_text(header + course, encoding="utf-8")
        (folder / "lab" / "assignment.toml").write_text(assignment, encoding="utf-8")
        return folder

    return write
