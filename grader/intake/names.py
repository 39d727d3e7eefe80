"""What the path of an uploaded file says about it."""

import re
import unicodedata
from collections.abc import Sequence

from grader.intake.limits import MAX_NAME_LENGTH
from grader.refusal import Refusal
from grader.text import printable

_LITTER = frozenset(
    {
        *("__macosx", ".ds_store", "thumbs.db", "desktop.ini"),
        *("__pycache__", ".ipynb_checkpoints", ".virtual_documents"),
        *(".pytest_cache", ".mypy_cache", ".ruff_cache"),
        *(".git", ".hg", ".svn", ".idea", ".vscode", ".history"),
        *(".venv", "venv", "site-packages", "node_modules"),
    }
)
_OLD = frozenset({"old", "older", "backup", "backups", "bak", "previous", "obsolete", "trash"})
_LAB = frozenset({"lab", "hw", "homework", "assignment", "task"})

# What browsers, editors and file managers add to a name.
_ADDITIONS = re.compile(r"^copy of |(\.(py|ipynb|txt|json)){1,3}$| ?\(\d+\)|[ -]\d+(?=\.|$)|[ _-]copy\d*")


def tidy(name: str) -> str:
    """A printable relative path with `/` between its parts; `..` and a root are kept for `escapes`."""
    if len(name) > MAX_NAME_LENGTH:
        raise Refusal(f"The name {printable(name[:40])!r}… is over {MAX_NAME_LENGTH} characters. Shorten it.")
    if not name.isprintable():
        name = "".join(letter if letter.isprintable() else "_" for letter in name)
    name = unicodedata.normalize("NFC", name).replace("\\", "/")
    root = "/" if name.startswith("/") else ""
    return root + "/".join(part for part in name.split("/") if part not in ("", "."))


def escapes(path: str) -> bool:
    return path.startswith("/") or path[1:3] == ":/" or ".." in path.split("/")


def is_litter(path: str) -> bool:
    parts = path.lower().split("/")
    return not _LITTER.isdisjoint(parts) or parts[-1].startswith("._")


def base(path: str) -> str:
    return path.rpartition("/")[2]


def folder(path: str) -> str:
    """Empty, or ending in `/`."""
    return path[: path.rfind("/") + 1]


def suffix(path: str) -> str:
    _, dot, ending = base(path).rpartition(".")
    return dot + ending.lower().strip() if dot else ""


def resembles(path: str, module: str) -> bool:
    """True of `Bayes.PY`, `bayes (1).py` and `bayes.py.txt` for `bayes.py`, but not of `bayes_old.py`."""
    return base(path) == module or _plain(base(path)) == _plain(module)


def age(path: str) -> int:
    """How many times the path calls the file an old copy."""
    return sum(word in _OLD for word in _words(path))


def in_folder_of(path: str, module: str) -> bool:
    """True of `02_bayes/bayes.py` and `lab2-bayes/bayes.py` for `bayes.py`."""
    words = [word for word in _words(base(folder(path)[:-1])) if word not in _LAB]
    return words == _words(module.removesuffix(".py"))


def listing(items: Sequence[str], most: int = 5) -> str:
    """`a, b and c`, or `a, b and 7 more`."""
    if len(items) > most:
        items = [*items[: most - 1], f"{len(items) - most + 1} more"]
    return " and ".join(filter(None, [", ".join(items[:-1]), items[-1]]))


def _plain(name: str) -> str:
    return re.sub(r"[ _-]", "", _ADDITIONS.sub("", name.lower().strip()))


def _words(text: str) -> list[str]:
    return re.findall(r"[^\W\d_]+", text.lower())
