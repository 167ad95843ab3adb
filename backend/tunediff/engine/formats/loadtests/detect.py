"""Decodes a result file, finds the reader that knows it, and streams its lines to that reader."""

import codecs
import importlib
import io
import pkgutil
import re
from collections.abc import Iterable, Iterator
from functools import cache, partial
from typing import BinaryIO, Protocol, cast

from tunediff.engine.formats.loadtests import readers
from tunediff.engine.formats.loadtests.run import LoadTestRun
from tunediff.engine.model.base import InputError

_HEAD_BYTES = 256 * 1024
_MAX_LINE_CHARS = 1024 * 1024
_COLOUR = re.compile(r"\x1b\[[0-9;?]*[A-Za-z]")


class Reader(Protocol):
    """A module in `readers`."""

    TOOLS: tuple[str, ...]

    def recognises(self, head: str) -> bool:
        """Whether the start of a file is this format, even if the file is cut off."""

    def read(self, lines: Iterable[str]) -> Iterator[LoadTestRun]:
        """Yields each run, or raises InputError."""


def read_runs(stream: BinaryIO) -> tuple[LoadTestRun, ...]:
    """Every run in a seekable file, in order. There is at least one, or InputError says why not."""
    start = stream.read(_HEAD_BYTES)
    stream.seek(0)
    encoding = _encoding(start)
    head = _plain(start.decode(encoding, errors="replace")).replace("\r\n", "\n")
    reader = _reader_for(head.replace("\r", "\n"))
    text = io.TextIOWrapper(stream, encoding=encoding, errors="replace")
    try:
        lines = iter(partial(text.readline, _MAX_LINE_CHARS), "")
        runs = tuple(reader.read(_plain(line).rstrip("\n") for line in lines))
    finally:
        text.detach()  # The stream is the caller's to close.
    if not runs:
        raise InputError(f"This looks like {reader.TOOLS[0]} output, but it holds no run.")
    return runs


@cache
def _readers() -> tuple[Reader, ...]:
    return tuple(
        cast(Reader, importlib.import_module(f"{readers.__name__}.{module.name}"))
        for module in pkgutil.iter_modules(readers.__path__)
    )


def _reader_for(head: str) -> Reader:
    if not head.strip():
        raise InputError("The load-test result is empty.")
    for reader in _readers():
        if reader.recognises(head):
            return reader
    tools = ", ".join(tool for reader in _readers() for tool in reader.TOOLS)
    kind = "This is a binary file" if "\0" in head else "This format is not recognised"
    raise InputError(f"{kind}. TuneDiff reads the text that these tools print: {tools}.")


def _encoding(start: bytes) -> str:
    # PowerShell's `>` writes UTF-16.
    is_utf16 = start.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    return "utf-16" if is_utf16 else "utf-8-sig"


def _plain(text: str) -> str:
    """Without what terminals, web pages and `cat` of several files add."""
    return _COLOUR.sub("", text).replace("\xa0", " ").replace("\ufeff", "")
