"""Finds an assignment's code in an upload."""

from collections.abc import Sequence

from grader.intake.upload import File, Source, Upload, Wanted
from grader.refusal import Refusal


def read_upload(files: Sequence[File], wanted: Wanted) -> Upload:
    layout = {file.name: file.data for file in files if file.name in wanted.modules}
    if not layout:
        raise Refusal(f"Upload {' and '.join(wanted.modules)}.")
    sources = {
        name: Source(name, data.decode("utf-8-sig", "replace").replace("\r\n", "\n"))
        for name, data in layout.items()
    }
    homes = {name: module for module in layout for name in wanted.modules[module]}
    return Upload(layout, sources, homes, files)
