import subprocess
import sys

import pytest


@pytest.fixture
def grader(tmp_path):
    """Runs a command in `tmp_path`."""

    def run(*args):
        command = [sys.executable, "-m", "grader", *map(str, args)]
        return subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)

    return run
