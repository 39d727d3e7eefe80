"""Code that works on a laptop works inside."""

import sys

import numpy as np
import pytest

from sandbox import requests
from sandbox.codec import Handle
from sandbox.facts import Limits, Raised, Returned


def test_the_usual_imports_are_already_loaded(run):
    names = ["matplotlib.pyplot", "scipy.stats", "scipy.optimize", "scipy.ndimage", "PIL.Image", "copy"]
    assert run("return [name for name in names if name not in sys.modules]", names=names) == Returned([])


def test_other_permitted_imports_work_even_after_caches_are_dropped(run):
    code = """
        import importlib
        importlib.invalidate_caches()
        import asyncio, sched, sqlite3, ssl, wave, xml.dom.minidom, scipy.cluster, mpl_toolkits.mplot3d
        import sibling
        return sibling.answer
    """
    assert run(code, files={"sibling.py": b"answer = 42"}) == Returned(42)


@pytest.mark.parametrize("name", ["pytest", "msgspec", "sandbox", "grader", "absent"])
def test_an_undeclared_package_is_not_found_whether_or_not_it_is_installed(run, name):
    assert run(f"import {name}").kind == "ModuleNotFoundError"


def test_an_uploaded_file_never_shadows_a_real_module(run):
    files = {"numpy.py": b"1 / 0", "wave.py": b"1 / 0"}
    assert run("import numpy, wave\nreturn numpy.pi, wave.WAVE_FORMAT_PCM", files=files) == Returned(
        (np.pi, 1)
    )


def test_plots_work_without_a_screen(run):
    code = """
        import matplotlib
        matplotlib.use("TkAgg")
        import matplotlib.pyplot as plt
        plt.ion()
        plt.plot([1, 2])
        plt.title("$x^2$ žluťoučký", fontfamily="Arial")
        plt.show(); plt.pause(600); plt.waitforbuttonpress(); plt.ginput()
        plt.savefig("plot.png")
        return open("plot.png", "rb").read(4)
    """
    assert run(code) == Returned(b"\x89PNG")


def test_every_source_of_randomness_repeats(run):
    code = """
        import random
        from numpy.random import default_rng
        drawn = [random.random(), np.random.rand(), default_rng().random(), default_rng().random()]
        np.random.seed()
        return [*drawn, np.random.rand(), np.random.RandomState().rand(), hash("text")]
    """
    first = run(code)
    assert first == run(code)
    assert len(set(first.value)) == 7
    assert first.value[1] == np.random.RandomState(0).rand()


def test_arguments_are_writable(run):
    assert run("x += 1\nreturn x.tolist()", x=np.broadcast_to(1, 2)) == Returned([2, 2])


def test_an_error_has_the_uploads_frames_alone(run):
    outcome = run(
        "import sibling\nsibling.fail()", files={"sibling.py": b"import numpy\ndef fail(): numpy.stack([])"}
    )
    assert outcome == Raised(
        "ValueError", "need at least one array to stack", [("program.py", 5), ("sibling.py", 2)]
    )


def test_an_exception_that_cannot_be_printed_is_still_reported(run):
    assert run("class Odd(Exception):\n    def __str__(self): sys.exit()\nraise Odd").kind == "Odd"


def test_output_of_any_bytes_becomes_text(run):
    run("print('a\\ud800', flush=True)\nos.write(1, b'\\xff')\nprint('b', file=sys.stderr)")
    assert run.output == "a\\ud800\n\ufffdb\n"


def test_an_object_stays_inside_behind_a_handle(sandbox):
    source = b"class Box:\n    def double(self): return 2 * self.size\ndef size_of(box): return box.size"
    with sandbox.child({"a.py": source}, memory_mb=64) as child:

        def ask(request):
            return child.ask([request], Limits())[0].value

        assert ask(requests.load("a.py", {"Box": ["Crate", "Box"], "size_of": ["size_of"], "x": ["x"]})) == [
            "Box",
            "size_of",
        ]
        box = ask(requests.call(Handle("Box"), ()))
        assert (box.kind, box.callable) == ("Box", False)
        ask(requests.assign(box, "size", 21))
        assert ask(requests.call(ask(requests.get(box, "double")), ())) == 42
        assert ask(requests.call(Handle("size_of"), (box,))) == 21


def test_it_runs_the_hosts_python(run):
    assert run("return sys.version") == Returned(sys.version)
