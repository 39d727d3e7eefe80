"""Uploads to test with."""

import io
import json
import tarfile
import zipfile

import pytest

from grader.intake.read import read_upload
from grader.intake.upload import File, Wanted
from grader.refusal import Refusal

WANTED = Wanted({"bayes.py": ["risk", "strategy", "classify"]}, {"risk": ["naive"]}, frozenset({"numpy"}))
TWO = Wanted({"nn.py": ["Linear"], "cnn.py": ["Conv"]}, {}, frozenset())

SOLUTION = b"".join(f"def {name}(x):\n    return x + 1\n\n".encode() for name in WANTED.modules["bayes.py"])
OTHER_SOLUTION = SOLUTION.replace(b"+ 1", b"+ 2")
TEMPLATE = SOLUTION.replace(b"return x + 1", b'"""Write me."""\n    raise NotImplementedError("todo")')


def read(files, wanted=WANTED):
    pairs = files.items() if isinstance(files, dict) else files
    return read_upload([File(*pair) for pair in pairs], wanted)


def refusal(files, wanted=WANTED):
    with pytest.raises(Refusal) as raised:
        read(files, wanted)
    assert str(raised.value).isprintable()
    return str(raised.value)


def zipped(files, method=zipfile.ZIP_DEFLATED):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, data in files.items():
            archive.writestr(zipfile.ZipInfo(name) if isinstance(name, str) else name, data, method)
    return buffer.getvalue()


def tarred(files, compression="", style=tarfile.PAX_FORMAT):
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode=f"w:{compression}", format=style) as archive:
        for name, data in files.items():
            member = tarfile.TarInfo(name) if isinstance(name, str) else name
            member.size = len(data)
            archive.addfile(member, io.BytesIO(data))
    return buffer.getvalue()


def notebook(*cells, outputs=()):
    """Cell 1 is a title, so the first code cell is cell 2."""
    code = [
        {"cell_type": "code", "id": "same", "source": cell.splitlines(keepends=True), "outputs": outputs}
        for cell in cells
    ]
    title = {"cell_type": "markdown", "source": ["def risk(): in prose"]}
    return json.dumps({"cells": [title, *code], "metadata": {}, "nbformat": 4}).encode()
