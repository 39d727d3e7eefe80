"""Looks into nested values."""

from typing import Any

from grader.judge.trial import rebuild


def parts_of(value: Any, path: str = "") -> list[tuple[str, Any]]:
    """The value and all that is nested in it, each with its path, innermost first."""
    found = []

    def note(part: Any, path: str) -> Any:
        found.append((path, part))
        return part

    rebuild(value, note, path)
    return found
