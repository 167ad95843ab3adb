"""Opens the archives among a user's files, in memory and within fixed limits."""

import bz2
import gzip
import io
import lzma
import posixpath
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import IO, cast

from tunediff.engine.formats.bundle.archive import MIB, BoundedTarInfo
from tunediff.engine.formats.bundle.errors import TooLarge
from tunediff.engine.formats.bundle.manifest import FORMAT
from tunediff.engine.formats.pasted import sos

MAX_UPLOAD_BYTES = 256 * MIB
MAX_TEXT_BYTES = 32 * MIB
MAX_LINES = 500_000
MAX_FILES = 2_000
_MAX_SCANNED_BYTES = 2048 * MIB
_MAX_SCANNED_MEMBERS = 200_000
_MAX_DEPTH = 3
_MAX_XZ_MEMORY = 128 * MIB
_COMPRESSORS: dict[bytes, Callable[[IO[bytes]], object]] = {
    b"\x1f\x8b": gzip.open,
    b"\xfd7zXZ\0": lambda stream: _open_xz(stream),
    b"BZh": bz2.open,
}
_DAMAGE = (tarfile.TarError, zipfile.BadZipFile, lzma.LZMAError, zlib.error, EOFError, OSError)
_UNSUPPORTED = (NotImplementedError, RuntimeError, ValueError, OverflowError)


class _UnreadableError(Exception):
    """An archive that is not safe to open. The files beside it are still read."""


@dataclass(frozen=True)
class UserFile:
    name: str
    data: bytes
    note: str = ""
    """What there is to say of it, such as why it has no data."""


def opened(files: Iterable[UserFile]) -> list[UserFile]:
    """The files, with each archive replaced by what it holds."""
    opener = _Opener()
    for file in files:
        opener.add(file, 0)
    return opener.files


def is_bundle(data: bytes) -> bool:
    """Whether it begins as the agent's bundles do, even if it is cut off."""
    try:
        start = zlib.decompressobj(zlib.MAX_WBITS | 16).decompress(data[:8192], 4096)
    except zlib.error:
        return False
    return b"manifest.json\0" in start and FORMAT.encode() in start


def is_clutter(name: str) -> bool:
    """What an operating system or git leaves in a folder."""
    parts = name.split("/")
    clutter = {".git", "__MACOSX", ".DS_Store", "Thumbs.db"}
    return parts[-1].startswith("._") or not clutter.isdisjoint(parts)


class _Opener:
    def __init__(self) -> None:
        self.files: list[UserFile] = []
        self._text = self._lines = self._loaded = self._scanned = self._members = 0

    def add(self, file: UserFile, depth: int) -> None:
        self._loaded += len(file.data)
        _limit(
            self._loaded, (depth + 1) * MAX_UPLOAD_BYTES, f"{MAX_UPLOAD_BYTES // MIB} MiB in all"
        )
        if is_bundle(file.data):
            _limit(len(self.files) + 1, MAX_FILES, f"{MAX_FILES:,} files")
            self.files.append(file)
        elif not _is_archive(file.data):
            self._keep(file)
        elif depth == _MAX_DEPTH:
            self._keep(UserFile(file.name, b"", f"It is nested in over {_MAX_DEPTH} archives."))
        else:
            try:
                for member in self._members_of(file):
                    self.add(member, depth + 1)
            except _UnreadableError as error:
                self._keep(UserFile(file.name, b"", str(error)))
            except (*_DAMAGE, *_UNSUPPORTED):
                cause = "The archive is damaged, cut off or encrypted. Copy or pack it again."
                self._keep(UserFile(file.name, b"", cause))

    def _keep(self, file: UserFile) -> None:
        self._text += len(file.data)
        self._lines += max(file.data.count(b"\n"), file.data.count(b"\r"))
        _limit(self._lines, MAX_LINES, f"{MAX_LINES:,} lines. Send the end of each log")
        _limit(
            self._text,
            MAX_TEXT_BYTES,
            f"{MAX_TEXT_BYTES // MIB} MiB of text. Send the end of each log",
        )
        _limit(len(self.files) + 1, MAX_FILES, f"{MAX_FILES:,} files")
        self.files.append(file)

    def _members_of(self, file: UserFile) -> Iterator[UserFile]:
        stream: IO[bytes] = io.BytesIO(file.data)
        if file.data.startswith(b"PK"):
            yield from self._wanted(file.name, _zip_members(file.data))
            return
        for magic, decompress in _COMPRESSORS.items():
            if file.data.startswith(magic):
                stream = cast(IO[bytes], decompress(stream))
        is_tar = _is_tar(stream.read(tarfile.BLOCKSIZE))
        stream.seek(0)
        if is_tar:
            yield from self._wanted(file.name, self._tar_members(stream))
        else:
            yield UserFile(posixpath.splitext(file.name)[0], stream.read(MAX_TEXT_BYTES + 1))

    def _tar_members(self, stream: IO[bytes]) -> Iterator[tuple[str, int, IO[bytes] | None]]:
        with tarfile.TarFile(fileobj=stream, errors="replace", tarinfo=BoundedTarInfo) as archive:
            for member in archive:
                regular = member.isreg() and not member.issparse()
                yield member.name, member.size, archive.extractfile(member) if regular else None

    def _wanted(
        self, archive: str, members: Iterator[tuple[str, int, IO[bytes] | None]]
    ) -> Iterator[UserFile]:
        passed_over = 0
        for path, size, stream in members:
            self._members += 1
            self._scanned += abs(size)
            _limit(self._members, _MAX_SCANNED_MEMBERS, f"{_MAX_SCANNED_MEMBERS:,} archive members")
            _limit(self._scanned, _MAX_SCANNED_BYTES, f"{_MAX_SCANNED_BYTES // MIB} MiB unpacked")
            path = path.replace("\\", "/").removeprefix("./")
            if stream is None or is_clutter(path):
                continue
            if (inside := sos.inner_path(path)) is None:
                yield UserFile(f"{archive}/{path}", stream.read(MAX_TEXT_BYTES + 1))
            elif sos.is_wanted(inside):
                yield UserFile(inside, sos.read_end(stream, size))
            else:
                passed_over += 1
        if passed_over:
            yield UserFile(archive, b"", sos.passed_over(passed_over))


def _zip_members(data: bytes) -> Iterator[tuple[str, int, IO[bytes] | None]]:
    # zipfile builds its whole index before it gives out a member.
    _limit(data.count(b"PK\1\2"), _MAX_SCANNED_MEMBERS, f"{_MAX_SCANNED_MEMBERS:,} archive members")
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        for entry in archive.infolist():
            # With any other method, zipfile expands all that it reads, however little is asked for.
            if entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
                raise _UnreadableError(
                    "The zip is not compressed with deflate. Pack it with `zip`."
                )
            if not entry.filename.endswith("/"):
                yield entry.filename, entry.file_size, archive.open(entry)


def _open_xz(stream: IO[bytes]) -> lzma.LZMAFile:
    """Its header chooses how much memory to take. `xz -9` asks for 65 MiB."""
    try:
        lzma.LZMADecompressor(memlimit=_MAX_XZ_MEMORY).decompress(stream.read(4096), 1)
    except lzma.LZMAError as error:
        if "Memory" in str(error):
            raise _UnreadableError(
                f"It needs over {_MAX_XZ_MEMORY // MIB} MiB of memory to unpack. Pack it with `xz`."
            ) from None
    stream.seek(0)
    return lzma.LZMAFile(stream)


def _is_archive(data: bytes) -> bool:
    return data.startswith((b"PK\x03\x04", *_COMPRESSORS)) or _is_tar(data)


def _is_tar(data: bytes) -> bool:
    return data[257:262] == b"ustar" and b"\0" in data[:257]


def _limit(value: int, most: int, what: str) -> None:
    if value > most:
        raise TooLarge(f"The input is too large: the limit is {what}.")
