"""Commands that touch a whole class, start-up included"""

import time

from benchmarks.big_class import big_class
from benchmarks.timing import header, row
from tests.server.stack import grader

SIZES = (600, 6000)


def main():
    header("Command", *(f"{students:,} students" for students in SIZES))
    small, large = (dict(timed(students)) for students in SIZES)
    for title in small:
        row(title, f"{small[title]:.1f} s", f"{large[title]:.1f} s")


def timed(students):
    with big_class(students) as course:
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
            "`roster` with as many new students": ("roster", "rpz", folder / "roster.csv", "--yes"),
        }
        for title, words in commands.items():
            start = time.perf_counter()
            done = grader(course.settings, *words)
            assert done.returncode == 0, done.stderr
            yield title, time.perf_counter() - start
