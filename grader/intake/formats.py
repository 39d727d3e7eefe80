"""Tells what a file really is, whatever it is called."""

import codecs
import io
import re
import tokenize

from grader.intake import names
from grader.intake.limits import MAX_MODULE_BYTES, MB
from grader.intake.upload import File
from grader.refusal import Refusal
from grader.text import printable


class Unreadable(Refusal):
    """One file is of no use. That refuses the upload only if nothing else in it can be graded."""


_SAVE_AS_TEXT = "Save the code as plain text from a code editor."
_IMPOSTORS = [
    (re.compile(rb"\s*+\Z"), "is empty. Save your work and upload it again."),
    (
        re.compile(rb"\s*+<(!doctype|html|head|body|meta|\?xml|!--)", re.IGNORECASE),
        "is a saved web page, not code. Download the raw file and upload that.",
    ),
    (re.compile(rb"%PDF-"), f"is a PDF, not code. {_SAVE_AS_TEXT}"),
    (re.compile(rb"\{\\rtf"), f"is a rich text (RTF) document, not code. {_SAVE_AS_TEXT}"),
    (re.compile(rb"PK\x03\x04|\xd0\xcf\x11\xe0"), f"is an office document, not code. {_SAVE_AS_TEXT}"),
    (
        re.compile(rb"version https://git-lfs"),
        "is a Git LFS pointer, not the file itself. Run `git lfs pull` and upload it again.",
    ),
]
_JSON_OBJECT = re.compile(rb'(\xef\xbb\xbf)?\s*+\{\s*+"(cells|metadata|nbformat)"')


def is_notebook(file: File) -> bool:
    ending = names.suffix(file.name)
    return ending == ".ipynb" or (
        ending in (".py", ".txt", ".json", "")
        and bool(_JSON_OBJECT.match(file.data))
        and b'"cells"' in file.data
    )


def is_module(file: File) -> bool:
    named_so = names.suffix(file.name) == ".py" or file.name.lower().endswith(".py.txt")
    return named_so and not is_notebook(file)


def reject_impostor(file: File) -> None:
    start = len(codecs.BOM_UTF8) if file.data.startswith(codecs.BOM_UTF8) else 0
    for pattern, complaint in _IMPOSTORS:
        if pattern.match(file.data, start):
            raise Unreadable(f"{file.name} {complaint}")


def reject_unless_python(file: File) -> None:
    """Lets syntax errors through: those get a verdict."""
    reject_impostor(file)
    if file.data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        raise Unreadable(f"{file.name} is saved as UTF-16, which Python cannot run. Save it as UTF-8.")
    if b"\0" in file.data:
        raise Unreadable(f"{file.name} holds binary data (NUL bytes), not just code. {_SAVE_AS_TEXT}")
    if len(file.data) > MAX_MODULE_BYTES:
        raise Unreadable(
            f"{file.name} is larger than {MAX_MODULE_BYTES // MB} MB. Move its data to a file beside it."
        )


def module_text(data: bytes) -> str:
    """For display: has the lines that Python sees, even where Python would refuse the bytes."""
    if b"\r" in data:
        data = data.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
    try:
        encoding = codecs.lookup(tokenize.detect_encoding(io.BytesIO(data).readline)[0]).name
        # Punycode takes quadratic time, and the escape codecs can make lone surrogates.
        if encoding not in ("utf-8", "utf-8-sig", "punycode", "idna"):
            return printable(data.decode(encoding, "replace"))
    except SyntaxError, LookupError, ValueError:
        pass
    return data.decode("utf-8-sig", "replace")
