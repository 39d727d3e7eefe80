"""Unpacks zips and tars in memory, counting the bytes that really come out."""

import bz2
import io
import lzma
import re
import stat
import struct
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Iterator, Sequence
from typing import Any

from grader.intake import limits, names
from grader.intake.formats import Unreadable, is_module
from grader.intake.upload import File
from grader.refusal import Refusal

# Only these are opened: .npz, .docx and .pt files are zips too.
_ARCHIVE_SUFFIXES = (".zip", ".tar", ".tgz", ".tbz", ".tbz2", ".txz", ".rar", ".7z")
_POSSIBLE_SUFFIXES = frozenset({*_ARCHIVE_SUFFIXES, ".gz", ".bz2", ".xz", ".py", ".ipynb", ""})
_FOREIGN = {b"Rar!\x1a": "RAR", b"7z\xbc\xaf": "7-Zip", b"\x28\xb5\x2f\xfd": "Zstandard"}
_DECOMPRESSORS: dict[bytes, Callable[[], Any]] = {
    b"\x1f\x8b": lambda: zlib.decompressobj(wbits=31),
    b"BZh": bz2.BZ2Decompressor,
    b"\xfd7zXZ": lambda: lzma.LZMADecompressor(memlimit=128 * limits.MB),
}
_DAMAGE = (
    *(zipfile.BadZipFile, tarfile.TarError, zlib.error, lzma.LZMAError, struct.error),
    *(EOFError, OSError, ValueError, OverflowError, NotImplementedError),
)
_PAX_PATH = re.compile(rb"^\d{1,5} path=(.*)", re.MULTILINE)
_CHUNK = 64 * 1024


def unpack(files: Sequence[File]) -> tuple[list[File], list[str]]:
    """All files but litter, under tidy and distinct paths; and why an archive stayed closed, if one did."""
    limits.upload_bytes().spend(sum(len(file.data) for file in files))
    unpacker = _Unpacker()
    unpacker.entries.spend(len(files))
    for file in files:
        path = names.tidy(file.name)
        if names.escapes(path):  # some clients send the path on the student's own disk
            path = names.base(path).lstrip(".")
        if not names.is_litter(path):
            unpacker.add(File(path or "unnamed", file.data), nesting=0, alone=len(files) == 1)
    return list(unpacker.files.values()), unpacker.problems


class _Unpacker:
    def __init__(self) -> None:
        self.files: dict[str, File] = {}
        self.problems: list[str] = []
        self.entries = limits.entries()
        self.bytes = limits.unpacked_bytes()

    def add(self, file: File, nesting: int, alone: bool) -> None:
        try:
            members = self._members(file)
        except Unreadable as problem:
            self.problems.append(str(problem))
            members = None
        if members is None:
            self._keep(file)
            return
        if nesting == limits.MAX_ARCHIVE_NESTING:
            raise Refusal(f"The upload nests archives more than {nesting} deep. Upload the files themselves.")
        prefix = "" if alone else f"{file.name}/"
        for member in members:
            self.add(File(prefix + member.name, member.data), nesting + 1, alone and len(members) == 1)

    def _keep(self, file: File) -> None:
        while self.files.setdefault(file.name, file).data != file.data:
            if is_module(file) or names.suffix(file.name) == ".ipynb":
                raise Refusal(f"The upload holds two different files named {file.name}. Upload only one.")
            file = File(f"{names.folder(file.name)}({len(self.files)}) {names.base(file.name)}", file.data)

    def _members(self, file: File) -> list[File] | None:
        """None for what is no archive."""
        ending, data = names.suffix(file.name), file.data
        if ending not in _POSSIBLE_SUFFIXES:
            return None
        for magic, kind in _FOREIGN.items():
            if data.startswith(magic):
                raise Unreadable(f"{file.name} is a {kind} archive, which cannot be opened here. Use a zip.")
        try:
            if data.startswith((b"PK\x03\x04", b"PK\x05\x06")):
                return list(self._zip(file))
            for magic, decompressor in _DECOMPRESSORS.items():
                if data.startswith(magic) and _may_be_tar(file.name):
                    data = self._decompress(data, decompressor)
                    break
            if data[257:263] in (b"ustar\0", b"ustar ") and b"\0" in data[:257]:
                return list(self._tar(File(file.name, data)))
        except _DAMAGE:
            raise Unreadable(f"{file.name} is damaged or cut off. Pack it and upload it again.") from None
        if ending in _ARCHIVE_SUFFIXES:
            fault = "not really a zip or a tar" if data.strip(b"\0") else "empty"
            raise Unreadable(f"{file.name} is {fault}. Pack it and upload it again.")
        return None

    def _zip(self, file: File) -> Iterator[File]:
        with zipfile.ZipFile(_ShortReads(file.data)) as archive:
            members = archive.infolist()
            self.entries.spend(len(members))
            if sum(member.compress_size for member in members) > len(file.data):
                raise zipfile.BadZipFile("members overlap")
            kept = []
            for member in members:
                is_folder = member.filename.endswith(("/", "\\"))
                is_link = stat.S_ISLNK(member.external_attr >> 16 & 0xFFFF)
                if (path := _admit(file, member.filename, is_link)) and not is_folder:
                    # zipfile stops at the stated size, and a member that goes on fails its checksum.
                    self.bytes.spend(member.file_size)
                    kept.append((path, member))
            for path, member in kept:
                if member.flag_bits & 1:
                    raise Unreadable(f"{file.name} is encrypted. Pack it again without a password.")
                # zipfile expands the other methods without any bound.
                if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
                    raise Unreadable(f"{file.name} uses an unusual compression. Pack it again with Deflate.")
                with archive.open(member) as stream:
                    yield File(path, b"".join(iter(lambda: stream.read(limits.MB), b"")))

    def _tar(self, file: File) -> Iterator[File]:
        """Walks the headers itself: crafted ones make tarfile loop, recurse or take quadratic time."""
        position, long_name = 0, b""
        while (block := file.data[position : position + tarfile.BLOCKSIZE]) != bytes(tarfile.BLOCKSIZE):
            self.entries.spend()
            header = tarfile.TarInfo.frombuf(block, "utf-8", "replace")
            position += tarfile.BLOCKSIZE
            if not 0 <= header.size <= len(file.data) - position:
                raise EOFError
            body = file.data[position : position + header.size]
            position += header.size + -header.size % tarfile.BLOCKSIZE
            if header.type == tarfile.GNUTYPE_LONGNAME:
                long_name = body.rstrip(b"\0")
            elif header.type == tarfile.XHDTYPE:
                long_name = match[1] if (match := _PAX_PATH.search(body, 0, _CHUNK)) else b""
            elif header.type not in (tarfile.XGLTYPE, tarfile.GNUTYPE_LONGLINK):
                name, long_name = long_name.decode(errors="replace") or header.name, b""
                is_file = header.type in (tarfile.REGTYPE, tarfile.AREGTYPE)
                if (path := _admit(file, name, not (is_file or header.isdir()))) and is_file:
                    yield File(path, body)

    def _decompress(self, data: bytes, new_decompressor: Callable[[], Any]) -> bytes:
        parts, decompressor = [], new_decompressor()
        for start in range(0, len(data), _CHUNK):
            chunk = data[start : start + _CHUNK]
            while chunk:
                if decompressor.eof:  # parallel compressors write many streams; tape blocking pads with zeros
                    if not chunk.strip(b"\0"):
                        break
                    self.entries.spend()
                    decompressor = new_decompressor()
                parts.append(decompressor.decompress(chunk, self.bytes.left + 1))
                self.bytes.spend(len(parts[-1]))
                chunk = decompressor.unused_data
        if not decompressor.eof:
            raise EOFError
        return b"".join(parts)


class _ShortReads(io.BytesIO):
    """zipfile reads and parses a zip's whole index at once, before its entries can be counted."""

    def read(self, size: int | None = -1) -> bytes:
        if size is not None and size > limits.MAX_ZIP_INDEX_BYTES:
            limits.entries().spend(size)
        return super().read(size)


def _may_be_tar(path: str) -> bool:
    """Compressed data such as `mnist.pkl.gz` stays closed; a browser's `work.tar (1).gz` does not."""
    name = names.base(path).lower()
    return ".tar" in name or name.count(".") < 2 or name.endswith(_ARCHIVE_SUFFIXES)


def _admit(archive: File, name: str, is_link: bool) -> str:
    """The member's tidy path; empty for litter."""
    path = names.tidy(name)
    if path != "/" and names.escapes(path):
        raise Refusal(
            f"{archive.name} holds {path}, which points outside it. Pack it from inside its folder."
        )
    if path == "/" or names.is_litter(path):
        return ""
    if is_link:
        raise Refusal(f"{archive.name} holds {path}, a link or special file. Pack only ordinary files.")
    return path
