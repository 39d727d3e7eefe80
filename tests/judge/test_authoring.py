"""Check bodies, templates, and what verify tells a teacher."""

import subprocess
import sys

import pytest

from grader.judge.loading import BrokenAssignment
from grader.judge.template import template_files
from grader.judge.verify import verify

SCALER = '''
    # Scales by this much.
    _SECRET = 3


    def supplied(x):
        return x + 1


    class Scaler:
        """Multiplies."""

        def __init__(self, factor):
            self.factor = factor

        def forward(self, x):
            """The product."""
            # A comment that gives it away.
            return _multiply(self.factor, x)
            # And one that trails.

        def params(self):
            return {"factor": self.factor}


    def _multiply(a, b):
        return a * b
'''
SCALER_CHECKS = """
    def vectors(rng, size): return rng.normal(), rng.normal(size=size)

    @check("Scaler", vectors)
    def scales(student, factor, x):
        scaler = student.Scaler(1.0)
        scaler.factor = factor
        expect_equal(scaler.forward(x), factor * x)
        expect_equal(scaler.params()["factor"], factor)
"""
SUPPLIED = 'supplied = ["Scaler.params"]'
DOUBLE = "def double(x): return 2 * x"
VECTORS = "def vectors(rng, size): return (rng.normal(size=size),)\n"
MATCHES = '@matches_reference("double")\n' + VECTORS


def problems(judge, made):
    return "\n".join(verify(judge.sandbox(made.suite.assignment), made.suite, range(2)))


def test_a_check_drives_an_object_and_its_snippet_repeats_the_steps(lab):
    made = lab(SCALER, SCALER_CHECKS)
    assert made.report(SCALER).passed
    check = made.grade(SCALER.replace("a * b", "-a * b"))
    assert "result2 has its sign flipped" in check.message
    assert "result = Scaler(factor)\nresult.factor = " in check.example.snippet
    assert "result2 = result.forward(np.array([" in check.example.snippet


def test_the_template_keeps_what_is_supplied_and_nothing_of_the_solution(lab):
    template = template_files(lab(SCALER, SCALER_CHECKS, settings=SUPPLIED).suite)["lab.py"]
    for kept in ("return x + 1", "self.factor = factor", '{"factor": self.factor}', '"""The product."""'):
        assert kept in template
    for removed in ("_SECRET", "Scales by", "_multiply", "gives it away", "trails"):
        assert removed not in template
    assert template.count("raise NotImplementedError") == 1


def test_the_examples_run_without_the_grader_and_tell_right_from_wrong(lab, tmp_path):
    suite = lab(SCALER, SCALER_CHECKS, settings=SUPPLIED).suite
    test = template_files(suite)["test_examples.py"]
    assert "grader." not in test
    (tmp_path / "test_examples.py").write_text(test)

    def run(source):
        (tmp_path / "lab.py").write_text(source)
        return subprocess.run(
            [sys.executable, "-B", "test_examples.py"], cwd=tmp_path, capture_output=True, text=True
        )

    assert "Ran 1 test" in (right := run(suite.solution["lab.py"])).stderr
    assert right.returncode == 0
    assert "result2 has wrong values" in run(suite.solution["lab.py"].replace("a * b", "a + b")).stderr


def test_a_sound_assignment_verifies(lab, judge):
    mistakes = 'mistake("Scaler", "adds", {"a * b": "a + b"}, "Multiply.")'
    assert problems(judge, lab(SCALER, SCALER_CHECKS, mistakes, SUPPLIED)) == ""


@pytest.mark.parametrize(
    ("reference", "checks", "mistakes", "words"),
    [
        (
            DOUBLE,
            MATCHES,
            'mistake("double", "same", {"2 * x": "x + x"}, "")',
            "'double: same' passes with seed 0",
        ),
        (DOUBLE, MATCHES, 'mistake("double", "typo", {"3 * x": "x"}, "")', "'3 * x' stands 0 times"),
        (DOUBLE, MATCHES, 'mistake("doubel", "typo", {}, "")', "did you mean 'double'?"),
        (DOUBLE, MATCHES, 'for n in "ab": mistake("double", n, {"2": "3"}, n)', "does not get its own hint"),
        (DOUBLE, MATCHES, 'mistake("double", "fast", {"2 * x": "x + x"}, "", slow=True)', "have a loop"),
        (DOUBLE, MATCHES.replace("rng.normal(size=size)", "np.ones(3)"), "", "by repeating public answers"),
        ("def double(x): return x * __import__('os').getpid()", MATCHES, "", "The reference fails"),
        (
            "def double(x): return _two() * x\ndef _two(): return 2\ndef helper(): _two()",
            MATCHES,
            "",
            "uses _two",
        ),
        (
            "".join(f"def {f}(x): return np.multiply(x, np.float64(2))\n" for f in ("double", "plot")),
            MATCHES,
            "",
            "gives away `return np.multiply",
        ),
        (
            DOUBLE,
            VECTORS
            + '@check("double", vectors)\ndef twice(s, x): expect((s.double(x) / 2 == x).all(), "no")',
            "",
            "checks.py, line 5: the check 'double: twice' raised",
        ),
        (DOUBLE, MATCHES.replace("),)", "))"), "", "for one, write (x,)"),
        (DOUBLE, MATCHES.replace("rng.normal(size=size)", "rng"), "", "checks.py, line 3: drawing inputs"),
        (DOUBLE, MATCHES.replace("rng.normal(size=size)", "[0] * 10**6"), "", "100,000 Python objects"),
        (DOUBLE, MATCHES.replace("return", "assume(False); return"), "", "assume() discarded"),
    ],
)
def test_verify_names_what_is_wrong(lab, judge, reference, checks, mistakes, words):
    assert words in problems(judge, lab(reference, checks, mistakes))


@pytest.mark.parametrize(
    ("checks", "words"),
    [
        ("def broken(:", "checks.py, line 3: loading it raised SyntaxError"),
        (MATCHES.replace('")', '", vectorised=True)'), "checks.py, line 3.*'vectorised'"),
        (MATCHES.replace("double", "duble"), "does not define 'duble'; did you mean 'double'"),
        (MATCHES * 2, "declared 2 times"),
        ("", "no required check"),
        (MATCHES.replace('("double")', ""), "line 3.*name the graded function in quotes"),
        (MATCHES.replace('")', '", public=3)'), "line 3.*tuples of sizes"),
        (MATCHES.replace('")', '", rtol="1e-3")'), "line 3.*are numbers"),
        ("raise SystemExit", "line 3.*it ends Python"),
    ],
)
def test_a_broken_file_is_refused_with_its_line(lab, checks, words):
    with pytest.raises(BrokenAssignment, match=words):
        lab(DOUBLE, checks)


@pytest.mark.parametrize(
    ("settings", "meant"),
    [
        ('supplied = ["Scaler.parms"]', "Scaler.params"),
        ('ungraded = ["suplied"]', "supplied"),
        ('aliases = {Scalar = ["Multiplier"]}', "Scaler"),
    ],
)
def test_a_misspelt_name_in_the_settings_is_refused(lab, settings, meant):
    with pytest.raises(BrokenAssignment, match=f"assignment.toml: {settings.split()[0]} .*mean '{meant}'"):
        lab(SCALER, SCALER_CHECKS, settings=settings)


@pytest.mark.parametrize("line", ["import other", "lazy from other import negate"])
def test_the_files_of_a_reference_may_import_each_other(lab, judge, tmp_path, line):
    (folder := tmp_path / "reference/course/lab").mkdir(parents=True)
    (folder / "other.py").write_bytes(
        b"\xef\xbb\xbfimport lab\r\ndef negate(x): return x - lab.double(x)\r\n"
    )
    made = lab(f"{line}\ndef double(x): return 2 * x", '@matches_reference("negate")\n' + MATCHES)
    assert problems(judge, made) == ""
    assert "other" not in sys.modules


def test_a_check_that_raises_is_never_a_verdict(lab):
    made = lab(DOUBLE, VECTORS + '@check("double", vectors)\ndef twice(student, x): student.double(x).nope')
    with pytest.raises(BrokenAssignment, match=r"checks\.py, line 5"):
        made.report(DOUBLE)


def test_the_fingerprint_follows_what_decides_verdicts(lab):
    def fingerprint(*args, **kwargs):
        return lab(*args, **kwargs).suite.fingerprint(0)

    plain = fingerprint(DOUBLE, MATCHES)
    assert plain == fingerprint(DOUBLE, MATCHES, 'mistake("double", "x", {"2": "3"}, "A hint.")')
    assert plain != fingerprint(DOUBLE.replace("2", "3"), MATCHES)
    assert plain != fingerprint(DOUBLE, MATCHES.replace("normal", "uniform"))
    assert plain != fingerprint(DOUBLE, MATCHES, settings="[limits]\ncpu_seconds = 1")
