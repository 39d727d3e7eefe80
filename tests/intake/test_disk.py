import os

import pytest

from grader.intake import limits
from grader.intake.disk import files_at
from grader.intake.upload import File
from grader.refusal import Refusal


def test_a_folder_is_read_without_its_links_pipes_and_litter(tmp_path):
    for name in ("hw/lab/bayes.py", "hw/.git/HEAD", "outside.py"):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_bytes(b"1")
    (tmp_path / "hw/link.py").symlink_to(tmp_path / "outside.py")
    (tmp_path / "hw/loop").symlink_to(tmp_path)
    os.mkfifo(tmp_path / "hw/pipe")
    assert files_at(tmp_path / "hw") == [File("lab/bayes.py", b"1")]
    assert files_at(tmp_path / "hw/link.py") == [File("link.py", b"1")]


def test_what_cannot_be_read_is_refused(tmp_path):
    os.mkfifo(tmp_path / "pipe")
    (tmp_path / "huge").touch()
    os.truncate(tmp_path / "huge", limits.MAX_UPLOAD_BYTES + 1)
    for name, cause in [("absent", "No such file"), ("pipe", "neither"), ("huge", "50 MB"), (".", "50 MB")]:
        with pytest.raises(Refusal, match=cause):
            files_at(tmp_path / name)
