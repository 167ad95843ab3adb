"""Result files on their way in and out. None is ever whole in memory unless it is gzipped."""

import gzip
import hashlib
import io
import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO, BinaryIO, Self

from sqlalchemy import insert, select
from sqlalchemy.orm import Session

from tunediff.engine.formats.loadtests import LoadTestRun, read_file, read_runs
from tunediff.engine.model.base import InputError
from tunediff.server.jobs.isolation import Isolator
from tunediff.server.loadtests.models import LoadTestFile, LoadTestFilePart

MAX_FILE_BYTES = 2**30

_CHUNK_BYTES = 2**18
# Millions of rows take longer than a bundle may.
_run_isolated = Isolator(seconds=180, memory_bytes=2**30, children=2).run


@dataclass(frozen=True)
class ResultFile:
    name: str
    runs: tuple[LoadTestRun, ...]
    sha256: str
    size_bytes: int
    gzipped: bytes

    @classmethod
    def read(cls, name: str, path: Path, max_stored_bytes: int) -> Self:
        runs = _run_isolated(read_file, path)
        with path.open("rb") as stream:
            return cls(name, runs, *_pack(stream, max_stored_bytes))

    @classmethod
    def of_text(cls, name: str, text: str) -> Self:
        """For a result that came inside a request, and so is small enough to read in place."""
        data = text.encode()
        return cls(name, read_runs(io.BytesIO(data)), *_pack(io.BytesIO(data), MAX_FILE_BYTES))

    @classmethod
    def of_runs(cls, name: str, runs: Sequence[LoadTestRun]) -> Self:
        """For runs that came from no file. The original is their JSON, which can be read again."""
        text = json.dumps([run.model_dump(mode="json") for run in runs], indent=2)
        return cls(name, tuple(runs), *_pack(io.BytesIO(text.encode()), MAX_FILE_BYTES))


def store_parts(db: Session, file: LoadTestFile, result: ResultFile) -> None:
    owner = {"organisation_id": file.organisation_id, "file_id": file.id}
    for position, start in enumerate(range(0, len(result.gzipped), _CHUNK_BYTES)):
        data = result.gzipped[start : start + _CHUNK_BYTES]
        db.execute(insert(LoadTestFilePart), {**owner, "position": position, "data": data})


def original(db: Session, file: LoadTestFile) -> Iterator[bytes]:
    """The parts go to a temporary file at once, so that a slow client holds no connection."""
    parts = select(LoadTestFilePart.data).filter_by(file_id=file.id)
    parts = parts.order_by(LoadTestFilePart.position).execution_options(yield_per=1)
    packed = TemporaryFile()  # noqa: SIM115 - `_unpack` closes it.
    packed.writelines(db.scalars(parts))
    packed.seek(0)
    return _unpack(packed)


def _unpack(packed: IO[bytes]) -> Iterator[bytes]:
    with packed, gzip.GzipFile(fileobj=packed, mode="rb") as stream:
        while chunk := stream.read(_CHUNK_BYTES):
            yield chunk


def _pack(stream: BinaryIO, limit: int) -> tuple[str, int, bytes]:
    digest, packed = hashlib.sha256(), io.BytesIO()
    with gzip.GzipFile(fileobj=packed, mode="wb", compresslevel=6, mtime=0) as packer:
        while chunk := stream.read(_CHUNK_BYTES):
            digest.update(chunk)
            packer.write(chunk)
            if packed.tell() > limit:
                raise InputError(
                    f"Even compressed, the file is larger than the limit of {limit:,} bytes. "
                    "Upload the output of `tunediff loadtest show --json` for it instead."
                )
    return digest.hexdigest(), stream.tell(), packed.getvalue()
