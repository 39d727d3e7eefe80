"""What several commands put out: aligned rows, and files that hold people's data."""

import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from tempfile import NamedTemporaryFile
from typing import IO

from grader.refusal import Refusal


def aligned(rows: Sequence[Sequence[str]]) -> list[str]:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return ["  " + "  ".join(map(str.ljust, row, widths, strict=True)).rstrip() for row in rows]


@contextmanager
def private_file(file: Path) -> Iterator[IO[bytes]]:
    """Only its owner can read it, and it has its name only once it is whole and on disk."""
    try:
        with NamedTemporaryFile(dir=file.parent, prefix=".grader-", delete=False) as draft:
            try:
                yield draft
                draft.flush()
                os.fsync(draft)
                Path(draft.name).replace(file)
            finally:
                Path(draft.name).unlink(missing_ok=True)
    except OSError as error:
        raise Refusal(f"{file} cannot be written: {error.strerror}.") from None
