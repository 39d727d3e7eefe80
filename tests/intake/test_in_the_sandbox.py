"""A notebook's program relies on how the sandbox loads files and reports frames."""

from sandbox import requests
from sandbox.codec import Handle
from sandbox.facts import Limits
from sandbox.host import Sandbox
from tests.intake.samples import notebook, read


def test_a_notebook_runs_with_its_files_and_errors_point_at_its_cells():
    cells = [
        "%matplotlib inline\nimport course_tools, tools\nlazy from math import floor",
        "K = floor(float(open('data/k.txt').read())) + tools.ONE\nwhile True: pass",
        "def risk(x):\n    return x + K",
        "def strategy(x):\n    return course_tools.f(x)",
        "def classify(x):\n    return x +",
        "deep = a" + ".a" * 40_000,
    ]
    upload = read({"hw/a.ipynb": notebook(*cells), "hw/tools.py": b"ONE = 1", "hw/data/k.txt": b"2.5"})
    path = upload.homes["risk"]
    asked = [requests.load(path, {name: [name] for name in upload.homes})]
    asked += [requests.call(Handle(name), [1]) for name in upload.homes]
    with Sandbox([]) as sandbox, sandbox.child(upload.files, memory_mb=200) as child:
        _, risk, strategy, classify = child.ask(asked, Limits(cpu_seconds=5, wall_seconds=30))

    def places(raised):
        return [upload.sources[file].label(line) for file, line in raised.frames]

    assert risk.value == 4
    assert places(strategy) == ["a.ipynb, cell 5, line 2", "a.ipynb, cell 2, line 2"]
    assert places(classify) == ["a.ipynb, cell 6, line 2"]
