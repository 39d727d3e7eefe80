"""Commands that touch a whole class, start-up included"""

import time

from benchmarks.big_class import CLASSES, TITLES, big_class, empty_site
from benchmarks.timing import header, row
from tests.server.stack import grader


def main():
    header("Command", *TITLES)
    results = [dict(timed(*one)) for one in CLASSES]
    for title in results[0]:
        row(title, *(f"{seconds[title]:.1f} s" for seconds in results))


def timed(students, kind):
    with big_class(students, kind) as course, empty_site(kind) as elsewhere:
        folder = course.settings.data_dir
        lines = (
            f"new{n};{900_000 + n};Nový Student {n};new{n}@example.edu;{n % 20}" for n in range(students)
        )
        (folder / "roster.csv").write_text(
            "\n".join(["username;university id;name;email;group", *lines]), "cp1250"
        )
        commands = {
            # The class's calendar is shifted, so the course's own file moves every deadline.
            "`apply`, moving every deadline": ("apply", "rpz", "--yes"),
            "`export gradebook` as XLSX": ("export", "gradebook", "rpz", folder / "gradebook.xlsx"),
            "`backup`": ("backup", folder / "class.backup"),
            "`restore`": ("restore", folder / "class.backup"),
            "`roster` with as many new students": ("roster", "rpz", folder / "roster.csv", "--yes"),
        }
        for title, words in commands.items():
            start = time.perf_counter()
            done = grader(elsewhere if "restore" in words else course.settings, *words)
            assert done.returncode == 0, done.stderr
            yield title, time.perf_counter() - start
