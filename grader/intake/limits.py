"""The most that an upload may hold."""

from dataclasses import dataclass

from grader.refusal import Refusal

MB = 1024 * 1024

MAX_UPLOAD_BYTES = 50 * MB  # all files, as handed in
MAX_UNPACKED_BYTES = 200 * MB  # all that comes out of archives, at every level
MAX_ENTRIES = 10_000  # files and folders, also those in archives
MAX_ARCHIVE_NESTING = 4
MAX_ZIP_INDEX_BYTES = 2 * MB
MAX_NAME_LENGTH = 1000

MAX_MODULE_BYTES = 1 * MB
MAX_SEARCHED_BYTES = 4 * MB  # code that is looked through to find the graded functions
MAX_NOTEBOOK_VALUES = 3_000_000  # JSON values, outputs included; a picture is one
MAX_NOTEBOOK_CELLS = 10_000
MAX_NOTEBOOK_TOKENS = 100_000  # words, signs and line ends, in the notebooks that mention a graded name
MAX_CELL_CODE = 100 * 1024

MAX_LAID_OUT_ENTRIES = 200  # files and folders in the sandbox
MAX_LAID_OUT_BYTES = MAX_UPLOAD_BYTES
MAX_LAID_OUT_DEPTH = 6
MAX_LAID_OUT_PATH = 200  # bytes

_ADVICE = "Upload only this assignment's code."


@dataclass
class Allowance:
    """A limit that all parts of one upload share, so that splitting or nesting gains nothing."""

    left: int
    complaint: str

    def spend(self, amount: int = 1) -> None:
        self.left -= amount
        if self.left < 0:
            raise Refusal(f"{self.complaint}. {_ADVICE}")


def upload_bytes() -> Allowance:
    return Allowance(MAX_UPLOAD_BYTES, f"The upload is larger than {MAX_UPLOAD_BYTES // MB} MB")


def unpacked_bytes() -> Allowance:
    return Allowance(MAX_UNPACKED_BYTES, f"The upload unpacks to more than {MAX_UNPACKED_BYTES // MB} MB")


def entries() -> Allowance:
    return Allowance(MAX_ENTRIES, f"The upload holds more than {MAX_ENTRIES:,} files and folders")


def searched_bytes() -> Allowance:
    return Allowance(MAX_SEARCHED_BYTES, f"The upload holds more than {MAX_SEARCHED_BYTES // MB} MB of code")


def notebook_values() -> Allowance:
    return Allowance(MAX_NOTEBOOK_VALUES, "The notebooks hold too much output: clear it and save them again")


def notebook_cells() -> Allowance:
    return Allowance(MAX_NOTEBOOK_CELLS, f"The notebooks hold more than {MAX_NOTEBOOK_CELLS:,} cells")


def notebook_tokens() -> Allowance:
    return Allowance(
        MAX_NOTEBOOK_TOKENS, f"The notebooks hold more than {MAX_NOTEBOOK_TOKENS:,} words and signs of code"
    )
