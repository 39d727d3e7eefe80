"""Finding copies in a synthetic class, beside copydetect"""

import contextlib
import io
import itertools
import os
import random
import subprocess
import tempfile
import time
from collections import Counter
from functools import partial
from pathlib import Path

from benchmarks.big_class import empty_site
from benchmarks.copying import students
from benchmarks.copying.classes import KINDS, copy, make_class
from benchmarks.timing import header, in_turns, row
from grader.accounts.people import enrol, enrolment_of
from grader.copying.searches import start_search
from grader.course.catalog import find_course
from grader.demo.samples import as_files
from grader.intake.disk import files_at, student_entries
from grader.similarity.compare import compare
from grader.similarity.sources import read_version
from grader.store.columns import now
from grader.store.database import open_database
from grader.store.models import Role, Search
from grader.submissions.accept import HandIn, store
from grader.terms import open_term
from tests.server.services import eventually
from tests.server.stack import GRADER

FIRST_SEED = 1000  # the engine was developed on seeds below 100
CLASSES = [(10, 20, 0.02), (40, 6, 0.005), (200, 1, 0.001)]  # size, how many, and the rate of false pairs
NOISE_THRESHOLDS = [15, 25, 40]  # 25 is copydetect's default
SAMPLED_ROWS = 40
CORES = len(os.sched_getaffinity(0))


def main(first_seed=FIRST_SEED):
    misses(first_seed)
    print()
    leak(first_seed)
    print()
    speed(first_seed)


def misses(first_seed):
    header("Classes", "False pairs", "Tool", *(kind.capitalize() for kind in KINDS), "All missed")
    for size, count, rate in CLASSES:
        scored = {}
        for seed in range(first_seed, first_seed + count):
            made = make_class(size, seed)
            with on_disk(made.files) as root:
                results = {"Grader": ours(root), "Grader, no template": ours(root, templates=False)}
                for noise in NOISE_THRESHOLDS:
                    results |= theirs(root, noise)
            for tool, scores in results.items():
                scored.setdefault(tool, []).append((made, scores))
        missed = {tool: missed_at(rate, classes) for tool, classes in scored.items()}
        rival = min((tool for tool in missed if "copydetect" in tool), key=lambda tool: missed[tool].total())
        kinds = Counter(kind for made, _ in scored["Grader"] for kind in made.copies.values())
        for tool in ("Grader", "Grader, no template", rival):
            cells = [f"{missed[tool][kind]}/{kinds[kind]}" for kind in KINDS]
            row(f"{count} of {size}", f"{rate:.1%}", tool, *cells, f"{missed[tool].total()}/{kinds.total()}")


def missed_at(rate, classes):
    """By kind, the copies at or below the one threshold that lets this share of independent pairs through."""
    false, true = [], []
    for made, scores in classes:
        for a, b in itertools.combinations(made.files, 2):
            pair = frozenset((a, b))
            if pair in made.copies:
                true.append((made.copies[pair], scores.get(pair, 0)))
            elif made.family.get(a, a) != made.family.get(b, b):
                false.append(scores.get(pair, 0))
    threshold = sorted(false, reverse=True)[int(rate * len(false))]
    return Counter(kind for kind, score in true if score <= threshold)


def leak(seed):
    rng = random.Random(seed)
    files = make_class(200, seed, copied=0).files
    files |= {f"leak{n}": copy(students.REFERENCE, KINDS[n % 3], rng) for n in range(100)}
    with on_disk(files) as root:
        (root / "reference.py").write_text(students.REFERENCE)
        found = run(root, reference=read_version("reference", files_at(root / "reference.py")))
    leaked = Counter(pair.a.person.startswith("leak") for pair in found.reference)
    header("Reported as close to the reference", "Count")
    row("Disguised copies of it", f"{leaked[True]}/100")
    row("Independent solutions", f"{leaked[False]}/200")


def speed(seed):
    header("Submissions", "Tool", "Seconds")
    for size, rounds in ((600, 3), (6000, 1)):
        with on_disk(files := make_class(size, seed).files) as root:
            tools = {
                f"Grader, {CORES} processes": partial(command_seconds, root, CORES),
                "Grader, on the site": partial(site_seconds, files),
            }
            if size == 600:
                tools["Grader, 1 process"] = partial(command_seconds, root, 1)
                tools[f"copydetect, from {SAMPLED_ROWS} files against all"] = partial(their_seconds, root)
            for tool, taken in zip(tools, in_turns(rounds, *tools.values()), strict=True):
                row(size, tool, f"{taken:.1f}")


def command_seconds(root, jobs):
    templates = [f"--template={path}" for path in (root / "templates").iterdir()]
    command = [*GRADER, "similarity", root / "class", f"--jobs={jobs}", *templates]
    return seconds(partial(subprocess.run, command, check=True, capture_output=True))


def site_seconds(files):
    """From the start of a search, whose process is cold, until its findings are stored."""
    with empty_site("SQLite") as settings, contextlib.closing(open_database(settings)) as database:
        with database.writing() as db:
            term = open_term(db, find_course("rpz"))
            for name, text in files.items():
                hand_in = HandIn(as_files({"kmeans.py": text}), now(), "")
                store(db, enrol(db, term, name), "kmeans", hand_in, None)
            enrol(db, term, "ta", role=Role.TA)
        with database.reading() as db:
            ta = enrolment_of(db, term.slug, "ta")

        def is_done(search_id):
            with database.reading() as db:
                search = db.get_one(Search, search_id)
            assert not search.trouble, search.trouble
            return search.done

        start = time.perf_counter()
        eventually(partial(is_done, start_search(database, settings, "kmeans", by=ta)), seconds=600)
        return time.perf_counter() - start


def seconds(work):
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


@contextlib.contextmanager
def on_disk(files):
    with tempfile.TemporaryDirectory() as folder:
        templates = {f"year{year}": students.template(year) for year in range(students.YEARS)}
        for name, texts in {"class": files, "templates": templates}.items():
            (Path(folder) / name).mkdir()
            for stem, text in texts.items():
                (Path(folder) / name / f"{stem}.py").write_text(text)
        yield Path(folder)


def run(root, templates=True, reference=None):
    def read(folder):
        return [read_version(name, files_at(path)) for name, path in student_entries(root / folder).items()]

    return compare(read("class"), templates=read("templates") * templates, reference=reference, jobs=CORES)


def ours(root, templates=True):
    return {frozenset((pair.a.person, pair.b.person)): pair.score for pair in run(root, templates).pairs}


def detector(root, noise):
    """With every k-gram kept, which is its most sensitive setting, and all templates as boilerplate."""
    from copydetect import CopyDetector

    return CopyDetector(
        test_dirs=[str(root / "class")],
        boilerplate_dirs=[str(root / "templates")],
        extensions=["py"],
        noise_t=noise,
        guarantee_t=noise,
        force_language="python",
        autoopen=False,
        silent=True,
    )


def theirs(root, noise):
    """It gives a share for each side of a pair, and a count of tokens. Each way to rank by them is tried."""
    found = detector(root, noise)
    with contextlib.redirect_stderr(io.StringIO()):
        found.run()
    shares = found.similarity_matrix
    rankings = {"max": shares.max(2), "mean": shares.mean(2), "min": shares.min(2)}
    pairs = [
        (frozenset((Path(a).stem, Path(b).stem)), i, j)
        for (i, a), (j, b) in itertools.product(enumerate(found.test_files), enumerate(found.ref_files))
    ]
    return {
        f"copydetect, k={noise}, {name}": {pair: matrix[i, j] for pair, i, j in pairs}
        for name, matrix in (rankings | {"tokens": found.token_overlap_matrix}).items()
    }


def their_seconds(root):
    """All of its fingerprinting, and a sample of its comparisons scaled to each pair once. No report."""
    from copydetect import compare_files

    found = detector(root, 25)
    reading = seconds(lambda: found._preprocess_code(found.test_files))
    prints = list(found.file_data.values())
    sample = [(a, b) for a in random.Random(0).sample(prints, SAMPLED_ROWS) for b in prints if a is not b]
    comparing = seconds(lambda: [compare_files(a, b)[0] for a, b in sample])
    return reading + comparing / len(sample) * len(prints) * (len(prints) - 1) / 2
