import bz2
import contextlib
import gzip
import stat
import struct
import tarfile
import zipfile

import pytest
from hypothesis import given
from hypothesis import strategies as st

from grader.intake import limits
from grader.intake.archive import unpack
from grader.intake.upload import File
from grader.refusal import Refusal
from tests.intake.samples import OTHER_SOLUTION, SOLUTION, read, refusal, tarred, zipped

LITTERED = {
    "hw/bayes.py": SOLUTION,
    "__MACOSX/hw/._bayes.py": b"\0\5",
    "hw/._bayes.py": b"\0\5",
    "hw/.DS_Store": b"\0",
    "hw/__pycache__/bayes.cpython-311.pyc": b"\0",
    "hw/.ipynb_checkpoints/bayes.py": OTHER_SOLUTION,
    "hw/.git/HEAD": b"ref",
}
PACKED = {
    "hw.zip": zipped(LITTERED),
    "windows.ZIP": zipped({"hw\\": b"", "hw\\bayes.py": SOLUTION}),
    "hw.tar": tarred(LITTERED),
    "hw.tar.gz": tarred(LITTERED, "gz"),
    "hw.tar (1).gz": tarred({"./bayes.py": SOLUTION}, "gz"),
    "hw.tar.bz2": tarred(LITTERED, "bz2"),
    "hw.txz": tarred(LITTERED, "xz"),
    "parallel.tar.bz2": bz2.compress(tarred(LITTERED)[:700]) + bz2.compress(tarred(LITTERED)[700:]),
    "gnu.tar": tarred({"é" * 90 + "/bayes.py": SOLUTION}, style=tarfile.GNU_FORMAT),
    "pax.tar": tarred({"é" * 90 + "/bayes.py": SOLUTION}),
    "nested.zip": zipped({"readme.md": b"hi", "in/hw.tgz": tarred(LITTERED, "gz")}),
    "bayes.py": zipped(LITTERED),
}


@pytest.mark.parametrize("name", PACKED)
def test_an_archive_gives_the_same_result_as_the_bare_file(name):
    upload, bare = read({name: PACKED[name]}), read({"bayes.py": SOLUTION})
    assert (upload.files, upload.sources, upload.homes) == (bare.files, bare.sources, bare.homes)
    assert not upload.notes


def test_staff_get_everything_but_litter_and_data_archives_stay_closed():
    data = {"hw/data.npz": zipped({"x.npy": b"1"}), "hw/mnist.pkl.gz": gzip.compress(b"1")}
    contents = read({"hw.zip": zipped(LITTERED | data)}).contents
    assert {file.name: file.data for file in contents} == {"hw/bayes.py": SOLUTION} | data


def patched_zip(data, offset, layout, *values):
    """Overwrites fields of the first entry in the index."""
    data = bytearray(data)
    struct.pack_into(layout, data, data.index(b"PK\1\2") + offset, *values)
    return bytes(data)


@pytest.mark.parametrize(
    ("name", "data", "cause"),
    [
        ("hw.rar", b"Rar!\x1a\7\0", "RAR"),
        ("hw.zip", b"Rar!\x1a\7\0", "RAR"),
        ("hw.7z", b"7z\xbc\xaf\x27\x1c", "7-Zip"),
        ("hw.zip", b"", "empty"),
        ("hw.zip", zipped({}), "empty"),
        ("hw.zip", SOLUTION, "not really a zip"),
        ("hw.zip", PACKED["hw.zip"][:-30], "cut off"),
        ("hw.tgz", PACKED["hw.tar.gz"][:-30], "cut off"),
        ("hw.tar", PACKED["hw.tar"][:1024], "cut off"),
        ("hw.zip", patched_zip(PACKED["hw.zip"], 8, "<H", 1), "encrypted"),
        ("hw.zip", zipped(LITTERED, zipfile.ZIP_BZIP2), "unusual compression"),
        ("hw.zip", patched_zip(zipped({"bayes.py": b" " * 10**6}), 24, "<I", 10), "damaged"),
        ("hw.zip", patched_zip(PACKED["hw.zip"], 24, "<I", 2**31), "more than 200 MB"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_an_archive_that_cannot_be_read_is_refused_with_its_cause(name, data, cause):
    assert cause in refusal({name: data})


def test_a_closed_archive_does_not_block_the_module_beside_it():
    upload = read({"bayes.py": SOLUTION, "plots.rar": b"Rar!\x1a\7\0"})
    assert upload.files["bayes.py"] == SOLUTION
    assert "RAR" in upload.notes[0]


@pytest.mark.parametrize("pack", [zipped, tarred])
@pytest.mark.parametrize("path", ["../x.py", "a/../../x", "..\\x", "/x.py", "C:\\x.py"])
def test_paths_out_of_the_archive_are_refused(pack, path):
    assert "points outside" in refusal({"hw.zip": pack({"bayes.py": SOLUTION, path: b"x"})})


def test_links_are_refused_except_in_litter():
    def with_link(name):
        in_zip, in_tar = zipfile.ZipInfo(name), tarfile.TarInfo(name)
        in_zip.external_attr, in_tar.type = stat.S_IFLNK << 16, tarfile.SYMTYPE
        return zipped({"bayes.py": SOLUTION, in_zip: b"x"}), tarred({"bayes.py": SOLUTION, in_tar: b""})

    assert all("link" in refusal({"hw": data}) for data in with_link("data"))
    assert all(read({"hw": data}).files == {"bayes.py": SOLUTION} for data in with_link(".venv/bin/python"))


def test_real_bytes_are_counted_across_all_archives(monkeypatch):
    monkeypatch.setattr(limits, "MAX_UNPACKED_BYTES", limits.MB)
    half = {"bayes.py": SOLUTION, "zeros": bytes(600_000)}
    for kind in ("gz", "bz2", "xz"):
        assert read({"a.zip": zipped(half)}).homes
        assert "unpacks to more" in refusal({"a.zip": zipped(half), f"b.tar.{kind}": tarred(half, kind)})


def test_too_many_entries_are_refused():
    many = dict.fromkeys(map(str, range(limits.MAX_ENTRIES + 1)), b"")
    long_index = dict.fromkeys((f"{n:0900}" for n in range(3000)), b"")
    tar = tarfile.TarInfo("x").tobuf() * len(many)
    for files in (many, {"a.zip": zipped(many)}, {"a.zip": zipped(long_index)}, {"a.tar": tar}):
        assert "10,000 files" in refusal(files)


def test_too_large_an_upload_is_refused():
    assert "50 MB" in refusal({"bayes.py": SOLUTION, "data": bytes(limits.MAX_UPLOAD_BYTES)})


def test_nesting_stops_at_the_limit():
    files = {"bayes.py": SOLUTION}
    for _ in range(limits.MAX_ARCHIVE_NESTING):
        files = {"a.zip": zipped(files)}
    assert read(files).homes
    assert "nests" in refusal({"a.zip": zipped(files)})


def test_a_tar_header_of_negative_size_is_damage():
    member = tarfile.TarInfo("x")
    member.size = -512
    assert "damaged" in refusal({"a.tar": member.tobuf(tarfile.GNU_FORMAT) * 3})


parts = st.text("abč '(", min_size=1, max_size=60)
trees = st.dictionaries(
    st.lists(parts, min_size=1, max_size=4).map(lambda path: "/".join(path) + ".dat"), st.binary(), min_size=1
)


@given(trees, st.sampled_from([zipped, tarred, lambda files: tarred(files, "gz", tarfile.GNU_FORMAT)]))
def test_unpacking_gives_back_what_was_packed(files, pack):
    assert unpack([File("hw", pack(files))]) == ([File(*pair) for pair in files.items()], [])


@given(st.sampled_from(sorted(PACKED)), st.lists(st.tuples(st.integers(0, 999), st.binary(max_size=4))))
def test_a_mangled_archive_is_read_or_refused(name, edits):
    data = bytearray(PACKED[name])
    for where, replacement in edits:
        start = where * len(data) // 1000
        data[start : start + len(replacement)] = replacement
    with contextlib.suppress(Refusal):
        assert read({name: bytes(data)}).homes
