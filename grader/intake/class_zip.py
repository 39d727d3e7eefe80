"""Lets a zip of many students' uploads stand in for their folder."""

import shutil
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from grader.intake.limits import MB
from grader.refusal import Refusal


@contextmanager
def as_folder(path: Path) -> Iterator[Path]:
    """A file is unpacked into a private folder for the length of the block. Nothing lands outside it."""
    if not path.is_file():
        yield path
        return
    with TemporaryDirectory(prefix="grader-class-") as folder:
        try:
            with zipfile.ZipFile(path) as archive:
                size = sum(member.file_size for member in archive.infolist())  # zipfile stops at these sizes
                if size > shutil.disk_usage(folder).free // 2:
                    raise Refusal(
                        f"{path} unpacks to {size // MB:,} MB; set TMPDIR to a disk with twice that free."
                    )
                archive.extractall(folder)
        except zipfile.BadZipFile, zlib.error, EOFError, ValueError, RuntimeError:
            raise Refusal(
                f"{path} is neither a folder nor a readable zip; give one with an entry for each student."
            ) from None
        except OSError as error:
            raise Refusal(f"{path} cannot be unpacked: {error.strerror}.") from None
        yield Path(folder)
