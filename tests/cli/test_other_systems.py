import subprocess
import sys

import pytest

from tests.cli.elsewhere import ELSEWHERE


def run(system, folder, command):
    return subprocess.run([*ELSEWHERE, system, *command.split()], cwd=folder, capture_output=True, text=True)


@pytest.mark.parametrize("system", ["darwin", "win32"])
def test_what_needs_the_sandbox_says_that_it_needs_linux(system, tmp_path):
    for command in ("check rpz/bayes bayes.py", "verify rpz", "demo --port 0", "doctor"):
        refused = run(system, tmp_path, command)
        assert (refused.returncode, refused.stderr.count("\n")) == (2, 1)
        assert "needs Linux" in refused.stderr
    assert run(system, tmp_path, "check --help").returncode == 0


def test_a_course_can_be_started_without_linux(tmp_path):
    for command in ("new ml", "new ml/first", "template rpz/bayes out", "points rpz/bayes --at 2026-10-05"):
        done = run("darwin", tmp_path, command)
        assert done.returncode == 0, done.stderr
    assert (tmp_path / "out/bayes.py").exists()


def test_the_command_line_and_the_client_import_nothing_heavy():
    code = "import sys, grader.cli.main, grader.cli.terminal, grader.client.saved, grader.client.upload"
    loaded = subprocess.check_output([sys.executable, "-c", f"{code}; print(*sys.modules)"], text=True)
    assert {"numpy", "pydantic", "rich", "sqlalchemy", "fastapi"}.isdisjoint(loaded.split())
