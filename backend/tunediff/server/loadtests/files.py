"""Result files on their way in and out. None is ever whole in memory unless it is gzipped."""

import gzip
import hashlib
import io
import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import BinaryIO, Self

from tunediff.engine.formats.loadtests import LoadTestRun, read_file
from tunediff.engine.model.base import InputError
from tunediff.server.jobs.isolation import Isolator

MAX_FILE_BYTES = 2**30

_CHUNK_BYTES = 2**20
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
    def of_runs(cls, name: str, runs: Sequence[LoadTestRun]) -> Self:
        """For runs that came from no file. The original is their JSON, which can be read again."""
        text = json.dumps([run.model_dump(mode="json") for run in runs], indent=2)
        return cls(name, tuple(runs), *_pack(io.BytesIO(text.encode()), MAX_FILE_BYTES))


def unpack(gzipped: bytes) -> Iterator[bytes]:
    with gzip.open(io.BytesIO(gzipped)) as stream:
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
