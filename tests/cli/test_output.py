import pytest

from grader.cli.output import private_file
from grader.refusal import Refusal


def test_a_file_is_private_and_appears_whole_or_not_at_all(tmp_path):
    file = tmp_path / "links.csv"
    with pytest.raises(Refusal, match="No space"), private_file(file) as stream:
        stream.write(b"half")
        raise OSError(28, "No space left on device")
    assert not list(tmp_path.iterdir())
    with private_file(file) as stream:
        stream.write(b"whole")
    assert (file.read_bytes(), file.stat().st_mode & 0o777) == (b"whole", 0o600)
