"""Sends files, and waits for their result."""

import io
import os
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from urllib.parse import quote
lazy import zipfile

from grader.client.answers import Result
from grader.client.connection import Connection
from grader.client.target import Target, course_path
from grader.intake import limits, names
from grader.intake.disk import files_at
from grader.intake.upload import File

_WAIT_SECONDS = 5  # then the place in the queue is told again


def read_files(paths: Sequence[Path]) -> list[File]:
    """A folder goes as a zip, since a form keeps no paths."""
    files, allowance = [], limits.upload_bytes()
    for path in paths:
        found = files_at(path)
        files += [File(f"{path.resolve().name}.zip", _zipped(found))] if path.is_dir() else found
        allowance.spend(len(files[-1].data))
    return files


def hand_in(
    connection: Connection, target: Target, files: Sequence[File], fields: Mapping[str, str]
) -> Result:
    parts = [(f'name="{name}"', value.encode()) for name, value in fields.items()]
    for file in files:
        name = names.tidy(file.name).replace('"', "%22")
        parts.append((f'name="files"; filename="{name}"', file.data))
    boundary = os.urandom(16).hex()
    body = b"".join(
        f"--{boundary}\r\nContent-Disposition: form-data; {naming}\r\n\r\n".encode() + data + b"\r\n"
        for naming, data in parts
    )
    path = f"{course_path(target.course)}/assignments/{quote(target.assignment.slug, safe='')}/submissions"
    content_type = f"multipart/form-data; boundary={boundary}"
    return connection.send("POST", path, Result, body + f"--{boundary}--\r\n".encode(), content_type)


def result_path(target: Target, result: Result) -> str:
    """The same below the site and below the API."""
    return f"{course_path(target.course)}/submissions/{result.id}"


def news_of(connection: Connection, target: Target, result: Result) -> Iterator[Result]:
    """The last one has left the queue."""
    while result.place:
        result = connection.get(f"{result_path(target, result)}?wait={_WAIT_SECONDS}", Result)
        yield result


def _zipped(files: Sequence[File]) -> bytes:
    """The same bytes for the same files, so that the server can tell a repeat."""
    archive = io.BytesIO()
    with zipfile.ZipFile(archive, "w") as writer:
        for file in files:
            writer.writestr(zipfile.ZipInfo(names.tidy(file.name)), file.data)
    return archive.getvalue()
