"""An import is stored as a bundle, with the user's redacted text where the agent's would be."""

import gzip
import hashlib
import io
import json
import tarfile
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from datetime import datetime

from pydantic import TypeAdapter, ValidationError

from tunediff.engine.formats.bundle import manifest
from tunediff.engine.formats.bundle.errors import NotABundle, TooLarge
from tunediff.engine.formats.bundle.reader import Bundle
from tunediff.engine.formats.config.file import ConfigFile, printable
from tunediff.engine.formats.observed import Observations
from tunediff.engine.formats.pasted import configs
from tunediff.engine.formats.pasted.assemble import assemble
from tunediff.engine.formats.pasted.blocks import Block
from tunediff.engine.formats.pasted.files import UserFile, is_bundle, opened
from tunediff.engine.formats.pasted.nginx_tree import place_nginx_files, stand_in_for_main
from tunediff.engine.formats.pasted.pieces import IGNORE, Piece, is_named, pieces_of
from tunediff.engine.formats.pasted.recognise import all_readers, read_block
from tunediff.engine.formats.pasted.seen import Seen
from tunediff.engine.model.base import InputError
from tunediff.engine.model.inputs import Input, InputFormat

TRIGGER = "import"
MAX_PIECES = 5_000
_MEANT_BY_NAME = {"sysctl", "limits", "descriptors", "cgroup", "proc-status"}
_INDEX = "inputs.json"
_PIECES = TypeAdapter(list[Piece])
_SERVICES = {"nginx-conf": "nginx", "spring-yaml": "spring-boot", "mysql-conf": "mysql"}
_SERVICES |= {"spring-properties": "spring-boot", "logback": "spring-boot"}


class NothingRecognised(InputError):  # noqa: N818
    """No input is in a format that TuneDiff reads."""


def input_formats() -> tuple[InputFormat, ...]:
    read = {r.NAME: (r.__doc__ or "").partition("\n")[0].rstrip(".") for r in all_readers()}
    read |= {config.name: config.description for config in configs.FORMATS.values()}
    return tuple(InputFormat(name=name, description=read[name]) for name in sorted(read) if name)


def import_files(
    files: Iterable[UserFile],
    *,
    at: datetime,
    hostname: str | None = None,
    read_as: Mapping[str, str] | None = None,
) -> bytes:
    """One redacted bundle of these files. The same arguments give the same bytes.

    `at` is when they were supplied. `read_as` maps a file's name, a glob or `NAME:LINE` to the
    name of a format, or to "ignore". An InputError says why nothing could be imported.
    A bundle that comes alone is returned as it is.
    """
    known = [found.name for found in input_formats()]
    for kind in set((read_as or {}).values()) - {*known, IGNORE}:
        raise InputError(f"There is no format named {kind[:60]!r}. Use one of: {', '.join(known)}.")
    found = opened(files)
    if bundles := [file for file in found if is_bundle(file.data)]:
        if len(found) > 1:
            raise InputError(f"{printable(bundles[0].name)} is a bundle. Analyse it on its own.")
        Bundle(bundles[0].data)
        return bundles[0].data
    pieces = _pieces(found, read_as or {})
    for key in read_as or ():
        if not any(is_named(key, p.name) or is_named(key, f"{p.name}:{p.line}") for p, _ in pieces):
            raise InputError(f"No input is named {key[:200]!r}.")
    if not any(piece.formats for piece, _ in pieces):
        causes = " ".join(f"{p.name}: {' '.join(p.notes)}" for p, _ in pieces[:5] if p.notes)
        raise NothingRecognised(
            f"Nothing was recognised. {causes} TuneDiff reads: {', '.join(known)}."
        )
    members = {_INDEX: _PIECES.dump_json([p for p, _ in pieces], indent=1, exclude_defaults=True)}
    members |= {f"inputs/{n}": data for n, (_, data) in enumerate(pieces) if data}
    digest = hashlib.sha256(repr((at.isoformat(), hostname, members)).encode())
    names = [hostname, *(piece.host for piece, _ in pieces)]
    head = {
        "format": manifest.FORMAT,
        "version": manifest.VERSION,
        "id": digest.hexdigest()[:32],
        "agent": {"version": TRIGGER},
        "host": {"hostname": next(filter(None, names), "unnamed")[:255]},
        "capture": {"started_at": at.isoformat(), "duration_ms": 0, "trigger": TRIGGER},
    }
    return _pack({"manifest.json": json.dumps(head, indent=1).encode(), **members})


def observations_of(data: bytes) -> Observations:
    """Of an agent's bundle or of an import."""
    bundle = Bundle(data)
    return _observations(bundle.members) if _INDEX in bundle.members else bundle.observations()


def _pieces(files: Sequence[UserFile], read_as: Mapping[str, str]) -> list[tuple[Piece, bytes]]:
    pieces: list[tuple[Piece, bytes]] = []
    for file in files:
        for piece in pieces_of(file, read_as):
            pieces.append(piece)
            if len(pieces) > MAX_PIECES:
                raise TooLarge(f"The input is too large: the limit is {MAX_PIECES:,} commands.")
    place_nginx_files(pieces)
    return list(_without_repeats(pieces))


def _without_repeats(pieces: list[tuple[Piece, bytes]]) -> Iterator[tuple[Piece, bytes]]:
    first: dict[object, Piece] = {}
    for piece, data in pieces:
        # Read twice, a counter would seem to stand still.
        content = (
            data,
            piece.line,
            piece.command,
            bool(_MEANT_BY_NAME & set(piece.formats)) and piece.name,
        )
        earlier = first.setdefault(piece.path or content, piece)
        if earlier is piece or not piece.formats:
            yield piece, data
        else:
            same = f"is {piece.path} already" if piece.path else "has the same text"
            yield (
                Piece(
                    name=piece.name, line=piece.line, notes=(f"Left out: {earlier.name} {same}.",)
                ),
                b"",
            )


def _linked(files: list[ConfigFile]) -> list[ConfigFile]:
    """A diff must edit the file in sites-available, not the link to it."""
    targets = {file.data: file.path for file in files if "/sites-available/" in file.path}
    return [
        replace(file, real_path=targets.get(file.data, ""))
        if "/sites-enabled/" in file.path
        else file
        for file in files
    ]


def _observations(members: Mapping[str, bytes]) -> Observations:
    try:
        pieces = _PIECES.validate_json(members[_INDEX])
    except ValidationError:
        raise NotABundle(f"its {_INDEX} is invalid") from None
    seen, files, blocks = Seen(), [], []
    starts: dict[str, list[str]] = defaultdict(list)
    for index, piece in enumerate(pieces[:MAX_PIECES]):
        data = members.get(f"inputs/{index}", b"")
        text = printable(data.decode("utf-8", "replace"))
        blocks.append(block := Block(piece.name, text, piece.line or 1, piece.command, piece.clock))
        seen.hostnames += [piece.host] if piece.host else []
        seen.now = max(seen.now, piece.clock)
        kind = next(iter(piece.formats), "")
        if piece.path is None:
            read_block(block, seen, kind if piece.forced else None)
            continue
        hidden = frozenset(piece.redacted_lines)
        file = ConfigFile(piece.path, data, redacted_lines=hidden, is_excerpt=piece.is_excerpt)
        files.append(replace(file, path_is_guess=piece.path_is_guess))
        if kind in _SERVICES:
            is_start = piece.path.endswith("/nginx.conf") or configs.is_nginx_main(text)
            starts[_SERVICES[kind]] += [piece.path] * (is_start or kind != "nginx-conf")
    if "nginx" in starts:
        starts["nginx"] = sorted(starts["nginx"], key=lambda p: not p.endswith("/nginx.conf"))[:1]
        if not starts["nginx"] and (main := stand_in_for_main(files)):
            files.append(main)
            starts["nginx"] = [main.path]
    observed = assemble(seen, _linked(files), starts)
    if len(hosts := sorted({name.partition(".")[0] for name in seen.hostnames})) > 1:
        blocks[0].note(f"The inputs name several hosts ({', '.join(hosts[:5])}), read as one.")
    inputs = tuple(
        Input(
            name=piece.name,
            line=piece.line,
            command=piece.command or None,
            formats=piece.formats,
            path=piece.path,
            unread_lines=piece.unread_lines,
            notes=(*piece.notes, *block.notes),
        )
        for piece, block in zip(pieces, blocks, strict=False)
    )
    return replace(observed, inputs=inputs)


def _pack(members: Mapping[str, bytes]) -> bytes:
    tar = io.BytesIO()
    with tarfile.open(fileobj=tar, mode="w") as archive:
        for name, data in members.items():
            entry = tarfile.TarInfo(name)
            entry.size = len(data)
            archive.addfile(entry, io.BytesIO(data))
    return gzip.compress(tar.getvalue(), compresslevel=6, mtime=0)
