"""Offers a block's lines to each reader in turn. A reader takes those that it understands."""

import importlib
import pkgutil
from collections.abc import Iterator
from functools import cache
from typing import Protocol, cast

from tunediff.engine.formats.pasted import readers
from tunediff.engine.formats.pasted.blocks import Block, Line
from tunediff.engine.formats.pasted.seen import Seen

_USUAL_TURN = 50


class Reader(Protocol):
    """A module in `readers`. The first line of its docstring is shown to users.

    It may also set `TURN` to go before or after the others, which have 50.
    """

    NAME: str
    """Empty for lines that are no format of their own, such as sysstat's banner."""

    def read(self, block: Block, seen: Seen) -> Iterator[Line]:
        """Add to `seen`, and yield each line of `block.lines` that is in this format."""


@cache
def all_readers() -> tuple[Reader, ...]:
    modules = [
        importlib.import_module(f"{readers.__name__}.{module.name}")
        for module in pkgutil.iter_modules(readers.__path__)
    ]
    modules.sort(key=lambda module: getattr(module, "TURN", _USUAL_TURN))
    return tuple(cast(Reader, module) for module in modules)


def read_block(block: Block, seen: Seen, only: str | None = None) -> dict[Line, str]:
    """The lines that were understood, each with its format's name."""
    understood: dict[Line, str] = {}
    for reader in all_readers():
        if block.lines and (only is None or reader.NAME in (only, "")):
            seen.cursor.format, seen.cursor.block = reader.NAME, block
            if taken := dict.fromkeys(reader.read(block, seen), reader.NAME):
                understood |= taken
                block.lines = [line for line in block.lines if line not in taken]
    return understood
