"""How quickly the command line starts

Whole processes, from start to exit. The client's commands talk to a stand-in site on loopback that answers at
once, so the figures hold none of a server's work. The goal is under 3 times a bare `import typer`.
"""

import json
import os
import subprocess
import sys
import threading
from functools import partial
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.timing import header, in_turns, median_ms, row

ROUNDS = 15

_CHECK = {"name": "f", "function": "f", "required": True, "verdict": "passed", "message": ""}
_ASSIGNMENT = {"slug": "lab", "modules": ["lab.py"], "maximum": "1", "due": "2030-09-25T18:00:00Z"}
_ASSIGNMENT |= {"offer": {"accepted": True, "reason": ""}, "grading": False, "score": None}
_REPORT = {"assignment": "ml/lab", "passed": True, "checks": [_CHECK]}
_ANSWERS = {  # by the last part of the path
    "me": {"username": "ada", "name": "Ada"},
    "courses": {"items": [{"slug": "ml-1", "name": "ml", "title": "ML", "timezone": "UTC"}]},
    "assignments": {"items": [_ASSIGNMENT]},
    "standing": {"total": "0", "maximum": "1", "credit": None, "letter": None},
    "submissions": {"id": 1, "number": 1, "place": None, "score": None, "report": _REPORT},
}


class StandIn(BaseHTTPRequestHandler):
    def do_GET(self):
        self.rfile.read(int(self.headers.get("content-length", 0)))
        answer = _ANSWERS[self.path.partition("?")[0].rpartition("/")[2]] | {"next_offset": None}
        self.send_response_only(200)
        self.end_headers()
        self.wfile.write(json.dumps(answer).encode())

    do_POST = do_GET


def main():
    with TemporaryDirectory() as home, HTTPServer(("127.0.0.1", 0), StandIn) as site:
        threading.Thread(target=site.serve_forever, daemon=True).start()
        Path(home, "lab.py").write_text("def f(): ...\n")
        environment = os.environ | {"XDG_CONFIG_HOME": home, "PYTHONDONTWRITEBYTECODE": ""}
        run = partial(
            subprocess.run, input=b"token", cwd=home, env=environment, capture_output=True, check=True
        )
        grader = Path(sys.executable).with_name("grader")
        commands = {
            'python -c "import typer"': [sys.executable, "-c", "import typer"],
            "grader --help": [grader, "--help"],
            "grader login URL": [grader, "login", f"http://127.0.0.1:{site.server_port}"],
            "grader submit FILE": [grader, "submit", "lab.py"],
            "grader status": [grader, "status"],
        }
        header("Command", "ms", "Times the first")
        times = in_turns(ROUNDS, *(partial(median_ms, partial(run, one), 1) for one in commands.values()))
        for name, ms in zip(commands, times, strict=True):
            row(f"`{name}`", f"{ms:.0f}", f"{ms / times[0]:.1f}")
        site.shutdown()
