"""nginx's `stub_status` page."""

import re
from collections.abc import Iterator

from tunediff.engine.formats.pasted.blocks import Block, Line
from tunediff.engine.formats.pasted.seen import Seen

NAME = "stub-status"

_LEVEL = re.compile(r"(Active|Reading|Writing|Waiting)(?: connections)?: (\d{1,12})")
_TOTALS = re.compile(r"(\d{1,20}) (\d{1,20}) (\d{1,20})")


def read(block: Block, seen: Seen) -> Iterator[Line]:
    names: list[str] = []
    for line in block.lines:
        if line.text == "server accepts handled requests":
            names = line.text.split()[1:]
        elif names and (totals := _TOTALS.fullmatch(line.text)):
            for name, value in zip(names, totals.groups(), strict=True):
                seen.services["nginx"].metrics.total(f"stub.{name}", int(value), line)
        elif _LEVEL.match(line.text):
            for name, value in _LEVEL.findall(line.text):
                seen.services["nginx"].metrics.level(f"stub.{name.lower()}", int(value), line)
        else:
            continue
        yield line
