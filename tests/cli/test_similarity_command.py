import json
import zipfile

import pytest

from benchmarks.copying import students
from benchmarks.copying.classes import make_class


@pytest.fixture
def folder(tmp_path):
    files = make_class(12, 0, copied=0).files
    for name, text in files.items():
        (tmp_path / f"{name}.py").write_text(text)
    cells = ["%matplotlib inline", "oops(", *files["s0"].split("\n\n\n")]
    notebook = {"cells": [{"cell_type": "code", "source": cell} for cell in cells]}
    (tmp_path / "nora.ipynb").write_text(json.dumps(notebook))
    with zipfile.ZipFile(tmp_path / "zoe.zip", "w") as archive:
        archive.writestr("lab/kmeans.py", files["s1"])
    (tmp_path / "leo").mkdir()
    (tmp_path / "leo/kmeans.py").write_text(students.REFERENCE)
    (tmp_path / "pat\x1b.py").write_bytes(b"%PDF-1.4")
    return tmp_path


def test_notebooks_archives_and_folders_are_compared_and_bad_files_reported(grader, folder):
    found = json.loads(grader("similarity", folder, "--reference", folder / "leo", "--json").stdout)
    assert {(pair["a"], pair["b"]) for pair in found["pairs"][:2]} == {("nora", "s0"), ("s1", "zoe")}
    notebook = next(pair for pair in found["pairs"] if pair["a"] == "nora")
    assert notebook["matches"][0]["a"]["label"].startswith("nora.ipynb, cell ")
    assert [match["student"] for match in found["reference"]] == ["leo"]
    assert [problem["student"] for problem in found["problems"]] == ["nora", "pat\x1b"]


def test_the_terminal_shows_clusters_and_no_control_characters(grader, folder):
    result = grader("similarity", folder)
    assert result.returncode == 0
    assert "nora, s0" in result.stdout
    assert "is a PDF" in result.stdout
    assert "\x1b" not in result.stdout


def test_a_template_that_does_not_parse_is_refused(grader, folder):
    result = grader("similarity", folder, "--template", folder / "nora.ipynb")
    assert result.returncode == 2
    assert "cell 2, line 1 does not parse" in result.stderr
